from types import SimpleNamespace

import pandas as pd
import pytest

from scigram.core.errors import UserError
from scigram.pipelines.documents.answering import choose_open_questions, write_answers
from scigram.pipelines.documents.judging import compare_judges, judge_answers, mark_answers
from scigram.pipelines.documents.options import AnsweringOptions, ContextOptions, JudgingOptions
from scigram.pipelines.documents.turns import read_part
from scigram.storage.images import get_image_path

LOCATION = 'Section "2 Results"; Figure 1'
RESPONSES = [
    "Where to look: fig. 1; 2 results\nReasoning: So.\nAnswer: 48 H.",
    "Where to look: Figure 1\nReasoning: So.\nAnswer: two days",
    'Where to look: Section "2 Results"; Figure 12\nReasoning: So.\nAnswer: a week',
    f"Where to look: {LOCATION}\nReasoning: It goes on and",
]


@pytest.fixture
def answers():
    predicted = [read_part(response, "answer") for response in RESPONSES]
    table = pd.DataFrame(
        {"reply": RESPONSES, "given": predicted, "unanswered": [None] * 3 + ["no_answer"]}
    )
    return table.assign(question="How long?", answer="48 h", where_to_look=LOCATION)


def test_judges_score_only_inexact_answers_and_localisation_is_exact(answers, teacher, prompts):
    lenient = SimpleNamespace(support=lambda pairs: [1.0] * len(pairs))
    teacher.probabilities = {"a week": [0.2, 0.8]}
    options = JudgingOptions(second_judge=True)
    judged = judge_answers(answers, teacher, lenient, prompts["judge_prompt"], options)
    assert mark_answers(judged).groupby("condition")["correct"].agg(list).to_dict() == {
        "judge": [True, True, False, False],
        "second_judge": [True, True, True, False],
        "localisation": [True, False, False, True],
    }
    assert compare_judges(judged) == pytest.approx(
        {"judges": 2, "answers": 2, "agreement": 0.5, "cohens_kappa": 0, "gwets_ac1": 0.2}
    )


def test_one_judge_has_no_agreement(answers, teacher, prompts):
    options = JudgingOptions(second_judge=False)
    judged = judge_answers(answers, teacher, None, prompts["judge_prompt"], options)
    assert compare_judges(judged) == {"judges": 1}


def test_test_questions_exclude_training_data(run_pipeline, tmp_path, noise_images):
    def select_questions(tables, external):
        options = AnsweringOptions(models=["base"], max_questions=None, max_line_characters=9)
        inputs = (tables.image_store, tables.open_answer_prompt, options)
        return choose_open_questions(
            tables.paper_samples, tables.paper_instructions, external, *inputs
        )

    images = [str(get_image_path(tmp_path, noise_images[0])), None]
    external = pd.DataFrame(
        {"benchmark": "own", "question": "Why?", "answer": "So", "image": images}
    )
    tables = run_pipeline(titles=("A", "B"))
    questions = select_questions(tables, external.assign(context=None, category=None, paper=None))
    held_out = tables.studies.query("split == 'test'")["source"]
    assert set(questions["cluster"][:4]) == set(held_out)
    assert questions["rejected"].fillna("kept")[4:].tolist() == ["trained_on", "kept"]
    with pytest.raises(UserError, match="no test questions"):
        select_questions(run_pipeline(), None)


def test_held_out_request_has_whole_paper_and_requires_location(
    run_pipeline, teacher, noise_images
):
    tables = run_pipeline(titles=("A", "B"))
    options = AnsweringOptions(models=["base"], max_questions=3, max_line_characters=9)
    inputs = (tables.paper_samples, tables.paper_instructions, None, None, None, options)
    teacher.respond = lambda request: RESPONSES[0]
    context = ContextOptions(max_tokens=None, reply_tokens=9)
    answers = write_answers(choose_open_questions(*inputs), None, teacher, options, context)
    assert answers["given"].tolist() == ["48 H."] * 3
    assert list(teacher.requests[-1].image) == noise_images
    assert teacher.requests[-1].regex.startswith("Where to look: ")
