"""The nodes that make scene graphs, and the captions of synthetic diagrams."""

from kedro.pipeline import Node

from scigram.pipelines.common.nodes import create_node
from scigram.pipelines.synthesis.scenes.exact_captions import caption_synthetic_diagrams
from scigram.pipelines.synthesis.scenes.parsed import parse_figures
from scigram.pipelines.synthesis.scenes.synthetic import render_diagrams
from scigram.pipelines.synthesis.scenes.table import merge_scenes


def create_nodes() -> list[Node]:
    seed = "params:synthesis.seed"
    parsing = ["ocr", "figure_parser", "params:scene_graphs.parsing"]
    return [
        create_node(
            render_diagrams,
            ["diagram_specs", "held_out", "diagram_renderer", "params:scene_graphs.rendering"],
            "synthetic_scenes",
        ),
        create_node(
            parse_figures,
            [
                "diagrams",
                "held_out",
                "key_terms",
                *parsing,
                seed,
                "figures",
                "teacher",
                "figure_graph_prompt",
            ],
            "parsed_scenes",
        ),
        create_node(merge_scenes, ["parsed_scenes", "synthetic_scenes"], "scene_graphs"),
        create_node(
            caption_synthetic_diagrams,
            ["synthetic_scenes", "params:scene_graphs.captions", seed],
            "exact_captions",
        ),
    ]
