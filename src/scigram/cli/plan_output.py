"""The output of `scigram plan`."""

import math
from collections.abc import Iterator

import click
import pandas as pd
from rich.filesize import decimal

from scigram.cli.printing import print_table
from scigram.runs.estimation.estimates import RunEstimate

UNITS = {"prompts": "requests", "queries": "queries", "images": "images"}  # by column heading
COST_HEADINGS = ["prompt tokens", "reply tokens", "disk", "hours"]


def print_estimate(estimate: RunEstimate, elapsed_seconds: float) -> None:
    if not estimate.node_count:
        click.echo("Nothing is left to do: every step is up to date.")
        return
    _print_costs(estimate.costs)
    for line in _list_notes(estimate, elapsed_seconds):
        click.echo(line)


def _print_costs(costs: pd.DataFrame) -> None:
    tasks = costs[costs["requests"].round() > 0].groupby(["stage", "task", "unit"], sort=False)
    rows = [[*names, _format_count(group), *_format_costs(group)] for names, group in tasks]
    if rows:
        print_table(["stage", "task", "of"], ["count", *COST_HEADINGS], rows)
    stages = [*costs.groupby("stage", sort=False), ("total", costs)]
    rows = [[name, *_format_totals(group)] for name, group in stages]
    print_table(["stage"], [*UNITS, *COST_HEADINGS], rows)


def _format_totals(costs: pd.DataFrame) -> list[str]:
    counts = [_format_count(costs[costs["unit"] == unit]) for unit in UNITS.values()]
    return [*counts, *_format_costs(costs)]


def _format_costs(costs: pd.DataFrame) -> list[str]:
    formatters = {
        "prompt_tokens": _format_rounded_number,
        "reply_tokens": _format_rounded_number,
        "disk": lambda size: decimal(int(size)),
        "seconds": lambda seconds: f"{seconds / 3600:,.2f}",
    }
    cells = []
    for column, formatter in formatters.items():
        total = costs[column].sum(skipna=False)
        cells.append("?" if math.isnan(total) else formatter(total))
    return cells


def _format_count(costs: pd.DataFrame) -> str:
    total = costs["requests"].sum()
    if costs["exact"].all() or not round(total):
        return f"{total:,.0f}"
    return f"~{_format_rounded_number(total)}"


def _format_rounded_number(amount: float) -> str:
    """Return `amount` with three significant digits."""
    return f"{float(f'{amount:.3g}'):,.0f}"


def _list_notes(estimate: RunEstimate, elapsed_seconds: float) -> Iterator[str]:
    costs = estimate.costs
    if round(costs["requests"].sum()) or estimate.unknown:
        yield f"{estimate.node_count} steps will run."
        yield "Counts with ~, and all tokens, disk and hours, are scaled from a sample."
    else:
        yield f"{estimate.node_count} steps will run, with nothing left to pay for."
    if pilot_count := costs["pilot_requests"].sum():
        yield f"Not counted above: {pilot_count:,} results that pilot runs have journalled."
    yield from estimate.notes
    for reason in dict.fromkeys(estimate.unknown.values()):
        names = [name for name, node_reason in estimate.unknown.items() if node_reason == reason]
        summary = ", ".join(names[:3]) + (f" and {len(names) - 3} more" if names[3:] else "")
        yield f"The totals are too low: they lack all or part of {summary}. {reason}"
    yield f"Planning took {elapsed_seconds:,.0f} s."
