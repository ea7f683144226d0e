import pandas as pd
import pytest
from marking import JSON_PROMPT, parse_prompt_options

from scigram.core.errors import UserError
from scigram.protocols.models import ChatResponse
from scigram.scoring.answering import answer_questions
from scigram.scoring.conditions import assign_swapped_images
from scigram.scoring.options import AnsweringOptions
from scigram.scoring.paired import compare_models, compute_image_effects
from scigram.services.student import Student

EVERY_CONDITION = ["as_given", "image_removed", "image_swapped", "circular", "familiar_wording"]


class FakeChatModel:
    """`rule` maps the displayed options and the image to an option index, or None."""

    def __init__(self, rule):
        self.rule, self.requests = rule, []

    def choose(self, requests, task):
        indexes = zip(requests, self._select_indexes(requests), strict=True)
        return [[float(i == index) for i in range(len(r.choices))] for r, index in indexes]

    def generate(self, requests, task):
        indexes = self._select_indexes(requests)
        texts = ["No idea." if p is None else f'{{"answer": "{"abc"[p]}"}}' for p in indexes]
        return [ChatResponse(text, True, 5) for text in texts]

    def _select_indexes(self, requests):
        self.requests += requests
        return [self.rule(parse_prompt_options(r.prompt), r.image) for r in requests]


def build_questions():
    """Return six questions on three diagrams, answered by the image's name, and two text-only."""
    images = ["x1", "x2", "y1", "y1", "z1", "z1", None, None]
    rows = []
    for number, image in enumerate(images):
        options = ["other", "another"]
        options.insert(number % 3, image or "text")
        rows.append((str(number), options, number % 3, image, (image or str(number))[0]))
    table = pd.DataFrame(rows, columns=["question_id", "options", "answer", "image", "cluster"])
    return table.assign(benchmark="own", question="Which?", category=None, rejected=None)


def run_evaluation(model, table=None, **asking):
    table = build_questions() if table is None else table
    return answer_questions(table, [("model", model)], JSON_PROMPT, AnsweringOptions(**asking))


def select_image_option(options, image):
    return options.index(image or "text") if (image or "text") in options else None


@pytest.mark.parametrize("method", ["letter", "generate"])
def test_image_dependent_model_fails_when_the_image_is_removed_or_swapped(method):
    predictions = run_evaluation(
        FakeChatModel(select_image_option), methods=method, conditions=EVERY_CONDITION
    )
    actual = predictions.groupby("condition", sort=False)["correct"].agg(["sum", "size"])
    assert actual.to_numpy().tolist() == [[8, 8], [0, 6], [0, 6], [8, 8], [8, 8]]
    effects = compute_image_effects(predictions)
    assert effects["condition"].tolist() == ["image_removed", "image_swapped"]
    assert effects[["n", "with_image", "difference"]].to_numpy().tolist() == [[6, 100, 100]] * 2


def test_constant_prediction_scores_zero_under_circular_evaluation():
    predictions = run_evaluation(FakeChatModel(lambda *_: 0), conditions=["circular"])
    assert predictions.groupby("condition")["correct"].sum().tolist() == [3, 0]
    assert predictions["correct"].tolist() == (predictions.predicted == predictions.answer).tolist()


@pytest.mark.parametrize(("method", "reason"), [("letter", "tie"), ("generate", "unparsed")])
def test_missing_prediction_is_incorrect_and_not_the_first_option(method, reason):
    predictions = run_evaluation(FakeChatModel(lambda *_: None), methods=method)
    assert predictions["predicted"].isna().all() and not predictions["correct"].any()
    assert set(predictions["unanswered"]) == {reason}


def test_truncated_response_counts_only_if_its_answer_is_complete():
    model = FakeChatModel(None)
    texts = ["The answer is a", '{"answer": "b", "why": "The']
    model.generate = lambda *_: [ChatResponse(text, False, 4) for text in texts]
    predictions = run_evaluation(model, build_questions().head(2), methods="generate")
    assert predictions["unanswered"].fillna("").tolist() == ["cut_off", ""]
    assert predictions["correct"].tolist() == [False, True]
    assert predictions["reply"].tolist() == texts


def test_prompt_does_not_mention_a_removed_image():
    run_evaluation(model := FakeChatModel(select_image_option), conditions=["image_removed"])
    assert all(("from the diagram" in r.prompt) == bool(r.image) for r in model.requests)


def test_gain_counts_from_the_untuned_models_best_prompt():
    untuned = FakeChatModel(select_image_option)
    untuned.choose = lambda requests, task: [
        probabilities if request.choices[0] == "Answer: A" else [1, 0, 0]
        for request, probabilities in zip(
            requests, FakeChatModel(select_image_option).choose(requests, task), strict=True
        )
    ]
    models = [("base", untuned), ("tuned", FakeChatModel(select_image_option))]
    answers = answer_questions(build_questions(), models, JSON_PROMPT, AnsweringOptions())
    assert answers.groupby(["model", "condition"])["correct"].sum().tolist() == [3, 8, 8]
    (gain,) = compare_models(answers).itertuples()
    assert (gain.difference, gain.baseline_condition) == (0, "familiar_wording")


@pytest.mark.parametrize("seed", range(3))
def test_swapped_image_is_from_another_cluster(seed):
    swaps = assign_swapped_images(build_questions(), seed)
    assert len(swaps) == 4 and all(own[0] != other[0] for (_, own), other in swaps.items())
    assert swaps == assign_swapped_images(build_questions()[::-1], seed)
    assert assign_swapped_images(build_questions().head(2), seed) == {}


def test_rejected_questions_are_skipped_and_logged(caplog):
    table = build_questions().assign(rejected=["missing_image"] * 2 + [None] * 6)
    assert len(run_evaluation(FakeChatModel(select_image_option), table)) == 6
    assert "own: 2 questions cannot be asked (missing_image)" in caplog.text
    with pytest.raises(UserError, match="'missing_image': 2"):
        run_evaluation(FakeChatModel(select_image_option), table.head(2))


def test_duplicate_of_the_correct_option_is_correct():
    table = build_questions().head(1).assign(options=[["leaf", "root", "leaf"]], answer=2)
    assert run_evaluation(FakeChatModel(lambda *_: 0), table)["correct"].all()


@pytest.mark.parametrize("method", ["letter", "generate"])
def test_float32_predictions_are_independent_of_batch_size(
    method, tmp_path, tiny_model, noise_images
):
    table = build_questions().assign(
        image=[*noise_images * 3, None, None], cluster=list("ababab12")
    )
    table["question"] = ["Which" + " part" * number for number in range(8)]
    actual = []
    for size in (1, 64):
        settings = {"model": str(tiny_model("smolvlm")), "dtype": "float32", "batch_size": size}
        student = Student(data_root=tmp_path, **settings)
        actual.append(
            run_evaluation(student, table, methods=method, max_tokens=4, conditions=EVERY_CONDITION)
        )
        for file in tmp_path.glob("02_intermediate/journal*"):
            file.unlink()
    pd.testing.assert_frame_equal(*actual)
