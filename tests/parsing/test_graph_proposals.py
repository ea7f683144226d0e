import json
from types import SimpleNamespace

import pandas as pd

from scigram.pipelines.synthesis.scenes.options import ProposalOptions
from scigram.pipelines.synthesis.scenes.proposals import apply_proposals
from scigram.protocols.models import ChatResponse
from scigram.scene_graphs.graph import Edge, Node, SceneGraph


def build_graph(*texts):
    """Return a graph whose last label and both arrows are uncertain."""
    nodes = [
        Node(id=str(index), text=text, bbox=(0, 0, 9, 9), confidence=0.5 if index == 2 else 1)
        for index, text in enumerate(texts)
    ]
    edges = [Edge(source=source, target=target, confidence=0.5) for source, target in ("01", "12")]
    return SceneGraph(diagram_type="figure", width=9, height=9, nodes=nodes, edges=edges)


def confirm_with_response(text):
    """Return the confident parts of a figure and its counterfactual, and the images asked about."""
    graphs = build_graph("Egg", "Larva", "Pupa"), build_graph("Larva", "Egg", "Pupa")
    scenes = pd.DataFrame(
        {
            "scene_id": ["a", "b"],
            "sha256": ["original", "edited"],
            "graph": [graph.model_dump_json() for graph in graphs],
            "counterfactual_of": [None, "a"],
            "rejected": None,
        }
    )
    images = []

    def generate(requests, task):
        images.extend(request.image for request in requests)
        return [ChatResponse(text, True, 1) for _ in requests]

    teacher, prompt = SimpleNamespace(generate=generate), SimpleNamespace(fill=str)
    confirmed = apply_proposals(scenes, teacher, prompt, ProposalOptions(enabled=True))["graph"]
    return [SceneGraph.model_validate_json(g).select_confident(0.9) for g in confirmed], images


def test_only_proposed_elements_that_the_pixels_gave_are_confirmed():
    pairs = [("egg", "larva"), ("Pupa", "Larva"), ("Pupa", "Adult")]
    arrows = [{"source": source, "target": target} for source, target in pairs]
    graphs, images = confirm_with_response(
        json.dumps({"labels": ["Pupa", "Adult"], "arrows": arrows})
    )
    assert images == ["original"]
    for graph in graphs:
        assert sorted(node.text for node in graph.nodes) == ["Egg", "Larva", "Pupa"]
        assert [(edge.source, edge.target) for edge in graph.edges] == [("0", "1")]


def test_malformed_proposal_confirms_nothing():
    graphs, _ = confirm_with_response('{"labels": ["Pupa"')
    assert [(len(graph.nodes), graph.edges) for graph in graphs] == [(2, ()), (2, ())]
