"""How every benchmark states a figure, so that `make bench` can gather them in one table."""

import json
import os
from pathlib import Path

RESULTS_VARIABLE = "SCIGRAM_BENCHMARK_RESULTS"
COLUMNS = ("measure", "ours", "baseline", "ratio", "target")


def report(measure, ours, baseline="", ratio="", target=""):
    """Each value is shown as given, so give it with its unit: "12.3 s", "2.1x", ">= 2x"."""
    figures = build_row(measure, ours, baseline, ratio, target)
    details = ", ".join(f"{name} {figures[name]}" for name in COLUMNS[1:] if figures[name])
    print(f"{measure}: {details}", flush=True)
    if file := os.environ.get(RESULTS_VARIABLE):
        with Path(file).open("a", encoding="utf-8") as results:
            print(json.dumps(figures), file=results)


def build_row(measure, ours, baseline="", ratio="", target=""):
    return dict(
        zip(COLUMNS, map(_format_value, (measure, ours, baseline, ratio, target)), strict=True)
    )


def _format_value(value):
    if value is None:
        return ""
    return f"{value:.3g}" if isinstance(value, float) else str(value)
