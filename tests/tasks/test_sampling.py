import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from scigram.pipelines.synthesis.computed import compute_questions
from scigram.questions.answers import get_correct_answers
from scigram.questions.shuffling import compute_answer_variation
from scigram.scene_graphs.sampling import SamplingOptions

FACTUAL_TASKS = {"successor", "predecessor", "edge_direction", "paths", "containment", "read_value"}


@pytest.fixture(scope="module")
def questions(scene_graphs, generators):
    return compute_questions(scene_graphs, generators, SamplingOptions())


def test_budget_task_limit_and_free_form_fraction_hold(questions):
    counts = questions.groupby("scene_id").size()
    assert counts.max() == 10 and counts.mean() > 9.5
    assert questions.groupby(["scene_id", "task"]).size().max() == 2
    assert questions["answer_text"].notna().mean() == pytest.approx(0.5, abs=0.06)
    assert questions["question_id"].is_unique


def test_answers_are_balanced(questions):
    choices = questions[questions["answer_type"] == "choice"]
    assert compute_answer_variation(choices) < 0.08
    assert set(choices["options"].map(len)) == {2, 3, 4}
    answers = get_correct_answers(questions)
    assert (answers[answers.isin(["Yes", "No"])] == "Yes").mean() == pytest.approx(0.5, abs=0.12)


def test_pair_has_one_text_and_option_order_but_two_answers(questions, scene_graphs):
    rows = questions.assign(correct=get_correct_answers(questions)).set_index("question_id")
    paired = rows.dropna(subset="counterfactual_id")
    partners = rows.loc[paired["counterfactual_id"]]
    assert partners["counterfactual_id"].tolist() == paired.index.tolist()
    for column in ("question", "options", "task"):
        assert partners[column].tolist() == paired[column].tolist()
    assert (partners["correct"].to_numpy() != paired["correct"].to_numpy()).all()
    edited = scene_graphs.dropna(subset="counterfactual_of")["scene_id"]
    assert rows[rows["scene_id"].isin(edited)]["counterfactual_id"].notna().mean() > 0.5


def test_book_diagram_has_factual_questions_only_in_pairs(scene_graphs, generators):
    book_scenes = scene_graphs.assign(content="book")
    questions = compute_questions(book_scenes, generators, SamplingOptions())
    factual = questions[questions["task"].isin(FACTUAL_TASKS)]
    assert len(factual) > 20 and factual["counterfactual_id"].notna().all()


def test_questions_do_not_depend_on_other_images(questions, scene_graphs, generators):
    subset = scene_graphs[scene_graphs["scene_id"].str.startswith("network")].iloc[::-1]
    actual = compute_questions(subset, generators, SamplingOptions())
    expected = questions[questions["scene_id"].isin(subset["scene_id"])]
    assert_frame_equal(*(rows.set_index("question_id").sort_index() for rows in (actual, expected)))
    reseeded = compute_questions(subset, generators, SamplingOptions(seed=1))
    assert set(reseeded["question_id"]) != set(actual["question_id"])


def test_weights_set_the_task_mix(scene_graphs, generators):
    weights = dict.fromkeys(generators, 0) | {"edge_direction": 9, "grounding": 1}
    options = SamplingOptions(questions_per_diagram=3, task_weights=weights, max_task_fraction=1)
    cycles = scene_graphs[scene_graphs["scene_id"].str.startswith("cycle")]
    fractions = compute_questions(cycles, generators, options)["task"].value_counts(normalize=True)
    assert set(fractions.index) <= {"edge_direction", "grounding"}
    assert fractions["edge_direction"] > 0.7


@pytest.mark.parametrize("fraction", [0, 1])
def test_one_answer_form_can_be_requested(scene_graphs, generators, fraction):
    options = SamplingOptions(free_form_fraction=fraction)
    questions = compute_questions(scene_graphs.iloc[::5], generators, options)
    assert questions["answer_text"].notna().mean() == fraction


def test_several_counterfactuals_share_their_original(scene_graphs, generators):
    pair = scene_graphs[scene_graphs["scene_id"].str.startswith("cycle-0")]
    scenes = pd.concat([pair, pair.tail(1).assign(scene_id="second", sha256="second")])
    questions = compute_questions(scenes, generators, SamplingOptions())
    assert questions["question_id"].is_unique
    assert questions.groupby("scene_id").size().tolist() == [10, 10, 10]
    assert questions.groupby("scene_id")["counterfactual_id"].count().min() >= 3
