"""The gates and the final table of questions."""

import math

import pandas as pd

from scigram.gates import kept, reject
from scigram.pipelines.synthesis import computed
from scigram.pipelines.synthesis.labels.task_limit import limit_masked_labels
from scigram.pipelines.synthesis.leakage import flag_image_questions
from scigram.pipelines.synthesis.options import QuestionGateOptions
from scigram.questions.answers import is_multiple_choice
from scigram.questions.overlap import find_repeated_questions
from scigram.questions.shuffling import balance_answers
from scigram.questions.wording import has_overlapping_options
from scigram.text.stems import split_words


def select_questions(
    checked: pd.DataFrame,
    label_questions: pd.DataFrame,
    options: QuestionGateOptions,
    seed: int,
    benchmark_questions: pd.DataFrame | None = None,
    computed_questions: pd.DataFrame | None = None,
    exercise_questions: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Return the questions of all kinds in one table, gated and with balanced answers.

    `answer_before` is the correct answer's index before shuffling.
    """
    generated = gate_generated(checked, options).assign(kind="generated")
    if benchmark_questions is not None:
        candidates = flag_image_questions(kept(generated))
        repeats = find_repeated_questions(candidates, benchmark_questions)
        is_repeat = repeats.reindex(generated.index, fill_value=False)
        generated = reject(generated, {"test_question": is_repeat})
    masked = limit_masked_labels(label_questions, computed_questions, options.max_masked_fraction)
    tables = [generated, masked, computed_questions, exercise_questions]
    questions = pd.concat(tables, ignore_index=True)
    questions = _fill_answer_columns(questions)
    questions["blind"] = questions["blind"].astype("boolean")
    questions["answer_before"] = questions["answer"]
    # The sampler has balanced its own, and gives both questions of a pair one option order.
    is_shuffled = is_multiple_choice(questions) & (questions["kind"] != computed.KIND)
    balanced = balance_answers(kept(questions[is_shuffled]), seed)
    return pd.concat([balanced, questions.drop(balanced.index)]).sort_index()


def _fill_answer_columns(questions: pd.DataFrame) -> pd.DataFrame:
    """Return `questions` with the columns of computed questions, which other kinds lack."""
    columns = questions.reindex(columns=["task", "answer_type", "answer_text"]).astype("str")
    return questions.assign(**columns.fillna({"answer_type": "choice"}))


def gate_generated(checked: pd.DataFrame, options: QuestionGateOptions) -> pd.DataFrame:
    """Return `checked` with a `rejected` reason for each question that fails a gate."""
    has_overlap = (
        checked["options"].map(has_overlapping_options) if options.distinct_options else False
    )
    questions = reject(
        checked,
        {
            "overlapping_options": has_overlap,
            "key_not_first": checked["key_lead"] <= 0,
            "key_unsure": checked["key_lead"] < options.min_key_lead,
        },
    )
    tokenized = kept(questions).assign(
        words=lambda rows: rows["question"].map(split_words).map(tuple)
    )
    duplicates = tokenized.index[tokenized.duplicated(["sha256", "words"])]
    questions = reject(questions, {"duplicate": questions.index.isin(duplicates)})
    excess = _find_excess_text_only(kept(questions), options.max_blind_share)
    return reject(questions, {"answerable_blind": questions.index.isin(excess)})


def _find_excess_text_only(questions: pd.DataFrame, max_fraction: float) -> pd.Index:
    """Return the index of the lowest-margin text-only questions that exceed `max_fraction`."""
    is_text_only = questions["blind"].astype("boolean").fillna(False)
    text_only = questions[is_text_only].sort_values("key_lead", ascending=False, kind="stable")
    other_count = len(questions) - len(text_only)
    max_count = (
        len(text_only)
        if max_fraction == 1
        else math.floor(round(other_count * max_fraction / (1 - max_fraction), 6))
    )
    return text_only.index[max_count:]
