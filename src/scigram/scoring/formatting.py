"""Results as text: cells for the closing summary, and sections of a Markdown page."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pandas as pd

from scigram.scoring.accuracy import OVERALL, PAIRS
from scigram.scoring.benchmarks import COLUMNS
from scigram.scoring.conditions import WORDING_CONDITIONS
from scigram.scoring.gains import add_baseline_columns, build_gains
from scigram.scoring.results import format_row_names, sort_categories
from scigram.scoring.runs import RUN_COLUMNS, add_run_columns, describe_methods
from scigram.text.escaping import escape_markdown

SCORE_HEADER = ["questions", "unanswered", "accuracy", "95% interval"]
DIFFERENCE_HEADER = ["points", "95% interval", "p"]
MAX_CATEGORY_COLUMNS = 10  # a benchmark with more has a row for each


def format_score_cells(row: Any) -> list[str]:
    counts = [f"{row.n:,}", f"{getattr(row, 'unanswered', 0):,}"]
    return [*counts, f"{row.accuracy:.1f}%", f"{row.low:.1f} to {row.high:.1f}"]


def format_difference_cells(row: Any, p_value: float) -> list[str]:
    p_text = "<0.001" if p_value < 0.001 else f"{p_value:.3f}"
    return [f"{row.difference:+.1f}", f"{row.low:+.1f} to {row.high:+.1f}", p_text]


def format_percentage(value: Any) -> str:
    return "" if pd.isna(value) else f"{value:.1f}%"


def format_points(value: Any) -> str:
    return "" if pd.isna(value) else f"{value:+.1f}"


def format_section(
    title: str, note: str, header: Sequence[str], rows: Iterable[Sequence[Any]]
) -> str:
    """Return a Markdown table under a heading, or an empty string if `rows` is empty."""
    lines = [f"| {' | '.join(map(escape_markdown, row))} |" for row in [header, *rows]]
    table = "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])
    return f"## {escape_markdown(title)}\n\n{note}\n\n{table}\n\n" if lines[1:] else ""


def format_benchmark_sections(results: pd.DataFrame) -> Iterator[str]:
    for name, rows in results.groupby("benchmark", sort=False):
        cells = rows.assign(
            line=format_row_names(rows),
            cell=[_format_accuracy_cell(row) for row in rows.itertuples()],
        )
        grid = cells.pivot(index="line", columns="category", values="cell")
        grid = grid.loc[cells["line"].unique(), sort_categories(rows)].fillna("")
        counts = rows.groupby("category")["n"].max()
        sizes = ["questions", *(f"{counts[category]:,}" for category in grid.columns)]
        lines = [["model", *grid.columns], sizes, *grid.itertuples()]
        if len(grid.columns) > MAX_CATEGORY_COLUMNS:
            lines = list(zip(["category", *grid.columns], *lines[1:], strict=True))
        yield format_section(name, _format_benchmark_note(name, rows), lines[0], lines[1:])


def format_gain_sections(comparisons: pd.DataFrame) -> Iterator[str]:
    """Yield a section for each benchmark and model, with its gain in each category."""
    runs = build_gains(comparisons).groupby(["benchmark", "model", "condition"], sort=False)
    for (benchmark, model, condition), rows in runs:
        first = rows.iloc[0]
        note = escape_markdown(
            f"{model} by {first['method']}, against {first['baseline']} by "
            f"{first['baseline_method']}: the best prompt and method of each on this benchmark."
        )
        if PAIRS in rows["category"].array:
            note += " A counterfactual pair is correct if both of its questions are."
        header = ["category", "questions", first["baseline"], model, *DIFFERENCE_HEADER]
        cells = (
            [
                *(r.category, f"{r.n:,}"),
                *map(format_percentage, (r.baseline_accuracy, r.accuracy)),
                *format_difference_cells(r, r.p_adjusted),
                *(format_percentage(r.without_image), format_points(r.gain_without_image)),
            ]
            for r in rows.itertuples()
        )
        suffix = "" if condition in WORDING_CONDITIONS else f", {condition}"
        yield format_section(
            f"Gain of {model} on {benchmark}{suffix}",
            note,
            [*header, "without the image", "gain without it"],
            cells,
        )


def format_conditions_section(scores: pd.DataFrame) -> str:
    note = "An unanswered question is wrong. The image conditions ask only questions with an image."
    rows = (
        [r.benchmark, r.model, r.condition, r.method, *format_score_cells(r)]
        for r in _select_overall_rows(scores)
    )
    return format_section("Conditions and methods", note, [*RUN_COLUMNS, *SCORE_HEADER], rows)


def format_comparisons_section(comparisons: pd.DataFrame) -> str:
    note = (
        "Each run against an earlier model's best, paired by question and clustered by image. "
        "p is Holm-adjusted for the number of pairs and methods."
    )
    table = add_baseline_columns(comparisons)
    table = table.assign(by=describe_methods(table["baseline_method"], table["baseline_condition"]))
    rows = (
        [
            *(r.benchmark, r.model, r.condition, r.method, r.baseline, r.by),
            *format_difference_cells(r, r.p_adjusted),
        ]
        for r in _select_overall_rows(table)
    )
    header = [*RUN_COLUMNS, "gain over", "by", *DIFFERENCE_HEADER]
    return format_section("Gains by each method", note, header, rows)


def format_image_effects_section(effects: pd.DataFrame) -> str:
    note = "Accuracy with a question's own image, less that under the condition."
    rows = (
        [
            r.benchmark,
            r.model,
            r.condition,
            r.method,
            f"{r.n:,}",
            *format_difference_cells(r, r.p_value),
        ]
        for r in _select_overall_rows(effects)
    )
    return format_section(
        "What the image adds", note, [*RUN_COLUMNS, "questions", *DIFFERENCE_HEADER], rows
    )


def format_excluded_section(questions: pd.DataFrame) -> str:
    note = "No model was asked these. A file's prediction is scored wherever the key is known."
    counts = questions.groupby(["benchmark", "rejected"]).size().map("{:,}".format).reset_index()
    header = ["benchmark", "reason", "questions"]
    return format_section("Left out", note, header, counts.itertuples(index=False))


def _select_overall_rows(table: pd.DataFrame) -> Iterable[Any]:
    return add_run_columns(table[table["category"] == OVERALL]).itertuples()


def _format_accuracy_cell(row: Any) -> str:
    return f"{row.accuracy:.2f}" + ("" if row.published else f" ({row.low:.1f} to {row.high:.1f})")


def _format_benchmark_note(benchmark: str, rows: pd.DataFrame) -> str:
    note = "Accuracy in percent, with its 95% interval."
    measured = rows.reindex(columns=["model", "method"]).dropna().drop_duplicates()
    if methods := "; ".join(measured["model"] + " by " + measured["method"]):
        note += f" Each model's best method: {escape_markdown(methods)}."
    if sources := ", ".join(rows["source"].dropna().unique()):
        return f"{note} Published rows are copied from {sources}, and were not run here."
    if benchmark in COLUMNS:
        return f"{note} No published row is shown, as this is not the whole test split."
    return note
