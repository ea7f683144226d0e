"""Several methods in one run, free-form questions, and the gains that are reported."""

import re

import pandas as pd
import pytest
from click.testing import CliRunner
from marking import STYLES, prepare_questions

from scigram.cli import main
from scigram.datasets import TableDataset
from scigram.datasets.base import Origin
from scigram.modeling import engine
from scigram.pipelines.evaluation.files import mark_prediction_files
from scigram.protocols.models import ChatResponse, ChoiceRequest, ClosedChoiceRequest
from scigram.readers.predictions import read_predictions
from scigram.scoring.accuracy import compute_accuracies
from scigram.scoring.answering import answer_questions
from scigram.scoring.formatting import format_gain_sections
from scigram.scoring.gains import build_gains, describe_regressions
from scigram.scoring.options import AnsweringOptions
from scigram.scoring.paired import compare_models
from scigram.services.student import Student

OPTIONS = ["cell", "cell wall"]


def build_questions():
    """Return four counterfactual pairs of choice questions, and a number on each image."""
    rows = []
    for number in range(8):
        shared = {"source": "own", "image": f"image{number}", "has_image": True}
        choice = {"question_id": f"c{number}", "counterfactual_id": f"c{number ^ 1}"}
        choice |= {"question": "Which?", "options": OPTIONS, "answer": number % 2}
        count = {"question_id": f"n{number}", "question": "How many?", "options": [], "answer": -1}
        count |= {"answer_type": "number", "answer_text": str(number)}
        rows += [shared | choice | {"category": "part"}, shared | count | {"category": "count"}]
    return prepare_questions(pd.DataFrame(rows))


class FakeStudent:
    """Reads the first `by_letter` images if asked for a letter, and so on, and else guesses."""

    can_score_text = True

    def __init__(self, by_letter, by_text, by_generation):
        self.limits = {"letter": by_letter, "text": by_text, "generate": by_generation}
        self.requests = []

    def _read_image(self, request, method):
        self.requests.append(request)
        number = int(request.image[-1]) if request.image else 0
        return number if number < self.limits[method] else 0

    def choose(self, requests, task):
        rows = []
        for request in requests:
            method = "letter" if request.choices[0] == "Answer: A" else "text"
            texts = re.findall("cell wall|cell", request.prompt)
            answer = OPTIONS[self._read_image(request, method) % 2]
            rows.append([float(text == answer) for text in texts])
        return rows

    def generate(self, requests, task):
        numbers = [self._read_image(request, "generate") for request in requests]
        return [ChatResponse(f"There are {number}.", True, 4) for number in numbers]


def run_models(base, tuned, questions=None, **options):
    options = AnsweringOptions(
        **{"methods": "letter+text", "conditions": "image_removed"} | options
    )
    questions = build_questions() if questions is None else questions
    return answer_questions(questions, [("base", base), ("tuned", tuned)], STYLES, options)


@pytest.fixture(scope="module")
def comparisons():
    return compare_models(run_models(FakeStudent(4, 0, 2), FakeStudent(2, 8, 6)))


def test_gain_is_between_best_methods_for_each_task_and_for_pairs(comparisons):
    gains = build_gains(comparisons)
    assert set(gains["method"]) == {"text"} and set(gains["baseline_method"]) == {"letter"}
    columns = ["category", "n", "baseline_accuracy", "accuracy", "without_image"]
    assert gains[columns].to_numpy().tolist() == [
        ["overall", 16, 50, 87.5, 31.25],
        ["multiple_choice", 8, 75, 100, 50],
        ["free_form", 8, 25, 75, 12.5],
        ["counterfactual_pairs", 4, 50, 100, 0],
        ["count", 8, 25, 75, 12.5],
        ["part", 8, 75, 100, 50],
    ]
    (section,) = format_gain_sections(comparisons)
    assert "tuned by text, against base by letter" in section
    assert "| count | 8 | 25.0% | 75.0% | +50.0 |" in section


def test_untuned_student_is_asked_by_its_own_methods_even_if_they_are_not_requested():
    answers = run_models(FakeStudent(8, 0, 0), FakeStudent(0, 6, 0), methods="text")
    sentences = list(describe_regressions(compare_models(answers), ["tuned"]))
    assert len(sentences) == 1 and "worse than the untuned one on own: -6.2 points" in sentences[0]


def test_gain_is_not_reported_as_a_regression(comparisons):
    assert not list(describe_regressions(comparisons, ["tuned"]))


def test_model_that_scores_only_letters_is_not_asked_for_texts():
    served = FakeStudent(8, 8, 8)
    served.can_score_text = False
    answers = run_models(FakeStudent(0, 0, 0), served)
    assert set(answers.loc[answers["model"] == "tuned", "method"]) == {"letter"}


def test_free_form_benchmark_has_one_method():
    questions = build_questions().query("answer == -1")
    scores = compute_accuracies(run_models(FakeStudent(0, 0, 2), FakeStudent(0, 0, 4), questions))
    scores = scores.query("category == 'overall' and condition == 'as_given'")
    assert scores[["method", "accuracy"]].to_numpy().tolist() == [
        ["generate", 25],
        ["generate", 50],
    ]


def test_limit_keeps_both_images_of_a_pair():
    answers = run_models(FakeStudent(0, 0, 0), FakeStudent(0, 0, 0), limit=10)
    choices = answers.dropna(subset="counterfactual_id")
    assert answers["question_id"].nunique() == 8
    assert set(choices["question_id"]) == set(choices["counterfactual_id"])


def test_earlier_method_key_overrides_methods():
    assert AnsweringOptions(method="options", methods=["text"]).methods == ["letter"]


def test_prediction_file_is_graded_on_free_form_questions(tmp_path):
    (tmp_path / "old.csv").write_text("id,prediction\nn1,one\nn2,3\nn3,\nc1,cell wall\n")
    table = mark_prediction_files(read_predictions(tmp_path / "old.csv"), build_questions())
    assert table.loc[table["correct"], "question_id"].tolist() == ["c1", "n1"]
    assert table["unanswered"].value_counts().to_dict() == {"missing": 12, "unparsed": 1}


def test_each_image_is_encoded_once_and_prefix_options_are_scored_with_the_end_token(
    tmp_path, tiny_model, noise_images, monkeypatch
):
    student = Student(data_root=tmp_path, model=str(tiny_model("smolvlm")), dtype="float32")
    encode, calls = engine.compute_image_features, []
    monkeypatch.setattr(engine, "compute_image_features", lambda *a: calls.append(1) or encode(*a))
    questions = build_questions().head(4).assign(image=noise_images * 2)
    options = AnsweringOptions(methods="letter+text+generate", conditions="circular", max_tokens=2)
    assert len(answer_questions(questions, [("base", student)], STYLES, options)) == 28
    assert len(calls) == 2

    run_models(spy := FakeStudent(0, 0, 0), FakeStudent(0, 0, 0))
    closed = next(request for request in spy.requests if isinstance(request, ClosedChoiceRequest))
    requests = [kind("Which?", closed.choices) for kind in (ChoiceRequest, ClosedChoiceRequest)]
    open_scores, closed_scores = student.choose(requests, "")
    assert closed_scores[1] != pytest.approx(open_scores[1], rel=1e-3, abs=0)


def save_experiment(data_root, name, comparisons, seed):
    TableDataset(str(data_root / "08_reporting" / name / "comparisons.parquet")).save(comparisons)
    models = TableDataset(str(data_root / "06_models" / name / "tuned_models.parquet"))
    models.made_from = {"code": ""}
    models.origin = Origin(
        node="train",
        scigram="",
        services={"student": {"model": "org/small"}},
        options={"training": {"vit": {"seed": seed}}},
    )
    models.save(pd.DataFrame({"stage": ["vit"]}))


def test_compare_lists_runs_of_any_release_and_averages_seeds(tmp_path, comparisons):
    assert "No tuned model" in CliRunner().invoke(main, ["compare", str(tmp_path)]).output
    save_experiment(tmp_path, "long-seed1", comparisons, 1)
    save_experiment(tmp_path, "long-seed2", comparisons.assign(difference=0.5), 2)
    earlier = comparisons.query("method == 'text'").filter(regex="^(?!.*(method|best|acc|e_cond))")
    save_experiment(tmp_path, ".", earlier, 0)
    lines = CliRunner().invoke(main, ["compare", str(tmp_path)]).output.splitlines()[6:-1]
    assert [[cell.strip() for cell in line.split("|")[2:10]] for line in lines] == [
        ["default", "small", "vit", "0", "16", "", "", "+37.5"],
        ["long-seed1", "small", "vit", "1", "16", "50.0%", "87.5%", "+37.5"],
        ["long-seed2", "small", "vit", "2", "16", "50.0%", "87.5%", "+0.5"],
        ["long, mean of 2", "", "", "", "", "50.0%", "87.5%", "+19.0"],
    ]
