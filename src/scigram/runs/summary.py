"""The closing summary of a run, read from what is saved.

A catalog entry is included through `metadata.summary`: `rows` for its counts, `stages` for what
was trained, `scores` for its accuracies, `comparisons` and `image_effects` for their paired
tests, `files` for its location.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
from kedro.pipeline import Pipeline
from rich import box
from rich.console import Console
from rich.table import Column, Table

from scigram.core.options import TUNED
from scigram.datasets.base import OutputDataset
from scigram.runs.stages import get_stage, get_stage_index
from scigram.scoring.formatting import (
    DIFFERENCE_HEADER,
    SCORE_HEADER,
    format_difference_cells,
    format_score_cells,
)
from scigram.scoring.gains import build_gains, describe_regressions
from scigram.scoring.runs import RUN_COLUMNS, add_run_columns


def print_summary(pipeline: Pipeline, catalog: Any, report: Path | None = None) -> None:
    console = Console(markup=False, highlight=False)
    console.width = max(console.width, 110)
    console.print(_build_row_count_table(pipeline, catalog))
    tuned_names = {TUNED}
    for _, name in _list_outputs_with_role(pipeline, catalog, "stages"):
        stages = catalog.get(name).describe_stages()
        tuned_names.update(list(stages)[-1:])
        console.print(f"Trained on the instructions of {', then '.join(stages.values())}")
    table_builders = {
        "scores": _build_score_table,
        "comparisons": _build_comparison_table,
        "image_effects": _build_image_effect_table,
    }
    for role, build_table in table_builders.items():
        for _, name in _list_outputs_with_role(pipeline, catalog, role):
            overall = add_run_columns(catalog.load(name).query("category == 'overall'"))
            if len(overall):
                console.print(build_table(overall))
    console.print("Files")
    files = {
        name: catalog.get(name).get_location()
        for _, name in _list_outputs_with_role(pipeline, catalog, "files")
    }
    files |= {"report": report} if report else {}
    for name, path in files.items():
        console.print(f"  {name:<{max(map(len, files))}}  {_shorten_path(path)}", soft_wrap=True)
    for _, name in _list_outputs_with_role(pipeline, catalog, "comparisons"):
        for sentence in describe_regressions(catalog.load(name), tuned_names):
            console.print(sentence, style="bold red", soft_wrap=True)


def _list_outputs_with_role(
    pipeline: Pipeline, catalog: Any, role: str
) -> Iterator[tuple[str, str]]:
    for node in sorted(pipeline.nodes, key=get_stage_index):
        for name in node.outputs:
            dataset = catalog.get(name)
            roles = (getattr(dataset, "metadata", None) or {}).get("summary", [])
            if role in roles and isinstance(dataset, OutputDataset):
                yield get_stage(node), name


def _build_row_count_table(pipeline: Pipeline, catalog: Any) -> Table:
    table = _create_table("stage", "table", "rows in", "kept", "rejected")
    table.columns[2].justify = table.columns[3].justify = "right"
    last_stage = None
    for stage, name in _list_outputs_with_role(pipeline, catalog, "rows"):
        lineage = catalog.get(name).read_lineage()
        rows = lineage.rows or 0
        table.add_row(
            "" if stage == last_stage else stage,
            name,
            f"{rows:,}",
            f"{rows - sum(lineage.rejected.values()):,}",
            ", ".join(f"{reason} {count:,}" for reason, count in lineage.rejected.items()),
        )
        last_stage = stage
    return table


def _build_score_table(scores: pd.DataFrame) -> Table:
    """Return each model's scores by its best method. The saved table has every method."""
    table = _create_table(*RUN_COLUMNS, *SCORE_HEADER)
    for row in scores[scores["is_best"]].itertuples():
        table.add_row(row.benchmark, row.model, row.condition, row.method, *format_score_cells(row))
    return table


def _build_comparison_table(pairs: pd.DataFrame) -> Table:
    """Return the gains over the first model's best method. The saved table has every pair."""
    table = _create_table("benchmark", "model", "condition", "gain over", *DIFFERENCE_HEADER)
    for row in build_gains(pairs).itertuples():
        gain = format_difference_cells(row, row.p_adjusted)
        baseline = f"{row.baseline} ({row.baseline_method})"
        table.add_row(row.benchmark, row.model, row.condition, baseline, *gain)
    return table


def _build_image_effect_table(effects: pd.DataFrame) -> Table:
    table = _create_table("benchmark", "model", "the image adds, over", *DIFFERENCE_HEADER)
    for row in effects[effects["is_best"]].itertuples():
        table.add_row(
            row.benchmark, row.model, row.condition, *format_difference_cells(row, row.p_value)
        )
    return table


def _create_table(*columns: str) -> Table:
    return Table(*(Column(name, overflow="fold") for name in columns), box=box.SIMPLE_HEAD)


def _shorten_path(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
