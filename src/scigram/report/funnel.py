"""The kept and rejected row counts of each table, and a sample of its rejected rows."""

import json
import re
from collections import defaultdict
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc
import yaml

from scigram.core.redaction import shorten_local_path
from scigram.report.rows import describe_rows
from scigram.report.tables import Table, Tables


def build_funnel(tables: Tables) -> dict[str, list[dict[str, Any]]]:
    """Return, by stage, the counts of the tables that have `summary: [rows]` in the catalog."""
    stages = defaultdict(list)
    for table in _select_counted_tables(tables):
        reasons = {
            reason: _explain_reason(table, reason, count)
            for reason, count in table.rejected_counts.items()
        }
        counts = {"rows": table.row_count, "kept": table.kept_count, "reasons": reasons}
        stages[table.stage].append({"name": table.name, **counts})
    return dict(stages)


def _select_counted_tables(tables: Tables) -> list[Table]:
    return [table for table in tables.values() if "rows" in table.roles and table.row_count]


def _explain_reason(table: Table, reason: str, count: int) -> dict[str, Any]:
    """Return the description of `reason`, with the recorded values of its parameters."""
    known = _load_reasons()["any"] | _load_reasons().get(table.name, {})
    sentence, *names = known.get(re.sub(r"_\d+$", "", reason), [""])
    parameters = [
        f"{name} = {_format_value(table.options[name])}" if name in table.options else name
        for name in names
    ]
    return {"count": count, "sentence": sentence, "parameters": parameters}


def _format_value(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_format_value, value))}]"
    return json.dumps(shorten_local_path(value) if isinstance(value, str) else value)


@cache
def _load_reasons() -> dict[str, dict[str, list[str]]]:
    return yaml.safe_load(Path(__file__).with_name("reasons.yml").read_bytes())


def sample_rejected_rows(
    tables: Tables, diagrams: Collection[str], max_rows: int
) -> dict[str, list[dict[str, Any]]]:
    """Return up to `max_rows` rejected rows by table, plus those that belong to `diagrams`."""
    return {
        table.name: describe_rows(
            table.file.take(_sample_row_indexes(table, diagrams, max_rows)).to_pandas()
        )
        for table in _select_counted_tables(tables)
        if table.rejected_counts
    }


def _sample_row_indexes(table: Table, diagrams: Collection[str], max_rows: int) -> np.ndarray:
    """Return row indexes, sampled round-robin by reason so that rare reasons are included."""
    codes = pd.factorize(table.read_rows("rejected")["rejected"])[0]
    rows = np.random.default_rng(0).permutation(np.flatnonzero(codes >= 0))
    ranks = pd.Series(rows).groupby(codes[rows]).cumcount().to_numpy()
    selected = rows[np.argsort(ranks, kind="stable")[:max_rows]]
    if table.name in ("captions", "questions") and len(selected) < len(rows):
        shown = table.file.to_table({"shown": pc.field("sha256").isin([*diagrams, ""])})["shown"]
        selected = np.append(selected, np.flatnonzero(shown.to_numpy() & (codes >= 0)))
    return np.unique(selected)
