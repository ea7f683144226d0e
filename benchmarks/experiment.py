"""What `--env cpu_long` gains on real diagrams, and what each source of data adds to that.

Each variant and seed is one `kedro run` of the same number of steps, and takes an hour or more on
two cores. The same `--work` resumes. `DATA_DIR/reading` has the test questions.
"""

import subprocess
import sys

from common import BOOKS, PROJECT, build_argument_parser
from results import report

from scigram.runs.comparison import format_comparison, read_experiments

NO_SYNTHETIC = {"synthetic_diagrams.enabled": False, "training.vit.epochs": 100}
NO_PARSED = {"scene_graphs.parsing.enabled": False, "synthesis.labels.enabled": False}
VARIANTS = {
    "all": {},
    "without_synthetic": NO_SYNTHETIC,
    "without_parsed": NO_PARSED,
    "without_counterfactuals": {
        "synthetic_diagrams.counterfactual_fraction": 0,
        "synthetic_diagrams.max_book_fraction": 0,  # every book diagram has a counterfactual
        "synthetic_diagrams.diagram_count": 2400,
        "scene_graphs.parsing.counterfactuals": 0,
    },
    "teacher_only": {
        **NO_SYNTHETIC,
        **NO_PARSED,
        "synthesis.book_captions.enabled": False,
        "synthesis.exercises": False,
        "synthesis.captions.per_diagram": 3,
        "synthesis.questions.per_diagram": 5,
    },
}
TARGETS = {"synthetic": "+30", "textbook-figures": "+15", "flowlearn": "+15"}


def run_variant(arguments, variant, seed):
    parameters = {
        "data_root": arguments.work / arguments.book,
        "curriculum": arguments.data / "textbooks" / BOOKS[arguments.book],
        "benchmark": arguments.data / "reading",
        "experiment": f"{variant}-seed{seed}",
        "training.vit.seed": seed,
        **VARIANTS[variant],
    }
    text = ",".join(f"{name}={value}" for name, value in parameters.items())
    command = [sys.executable, "-m", "kedro", "run", "--env=cpu_long", f"--params={text}"]
    subprocess.run(command, cwd=PROJECT, check=True)


def main():
    parser = build_argument_parser(__doc__)
    parser.add_argument("--book", choices=BOOKS, default="biology")
    parser.add_argument("--variants", nargs="+", choices=VARIANTS, default=list(VARIANTS))
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1])
    arguments = parser.parse_args()
    for variant in arguments.variants:
        for seed in arguments.seeds:
            run_variant(arguments, variant, seed)
    runs = read_experiments([arguments.work / arguments.book])
    print(format_comparison(runs))
    variants = runs["run"].str.rpartition("-seed")[0]
    for (variant, benchmark), rows in runs.groupby([variants, "benchmark"]):
        means = rows[["accuracy", "baseline_accuracy", "difference"]].mean()
        target = TARGETS.get(benchmark, "-1") if variant == "all" else ""
        gain = f"{means['difference']:+.1f}"
        report(
            f"{variant}, {benchmark}", means["accuracy"], means["baseline_accuracy"], gain, target
        )


if __name__ == "__main__":
    main()
