"""Captions of synthetic diagrams, computed from their scene graphs."""

from collections.abc import Iterator
from random import Random

import pandas as pd

from scigram.core.hashing import compute_digest
from scigram.core.tables import build_table
from scigram.gates import kept
from scigram.pipelines.synthesis.scenes.options import ExactCaptionOptions
from scigram.scene_graphs.captions import describe_graph
from scigram.scene_graphs.graph import SceneGraph

COLUMNS = dict.fromkeys(["sha256", "caption", "origin"], "str")


def caption_synthetic_diagrams(
    synthetic_scenes: pd.DataFrame, options: ExactCaptionOptions, seed: int
) -> pd.DataFrame:
    """Return a caption for `options.fraction` of the diagrams, which states only what is drawn.

    A counterfactual has none, as it may contradict the book.
    """
    scenes = kept(synthetic_scenes)
    originals = scenes[scenes["counterfactual_of"].isna()]
    return build_table(_generate_rows(originals, options.fraction, seed), COLUMNS)


def _generate_rows(
    scenes: pd.DataFrame, fraction: float, seed: int
) -> Iterator[tuple[str, str, str]]:
    for sha256, graph in zip(scenes["sha256"], scenes["graph"], strict=True):
        random = Random(compute_digest(seed, "caption", sha256))
        if random.random() < fraction:
            sentences = describe_graph(SceneGraph.model_validate_json(graph), random)
            if sentences:
                yield sha256, " ".join(sentences), "scene_graph"
