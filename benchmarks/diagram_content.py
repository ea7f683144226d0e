"""The relations and specs of each book, a sample of relations to read, and planning at scale."""

import time

from common import BOOKS, build_argument_parser, build_tables
from results import report

from scigram.gates import kept
from scigram.pipelines.synthesis.relations.planning import plan_diagram_specs

INPUTS = ["topics", "sentences", "terms", "key_terms", "relations", "diagrams", "held_out"]
SPEC_COUNTS = (10_000, 100_000)


def report_book(book, catalog, sample_size):
    relations, specs = kept(catalog.load("relations")), catalog.load("diagram_specs")
    stated = relations[relations["kind"] != "cell"]
    for row in stated.sample(min(sample_size, len(stated)), random_state=0).itertuples():
        print(f"{row.statement}\t{row.sentence}")
    report(f"{book}: kept relations, other than table cells", len(stated))
    report(f"{book}: book diagrams", int((specs["content"] == "book").sum()))
    fraction = specs["topic_id"].nunique() / len(catalog.load("topics"))
    report(f"{book}: topics with a spec", f"{fraction:.0%}", target=">= 90%")


def report_scaling(catalog):
    tables = [catalog.load(name) for name in INPUTS]
    defaults = catalog.load("params:synthetic_diagrams")
    for count in SPEC_COUNTS:
        options = defaults.model_copy(update={"diagram_count": count})
        started = time.process_time()
        specs = plan_diagram_specs(*tables, options)
        report(f"planning {count:,} specs: CPU time", f"{time.process_time() - started:.1f} s")
        report(
            f"planning {count:,} specs: table",
            f"{specs.memory_usage(deep=True).sum() / 1e6:.0f} MB",
        )


def main():
    parser = build_argument_parser(__doc__)
    parser.add_argument("--books", nargs="+", choices=list(BOOKS), default=["physics"])
    parser.add_argument("--sample", type=int, default=0, help="how many relations to print")
    args = parser.parse_args()
    for book in args.books:
        catalog = build_tables(args, book, "diagram_specs")
        report_book(book, catalog, args.sample)
    report_scaling(catalog)


if __name__ == "__main__":
    main()
