"""Near-duplicates among the diagrams of one book, and altered copies of them that are caught.

It prints each pair that is flagged, to be read: some are true near-duplicates.
"""

import random
import time
from pathlib import Path
from types import SimpleNamespace

from common import BOOKS, build_argument_parser, build_tables
from copies import ALTERATIONS, create_altered_copies
from results import report

from scigram.images.copies import find_copies

SERVICES = ("image_store", "image_encoder", "ocr")


def measure_book(book, diagrams, services, sample_size):
    """Report the flagged pairs among `diagrams`, and the recall on a sample of altered copies."""
    names = {row.sha256: Path(row.url).name for row in diagrams.itertuples()}
    models, start = (services.image_store, services.image_encoder), time.process_time()
    copies = find_copies(names, names, *models).query("sha256 != reference")
    pairs = {
        tuple(sorted((names[row.sha256], names[row.reference]))) for row in copies.itertuples()
    }
    for pair in sorted(pairs):
        print(" ", *pair)
    report(f"{book}: flagged pairs among {len(names)} diagrams", len(pairs))
    sample = random.Random(0).sample(sorted(names), min(sample_size, len(names)))
    for alteration, (alter, target) in ALTERATIONS.items():
        altered = create_altered_copies(sample, alter, services)
        found = find_copies(altered.values(), names, *models)
        caught = set(zip(found["reference"], found["sha256"], strict=True)) & altered.items()
        report(f"{book}: {alteration} caught", f"{len(caught)} of {len(altered)}", target=target)
    report(f"{book}: CPU time", f"{time.process_time() - start:.0f} s")


def main():
    parser = build_argument_parser(__doc__)
    parser.add_argument("--books", nargs="+", choices=BOOKS, default=list(BOOKS))
    parser.add_argument("--sample", type=int, default=40, help="diagrams to alter in each book")
    args = parser.parse_args()
    for book in args.books:
        catalog = build_tables(args, book, "diagrams")
        services = SimpleNamespace(**{name: catalog.load(name) for name in SERVICES})
        measure_book(book, catalog.load("diagrams"), services, args.sample)


if __name__ == "__main__":
    main()
