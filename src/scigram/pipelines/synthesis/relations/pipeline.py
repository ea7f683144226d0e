"""From a book's text and terms to its relations, and to the specs of synthetic diagrams."""

from kedro.pipeline import Node

from scigram.pipelines.common.nodes import create_node
from scigram.pipelines.synthesis.relations.checking import check_relations
from scigram.pipelines.synthesis.relations.extraction import extract_relations
from scigram.pipelines.synthesis.relations.planning import plan_diagram_specs
from scigram.pipelines.synthesis.relations.proposals import propose_relations


def create_nodes() -> list[Node]:
    """Return the nodes that make the tables `relations` and `diagram_specs`."""
    text, terms = ["topics", "sentences"], ["terms", "key_terms"]
    options = ["params:relations", "params:synthetic_diagrams"]
    return [
        create_node(
            extract_relations,
            ["sentences", "facts", "book_tables", "language", *options],
            "relation_drafts",
        ),
        create_node(
            propose_relations,
            [*text, "teacher", "relation_prompt", *options],
            "proposed_relations",
        ),
        create_node(
            check_relations,
            ["relation_drafts", "proposed_relations", *terms, "fact_checker", "params:relations"],
            "relations",
        ),
        create_node(
            plan_diagram_specs,
            [*text, *terms, "relations", "diagrams", "held_out", "params:synthetic_diagrams"],
            "diagram_specs",
        ),
    ]
