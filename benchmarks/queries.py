"""Grouped queries against one query a fact, with the four books' figures as the search engine."""

import pandas as pd
from common import StageRunner, build_argument_parser
from queries_pool import PoolDownloader, PoolSearch, pool_books
from results import report

from scigram.gates import kept

PAPER = {"mode": "per_fact", "results": 5}
TARGET = 0.9
TITLE_WORDS = 12


def run_retrieval(pool, stage, title_word_count, **options):
    inputs = {
        **pool,
        "image_search": PoolSearch(pool["figures"], pool["topics"], title_word_count),
        "downloader": PoolDownloader(stage.services.image_store),
        "figures": pool["figures"][:0],  # they must be found by searching
        "figure_files": pd.DataFrame({"url": []}),
        "image_folder": None,
        "benchmark": None,
    }
    return stage.run_nodes(inputs, "links", **options)


def collect_pairs(table, key="topic_id"):
    return set(zip(table[key], table["sha256"], strict=True))


def get_links(run):
    return run["links"].astype({"sha256": str}).merge(run["facts"][["fact_id", "topic_id"]])


def get_hits(run):
    """Return each fact with the diagrams that its query returned."""
    return run["fact_queries"].merge(run["query_images"])


def collect_lesson_pairs(pool, run):
    """Return each topic that has facts, paired with every diagram in its lesson."""
    topics = pool["topics"][["topic_id", "book", "lesson"]]
    images = run["screened_images"]
    images = images[images["original"].isin(kept(images)["sha256"])]
    figures = pool["figures"].merge(topics).merge(images[["url", "original"]])
    lesson_figures = topics.merge(figures[["book", "lesson"]].assign(sha256=figures["original"]))
    return collect_pairs(lesson_figures[lesson_figures["topic_id"].isin(pool["facts"]["topic_id"])])


def compute_overlap(expected, found):
    return len(expected & found) / len(expected)


def print_summary(name, pool, run):
    linked = collect_pairs(get_links(run))
    in_lesson = compute_overlap(linked, collect_lesson_pairs(pool, run))
    print(
        f"{name}: {len(run['queries']):,} queries, {len(run['diagrams'])} diagrams, "
        f"{len(collect_pairs(get_hits(run))):,} pairs returned, {len(linked):,} linked, "
        f"of which {in_lesson:.1%} in the topic's lesson"
    )


def compute_recalls(pool, paper, ours):
    """Return the fraction of the baseline's pairs that we find, overall and for confident
    subsets."""
    counts = get_links(paper).value_counts(["topic_id", "sha256"])
    kinds = {f"hit by {n}+ facts": set(counts.index[counts >= n]) for n in (1, 2, 3, 5)}
    kinds["in the topic's lesson"] = set(counts.index) & collect_lesson_pairs(pool, paper)
    returned, linked = collect_pairs(get_hits(ours)), collect_pairs(get_links(ours))
    pairs_by_stage = {"returned": returned, "linked": linked, "either": returned | linked}
    rows = {
        kind: {
            "pairs": len(expected),
            **{
                stage_name: compute_overlap(expected, found)
                for stage_name, found in pairs_by_stage.items()
            },
        }
        for kind, expected in kinds.items()
    }
    return pd.DataFrame.from_dict(rows, "index")


def compute_max_precision(pool, paper):
    """Return the precision of linking every pair in a lesson, and the fewest others to reach
    TARGET."""
    expected, lesson_pairs = collect_pairs(get_links(paper)), collect_lesson_pairs(pool, paper)
    return len(lesson_pairs) / (
        len(lesson_pairs) + TARGET * len(expected) - len(expected & lesson_pairs)
    )


def main():
    args = build_argument_parser(__doc__).parse_args()
    stage, pool = StageRunner("retrieval", args.work), pool_books(args.data, args.work)
    print(f"{len(pool['facts']):,} facts in {pool['facts']['topic_id'].nunique()} topics")
    paper = run_retrieval(pool, stage, None, queries=stage.options.queries.model_copy(update=PAPER))
    print_summary("One query a fact", pool, paper)
    best = compute_max_precision(pool, paper)
    print(f"Links to {TARGET} of its pairs could be at most {best:.1%} in the lesson")
    for title_word_count in (None, TITLE_WORDS):
        ours = run_retrieval(pool, stage, title_word_count)
        print_summary(
            f"\nGrouped, with {title_word_count or 'all'} words of a hit shown", pool, ours
        )
        print((found := compute_recalls(pool, paper, ours)).round(3).to_string())
    own = compute_overlap(
        collect_pairs(get_links(paper), "fact_id"), collect_pairs(get_hits(ours), "fact_id")
    )
    diagrams = compute_overlap(set(paper["diagrams"]["sha256"]), set(ours["diagrams"]["sha256"]))
    print(f"Of a fact's own hits, {own:.3f} come with its group's; of the diagrams, {diagrams:.3f}")
    for stage_name in ("returned", "linked"):
        name = f"Pairs of topic and diagram {stage_name} with grouped queries"
        report(
            name,
            f"{found[stage_name].iloc[0]:.3f}",
            "1 by a query a fact",
            target=f">= {TARGET:.2f}",
        )
    counts = len(ours["queries"]), len(paper["queries"])
    report("Queries", *counts, f"{counts[0] / counts[1]:.3f}", "<= 0.10")


if __name__ == "__main__":
    main()
