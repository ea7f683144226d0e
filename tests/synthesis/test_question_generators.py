import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest

from scigram.core.errors import UserError
from scigram.datasets import QuestionGeneratorsDataset
from scigram.pipelines.synthesis.checks import check_questions
from scigram.pipelines.synthesis.computed import compute_questions
from scigram.pipelines.synthesis.generation import COLUMNS as DRAFT_COLUMNS
from scigram.pipelines.synthesis.options import CheckOptions, QuestionGateOptions
from scigram.pipelines.synthesis.schemas import Questions
from scigram.pipelines.synthesis.selection import select_questions
from scigram.runs.config import ConfigLoader
from scigram.scene_graphs.generators import Question
from scigram.scene_graphs.graph import Node, SceneGraph
from scigram.scene_graphs.sampling import SamplingOptions
from scigram.settings import CONFIG_LOADER_ARGS

GENERATOR_SOURCE = """
from scigram.scene_graphs.generators import Question

def generate_questions(graph, random):
    first, *others = sorted(graph.list_nodes("label"), key=lambda node: node.bbox.left)
    distractors = [node.text for node in others]
    yield Question(text="Which is leftmost?", answer=first.text, distractors=distractors)
    count = len(graph.list_nodes("label"))
    yield Question(subject="count", text="How many labels?", answer=count, answer_type="number")
"""
GRAPH = SceneGraph(
    diagram_type="figure",
    width=100,
    height=100,
    nodes=[
        Node(id="0", text="Crust", bbox=(70, 0, 99, 9)),
        Node(id="1", text="Core", bbox=(10, 0, 40, 9)),
        Node(id="2", text="NASA", bbox=(0, 90, 20, 99), confidence=0.1),
    ],
)
SCENES = pd.DataFrame({"scene_id": list("abc"), "rejected": [None, None, "text_overlap"]}).assign(
    sha256=list("ABC"), graph=GRAPH.model_dump_json(), content="figure", counterfactual_of=None
)
OPTIONS = SamplingOptions()


@pytest.fixture
def generator_path(tmp_path, monkeypatch):
    path = tmp_path / "layout_questions.py"
    path.write_text(GENERATOR_SOURCE)
    monkeypatch.syspath_prepend(tmp_path)
    yield path
    sys.modules.pop(path.stem, None)


@pytest.fixture
def dataset(generator_path):
    path = f"{generator_path.stem}.generate_questions"
    return QuestionGeneratorsDataset({"layout": path, "disabled": None})


def test_computed_questions_match_the_schema_and_keep_their_option_order(dataset):
    computed = compute_questions(SCENES, dataset.load(), OPTIONS)
    drafts = pd.DataFrame(columns=list(DRAFT_COLUMNS)).astype(DRAFT_COLUMNS)
    checked = check_questions(drafts, None, None, CheckOptions(key=False, blind=False))
    gates = QuestionGateOptions(distinct_options=True, min_key_lead=0, max_blind_share=1)
    for seed in range(3):
        questions = select_questions(checked, computed.head(0), gates, seed, None, computed)
        assert questions["options"].tolist() == computed["options"].tolist()
    Questions.validate(questions)
    choices = questions[questions["answer_type"] == "choice"]
    assert [row.options[row.answer] for row in choices.itertuples()] == ["Core", "Core"]
    assert questions["answer_text"].dropna().tolist() == ["2", "2"]
    assert questions["sha256"].tolist() == list("AABB")


def test_question_id_is_independent_of_phrasing():
    def compute_ids(text):
        generators = {"name": lambda *_: [Question(text=text, answer="Earth", answer_type="text")]}
        return compute_questions(SCENES, generators, OPTIONS)["question_id"].tolist()

    assert compute_ids("What is shown?") == compute_ids("Name the planet.")
    assert len(set(compute_ids("What is shown?"))) == 2


def test_local_generators_join_the_defaults(tmp_path):
    conf = tmp_path / "conf"
    shutil.copytree(Path(__file__).parents[2] / "conf/base", conf / "base")
    (conf / "local").mkdir()
    (conf / "local/globals.yml").write_text("question_generators: {own: math.sqrt, count: null}")
    entry = ConfigLoader(str(conf), **CONFIG_LOADER_ARGS)["catalog"]["question_generators"]
    tasks = QuestionGeneratorsDataset(entry["generators"]).load()
    assert {"own", "successor"} <= tasks.keys() and "count" not in tasks


def test_misspelled_task_weight_raises(dataset):
    with pytest.raises(UserError, match="Did you mean `layout`"):
        compute_questions(SCENES, dataset.load(), SamplingOptions(task_weights={"layuot": 2}))


def test_editing_a_generator_changes_the_fingerprint(dataset, generator_path):
    fingerprint = dataset.compute_fingerprint()
    assert dataset.compute_fingerprint() == fingerprint
    generator_path.write_text(GENERATOR_SOURCE.replace("leftmost", "first"))
    assert dataset.compute_fingerprint() != fingerprint


@pytest.mark.parametrize(
    ("generators", "message"),
    [
        (["math.sqrt"], "must map task names"),
        ({"count": "counting"}, "not a dotted path"),
        ({"count": "math.missing"}, "cannot be imported"),
        ({"count": "math.pi"}, "not a function"),
    ],
)
def test_invalid_generator_configuration_raises(generators, message):
    with pytest.raises(UserError, match=message):
        QuestionGeneratorsDataset(generators).compute_fingerprint()


@pytest.mark.parametrize(
    ("output", "message"),
    [
        ([{"text": "Why?"}], "yielded a dict"),
        ([Question(text="Why?", answer="Heat", answer_type="text")] * 2, "its own `subject`"),
    ],
)
def test_invalid_generator_output_raises(output, message):
    with pytest.raises(UserError, match=message):
        compute_questions(SCENES, {"cause": lambda *_: output}, OPTIONS)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({}, "`distractors` must be given"),
        ({"distractors": ["Core", "Crust"]}, "must be distinct"),
        ({"answer_type": "number"}, "could not convert"),
    ],
)
def test_question_with_inconsistent_answer_raises(fields, message):
    with pytest.raises(ValueError, match=message):
        Question(text="Which?", answer="Crust", **fields)
