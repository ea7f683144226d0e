"""The gallery's diagrams, with their facts, captions and questions."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from scigram.core.tables import list_records, shuffle_rows
from scigram.images.data_urls import build_data_urls
from scigram.protocols.models import ImageStore
from scigram.report.rows import describe_rows, redact_locations
from scigram.report.scenes import describe_scenes, select_generated_images
from scigram.report.tables import Table, Tables
from scigram.storage.images import is_stored
from scigram.text.escaping import get_public_url
from scigram.text.words import mentions_term

DIAGRAM_SIDE, REJECTED_SIDE, QUALITY = 800, 240, 65
MAX_FACTS, MAX_TERMS, MAX_REJECTED_IMAGES = 8, 12, 150
SEARCHED_COLUMNS = {
    "diagrams": ("sha256", "url"),
    "scene_graphs": ("sha256", "scene_id"),
    "questions": ("question_id", "question"),
}


def select_diagrams(
    tables: Tables, max_diagrams: int, max_generated: int, include: Sequence[str]
) -> list[str]:
    """Return the hashes of figures, then of generated images. Those in `include` have priority."""
    if "diagrams" not in tables:
        return []
    diagrams = tables["diagrams"].read_rows("sha256")
    named = {sha256 for text in include for sha256 in _find_matching_diagrams(tables, text)}
    if len(diagrams) > max_diagrams:
        diagrams = shuffle_rows(diagrams, ["sha256"])
        is_requested = diagrams["sha256"].isin(named)
        diagrams = pd.concat([diagrams[is_requested], diagrams[~is_requested]]).head(max_diagrams)
    return [*diagrams["sha256"], *select_generated_images(tables, max_generated, named)]


def _find_matching_diagrams(tables: Tables, text: str) -> list[str]:
    found: list[str] = []
    for name, columns in SEARCHED_COLUMNS.items():
        first, second = (
            pc.match_substring(pc.field(column), text, ignore_case=True) for column in columns
        )
        if name in tables:
            found += list(tables[name].read_rows("sha256", where=first | second)["sha256"])
    return found


def describe_diagrams(tables: Tables, diagram_hashes: list[str]) -> list[dict[str, Any]]:
    if not diagram_hashes:
        return []
    rows = list_records(_read_diagram_rows(tables["diagrams"], diagram_hashes))
    sources = {row["sha256"]: _describe_source(row) for row in rows}
    scenes = describe_scenes(tables, diagram_hashes)
    # Ids are valid only among synchronized tables, while hashes are always valid.
    joinable = tables["diagrams"].is_synchronized and {"topics", "facts", "links"} <= tables.keys()
    topics = dict(tables["topics"].read_rows("topic_id", "title").to_numpy()) if joinable else {}
    facts = _describe_facts(tables, diagram_hashes) if joinable else {}
    captions, questions, held_out = (
        _group_by_diagram(tables.get(name), diagram_hashes)
        for name in ("captions", "questions", "held_out")
    )
    images = {sha256: scenes.get(sha256, {}) | sources.get(sha256, {}) for sha256 in diagram_hashes}
    return [
        {
            "sha256": sha256,
            "topic": topics.get(image.pop("topic_id")),
            **image,
            **facts.get(sha256, {"terms": [], "facts": [], "fact_count": 0}),
            "captions": captions[sha256],
            "questions": questions[sha256],
            "held_out": sha256 in held_out or image.get("held_out", False),
        }
        for sha256, image in images.items()
    ]


def _describe_source(row: dict[str, Any]) -> dict[str, Any]:
    row = redact_locations(row)
    url, page = row["url"] or "", row["page"] or ""
    return {
        **{name: row[name] for name in ("topic_id", "license", "author", "width", "height")},
        "name": url.rpartition("/")[2],
        "book_text": row["caption"] or row["alt"],
        "url": url,
        "page": page,
        "links": [link for link in (url, page) if get_public_url(link)],
    }


def _read_diagram_rows(table: Table, diagrams: Collection[str]) -> pd.DataFrame:
    return table.read_rows(where=pc.field("sha256").isin(pa.array(diagrams, pa.string())))


def _group_by_diagram(
    table: Table | None, diagram_hashes: list[str]
) -> dict[str, list[dict[str, Any]]]:
    rows = defaultdict(list)
    for row in describe_rows(_read_diagram_rows(table, diagram_hashes)) if table else ():
        rows[row.pop("sha256")].append(row)
    return rows


def _describe_facts(tables: Tables, diagram_hashes: list[str]) -> dict[str, dict[str, Any]]:
    """Return each diagram's most relevant facts, and the terms that they mention."""
    links = _read_diagram_rows(tables["links"], diagram_hashes).sort_values(
        "relevance", ascending=False, kind="stable"
    )
    links = links.astype({"sha256": "str"})  # from a categorical of all diagrams
    counts, best = links["sha256"].value_counts(), links.groupby("sha256").head(MAX_FACTS)
    is_requested = pc.field("fact_id").isin(pa.array(best["fact_id"]))
    best = best.merge(tables["facts"].read_rows("fact_id", "text", "terms", where=is_requested))
    facts = defaultdict(list)
    for fact in best.itertuples():
        facts[fact.sha256].append(fact)
    return {
        sha256: {
            "terms": _find_mentioned_terms(diagram_facts),
            "facts": [(fact.text, f"{fact.relevance:.2f}") for fact in diagram_facts],
            "fact_count": int(counts[sha256]),
        }
        for sha256, diagram_facts in facts.items()
    }


def _find_mentioned_terms(facts: list[Any]) -> list[str]:
    named = Counter(term for fact in facts for term in fact.terms if mentions_term(fact.text, term))
    return [term for term, _ in named.most_common(MAX_TERMS)]


def embed_gallery_images(
    diagram_hashes: list[str], rejected: list[dict[str, Any]], store: ImageStore, data_root: Path
) -> dict[str, str]:
    """Return data URLs by SHA-256. Images that are missing from the store are skipped."""
    rejected_hashes = [row["sha256"] for row in rejected if "sha256" in row][:MAX_REJECTED_IMAGES]
    embedded: dict[str, str] = {}
    for images, side in ((rejected_hashes, REJECTED_SIDE), (diagram_hashes, DIAGRAM_SIDE)):
        stored = [image for image in images if is_stored(data_root, image)]
        embedded |= build_data_urls(stored, store, side, QUALITY)
    return embedded
