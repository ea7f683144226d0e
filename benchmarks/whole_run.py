"""Time and peak memory of `kedro run` from nothing, start-up included, and of the same again.

Other arguments go on to `kedro run`.
"""

import argparse

from common import BOOKS, create_temp_directory, get_book_directory, resolve_path
from kedro_run import aggregate_costs, format_cost, measure_run
from results import report

from scigram.runs.stages import DEFAULT_STAGES

PIPELINES = (*DEFAULT_STAGES, "documents")


def time_whole_run(work, params, kedro_arguments):
    first, second = (aggregate_costs(measure_run(work, params, *kedro_arguments)) for _ in range(2))
    report("A whole run", format_cost(first), target="<= 600 s, 6 GB on the sample")
    report("The same again", format_cost(second), target="<= 30 s")


def time_each_pipeline(name, work, params, pipelines, kedro_arguments):
    """Time the pipelines in order, so that each has its inputs but no cached results of its own."""
    for pipeline in pipelines:
        steps = measure_run(work, params, f"--pipelines={pipeline}", *kedro_arguments)
        slowest = steps.loc[steps["seconds"].idxmax()]
        fraction = slowest["seconds"] / steps["seconds"].sum()
        cost = f"{format_cost(aggregate_costs(steps))}; {fraction:.0%} in {slowest['step']}"
        report(f"{pipeline}, on {name}", cost)


def main():
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument(
        "--work", type=resolve_path, default=create_temp_directory(), help="the data_root"
    )
    parser.add_argument("--params", default="")
    each_pipeline_help = (
        "also time each pipeline by itself, on the sample and on a book and papers of this data"
    )
    parser.add_argument(
        "--each-pipeline", type=resolve_path, metavar="DATA_DIR", help=each_pipeline_help
    )
    parser.add_argument("--book", choices=BOOKS, default="astronomy")
    parser.add_argument("--only", nargs="+", choices=PIPELINES, help="these, and no whole run")
    args, kedro_arguments = parser.parse_known_args()
    params = [args.params] if args.params else []
    if not args.only:
        time_whole_run(args.work, params, kedro_arguments)
    if data := args.each_pipeline:
        large = [f"curriculum={get_book_directory(data, args.book)}", f"papers={data / 'papers'}"]
        for name, paths in {"the sample": [], f"{args.book} and the papers": large}.items():
            time_each_pipeline(
                name,
                create_temp_directory(),
                params + paths,
                args.only or PIPELINES,
                kedro_arguments,
            )
    elif args.only:
        parser.error("--only needs --each-pipeline")


if __name__ == "__main__":
    main()
