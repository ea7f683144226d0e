"""Whether the relevance threshold tells a curriculum's images from another book's.

Each book is the curriculum in turn. The collection is the diagrams of all four, with no names or
captions, so only their labels and embeddings can link them.
"""

from pathlib import Path

import pandas as pd
from common import StageRunner, build_argument_parser, store_images
from queries_pool import pool_books
from results import report

from scigram.gates import kept
from scigram.pipelines.retrieval.support import require_support
from scigram.storage.images import get_image_path

THRESHOLDS = {0.1, 0.25, 0.3, 0.35, 0.4}


def build_collection(pool, stage, work):
    """Return `screened_images` and `image_texts`, and the book and lesson of each image."""
    figures = pool["figures"].merge(pool["topics"][["topic_id", "lesson"]])
    hashes = [store_images([Path(url)], stage.services.image_store) for url in figures["url"]]
    truth = figures.assign(sha256=hashes).explode("sha256").dropna(subset="sha256")
    truth = truth.drop_duplicates("sha256").set_index("sha256")[["book", "lesson"]]
    inputs = {
        "figures": pool["figures"][:0],
        "figure_files": pd.DataFrame({"url": []}),
        "image_folder": pd.DataFrame({"url": [str(get_image_path(work, s)) for s in truth.index]}),
        "benchmark": None,
    }
    local = stage.run_nodes(inputs, "local_images")["local_images"].assign(title="")
    tables = stage.run_nodes(inputs | {"candidate_images": local}, "image_texts")
    return {name: tables[name] for name in ("screened_images", "image_texts")}, truth


def apply_thresholds(book, pool, collection, stage, links):
    own = {name: table[table["book"] == book] for name, table in pool.items()}
    no_hits = pd.DataFrame({"query_id": [], "sha256": []}).astype({"query_id": int, "sha256": str})
    inputs = own | collection | {"query_images": no_hits}
    scored = stage.run_nodes(inputs, "scored_links", links=links)["scored_links"]
    for threshold in sorted({*THRESHOLDS, stage.options.support.min_relevance}):
        options = stage.options.support.model_copy(update={"min_relevance": threshold})
        relevant_links = scored[scored["relevance"] >= threshold]
        images = require_support(
            kept(collection["screened_images"]), relevant_links, own["facts"], options
        )
        yield images.assign(curriculum=book, threshold=threshold, stays=images["rejected"].isna())


def compute_kept_fractions(pool, collection, truth, stage, links):
    books = pool["topics"]["book"].unique()
    table = pd.concat(
        v for book in books for v in apply_thresholds(book, pool, collection, stage, links)
    )
    table = table.reset_index().join(truth, on="sha256")
    lessons = table["topic_id"].map(pool["topics"].set_index("topic_id")["lesson"])
    own = table["book"] == table["curriculum"]
    fractions = {
        "own kept": table["stays"][own],
        "of those, in the right lesson": (lessons == table["lesson"])[own & table["stays"]],
        "other books' kept": table["stays"][~own],
    }
    return pd.DataFrame({k: v.groupby(table["threshold"]).mean() for k, v in fractions.items()})


def main():
    args = build_argument_parser(__doc__).parse_args()
    stage, pool = StageRunner("retrieval", args.work), pool_books(args.data, args.work)
    collection, truth = build_collection(pool, stage, args.work)
    count = len(collection["image_texts"])
    default, links = stage.options.support.min_relevance, stage.options.links
    print(f"{count} diagrams; the default threshold is {default}")
    unlimited_links = links.model_copy(update={"images_per_fact": count})
    for name, options in (("defaults", links), ("as in a tiny collection", unlimited_links)):
        fractions = compute_kept_fractions(pool, collection, truth, stage, options)
        print(name, fractions.round(2).to_string(), sep="\n")
        for measure, fraction in fractions.loc[default].items():
            report(f"Diagrams, {name}: {measure}", f"{fraction:.2f}")


if __name__ == "__main__":
    main()
