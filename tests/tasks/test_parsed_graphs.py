"""Questions and captions on graphs that are uncertain, incomplete or malformed."""

from random import Random
from string import Formatter
from typing import get_args

import pandas as pd
import pytest

from scigram.pipelines.synthesis.computed import compute_questions
from scigram.scene_graphs import graph as types
from scigram.scene_graphs.captions import describe_graph
from scigram.scene_graphs.graph import Edge, Mark, Node, SceneGraph
from scigram.scene_graphs.preparation import prepare_graph
from scigram.scene_graphs.sampling import SamplingOptions
from scigram.scene_graphs.tasks.phrasing import load_templates

ODD_TEXTS = ["", " ", "{a}", "a", "A", "Yes", "7", "7.0", "x -> y", "two\nlines", '"', "$5", "細胞"]
FIGURE = SceneGraph(
    diagram_type="figure",
    width=400,
    height=400,
    nodes=[
        Node(id="egg", text="Egg", bbox=(10, 10, 50, 30)),
        Node(id="larva", text="Larva", bbox=(300, 10, 350, 30)),
        Node(id="pupa", text="Pupa", bbox=(300, 350, 350, 370)),
        Node(id="adult", text="Adult", bbox=(10, 350, 60, 370)),
        Node(id="misread", text="Mo1t", bbox=(150, 100, 190, 120), confidence=0.5),
        Node(id="wing", text="Wing", bbox=(100, 200, 140, 220)),
        Node(id="other_wing", text="wing", bbox=(220, 200, 260, 220), confidence=0.5),
    ],
    edges=[
        Edge(source="egg", target="larva"),
        Edge(source="larva", target="pupa"),
        Edge(source="pupa", target="adult", confidence=0.5),
    ],
    complete=["labels", "edges"],
)


def list_questions(graph, generators):
    graph = prepare_graph(graph)
    return {task: list(generate(graph, Random(0))) for task, generate in generators.items()}


def create_random_graph(random):
    texts = [*ODD_TEXTS, *(f"word {index}" for index in range(40))]
    nodes, ids = [], [str(index) for index in range(random.randint(1, 9))]
    for node_id in ids:
        x, y = random.randrange(100), random.randrange(100)
        node = Node(
            id=node_id,
            text=random.choice(texts),
            bbox=(x, y, x + random.randrange(9), y + 3),
            role=random.choice(["label"] * 9 + list(get_args(types.Role))),
            color=random.choice([None, "red", "blue"]),
            anchor=random.choice([None, (y, x)]),
            groups=random.sample(ids, 1),
        )
        nodes.append(node)
    edges = [
        Edge(source=random.choice(ids), target=random.choice(ids), text=random.choice(texts[:4]))
        for _ in range(random.randrange(9))
    ]
    marks = [
        Mark(
            category=random.choice(ids),
            series=random.choice([None, None, ids[0], ids[-1]]),
            value=random.choice([None, -1, 0, 2.5, 7]),
            text=random.choice([None, *ODD_TEXTS]),
        )
        for _ in range(random.randrange(7))
    ]
    return SceneGraph(
        diagram_type=random.choice(get_args(types.DiagramType)),
        width=100,
        height=100,
        nodes=nodes,
        edges=edges,
        marks=marks,
        value_step=random.choice([None, 0.5]),
        sequence=random.choice([[], ids]),
        order=random.choice(get_args(types.Order)),
        complete=random.sample(get_args(types.Aspect), random.randint(2, 4)),
    )


def test_uncertain_and_repeated_labels_identify_nothing(generators):
    caption = describe_graph(FIGURE, Random(0))
    questions = list_questions(FIGURE, generators)
    assert "Mo1t" not in f"{questions} {caption}"
    # A repeated label can be read, but it identifies nothing.
    assert {task for task in questions if "Wing" in str(questions[task])} == {
        "grounding",
        "read_text",
    }
    assert "Wing" not in str([question.text for question in questions["grounding"]])
    edge_sentences = [
        sentence for sentence in caption if "arrow" in sentence or "points" in sentence
    ]
    assert len(edge_sentences) == 2 and "Adult" not in str(edge_sentences)


def test_incomplete_edges_allow_no_count_negative_or_unconnected_distractor(generators):
    questions = list_questions(FIGURE, generators)
    for task in ("count", "endpoints", "adjacency", "paths", "cut_off", "listing", "unanswerable"):
        assert not questions[task]
    (successor,) = questions["successor"]
    assert (successor.answer, successor.distractors) == ("Pupa", ("Egg",))
    assert successor.answer_type == "choice"
    assert "arrow_exists" not in {question.variant for question in questions["edge_direction"]}


@pytest.mark.parametrize("label_count", [1, 2, 4])
def test_figure_with_only_labels_gives_five_questions_of_three_tasks(generators, label_count):
    graph = FIGURE.model_copy(update={"nodes": FIGURE.nodes[1 : 1 + label_count], "edges": ()})
    row = {"scene_id": "a", "sha256": "a", "content": "figure", "graph": graph.model_dump_json()}
    scenes = pd.DataFrame([row]).assign(rejected=None, counterfactual_of=None)
    questions = compute_questions(scenes, generators, SamplingOptions())
    assert len(questions) >= 5 and questions["task"].nunique() >= 3


def test_arbitrary_graph_gives_valid_questions_with_distinct_subjects(generators):
    question_count = 0
    for seed in range(400):
        graph = create_random_graph(Random(seed))
        assert all(describe_graph(graph, Random(seed)))
        for questions in list_questions(graph, generators).values():
            keys = [(question.variant, question.subject) for question in questions]
            assert len(set(keys)) == len(keys), seed
            question_count += len(keys)
    assert question_count > 5000


def test_templates_of_one_variant_name_the_same_labels():
    for variant, entry in load_templates()["questions"].items():
        slot_sets = {
            frozenset(name for _, name, *_ in Formatter().parse(template))
            - {None, "diagram", "noun", "nouns"}
            for template in entry["templates"]
        }
        assert len(slot_sets) == 1, variant


def test_caption_names_each_label_and_varies_with_the_seed(graphs):
    for graph in graphs:
        captions = [" ".join(describe_graph(graph, Random(seed))) for seed in (0, 0, 1, 2)]
        assert captions[0] == captions[1] and len(set(captions)) > 1
        assert all(
            f'"{node.text}"' in captions[0] for node in graph.list_nodes("label", "category")
        )
