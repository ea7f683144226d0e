"""The fraction of each book's diagrams with a caption, its exercises, and a sample to read."""

from common import BOOKS, build_argument_parser, build_tables
from results import report

from scigram.gates import kept

TABLES = ("diagrams", "book_captions", "exercise_questions")


def main():
    parser = build_argument_parser(__doc__)
    parser.add_argument("--books", nargs="+", choices=BOOKS, default=list(BOOKS))
    parser.add_argument("--sample", type=int, default=0, help="captions to print for each book")
    args = parser.parse_args()
    for book in args.books:
        diagrams, captions, exercises = map(build_tables(args, book, *TABLES).load, TABLES)
        counts = f"{captions['sha256'].nunique()} of {len(diagrams)}"
        report(f"{book}: diagrams with a caption", counts, target=">= 80%")
        report(f"{book}: exercises kept", f"{len(kept(exercises))} of {len(exercises)}")
        sample = captions.sample(min(args.sample, len(captions)), random_state=1)
        for row in sample.merge(diagrams[["sha256", "url"]]).itertuples():
            print(row.url, row.caption, sep="\n  ")


if __name__ == "__main__":
    main()
