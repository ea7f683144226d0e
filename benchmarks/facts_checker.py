"""What the support gate catches and wrongly drops, on true statements and falsified copies.

verbatim: a sentence against its own passage, which entails it trivially.
glossary: "TERM is DEFINITION." against the body passage that names the term and shares the most
words with the definition. All are true, but a passage may not say all that a definition does.
"""

import random
import re
import time
from pathlib import Path

import lxml.etree
import lxml.html
import pandas as pd
from common import (
    BOOKS,
    TUNING_BOOKS,
    build_argument_parser,
    build_tables,
    create_temp_directory,
    get_book_directory,
)
from results import report

from scigram.pipelines.facts.planning import build_passages, select_statements
from scigram.text.words import mentions_term

MAX_WORDS = 20
OPPOSITES = """increase/decrease increases/decreases more/less higher/lower high/low large/small
larger/smaller largest/smallest positive/negative inside/outside above/below before/after hot/cold
same/opposite inner/outer internal/external faster/slower longer/shorter north/south east/west
first/last absorb/release toward/away strong/weak maximum/minimum parallel/perpendicular
with/without solid/liquid one/two two/three three/four four/five single/double""".split()  # noqa: SIM905
OPPOSITE = {a: b for pair in OPPOSITES for a, b in (pair.split("/"), pair.split("/")[::-1])}


def read_glossary(directory):
    """Yield each (term, definition) in a book's markup."""
    for file in sorted(directory.rglob("*.md")):
        yield from re.findall(r"^(\w.*)\n: (.+)$", file.read_text(), re.MULTILINE)
    for file in sorted(directory.rglob("*.cnxml")):
        for entry in lxml.etree.parse(file).iter("{*}definition"):
            yield tuple(" ".join("".join(part.itertext()).split()) for part in entry[:2])
    for file in sorted(directory.rglob("*glossary.html")):
        for item in lxml.html.parse(file).iter("li"):
            yield from re.findall(r"^([\w ]+): (.+)$", item.text_content())


def build_definition_cases(directory, sources):
    for term, definition in dict(read_glossary(directory)).items():
        definition = definition.split(";")[0].rstrip(".")
        verb = "are" if re.search(r"[^siu]s$", term) else "is"
        statement = f"{term[0].upper()}{term[1:]} {verb} {definition}."
        if len(statement.split()) > MAX_WORDS or re.search(r"[()*<\\]", statement):
            continue
        if matching_passages := [passage for passage in sources if mentions_term(passage, term)]:
            yield (
                max(
                    matching_passages,
                    key=lambda p: len(extract_words(p) & extract_words(definition)),
                ),
                statement,
                term,
            )


def build_verbatim_cases(sentences, terms):
    for row in sentences.itertuples():
        if 6 <= len(row.text.split()) <= MAX_WORDS and row.text.endswith("."):
            mentioned_terms = [term for term in terms if term.lower() in row.text.lower()]
            if mentioned_terms := [
                term for term in mentioned_terms if mentions_term(row.text, term)
            ]:
                yield row.passage, row.text, max(mentioned_terms, key=len)


def extract_words(text):
    return set(re.findall(r"\w{4,}", text.lower()))


def falsify_statement(statement, term, terms):
    """Yield the statement and its falsified copies. The swapped term is a glossary neighbour."""
    position = terms.index(term)
    others = sorted(terms, key=lambda other: abs(terms.index(other) - position))
    other = next(t for t in others if not extract_words(t) & extract_words(statement) and t != term)
    edits = {
        "negation": (r"\b(is|are|was|were|can|will)\b(?! not)", r"\1 not"),
        "swapped term": (rf"(?i)\b{re.escape(term)}", other),
        "number": (r"(?<= )[1-9]\d*", lambda number: str(int(number[0]) * 3)),
        "antonym": (rf"\b({'|'.join(OPPOSITE)})\b", lambda word: OPPOSITE[word[0]]),
    }
    yield "true", statement
    for kind, (pattern, replacement) in edits.items():
        if (copy := re.sub(pattern, replacement, statement, count=1)) != statement:
            yield kind, copy[0].upper() + copy[1:]


def build_book_cases(args, book, catalog):
    directory = get_book_directory(args.data, book)
    sentences = catalog.load("sentences")
    planning = catalog.load("params:facts.planning")
    sources = build_passages(sentences, planning.context_sentences)
    sentences = select_statements(sentences, planning.max_sentence_words).merge(sources)
    terms = list(dict(read_glossary(directory)))
    cases_by_kind = {
        "verbatim": list(build_verbatim_cases(sentences, terms)),
        "glossary": list(build_definition_cases(directory, sentences["passage"].tolist())),
    }
    for case, true in cases_by_kind.items():
        random.Random(0).shuffle(true)
        for passage, statement, term in true[: args.statements]:
            for kind, text in falsify_statement(statement, term, terms):
                yield book, case, kind, passage, text


def score_cases(checker, cases):
    checker.data_root = create_temp_directory()  # an empty journal
    dtype = checker.engine[1].dtype
    start = time.perf_counter()
    support = checker.support(list(zip(cases["passage"], cases["text"], strict=True)))
    rate = len(cases) / (time.perf_counter() - start)
    report(f"Checking with {checker.model}, {dtype}", f"{rate:.1f} facts/s")
    return cases.assign(support=support)


def format_fraction(rejected):
    return f"{rejected.mean():.0%} of {len(rejected)}"


def report_rejections(cases, threshold):
    cases = cases.assign(rejected=cases["support"] < threshold, true=cases["kind"] == "true")
    with_totals = pd.concat([cases, cases.assign(book="all")])
    print(f"Rejected at min_support {threshold} (`true` is wrongly dropped, the others caught)")
    print(
        with_totals.pivot_table(
            "rejected", ["case", "book"], "kind", format_fraction, sort=False
        ).to_string()
    )
    tuning = cases[cases["book"].isin(TUNING_BOOKS)]
    sweep = {
        level: (tuning["support"] < level).groupby([tuning["case"], tuning["true"]]).mean()
        for level in (0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95)
    }
    print(f"Rejected by threshold, on {' and '.join(TUNING_BOOKS)}")
    print(pd.DataFrame(sweep).rename(index={True: "true", False: "falsified"}).round(2))
    for (case, true), rejected in cases.groupby(["case", "true"])["rejected"]:
        outcome = "true ones dropped" if true else "falsified ones caught"
        report(f"{case}: {outcome}", format_fraction(rejected))


def main():
    parser = build_argument_parser(__doc__)
    parser.add_argument("--statements", type=int, default=60, help="true ones a book and case")
    parser.add_argument("--books", nargs="+", default=list(BOOKS))
    parser.add_argument("--model", help="another checker than the catalog's")
    parser.add_argument("--dtype", default="auto")
    parser.add_argument("--save", type=Path, help="a CSV file for every statement and score")
    args = parser.parse_args()
    catalogs = {book: build_tables(args, book, "sentences") for book in args.books}
    rows = [
        row for book, catalog in catalogs.items() for row in build_book_cases(args, book, catalog)
    ]
    catalog = catalogs[args.books[0]]
    checker = catalog.load("fact_checker")
    checker.model, checker.dtype = args.model or checker.model, args.dtype
    cases = score_cases(
        checker, pd.DataFrame(rows, columns=["book", "case", "kind", "passage", "text"])
    )
    report_rejections(cases, catalog.load("params:facts.selection").min_support)
    if args.save:
        cases.to_csv(args.save, index=False)


if __name__ == "__main__":
    main()
