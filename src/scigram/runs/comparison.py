"""One table of the saved gains of several experiments, with their students, stages and seeds."""

import re
from collections.abc import Iterator, Sequence
from os.path import commonpath
from pathlib import Path
from typing import Any

import pandas as pd

from scigram.core.errors import UserError
from scigram.core.options import BASE, TUNED
from scigram.datasets.base import Origin
from scigram.datasets.table import TableDataset
from scigram.scoring import formatting
from scigram.scoring.accuracy import OVERALL, PAIRS
from scigram.scoring.conditions import WORDING_CONDITIONS
from scigram.scoring.gains import build_gains

DEFAULT_NAME = "default"  # of the run without an `experiment`
SEED_SUFFIX = re.compile(r"[-_.]seed\d+$")  # runs whose names differ only in it are averaged
RUN_FIELDS = ["benchmark", "run", "student", "stages", "seed"]
MEAN_FIELDS = ["baseline_accuracy", "accuracy", "difference", "pair_accuracy", "without_image"]
NOTE = (
    "Each run's last model against its untuned student, both at their best prompt and method. "
    "An interval covers the choice of questions; a mean shows the range over its seeds."
)


def read_experiments(data_roots: Sequence[Path]) -> pd.DataFrame:
    """Return a row for each benchmark and experiment that has saved comparisons with `base`."""
    tables = []
    common_directory = commonpath([data_root.resolve().parent for data_root in data_roots])
    for data_root in data_roots:
        for directory in _list_experiment_directories(data_root / "08_reporting"):
            experiment = directory.relative_to(data_root / "08_reporting").as_posix()
            name = DEFAULT_NAME if experiment == "." else experiment
            if len(data_roots) > 1:
                name = (data_root.resolve().relative_to(common_directory) / experiment).as_posix()
            tables.append(_read_experiment(directory, data_root / "06_models" / experiment, name))
    if not any(map(len, tables)):
        raise UserError(
            f"No tuned model has been scored in {', '.join(map(str, data_roots))}. "
            "Run the `evaluation` pipeline with `base` and `tuned` in `evaluation.models`."
        )
    return pd.concat(tables, ignore_index=True)


def format_comparison(runs: pd.DataFrame) -> str:
    """Return `runs` as a Markdown table, with the mean of those that differ only in their seed."""
    header = [*RUN_FIELDS, "questions", "untuned", "tuned", "gain", "95% interval"]
    groups = runs.groupby(["benchmark", runs["run"].str.replace(SEED_SUFFIX, "", regex=True)])
    lines = []
    for (benchmark, name), rows in groups:
        for row in rows.to_dict("records"):
            labels = [*(row[field] for field in RUN_FIELDS), f"{row['n']:,}"]
            interval = f"{row['low']:+.1f} to {row['high']:+.1f}"
            methods = f"{row['baseline_method']}; {row['method']}"
            lines.append([*labels, *_format_scores(row, interval), methods])
        if len(rows) > 1:
            spread = f"seeds: {rows['difference'].min():+.1f} to {rows['difference'].max():+.1f}"
            means = rows[MEAN_FIELDS].mean(skipna=False).to_dict()
            labels = [benchmark, f"{name}, mean of {len(rows)}", "", "", "", ""]
            lines.append([*labels, *_format_scores(means, spread), ""])
    header += ["pairs", "without the image", "methods"]
    return formatting.format_section("Runs", NOTE, header, lines)


def _list_experiment_directories(reporting: Path) -> Iterator[Path]:
    for directory in [reporting, *sorted(reporting.glob("*/"))]:
        if TableDataset(str(directory / "comparisons.parquet")).read_lineage():
            yield directory


def _read_experiment(directory: Path, models_directory: Path, name: str) -> pd.DataFrame:
    models = TableDataset(str(models_directory / "tuned_models.parquet"))
    lineage = models.read_lineage()
    stages = list(models.load()["stage"]) if lineage else []
    gains = build_gains(TableDataset(str(directory / "comparisons.parquet")).load())
    is_last_model = gains["model"].isin([TUNED, *stages[-1:]]) & (gains["baseline"] == BASE)
    gains = gains[is_last_model & gains["condition"].isin(WORDING_CONDITIONS)]
    gains = gains.drop_duplicates(["benchmark", "category"])
    pairs = gains[gains["category"] == PAIRS].set_index("benchmark")["accuracy"]
    overall = gains[gains["category"] == OVERALL]
    return overall.assign(
        run=name,
        stages=" + ".join(stages),
        pair_accuracy=pairs.reindex(overall["benchmark"]).to_numpy(float),
        **_describe_training(lineage.origin if lineage else None, stages),
    )


def _describe_training(origin: Origin | None, stages: list[str]) -> dict[str, str]:
    """Return the `student` and the `seed` that the lineage of the tuned models records."""
    student = origin.services.get("student", {}) if origin else {}
    settings = origin.options.get("training", {}) if origin else {}
    parts = [Path(student[key]).name for key in ("encoder", "model") if key in student]
    seeds = [str(settings[stage].get("seed", 0)) for stage in stages if settings.get(stage)]
    return {"student": " + ".join(parts), "seed": ", ".join(dict.fromkeys(seeds))}


def _format_scores(row: dict[Any, Any], interval: str) -> list[str]:
    untuned, tuned, pairs, without_image = (
        formatting.format_percentage(row[name]) for name in MEAN_FIELDS if name != "difference"
    )
    return [untuned, tuned, f"{row['difference']:+.1f}", interval, pairs, without_image]
