"""The user's prediction files and label files."""

import json
from contextlib import suppress

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from marking import LongestOption, prepare_questions
from project import ROOT

from scigram.core.errors import UserError
from scigram.core.options import PredictionOptions
from scigram.pipelines.evaluation.breakdown import (
    break_down_scores,
    label_question_types,
)
from scigram.pipelines.evaluation.files import mark_prediction_files
from scigram.pipelines.evaluation.options import EvaluationOptions
from scigram.pipelines.evaluation.prediction_formats import resolve_predictions
from scigram.pipelines.evaluation.questions import categorise_questions
from scigram.questions.shuffling import balance_answers
from scigram.questions.sources import store_questions
from scigram.questions.turns import format_json_response
from scigram.readers.predictions import read_predictions
from scigram.readers.question_labels import read_question_labels
from scigram.services.prompt import PromptTemplate

ORGANS = ["leaf", "root", "stem"]


def build_benchmark(options=ORGANS, source="own", **columns):
    """Return four questions, whose correct answers are a, b, c and a before shuffling."""
    table = pd.DataFrame({"question_id": ["q1", "q2", "q3", "007"], "answer": [0, 1, 2, 0]})
    fields = {"source": source, "question": "Which?", "options": [options] * 4, "has_image": False}
    return table.assign(**fields | columns)


def grade_file(directory, text, name="rival.csv", table=None, **options):
    (directory / name).write_text(text, encoding="utf-8")
    questions = prepare_questions(build_benchmark() if table is None else table)
    rows = read_predictions(directory / name, PredictionOptions(**options))
    return mark_prediction_files(rows, questions)


def build_prediction_csv(*values):
    return "id,prediction\n" + "".join(
        map("{},{}\n".format, ["q1", "q2", "q3", "007"], values, strict=False)
    )


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("rival.csv", build_prediction_csv("a", "B", "c", "b")),
        ("rival.csv", build_prediction_csv(0, 1, 2.0, 1)),
        ("rival.csv", build_prediction_csv(1.0, 2.0, 3.0, 2.0)),
        ("rival.csv", build_prediction_csv("leaf", "Root", "The answer is (c).", "root")),
        ("rival.csv", "\ufeffQuestion ID;Answer\r\nq1;a\r\n007;b\r\nq2;b\r\nq3;c\r\n"),
        ("rival.csv", "id,pred,answer\nq1,a,a\nq2,b,b\nq3,c,c\n007,b,a"),
        ("rival.json", json.dumps({"q1": "a", "q2": "b", "q3": "c", "007": "b"})),
        ("rival.json", json.dumps({"acc": 1, "results": {"q1": 0, "q2": 1, "q3": 2, "007": 1}})),
    ],
)
def test_prediction_file_uses_the_benchmarks_option_order(tmp_path, name, text):
    predictions = grade_file(tmp_path, text, name)
    assert predictions["answer"].tolist() != [0, 1, 2, 0]
    assert predictions["correct"].tolist() == [True, True, True, False]
    assert prepare_questions(build_benchmark())["options"][3][predictions["predicted"][3]] == "root"
    assert set(predictions["model"]) == {"rival"}


def test_saved_predictions_round_trip(tmp_path):
    first = grade_file(tmp_path, build_prediction_csv("a", "c", "?", "a"))
    again = grade_file(tmp_path, first.to_csv(), "saved.csv")
    assert again["predicted"].equals(first["predicted"]) and again["correct"].sum() == 2


def test_predictions_in_shuffled_order_are_detected(tmp_path):
    table = pd.concat([build_benchmark()] * 10, ignore_index=True).assign(question_id=range(40))
    answers = prepare_questions(table)[["question_id", "answer"]].to_csv(index=False)
    with pytest.raises(UserError, match="seems to answer the shuffled"):
        grade_file(tmp_path, answers, table=table)


@pytest.mark.parametrize(
    ("options", "values"),
    [(["2", "1", "7"], "2172"), (["2", "1", "7"], "0120"), (["B", "K", "A"], "BKAB")],
)
def test_other_rows_disambiguate_an_index_from_an_option_text(tmp_path, options, values):
    assert grade_file(tmp_path, build_prediction_csv(*values), table=build_benchmark(options))[
        "correct"
    ].all()


def test_missing_predictions_are_incorrect_and_logged(tmp_path, caplog):
    table = build_benchmark(rejected=["missing_image", None, None, None])
    predictions = grade_file(tmp_path, "id,prediction\nq1,0\nq2,7\nq3,\nq9,1", table=table)
    assert predictions["correct"].tolist() == [True, False, False, False]
    assert predictions["unanswered"][1:].tolist() == ["unparsed", "unparsed", "missing"]
    assert "no prediction for 1 of own's 4" in caplog.text and "1 ids name no" in caplog.text


@pytest.mark.parametrize(
    ("text", "table", "message"),
    [
        (build_prediction_csv(1, 2, 2, 1), None, "index from 0 or from 1. Set `prediction_format`"),
        (build_prediction_csv(0, 1, 2, 3), None, "mixes formats"),
        (build_prediction_csv("a", "b", "c", 3), None, "mixes formats"),
        (
            build_prediction_csv(*"ABC", "not sure"),
            build_benchmark(["C", "A", "B"]),
            "position or its text",
        ),
        (build_prediction_csv(*"ABCA"), build_benchmark(["C", "A", "B"]), "position or its text"),
        (
            build_prediction_csv("a"),
            pd.concat([build_benchmark(), build_benchmark(source="arc")]),
            "Add a `benchmark` column",
        ),
        ("id,prediction\nq1,a\nq1,b", None, "line 3: repeats the question 'q1'"),
        ("id,prediction\n5,a", None, "none of its ids, such as '5'"),
        ("id,prediction,benchmark\nq1,a,owm", None, "Did you mean `own`"),
        ("id,prediction,condition\nq1,a,blind", None, "no condition 'blind'"),
        ("id,prediction,answer\nq1,a,c\nq2,a,c\nq3,a,c", None, "in another order"),
        ("id,score\nq1,1", None, "needs the columns predicted"),
    ],
)
def test_ambiguous_prediction_file_is_refused(tmp_path, text, table, message):
    with pytest.raises(UserError, match=message):
        grade_file(tmp_path, text, table=table if table is None else table.reset_index(drop=True))


IDS = ["q1", "q2", "q3", "007"]
CORRECT, INCORRECT = list("abca"), list("bcab")


def build_csv(**columns):
    return pd.DataFrame({"id": IDS, **columns}).to_csv(index=False)


@pytest.mark.parametrize(
    "column",
    [
        *("model_output", "predictions", "predicted_letter", "pred_answer", "model_response"),
        *("extracted_answer", "completion", "choice", "response"),
    ],
)
def test_answer_column_is_not_read_as_the_prediction(tmp_path, column):
    predictions = grade_file(tmp_path, build_csv(answer=CORRECT, **{column: INCORRECT}))
    assert not predictions["correct"].any() and predictions["unanswered"].isna().all()


@pytest.mark.parametrize(
    "columns",
    [
        {"text": "Which?", "prediction": CORRECT},
        {"prompt": "Which?", "text": CORRECT, "answer_id": "x", "model_id": "llava"},
        {"response": "I think so", "extracted_answer": CORRECT, "latency": 1},
        {"question": "Which?", "answer": CORRECT, "gold": CORRECT},
    ],
)
def test_unambiguous_prediction_column_is_found(tmp_path, columns):
    assert grade_file(tmp_path, build_csv(**columns))["correct"].all()


@pytest.mark.parametrize(
    ("columns", "prediction_column"),
    [
        ({"answer": CORRECT, "Run 3": INCORRECT}, "Run 3"),
        ({"answer": INCORRECT, "text": "Which?"}, "answer"),
        ({"question": "Which?", "answer": INCORRECT}, "answer"),
        ({"output": CORRECT, "generation": INCORRECT}, "generation"),
        ({"pred": CORRECT, "model_answer": INCORRECT}, "model_answer"),
    ],
)
def test_ambiguous_columns_need_prediction_column(tmp_path, columns, prediction_column):
    with pytest.raises(
        UserError, match=r"its columns \(question_id, \w+, \w+\).*prediction_column"
    ):
        grade_file(tmp_path, build_csv(**columns))
    predictions = grade_file(tmp_path, build_csv(**columns), column=prediction_column)
    assert not predictions["correct"].any() and predictions["unanswered"].isna().all()


def test_correct_answers_alone_are_not_predictions(tmp_path):
    with pytest.raises(UserError, match="needs the columns predicted"):
        grade_file(tmp_path, build_csv(gold=CORRECT))


def test_misspelled_prediction_column_is_refused(tmp_path):
    with pytest.raises(UserError, match="no file at"):
        grade_file(tmp_path, build_csv(predicted=CORRECT), column="respnse")


@pytest.mark.parametrize(
    ("value_format", "values", "expected"),
    [
        ("letter", [*"ABC", "not sure"], [True, True, True, False]),
        ("text", [*"CAB", "not sure"], [True, True, True, False]),
        ("index", [1, 1, 2, ""], [False, True, True, False]),
        ("index_from_1", [1.0, 2.0, 2.0, ""], [True, True, False, False]),
        ("index", list("abcb"), [True, True, True, False]),  # another file of the same directory
    ],
)
def test_prediction_format_decides(tmp_path, value_format, values, expected):
    table = build_benchmark(["C", "A", "B"])
    predictions = grade_file(
        tmp_path, build_prediction_csv(*values), table=table, format=value_format
    )
    assert predictions["correct"].tolist() == expected


def test_indexes_of_correct_answers_give_the_base_of_the_predictions(tmp_path):
    predictions = grade_file(tmp_path, build_csv(answer=[0, 1, 2, 0], predicted=[1, 1, 2, 1]))
    assert predictions["correct"].tolist() == [False, True, True, False]


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(
    options=st.lists(st.sampled_from([*"ABCK0123", "leaf"]), min_size=2, max_size=4, unique=True),
    value_format=st.sampled_from(["letter", "index", "index_from_1", "text"]),
    data=st.data(),
)
def test_a_column_is_read_as_written_or_refused(options, value_format, data):
    indexes = data.draw(st.lists(st.integers(0, len(options) - 1), min_size=1, max_size=6))
    labels = {"letter": "ABCD", "index": "0123", "index_from_1": "1234", "text": options}
    rows = pd.DataFrame({"predicted": [labels[value_format][index] for index in indexes]})
    rows = rows.assign(options=[options] * len(rows), file="file", column="predicted", format="")
    with suppress(UserError):
        assert resolve_predictions(rows, "options", set()) == indexes
    assert resolve_predictions(rows.assign(format=value_format), "options", set()) == indexes


def test_correct_answer_as_text_does_not_prove_the_option_order(tmp_path):
    table = pd.concat([build_benchmark()] * 2, ignore_index=True).assign(question_id=range(8))
    questions = prepare_questions(table)
    text = pd.DataFrame(
        {
            "id": questions["question_id"],
            "answer": [row.options[row.answer] for row in questions.itertuples()],
            "predicted": ["abc"[index] for index in questions["answer"]],
        }
    ).to_csv(index=False)
    with pytest.raises(UserError, match=r"seems to answer the shuffled.*`prediction_order`"):
        grade_file(tmp_path, text, table=table)
    assert grade_file(tmp_path, text, table=table, order="shuffled")["correct"].all()


def test_large_file_with_every_answer_wrong_scores_zero(tmp_path):
    table = pd.concat([build_benchmark()] * 75, ignore_index=True).assign(question_id=range(300))
    text = pd.DataFrame({"id": range(300), "predicted": INCORRECT * 75}).to_csv(index=False)
    assert not grade_file(tmp_path, text, table=table)["correct"].any()


def test_either_option_with_the_correct_text_is_correct(tmp_path):
    table = build_benchmark(["leaf", "root", "leaf"], answer=0)
    predictions = grade_file(
        tmp_path, build_prediction_csv("A", "C", "The answer is leaf.", "B"), table=table
    )
    assert predictions["correct"].tolist() == [True, True, True, False]


@pytest.mark.parametrize("id_prefix", ["", "vit-"])
def test_responses_of_the_exports_test_split_are_correct(tmp_path, id_prefix):
    questions = build_benchmark(image="x", rejected=None)
    no_benchmark = store_questions(None, None)
    test_questions = balance_answers(questions, 0)[["question_id", "image", "options", "answer"]]
    test_questions = test_questions.assign(
        benchmark="held_out", category="label", cluster="x", rejected=None
    )
    assert test_questions["answer"].tolist() != questions["answer"].tolist()
    responses = {
        id_prefix + row.question_id: format_json_response(row.answer)
        for row in questions.itertuples()
    }
    (tmp_path / "tuned.json").write_text(json.dumps(responses))
    categorised = categorise_questions(test_questions, no_benchmark, questions)
    predictions = mark_prediction_files(read_predictions(tmp_path / "tuned.json"), categorised)
    assert predictions["correct"].tolist() == [True] * 4


def test_breakdown_separates_file_labels_from_model_labels(tmp_path):
    (tmp_path / "labels.csv").write_text(
        "id;Knowledge type;reasoning;Needs image\n"
        "q1;basic facts & properties;;TRUE\nq2;Basic Facts and Properties;;no\n007;Lore;multi-hop;y"
    )
    questions = prepare_questions(build_benchmark(image=["x", "x", "y", None]))
    prompt = PromptTemplate(
        ROOT / "conf/base/prompts/question_type.txt",
        ["question", "options", "key", "dimension", "types"],
        {"level": "school", "field": "science"},
    )
    options = EvaluationOptions(models=[], labeller="teacher", labelled_questions=2)
    labels, model = read_question_labels(tmp_path / "labels.csv"), LongestOption(data_root=tmp_path)
    types = label_question_types(questions, labels, prompt, options, model)
    scores = break_down_scores(
        grade_file(tmp_path, build_prediction_csv(*"abcb")), types
    ).set_index("labelled_by")
    assert scores.loc["labels file", ["type", "n", "accuracy"]].to_numpy().tolist() == [
        ["Basic Facts and Properties", 2, 100],
        ["Lore", 1, 0],
        ["no", 1, 100],
        ["yes", 2, 50],
        ["Multihop", 1, 0],
    ]
    by_model = scores.loc["model-labelled (teacher)"]
    assert by_model["dimension"].tolist() == ["knowledge", "needs_image", "reasoning"]
    assert set(by_model["n"]) == {2}
