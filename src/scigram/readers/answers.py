"""Resolve which option an answer refers to, by its letter or by its text."""

import logging
from typing import NamedTuple

from scigram.questions.option_matching import find_matching_options
from scigram.readers.option_labels import LETTERS, find_labels, parse_label, split_label
from scigram.readers.options import RowOptions
from scigram.readers.tables import Row

logger = logging.getLogger(__name__)


class _Interpretations(NamedTuple):
    """The option index that an answer gives as a letter and as a text, or None for each."""

    by_letter: int | None
    by_text: int | None

    @property
    def indexes(self) -> set[int]:
        return {index for index in self if index is not None}


def resolve_answer_indexes(rows: list[Row], options: list[RowOptions]) -> list[int]:
    """Return the index of each row's correct option.

    With the options C, A, B, the answer "A" is ambiguous. The convention of the other rows decides.
    """
    candidates = [
        _interpret_answer(row, choices) for row, choices in zip(rows, options, strict=True)
    ]
    conventions = {
        "letter" if other.by_text is None else "text" for other in candidates if None in other
    }
    ambiguous = [i for i, candidate in enumerate(candidates) if len(candidate.indexes) > 1]
    if not ambiguous:
        return [min(candidate.indexes) for candidate in candidates]
    row, candidate = rows[ambiguous[0]], candidates[ambiguous[0]]
    if len(conventions) != 1:
        choices = options[ambiguous[0]]
        labels = choices.labels or list(LETTERS)
        first, second = (f"'option {labels[index or 0].upper()}'" for index in candidate)
        raise row.build_error(
            f"the answer {row.get_text('answer')!r} may be a position or one of the options "
            f"{choices.texts!r}. Write {first} for the position, or {second} for the text."
        )
    convention = conventions.pop()
    logger.warning(
        "%s: this answer and %d more could be an option's letter or its text. "
        "They are read as its %s, like the file's other answers.",
        *(row.where, len(ambiguous) - 1, convention),
    )
    return [
        getattr(other, f"by_{convention}") if len(other.indexes) > 1 else min(other.indexes)
        for other in candidates
    ]


def _interpret_answer(row: Row, options: RowOptions) -> _Interpretations:
    answer = row.get_text("answer")
    position = _find_labelled_index(row, options)
    if position is not None and options.answer_is_label:
        return _Interpretations(position, position)
    matches = find_matching_options(answer, options.texts, _normalize_option)
    candidate = _Interpretations(position, matches[0] if len(matches) == 1 else None)
    if not candidate.indexes:
        cause = "matches several" if matches else "is none"
        letters = list(LETTERS[: len(options.texts)])
        expected = f"a letter from A to {letters[-1].upper()}"
        if options.labels not in ([], letters):
            expected = f"one of the labels {', '.join(options.labels).upper()}"
        raise row.build_error(
            f"the answer {answer!r} {cause} of the options {options.texts!r}. Give {expected}, "
            "or one option's text."
        )
    return candidate


def _find_labelled_index(row: Row, options: RowOptions) -> int | None:
    """Return the index of the option that the answer names by its label, or else by its letter."""
    answer = row.get_text("answer")
    label, text = split_label(answer)
    if not label:
        label, text = parse_label(answer) or answer.lower(), ""
    labels = options.labels
    if label not in labels and set(labels).isdisjoint(LETTERS):
        labels = list(LETTERS[: len(options.texts)])
    if label not in labels:
        return None
    index = labels.index(label)
    if text:
        matches = find_matching_options(text, options.texts, _normalize_option)
        return index if index in matches else None
    prefixes = [] if options.labels else find_labels(options.texts)
    if label in prefixes and prefixes.index(label) != index:
        raise row.build_error(
            f"the answer {answer!r} may be a position or the start of one of the options "
            f"{options.texts!r}. Give that option's whole text."
        )
    return index


def _normalize_option(text: str) -> str:
    return " ".join(text.casefold().split()).removesuffix(".")
