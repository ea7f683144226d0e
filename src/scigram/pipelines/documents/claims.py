"""Step 4: extract claims from each unit's text, without showing its visuals."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import pandas as pd
from pydantic import Field

from scigram.core.hashing import compute_digest
from scigram.core.tables import list_records
from scigram.gates import kept, reject
from scigram.pipelines.documents.options import ClaimGateOptions, ClaimOptions, Style
from scigram.pipelines.documents.question_generation import generate_question
from scigram.pipelines.documents.quoting import contains_span, extract_numbers
from scigram.pipelines.documents.statements import find_statements
from scigram.pipelines.documents.units import UNIT_COLUMNS
from scigram.protocols.models import ChatModel, ChatRequest, FactChecker, Prompt
from scigram.questions.responses import ResponseSchema, parse_response
from scigram.questions.turns import build_letter_request

TASK = "Extracting claims"
CLAIM_COLUMNS = ["claim_id", "claim", "quote", "rejected"]

Row = dict[str, Any]


class Claim(ResponseSchema):
    quote: str = Field(min_length=1)
    claim: str = Field(min_length=1)


class Claims(ResponseSchema):
    claims: list[Claim]


def write_claims(
    units: pd.DataFrame,
    visuals: pd.DataFrame,
    teacher: ChatModel,
    grounded_prompt: Prompt,
    free_prompt: Prompt,
    style: Style,
    options: ClaimOptions,
) -> pd.DataFrame:
    """Return the claims of each unit, each with the `quote` from its passage that should entail
    it."""
    kept_units = list_records(kept(units)[UNIT_COLUMNS])
    if style == "grounded":
        rows = _sort_findings_first(
            list(_extract_statements(kept_units, visuals)), teacher, grounded_prompt, options
        )
    else:
        rows = list(_generate_claims(kept_units, teacher, free_prompt, options))
    claims = pd.DataFrame(rows, columns=[*UNIT_COLUMNS, *CLAIM_COLUMNS])
    indexes = claims.groupby("unit_id").cumcount().tolist()
    digests = map(compute_digest, indexes, claims["unit_id"], claims["claim"], strict=True)
    claims = claims.assign(claim_id=[value[:16] for value in digests])
    claims = claims.astype(dict.fromkeys(CLAIM_COLUMNS, "str"))
    over_cap = kept(claims).groupby("unit_id").cumcount() >= options.per_unit
    return reject(claims, {"over_cap": over_cap.reindex(claims.index, fill_value=False)})


def _extract_statements(units: list[Row], visuals: pd.DataFrame) -> Iterator[Row]:
    """Yield rule-based claims. Those that yield no question are rejected before any request."""
    visual_by_label = {
        (visual["source"], visual["visual"]): visual for visual in list_records(visuals)
    }
    for unit in units:
        cited = [visual_by_label[unit["source"], label] for label in unit["visuals"]]
        for claim, quote in find_statements(unit["passage"]):
            row = {**unit, "claim": claim, "quote": quote}
            can_ask = any(generate_question(row, visual) for visual in [None, *cited])
            yield row | {"rejected": None if can_ask else "nothing_to_ask"}


def _sort_findings_first(
    rows: list[Row], teacher: ChatModel, prompt: Prompt, options: ClaimOptions
) -> list[Row]:
    """Return `rows` with the most probable findings first in units that exceed `per_unit`."""
    counts = Counter(row["unit_id"] for row in rows if not row["rejected"])
    candidates = [
        row["claim"]
        for row in rows
        if not row["rejected"] and counts[row["unit_id"]] > options.per_unit
    ]
    probabilities = teacher.choose(
        [build_letter_request(prompt.fill(claim=claim), 3) for claim in candidates], TASK
    )
    scores = {
        claim: probability
        for claim, (probability, *_) in zip(candidates, probabilities, strict=True)
    }
    return sorted(
        rows, key=lambda row: (row["source"], row["position"], -scores.get(row["claim"], 0))
    )


def _generate_claims(
    units: list[Row], teacher: ChatModel, prompt: Prompt, options: ClaimOptions
) -> Iterator[Row]:
    schema = Claims.model_json_schema()
    schema["properties"]["claims"]["maxItems"] = options.per_unit
    prompts = [prompt.fill(passage=unit["passage"], count=options.per_unit) for unit in units]
    requests = [ChatRequest(text, options.sampling, schema=schema) for text in prompts]
    for unit, response in zip(units, teacher.generate(requests, TASK), strict=True):
        parsed = parse_response(response, Claims)
        if isinstance(parsed, str):
            yield {**unit, "claim": response.text, "quote": "", "rejected": parsed}
        else:
            yield from ({**unit, **claim.model_dump()} for claim in parsed.claims)


def check_claims(claims: pd.DataFrame, checker: FactChecker) -> pd.DataFrame:
    """Return `claims` with `support`, the probability that the quote entails the claim."""
    rows = list_records(claims)
    reasons = {
        "quote_not_found": [not contains_span(row["passage"], row["quote"]) for row in rows],
        "number_not_in_quote": [
            bool(extract_numbers(row["claim"]) - extract_numbers(row["quote"])) for row in rows
        ],
        "duplicate": claims.duplicated(["unit_id", "claim"]),
    }
    claims = reject(claims, reasons)
    quoted = kept(claims)
    support = checker.support(list(zip(quoted["quote"], quoted["claim"], strict=True)))
    return claims.assign(support=pd.Series(support, quoted.index, float))


def screen_claims(claims: pd.DataFrame, options: ClaimGateOptions) -> pd.DataFrame:
    """Return `claims` with `unsupported` in `rejected` where `support` is below `min_support`."""
    return reject(claims, {"unsupported": claims["support"] < options.min_support})
