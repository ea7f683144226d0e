"""The cost that `scigram plan` estimates for a textbook's dataset, beside the run's actual cost.

python benchmarks/planning.py DATA_DIR [--book NAME] [--level LEVEL] [--answers DATA_ROOT]

With --answers, the journal of a finished run answers the run in place of the models. The counts
are the same, and the hours are not compared.
"""

import argparse
import time
from contextlib import closing, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from kedro.framework.project import settings
from results import report

from scigram.cli.project import open_project
from scigram.core.disk import measure_disk_usage
from scigram.runs.estimation.estimator import estimate_run_cost
from scigram.runs.session import collect_all_nodes, select_pipelines
from scigram.runs.usage import read_usage
from scigram.services.base import Service
from scigram.storage.journal import JOURNAL_FILE, Journal

TARGET = "0.75 to 1.25"


def patch_with_journal(finished_data_root):
    execute_work = Service.execute_work

    def replay_results(service, work, requests):
        with closing(Journal(finished_data_root / JOURNAL_FILE)) as journal:
            yield (stored_results := journal.read_results(list(requests)))
        if missing_requests := {
            key: request for key, request in requests.items() if key not in stored_results
        }:
            yield from execute_work(service, work, missing_requests)

    return patch.object(Service, "execute_work", replay_results)


def estimate_costs(params):
    with open_project(None, params, locked=True) as context:
        root = Path(params["data_root"])
        return estimate_run_cost(
            select_pipelines(["dataset"]), collect_all_nodes(), context.catalog, root
        ).costs


def run_dataset_pipeline(params):
    with settings.SESSION_CLASS.create(runtime_params=params) as session:
        session.run(pipeline_names=["dataset"])
    return read_usage(params["data_root"], ["trial", "stage", "task", "unit"]).query("~trial")


def report_ratio(measure, planned, actual, target=TARGET):
    if planned or actual:
        ratio = f"{planned / actual:.2f}" if actual else ""
        report(f"Plan: {measure}", f"{planned:,.0f}", f"{actual:,.0f} in the run", ratio, target)


def compare_counts(planned, actual):
    for keys in (["stage", "task"], ["stage", "unit"], ["unit"]):
        ours, actual_counts = (table.groupby(keys)["requests"].sum() for table in (planned, actual))
        ours, actual_counts = ours.align(actual_counts, fill_value=0)
        for names, count in ours.items():
            measure = ", ".join(names) if len(keys) > 1 else f"all {names}"
            report_ratio(measure, count, actual_counts[names], "" if "task" in keys else TARGET)
    for tokens in ("prompt_tokens", "reply_tokens"):
        report_ratio(tokens.replace("_", " "), planned[tokens].sum(), actual[tokens].sum())


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("--book", default="openstax-physics")
    parser.add_argument("--level", default="high-school")
    parser.add_argument("--answers", type=Path)
    args = parser.parse_args()
    with TemporaryDirectory() as root:
        book = str((args.data / "textbooks" / args.book).resolve())
        params = {"data_root": root, "curriculum": book, "level": args.level}
        start = time.monotonic()
        planned = estimate_costs(params)
        report("Plan: time of the pilot run", f"{time.monotonic() - start:.0f} s")
        disk = measure_disk_usage(Path(root))
        with patch_with_journal(args.answers) if args.answers else nullcontext():
            actual = run_dataset_pipeline(params)
        compare_counts(planned, actual)
        report_ratio(
            "disk in kB", planned["disk"].sum() / 1e3, (measure_disk_usage(Path(root)) - disk) / 1e3
        )
        if not args.answers:
            report_ratio("seconds", planned["seconds"].sum(), actual["seconds"].sum(), "")


if __name__ == "__main__":
    main()
