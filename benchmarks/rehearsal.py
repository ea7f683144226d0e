"""The paper's row counts through `kedro run --pipelines=dataset`, the journal and the exports.

It runs on conf/paper's parameters, with fakes for the models and the web. Nothing is
downloaded. Allow 25 GB of disk for scale 1.
"""

import argparse
import shutil
import tempfile
from functools import partial
from pathlib import Path

import yaml
from common import PROJECT, resolve_path
from kedro_run import aggregate_costs, format_cost, measure_run
from rehearsal_world import TAUGHT_DIAGRAMS, write_inputs
from results import report

from scigram.datasets.base import Lineage
from scigram.runs.stages import DATASET_STAGES

TARGET = "<= 2,700 s, 8 GB at scale 1"
PAPER_ROW_COUNTS = {
    "facts": 5_508_218,
    "hits": 27_000_000,
    "diagrams": 255_657,
    "instructions": 1_367_606,
}


def write_conf(directory, scale):
    """Copy conf/ to `directory`, with the fakes in the `paper` catalog, and return `directory`."""
    search = {"sources": [{"service": "rehearsal_services.Search", "scale": scale}]}
    services = {
        **dict.fromkeys(["fact_writer", "teacher", "verifier"], build_fake_entry("Chat")),
        "term_encoder": build_fake_entry("TermEncoder", model="none"),
        "image_encoder": build_fake_entry("ImageEncoder", model="none"),
        "diagram_classifier": build_fake_entry("Classifier"),
        "downloader": build_fake_entry("Web"),
        "fact_checker": build_fake_entry("Checker", model="none"),
        "image_search": build_service_entry(
            "scigram.services.search.combined.SearchSources", **search
        ),
    }
    shutil.copytree(PROJECT / "conf", directory, ignore=shutil.ignore_patterns("local"))
    (directory / "paper/catalog.yml").write_text(yaml.safe_dump(services))
    return directory


def build_service_entry(service, **settings):
    common = {"type": "scigram.datasets.ServiceDataset", "data_root": "${globals:data_root}"}
    return {**common, "service": service, **settings}


def build_fake_entry(name, **settings):
    return build_service_entry(f"rehearsal_services.{name}", **settings)


def run_load_test(directory, scale):
    """Return the cost of the whole run."""
    params = {
        **write_inputs(directory / "inputs", scale),
        "terminology.filters.must_be_asked": False,  # the synthetic lessons have no questions
        "synthesis.hints.max_diagrams": round(TAUGHT_DIAGRAMS * scale),
    }
    conf = write_conf(directory / "conf", scale)
    arguments = ["--pipelines=dataset", "--env=paper", f"--conf-source={conf}"]
    run = partial(
        measure_run, directory / "data", [f"{k}={v}" for k, v in params.items()], *arguments
    )
    steps = run()
    print(steps.round(2).to_string(index=False))
    print_sizes(directory / "data", scale)
    for stage in ("start-up", *DATASET_STAGES, "report"):
        report(
            f"Scale {scale:g}, {stage}",
            format_cost(aggregate_costs(steps[steps["stage"] == stage])),
        )
    report(f"Scale {scale:g}, the whole run", format_cost(aggregate_costs(steps)), target=TARGET)
    report(f"Scale {scale:g}, the same again", format_cost(aggregate_costs(run())))
    return aggregate_costs(steps)


def print_sizes(data_root, scale):
    for name, paper in PAPER_ROW_COUNTS.items():
        lineage = Lineage.from_directory(next(data_root.glob(f"*/{name}.parquet/*/")))
        kept = lineage.rows - sum(lineage.rejected.values())
        print(f"{name}: {kept:,} kept of {lineage.rows:,}; scaled paper count {paper * scale:,.0f}")
    kinds = {"journal": "*/journal.*", "tables": "*/*.parquet/*/*", "export": "*/export/**/*"}
    for name, pattern in kinds.items():
        print(f"{name}: {sum(f.stat().st_size for f in data_root.glob(pattern)) / 1e9:.2f} GB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", help="not used")
    parser.add_argument("--scale", type=float, nargs="+", default=[0.1, 1], help="of the paper")
    parser.add_argument(
        "--work", type=resolve_path, help="a new directory that keeps each run's files"
    )
    args = parser.parse_args()
    costs = {}
    for scale in sorted(args.scale):
        with tempfile.TemporaryDirectory() as temp_directory:
            costs[scale] = run_load_test(Path(args.work or temp_directory, f"{scale:g}"), scale)
    if len(costs) > 1:
        *_, (small, first), (large, last) = costs.items()
        growth = (last / large) / (first / small)
        ratio = f"{growth.seconds:.2f} ({growth.cpu:.2f} in CPU time)"
        report(f"Time a row, scale {large:g} over {small:g}", ratio, target="about 1")


if __name__ == "__main__":
    main()
