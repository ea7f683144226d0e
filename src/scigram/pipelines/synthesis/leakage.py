"""Detection of test questions that leak into the training split of the `questions` table."""

import pandas as pd

from scigram.questions.overlap import find_repeated_questions

COMPUTED_KINDS = ("scene_graph", "computed")  # tables of earlier releases have the second


def flag_image_questions(questions: pd.DataFrame) -> pd.DataFrame:
    """Return `questions` with `has_image`: True if the answer is certain to need the image.

    That holds for a question on a masked image and for a computed question.
    """
    is_masked = questions["image"].notna() & (questions["image"] != questions["sha256"])
    return questions.assign(has_image=is_masked | _flag_computed_questions(questions))


def find_leaked_questions(questions: pd.DataFrame) -> pd.Series:
    """Return True for each `held_out` question that a training question reveals.

    `questions` are the kept ones. A computed question never leaks: its answer depends on its image
    alone, whatever the same text has for an answer elsewhere.
    """
    is_candidate = questions["held_out"] & ~_flag_computed_questions(questions)
    if not is_candidate.any():
        return is_candidate
    questions = flag_image_questions(questions)
    is_repeat = find_repeated_questions(questions[is_candidate], questions[~questions["held_out"]])
    return is_repeat.reindex(questions.index, fill_value=False)


def _flag_computed_questions(questions: pd.DataFrame) -> pd.Series:
    return questions.reindex(columns=["kind"])["kind"].isin(COMPUTED_KINDS)
