"""Counts the topics and terms that have a diagram."""

from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from scigram.core.tables import list_records
from scigram.report.tables import KEPT, Tables

REQUIRED_TABLES = {"topics", "terms", "facts", "links", "diagrams"}
MAX_LISTED_ROWS = 10_000


def measure_coverage(tables: Tables) -> dict[str, Any] | None:
    """Return the topics and terms with and without a fact that links to a diagram."""
    if not (tables.keys() >= REQUIRED_TABLES and tables["diagrams"].is_synchronized):
        return None
    linked = pc.unique(tables["links"].file.to_table(["fact_id"])["fact_id"])
    facts = tables["facts"].file.to_table(["fact_id", "topic_id", "terms"], filter=KEPT)
    linked_facts = facts.filter(pc.is_in(facts["fact_id"], linked))
    return {
        "topics": _measure_topic_coverage(tables, linked_facts),
        "terms": _measure_term_coverage(tables, facts, linked_facts),
    }


def _measure_topic_coverage(tables: Tables, linked_facts: pa.Table) -> dict[str, Any]:
    topics = tables["topics"].read_rows("topic_id", "lesson", "title")
    has_diagram = topics["topic_id"].isin(
        tables["diagrams"].read_rows("topic_id")["topic_id"].dropna()
    )
    linked = topics["topic_id"].isin(pc.unique(linked_facts["topic_id"]).to_pylist())
    has_synthetic = topics["topic_id"].isin(_list_synthetic_topics(tables))
    is_uncovered = ~has_diagram & ~has_synthetic
    return {
        "total": len(topics),
        "covered": int(has_diagram.sum()),
        "synthetic": int((has_synthetic & ~has_diagram).sum()),
        "linked": _truncate_rows(topics[is_uncovered & linked]),
        "none": _truncate_rows(topics[is_uncovered & ~linked]),
    }


def _list_synthetic_topics(tables: Tables) -> list[int]:
    """Return the topics that have a synthetic diagram to train on."""
    if not ("scene_graphs" in tables and tables["scene_graphs"].is_synchronized):
        return []
    is_trained_on = KEPT & (pc.field("origin") == "synthetic") & ~pc.field("held_out")
    return list(tables["scene_graphs"].read_rows("topic_id", where=is_trained_on)["topic_id"])


def _measure_term_coverage(
    tables: Tables, facts: pa.Table, linked_facts: pa.Table
) -> dict[str, Any]:
    """Return the coverage of the kept terms, which are listed by descending score."""
    terms = tables["terms"].read_rows("term", "score", where=KEPT)
    terms = terms.sort_values("score", ascending=False, kind="stable").drop_duplicates("term")
    has_fact, covered = (
        terms["term"].isin(pc.unique(pc.list_flatten(rows["terms"])).to_pylist())
        for rows in (facts, linked_facts)
    )
    return {
        "total": len(terms),
        "covered": int(covered.sum()),
        "unlinked": _truncate_rows(terms[has_fact & ~covered]),
        "no_fact": _truncate_rows(terms[~has_fact]),
    }


def _truncate_rows(rows: pd.DataFrame) -> dict[str, Any]:
    return {"count": len(rows), "rows": list_records(rows.head(MAX_LISTED_ROWS))}
