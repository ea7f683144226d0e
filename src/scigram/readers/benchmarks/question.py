"""A question of a public source, independent of its file format."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scigram.readers.option_labels import LETTERS
from scigram.readers.tables import convert_to_text


@dataclass
class Question:
    question_id: str
    question: str
    options: list[str]
    answer: int | None  # None if the correct answer is not among the options
    image: Path | bytes | None = None
    context: str | None = None
    category: str | None = None
    subtype: str | None = None
    grade: int | None = None
    has_image: bool = False  # it refers to an image, which may be missing
    rejected: str | None = None

    def build_row(self) -> dict[str, Any]:
        """Return the fields as a table row, with `rejected` set if the question is unusable."""
        image: Path | bytes | str | None = self.image
        is_image_missing = not (image.is_file() if isinstance(image, Path) else image)
        if isinstance(image, Path):
            image = str(image)
        options = [convert_to_text(option) for option in self.options]
        failed_checks = {
            "empty_question": not convert_to_text(self.question),
            "option_count": not 2 <= len(options) <= len(LETTERS),
            "key_not_among_options": self.answer is None or not options[self.answer],
            "missing_image": self.has_image and is_image_missing,
        }
        return vars(self) | {
            "question": convert_to_text(self.question),
            "options": options,
            "image": None if is_image_missing else image,
            "context": convert_to_text(self.context) or None,
            "rejected": self.rejected
            or next((name for name in failed_checks if failed_checks[name]), None),
        }


def parse_answer_index(answer: Any, options: Sequence[str]) -> int | None:
    """Return the zero-based `answer` as an integer, or None if it is not an index of `options`."""
    return (
        int(answer) if convert_to_text(answer).isdecimal() and int(answer) < len(options) else None
    )


def find_label_index(answer: Any, labels: Sequence[Any]) -> int | None:
    """Return the index of `answer` in `labels`, which are letters or digits, or None."""
    normalized_labels = [_normalize_label(label) for label in labels]
    return (
        normalized_labels.index(_normalize_label(answer))
        if _normalize_label(answer) in normalized_labels
        else None
    )


def _normalize_label(label: Any) -> str:
    return re.sub(r"[\s.()]", "", convert_to_text(label).lower())
