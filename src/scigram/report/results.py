"""The template values for answer balance, losses, scores, the quality review and usage."""

from collections.abc import Iterator
from string import ascii_lowercase
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from scigram.core.tables import list_records
from scigram.report.rows import redact_locations
from scigram.report.tables import KEPT, Table, Tables
from scigram.scoring.gains import build_gains
from scigram.scoring.runs import add_run_columns

MAX_CURVE_POINTS = 200


def build_answer_charts(tables: Tables) -> list[dict[str, Any]]:
    """Return histograms of the correct answer's position, by subset and option count."""
    return [
        chart
        for name, subset in (("questions", "VIT"), ("m3", "M3"))
        if name in tables and tables[name].kept_count
        for chart in _build_subset_charts(tables[name], subset)
    ]


def _build_subset_charts(table: Table, subset: str) -> Iterator[dict[str, Any]]:
    columns = {
        "source": pc.field("source") if subset == "M3" else pc.scalar(""),
        "size": pc.list_value_length(pc.field("options")),
        "before": pc.field("answer_before"),
        "after": pc.field("answer"),
    }
    is_choice = pc.field("answer") >= 0
    answers = table.file.to_table(columns, filter=KEPT & is_choice).to_pandas()
    for (source, size), rows in answers.groupby(["source", "size"]):
        counts = [
            np.bincount(rows[column].astype(int), None, size) for column in ("before", "after")
        ]
        yield {
            "table": table.name,
            "title": f"{subset} {source}".strip() + f", {size} options",
            "questions": len(rows),
            "positions": list(zip(ascii_lowercase, *counts, strict=False)),
            "highest": np.max(counts),
        }


def build_loss_curves(tables: Tables) -> list[dict[str, Any]]:
    return [
        {"table": name, "stage": stage, **_build_curve(steps)}
        for name, table in tables.items()
        if name.endswith("training_log")
        for stage, steps in table.read_rows("stage", "step", "loss").groupby("stage", sort=False)
        if np.isfinite(steps["loss"]).any()
    ]


def _build_curve(steps: pd.DataFrame) -> dict[str, Any]:
    """Return SVG points in a 100 x 100 box. Long logs are averaged over windows of steps."""
    finite = steps[np.isfinite(steps["loss"])]
    window = -(-len(finite) // MAX_CURVE_POINTS)
    losses = finite["loss"].groupby(np.arange(len(finite)) // window).mean().to_numpy()
    max_loss = losses.max() or 1.0
    points = zip(np.linspace(0, 100, len(losses)), 100 - 100 * losses / max_loss, strict=True)
    return {
        "points": " ".join(f"{x:.1f},{y:.1f}" for x, y in points),
        "top": max_loss,
        "first": losses[0],
        "last": losses[-1],
        "steps": len(steps),
        "window": window,
        "not_finite": len(steps) - len(finite),
    }


def collect_scores(tables: Tables) -> dict[str, dict[str, list[dict[str, Any]]]]:
    """Return the rows of each table, by its role in the catalog and its name.

    Comparisons are reduced to the gains over the first model's best prompt and method.
    """
    converters = {
        "scores": add_run_columns,
        "comparisons": build_gains,
        "image_effects": add_run_columns,
    }
    return {
        role: {
            name: [redact_locations(row) for row in list_records(convert(table.read_rows()))]
            for name, table in tables.items()
            if role in table.roles and table.kept_count
        }
        for role, convert in converters.items()
    }


def summarize_review(tables: Tables) -> list[dict[str, Any]]:
    """Return the ratings and agreement by criterion, for human raters and then each model."""
    if not tables.keys() >= {"review_shares", "review_agreement"}:
        return []
    panel = ["labelled_by", "raters"]
    agreement: dict[tuple[str, ...], dict[str, Any]] = {
        (row["labelled_by"], row["raters"], row["criterion"]): row
        for row in list_records(tables["review_agreement"].read_rows())
    }
    return [
        {
            **redact_locations(dict(zip(panel, rater_key, strict=True))),
            "overall": agreement.get((*rater_key, "overall")),
            "criteria": [
                {
                    "answers": list_records(answers),
                    "agreement": agreement.get((*rater_key, criterion)),
                }
                for criterion, answers in fractions.groupby("criterion", sort=False)
            ],
        }
        for rater_key, fractions in tables["review_shares"].read_rows().groupby(panel, sort=False)
    ]


def sum_usage_by_stage(usage: pd.DataFrame) -> list[dict[str, Any]]:
    """Return each stage's totals and its three slowest nodes."""
    amounts = ["seconds", "requests", "journalled", "tokens"]
    return [
        {
            "stage": stage,
            "slowest": list_records(nodes.nlargest(3, "seconds")),
            **nodes[amounts].sum(),
        }
        for stage, nodes in usage.groupby("stage", sort=False)
    ]
