"""Diagram precision and recall on image_kinds, each book scored by a model fitted without it."""

import numpy as np
import pandas as pd
from common import (
    StageRunner,
    build_argument_parser,
    load_labelled_images,
    read_book_figures,
    store_images,
)
from diagram_kinds_fit import KINDS, embed_prompts, fit_probe
from results import report

from scigram.pipelines.retrieval.filtering import resolve_kinds

RECALL, PRECISION = 0.90, 0.95
MEASURES = {
    f"Precision at recall {RECALL:.2f}": f">= {PRECISION}",
    "The default gate's precision": "",
    "The default gate's recall": "",
}


def predict_held_out(images, encoder):
    parts = []
    for book, scored in images.groupby("book"):
        probe = fit_probe(images[images["book"] != book], encoder)
        vectors = encoder.embed_images(list(scored["sha256"]))
        parts.append(probe.predict_probabilities(vectors).set_axis(scored.index))
    return pd.concat(parts).sort_index()


def predict_zero_shot(images, encoder):
    cosines = encoder.embed_images(list(images["sha256"])) @ embed_prompts(encoder).T
    exponentials = pd.DataFrame(np.exp(100 * cosines).T, KINDS).groupby(level=0).sum().T
    return exponentials.div(exponentials.sum(axis=1), axis=0)


def compute_precision_and_recall(probabilities, truth, options):
    decisions = resolve_kinds(probabilities, options)
    true_positive_counts = truth[
        decisions["kind_probability"].sort_values(ascending=False).index
    ].cumsum()
    precisions = true_positive_counts / np.arange(1, len(true_positive_counts) + 1)
    at_recall = precisions[true_positive_counts >= RECALL * truth.sum()].iloc[0]
    is_accepted = decisions["is_accepted"]
    return at_recall, truth[is_accepted].mean(), is_accepted[truth].mean()


def main():
    args = build_argument_parser(__doc__).parse_args()
    stage = StageRunner("retrieval", args.work)
    services = stage.services
    images = load_labelled_images(args.data, services.image_store)
    truth = images["kind"] == "diagram"
    print(f"{len(images)} images; with no gate, precision is {truth.mean():.3f}")
    ours, peer = (
        compute_precision_and_recall(
            classify(images, services.image_encoder), truth, stage.options.kinds
        )
        for classify in (predict_held_out, predict_zero_shot)
    )
    for (name, target), our_value, peer_value in zip(MEASURES.items(), ours, peer, strict=True):
        report(
            name,
            f"{our_value:.3f}",
            f"{peer_value:.3f} by prompts alone",
            f"{our_value / peer_value:.2f}x",
            target,
        )
    print("Other styles, which have no labels, by the bundled weights:")
    other_sets = {
        "Siyavula": read_book_figures(args.data / "textbooks/siyavula-natural-sciences")["path"],
        "ScienceQA": args.data.glob("scienceqa/images/test/*/image.png"),
        "TQA, AI2D": [*args.data.glob("tqa/diagram_questions/*"), *args.data.glob("ai2d/images/*")],
    }
    for name, paths in other_sets.items():
        kinds = services.diagram_classifier.classify(
            store_images(paths, services.image_store)
        ).idxmax(axis=1)
        print(f"{name:<12} {kinds.value_counts().to_dict()}")


if __name__ == "__main__":
    main()
