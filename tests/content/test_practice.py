from collections import Counter
from itertools import permutations
from random import Random

import networkx as nx
import pytest

from scigram.scene_graphs.content.edits import choose_edit
from scigram.scene_graphs.content.links import LINK_GENERATORS
from scigram.scene_graphs.content.practice import FIELD_GENERATORS, create_practice_spec
from scigram.scene_graphs.content.vocabulary import Vocabulary, extract_phrases, is_clean_label

TERMS = ("cell", "cells", "cell wall", "nucleus", "mRNA", "leaf", "root", "stem", "xylem", "pollen")
VOCABULARY = Vocabulary(TERMS, phrases=("wall of the leaf",))


def create_specs(diagram_type, count=150, vocabulary=VOCABULARY):
    return [create_practice_spec(diagram_type, vocabulary, Random(seed)) for seed in range(count)]


@pytest.mark.parametrize("diagram_type", FIELD_GENERATORS)
def test_specs_are_well_formed(diagram_type):
    for spec in create_specs(diagram_type) + create_specs(diagram_type, 10, Vocabulary(())):
        assert 2 <= len(set(spec.labels)) == len(spec.labels) <= 10
        words = [label.lower() for label in spec.labels if not label.isdigit()]
        assert not any(first in second for first, second in permutations(words, 2))
        for rows in filter(None, (spec.values, spec.cells)):
            assert [len(row) for row in rows] == [len(spec.series) or 1] * len(spec.labels)
        if diagram_type == "pie_chart":
            assert sum(value for (value,) in spec.values) == 100
        if diagram_type in LINK_GENERATORS:
            graph = nx.Graph((link.source, link.target) for link in spec.links)
            assert sorted(graph) == list(range(len(spec.labels)))
            assert nx.is_connected(graph)
            assert graph.number_of_edges() == len(spec.links)
            members = [member for group in spec.groups for member in group.members]
            assert len(members) == len(set(members))


@pytest.mark.parametrize("diagram_type", FIELD_GENERATORS)
def test_an_edit_changes_the_content(diagram_type):
    def describe_content(spec):
        labels = spec.labels
        return (
            {(labels[link.source], labels[link.target], link.text) for link in spec.links},
            [{labels[member] for member in group.members} for group in spec.groups],
            dict(zip(labels, spec.values or spec.cells, strict=False)),
            labels if diagram_type in ("parts", "layers", "circuit") else None,
        )

    for seed, spec in enumerate(create_specs(diagram_type, 60)):
        edit = choose_edit(spec, Random(seed))
        edited = spec.model_copy(update={"edit": edit, "is_counterfactual": True}).apply_edit()
        assert (describe_content(edited) != describe_content(spec)) == (edit is not None)


def test_a_quarter_of_arrow_diagrams_are_very_easy():
    specs = [spec for name in LINK_GENERATORS for spec in create_specs(name)]
    assert 0.2 < sum(len(spec.links) <= 2 for spec in specs) / len(specs) < 0.3


def test_flow_charts_branch_merge_and_label_their_branches():
    merge_count = 0
    for spec in create_specs("flow_chart"):
        out_degrees = Counter(link.source for link in spec.links)
        assert max(out_degrees.values()) == 2
        assert all(bool(link.text) == (out_degrees[link.source] == 2) for link in spec.links)
        merge_count += max(Counter(link.target for link in spec.links).values()) > 1
    assert merge_count > 30


def test_label_order_does_not_predict_arrow_direction():
    is_ascending = [
        spec.labels[link.source].lower() < spec.labels[link.target].lower()
        for spec in create_specs("chain", 600)
        for link in spec.links
    ]
    assert sum(is_ascending) / len(is_ascending) == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize("text", ["x", "in parallel", "a = b", "H_2O", "<b>cell</b>", "cell " * 6])
def test_unclean_labels_are_refused(text):
    assert not is_clean_label(text)


def test_phrases_end_with_a_term():
    sentence = "The walls of the leaf are thin, and they can bend very far away."
    assert list(extract_phrases([sentence], ["leaf"])) == ["walls of the leaf"]
