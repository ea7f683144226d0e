"""Find questions that two splits have in common."""

import re
import unicodedata

import pandas as pd

from scigram.questions.answers import get_correct_answers

_NUMBERING = re.compile(r"^(?:q(?:uestion)?\.? ?\d+[.):]?|\(?\d+[.):])(?:\s+|(?=[^\W\d]))")


def find_repeated_questions(questions: pd.DataFrame, others: pd.DataFrame) -> pd.Series:
    """Return True for each of `questions` with the text and correct answer of one of `others`.

    Two questions that both need their image (`has_image`) are different questions.
    """
    signatures, other_signatures = _build_signatures(questions), _build_signatures(others)
    repeats_any = signatures.isin(other_signatures.dropna())
    repeats_text_only = signatures.isin(other_signatures[~others["has_image"]].dropna())
    return repeats_text_only | (repeats_any & ~questions["has_image"])


def find_repeated_texts(questions: pd.DataFrame, others: pd.DataFrame) -> pd.Series:
    """Return True for each of `questions` with the text of one of `others`, whatever its answer."""
    texts = {_normalize_text(text) for text in others["question"].dropna()}
    return questions["question"].map(_normalize_text).isin(texts)


def _build_signatures(questions: pd.DataFrame) -> pd.Series:
    texts = questions["question"].astype("str") + " " + get_correct_answers(questions)
    return texts.map(_normalize_text, na_action="ignore").astype("str")


def _normalize_text(text: str) -> str:
    """Return `text` without its case, punctuation, spaces and leading question number."""
    text = unicodedata.normalize("NFKC", text).casefold()
    return re.sub(r"[\W_]+", "", _NUMBERING.sub("", text))
