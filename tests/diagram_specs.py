"""Seeded specs of the diagram types that are drawn as vectors, and their decoded renderings."""

import io
from functools import cache
from random import Random

import numpy as np
from PIL import Image

from scigram.scene_graphs.content.practice import create_practice_spec
from scigram.scene_graphs.content.vocabulary import Vocabulary
from scigram.scene_graphs.rendering.registry import render_diagram

NODE_LINK_TYPES = ("chain", "cycle", "tree", "network", "flow_chart")
VECTOR_TYPES = (*NODE_LINK_TYPES, "parts", "layers", "venn", "forces")
TERMS = (
    *("nucleus", "cell wall", "glucose", "krill", "mantle", "friction", "orbit", "heron"),
    *("rough endoplasmic reticulum", "water vapour", "enzyme", "magma", "kinetic energy"),
    *("pollen", "artery", "root hair cell", "prism", "solvent", "larva", "carbon dioxide"),
)


@cache
def open_photograph(sha256):
    noise = np.random.default_rng(0).integers(0, 256, (24, 32, 3), np.uint8)
    return Image.fromarray(noise).resize((320, 240))


def create_spec(diagram_type, seed, **fields):
    spec = create_practice_spec(diagram_type, Vocabulary(TERMS), Random(seed))
    return spec.model_copy(update={"images": ("photograph",), **fields})


@cache
def render_pixels(spec, seed, held_out_style=False):
    """Return the decoded RGB array of `spec`, and its scene graph."""
    data, graph = render_diagram(spec, seed, open_photograph, held_out_style=held_out_style)
    return np.asarray(Image.open(io.BytesIO(data))), graph


def render_samples(diagram_type, count):
    """Yield the spec, pixels and graph of `count` diagrams. A quarter have a held-out style."""
    first_seed = 100 * VECTOR_TYPES.index(diagram_type)
    for seed in range(first_seed, first_seed + count):
        spec = create_spec(diagram_type, seed)
        yield spec, *render_pixels(spec, seed, seed % 4 == 0)
