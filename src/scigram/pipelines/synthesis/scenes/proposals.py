"""Confirmation of the uncertain elements of parsed figures by a strong teacher."""

import pandas as pd
from pydantic import ValidationError

from scigram.gates import kept
from scigram.pipelines.synthesis.scenes.options import ProposalOptions
from scigram.protocols.models import ChatModel, ChatRequest, Prompt
from scigram.scene_graphs.graph import SceneGraph
from scigram.scene_graphs.parsing.confidence import CONFIDENT
from scigram.scene_graphs.parsing.proposals import PROPOSAL_SCHEMA, ProposedGraph, confirm_elements


def apply_proposals(
    scenes: pd.DataFrame, teacher: ChatModel, prompt: Prompt, options: ProposalOptions
) -> pd.DataFrame:
    """Return `scenes` with the elements that the teacher also sees marked as confident.

    The teacher gets the image alone, so that it cannot repeat what OCR or the book says.
    """
    parsed = kept(scenes)
    graphs = {
        index: SceneGraph.model_validate_json(graph) for index, graph in parsed["graph"].items()
    }
    indexes = [
        index
        for index in parsed.index[parsed["counterfactual_of"].isna()]
        if _has_uncertain_element(graphs[index])
    ]
    requests = [
        ChatRequest(prompt.fill(), options.sampling, sha256, schema=PROPOSAL_SCHEMA)
        for sha256 in parsed["sha256"][indexes]
    ]
    variants = parsed.groupby(parsed["counterfactual_of"].fillna(parsed["scene_id"])).groups
    scenes = scenes.copy()
    for index, response in zip(
        indexes, teacher.generate(requests, "Proposing graphs"), strict=True
    ):
        try:
            proposal = ProposedGraph.model_validate_json(response.text)
        except ValidationError:
            continue  # the graph stays as the pixels gave it
        for variant in variants[parsed["scene_id"][index]]:
            confirmed = confirm_elements(graphs[variant], graphs[index], proposal)
            scenes.loc[variant, "graph"] = confirmed.model_dump_json()
    return scenes


def _has_uncertain_element(graph: SceneGraph) -> bool:
    arrows = [edge for edge in graph.edges if edge.directed]
    return any(element.confidence < CONFIDENT for element in (*graph.list_nodes("label"), *arrows))
