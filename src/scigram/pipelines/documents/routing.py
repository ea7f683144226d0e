"""Step 5: check each claim against its unit's visuals, and route it to VQA, TQA or MQA."""

from typing import Any

import pandas as pd

from scigram.core.tables import list_records
from scigram.gates import kept, reject
from scigram.pipelines.documents.options import RoutingOptions, Style
from scigram.pipelines.documents.question_generation import compute_relevance, generate_question
from scigram.pipelines.documents.quoting import extract_numbers
from scigram.protocols.models import ChatModel, Prompt
from scigram.questions.turns import build_letter_request

VERDICTS = ["shows_all", "shows_part", "shows_nothing", "contradicts"]  # A to D in the prompt

Row = dict[str, Any]


def view_claims(
    claims: pd.DataFrame, visuals: pd.DataFrame, teacher: ChatModel, prompt: Prompt
) -> pd.DataFrame:
    """Return a row for each claim and visual of its unit, with the probability of each verdict."""
    pairs = kept(claims).explode("visuals").dropna(subset="visuals")
    pairs = pairs.assign(
        visual=pairs["visuals"].astype("str"), source=pairs["source"].astype("str")
    )
    pairs = pairs.merge(visuals, on=["source", "visual"])
    requests = [
        build_letter_request(
            prompt.fill(claim=pair["claim"], caption=pair["caption"]), len(VERDICTS), pair["sha256"]
        )
        for pair in list_records(pairs)
    ]
    probabilities = teacher.choose(requests, "Checking claims against visuals")
    return pairs[["claim_id", *visuals.columns]].join(pd.DataFrame(probabilities, columns=VERDICTS))


def route_claims(
    claims: pd.DataFrame, views: pd.DataFrame, style: Style, options: RoutingOptions
) -> pd.DataFrame:
    """Return `claims` with their `route` and the `visual` that contains their evidence.

    The textual evidence is the element at `position`.
    """
    views_by_claim = {claim_id: list_records(rows) for claim_id, rows in views.groupby("claim_id")}
    find_route = _find_grounded_route if style == "grounded" else _find_judged_route
    kept_claims = kept(claims)
    routes = [
        find_route(claim, views_by_claim.get(claim["claim_id"], []))
        for claim in list_records(kept_claims)
    ]
    routed = pd.DataFrame(routes, kept_claims.index, ["route", "visual"], "str")
    contradiction = claims["claim_id"].map(views.groupby("claim_id")["contradicts"].max())
    claims = claims.join(routed).assign(contradiction=contradiction.astype(float))
    reasons = {
        "contradicted": claims["contradiction"] > options.max_contradiction,
        "nothing_to_ask": claims["route"].isna(),
    }
    return reject(claims, reasons)


def _find_grounded_route(claim: Row, views: list[Row]) -> tuple[str | None, str | None]:
    """Return the route and label of the most relevant visual that yields a question."""
    relevant_views = [view for view in views if view["shows_nothing"] < 0.5]
    for view in [*sorted(relevant_views, key=lambda view: -compute_relevance(claim, view)), None]:
        if draft := generate_question(claim, view):
            return draft.route, view["visual"] if view else None
    return None, None


def _find_judged_route(claim: Row, views: list[Row]) -> tuple[str | None, str | None]:
    """Return the route and label by the teacher's verdict. VQA also requires that the visual
    contains all of the claim's numbers."""
    view = max(views, key=lambda view: view["shows_all"] + view["shows_part"], default=None)
    if view is None or view["shows_all"] + view["shows_part"] < 0.5:
        return "tqa", None
    visual_numbers = extract_numbers(f"{view['caption']} {view['content']}")
    has_numbers = extract_numbers(claim["claim"]) <= visual_numbers
    route = "vqa" if has_numbers and view["shows_all"] > view["shows_part"] else "mqa"
    return route, view["visual"]
