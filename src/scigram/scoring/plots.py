"""Accuracies as dots with their intervals."""

import textwrap
from typing import Any

import pandas as pd

from scigram.scoring.results import format_row_names, sort_categories

MAX_PANELS = 10  # of a benchmark; the tables have every category
MEASURED_COLOR, PUBLISHED_COLOR = "#35618f", "#8a8a8a"
MARKER_STYLE = {"markersize": 4, "clip_on": False, "in_layout": False}
STYLE = {"text.parse_math": False, "font.size": 9}  # names are the user's text


def plot_results(results: pd.DataFrame) -> Any:
    """Return a figure with a band per benchmark, a panel per category and a line per model."""
    bands = {
        name: (rows.assign(line=format_row_names(rows), panel=rows["category"]))
        for name, rows in results.groupby("benchmark", sort=False)
    }
    return plot_bands(
        {name: (rows, sort_categories(rows)[-MAX_PANELS:]) for name, rows in bands.items()}
    )


def plot_bands(bands: dict[str, tuple[pd.DataFrame, list[str]]]) -> Any:
    """Return a figure of `bands`, which maps a title to (rows, names of the panels to draw).

    The rows have the columns `line`, `panel`, `accuracy`, `low` and `high`.
    """
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    heights = [1.1 + 0.24 * rows["line"].nunique() for rows, _ in bands.values()]
    width = max((_compute_figure_width(*band) for band in bands.values()), default=5)
    with rc_context(STYLE):  # type: ignore[arg-type]
        figure = Figure(figsize=(width, sum(heights) or 1), layout="constrained")
        if not bands:
            figure.text(0.5, 0.5, "Nothing to show", ha="center")
            return figure
        subfigures = figure.subfigures(len(bands), height_ratios=heights, squeeze=False)[:, 0]
        for subfigure, (title, (rows, panels)) in zip(subfigures, bands.items(), strict=True):
            subfigure.suptitle(f"{title}: accuracy in %, with 95% intervals", fontweight="bold")
            lines = list(rows["line"].unique())
            grid = subfigure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
            for axes, panel in zip(grid, panels, strict=True):
                _draw_panel(axes, rows[rows["panel"] == panel], lines, panel)
                axes.set_xlim(min(rows[["accuracy", "low"]].min(axis=None) // 10 * 10, 90), 100)
    return figure


def _compute_figure_width(rows: pd.DataFrame, panels: list[str]) -> float:
    return max(5.5, 0.075 * rows["line"].str.len().max() + 1.6 * len(panels))


def _draw_panel(axes: Any, rows: pd.DataFrame, lines: list[str], title: str) -> None:
    positions, is_measured = rows["line"].map(lines.index), rows["low"].notna()
    axes.hlines(
        positions[is_measured],
        rows["low"][is_measured],
        rows["high"][is_measured],
        color=MEASURED_COLOR,
    )
    axes.plot(
        rows["accuracy"][is_measured],
        positions[is_measured],
        "o",
        color=MEASURED_COLOR,
        **MARKER_STYLE,
    )
    axes.plot(
        rows["accuracy"][~is_measured],
        positions[~is_measured],
        "D",
        mec=PUBLISHED_COLOR,
        mfc="white",
        **MARKER_STYLE,
    )
    axes.set_yticks(range(len(lines)), lines)
    axes.set(title=textwrap.fill(title, 18), ylim=(len(lines) - 0.5, -0.5))
    axes.locator_params(axis="x", nbins=4, integer=True)
    axes.grid(color="#eeeeee")
    axes.tick_params(length=0)
    axes.spines[["top", "right", "left"]].set_visible(False)
