"""Glossary terms kept and ranked, against YAKE.

A section is a lesson. Its glossary terms are those of at most three words that its text holds.
"""

import re
from collections.abc import Iterable

import pandas as pd
import yake
from common import (
    BOOKS,
    TUNING_BOOKS,
    StageRunner,
    build_argument_parser,
    drop_key_terms,
    read_book,
)
from results import report

from scigram.gates import kept
from scigram.pipelines.terminology.curriculum import number_lessons
from scigram.services.language import TrainedLanguage

TOP = 20
YAKE_SETTINGS = [{"n": n, "dedup_lim": limit} for n in (1, 2, 3) for limit in (0.7, 0.9)]
PLURAL_SUFFIXES = {
    r"(?<=ma)ta$": "",
    r"(?<=^lea)ves$|(?<=[ae]l)ves$(?<!valves)": "f",
    r"ies$": "y",
    r"(?<=\w{3})(ae|ums?|ons?)$": "a",
    r"(?<=\w{3})(uses|i)$": "us",
    r"(?<=\w{2})(is|e|s)+$": "",
}


def normalize_term(term: str) -> str:
    """Return a key that ignores number and case. Both extractors are scored with it."""
    words = re.findall(r"\w+", term.lower())
    for suffix, replacement in PLURAL_SUFFIXES.items():
        words = [re.sub(suffix, replacement, word) for word in words]
    return " ".join(words)


def collect_glossaries(book: dict[str, pd.DataFrame]) -> dict[int, set[str]]:
    terms = book["key_terms"].query("origin == 'glossary'")
    terms = terms[terms["term"].str.split().str.len() <= 3]
    lessons = terms["topic_id"].map(number_lessons(book["topics"]))
    return terms["term"].map(normalize_term).groupby(lessons).agg(set).to_dict()


def rank_with_scigram(terms: pd.DataFrame, topics: pd.DataFrame) -> dict[int, list[str]]:
    terms = terms.sort_values("score", ascending=False, kind="stable")
    lessons = terms["topic_id"].map(number_lessons(topics))
    return {lesson: deduplicate_terms(group) for lesson, group in terms["term"].groupby(lessons)}


def rank_with_yake(topics: pd.DataFrame, settings: dict) -> dict[int, list[str]]:
    """Return YAKE's ranking on the same text. A plural of an earlier keyword takes no rank."""
    extractor = yake.KeywordExtractor(lan="en", top=2 * TOP, **settings)
    texts = (topics["title"] + ".\n\n" + topics["text"]).groupby(number_lessons(topics).to_numpy())
    return {
        lesson: deduplicate_terms(word for word, _ in extractor.extract_keywords("\n\n".join(text)))
        for lesson, text in texts
    }


def deduplicate_terms(terms: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(map(normalize_term, terms)))


def count_hits(
    rankings: dict[int, list[str]], gold: dict[int, set[str]], top: int | None = None
) -> int:
    return sum(len(gold[lesson] & set(rankings.get(lesson, [])[:top])) for lesson in gold)


def measure_book(book: dict, stage: StageRunner) -> dict[str, float]:
    gold, topics = collect_glossaries(book), book["topics"]
    terms = stage.run_nodes({"curriculum": drop_key_terms(book)}, "terms")["terms"]
    ours = rank_with_scigram(kept(terms), topics)
    return {
        "sections": len(gold),
        "glossary": sum(map(len, gold.values())),
        "candidates": count_hits(rank_with_scigram(terms, topics), gold),
        "weird": count_hits(
            rank_with_scigram(terms[terms["rejected"] != "not_weird"], topics), gold
        ),
        "kept": count_hits(ours, gold),
        "all kept": sum(len(ours.get(lesson, [])) for lesson in gold),
        "top 20": count_hits(ours, gold, TOP),
        "best possible": sum(min(len(terms), TOP) for terms in gold.values()),
        **{f"yake {s}": count_hits(rank_with_yake(topics, s), gold, TOP) for s in YAKE_SETTINGS},
    }


def report_counts(counts: pd.DataFrame) -> None:
    yake_counts = counts.filter(like="yake")
    tuned = yake_counts.loc[TUNING_BOOKS].sum().idxmax()
    table = counts[["sections", "glossary"]].join(
        counts[["candidates", "weird", "kept"]]
        .div(counts["glossary"] / 100, axis=0)
        .add_suffix(" %")
    )
    table["kept a section"] = counts["all kept"] / counts["sections"]
    table = table.join(counts[["top 20", "best possible"]]).assign(YAKE=counts[tuned])
    print(table.assign(ratio=table["top 20"] / table["YAKE"]).round(2).to_string())
    print(f"\nYAKE is the best on the tuning books, {tuned}, of:\n{yake_counts.T.to_string()}")
    for book, row in table.iterrows():
        report(f"Glossary terms kept, {book}", f"{row['kept %']:.1f}%", target=">= 85%")
        ours, peer = row["top 20"], row["YAKE"]
        found = f"{ours:.0f}", f"{peer:.0f} by YAKE", f"{ours / peer:.2f}x"
        report(f"Glossary terms in a section's top {TOP}, {book}", *found, ">= 2x")


def main() -> None:
    parser = build_argument_parser(__doc__)
    parser.add_argument("--spacy-model", help="a trained pipeline, in place of the default tagger")
    args = parser.parse_args()
    stage = StageRunner("terminology", args.work)
    if args.spacy_model:
        stage.services.language = TrainedLanguage(data_root=args.work, model=args.spacy_model)
    counts = pd.DataFrame(
        {name: measure_book(read_book(args.data, name), stage) for name in BOOKS}
    ).T
    counts.loc["all four"] = counts.sum()
    report_counts(counts)


if __name__ == "__main__":
    main()
