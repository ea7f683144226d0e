"""Book diagrams: specs that show only relations which the book states."""

from collections.abc import Iterator
from random import Random

from scigram.scene_graphs.content.book_graphs import create_graph_specs
from scigram.scene_graphs.content.book_values import create_value_specs
from scigram.scene_graphs.content.edits import choose_edit
from scigram.scene_graphs.content.labels import apply_case
from scigram.scene_graphs.content.relation import BookSpec, Relation
from scigram.scene_graphs.spec import DiagramSpec

MAX_TITLE_LENGTH = 48


def create_book_specs(relations: list[Relation]) -> Iterator[BookSpec]:
    """Yield the diagrams that `relations` form, without any that can have no counterfactual."""
    for spec, relation_ids in (*create_graph_specs(relations), *create_value_specs(relations)):
        labels = tuple(apply_case(label, "sentence") for label in spec.labels)
        title = apply_case(spec.title, "sentence")
        is_valid = len(set(labels)) == len(labels) and len(spec.title) <= MAX_TITLE_LENGTH
        if is_valid and choose_edit(spec, Random(0)):
            yield BookSpec(spec.model_copy(update={"labels": labels, "title": title}), relation_ids)


def list_texts(spec: DiagramSpec) -> list[str]:
    """Return every text that a diagram of `spec` shows, other than its values."""
    return [
        *(spec.title, spec.label_axis, spec.value_axis),
        *spec.labels,
        *spec.series,
        *(link.text for link in spec.links),
        *(group.text for group in spec.groups),
        *(cell for row in spec.cells for cell in row),
    ]
