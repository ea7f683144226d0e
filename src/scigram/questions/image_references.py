"""Whether the wording of an exercise shows that it is about its image."""

import re
from collections.abc import Sequence

_IMAGE_REFERENCE = re.compile(
    r"\b(?:(?i:diagram|figure|picture|image|graph|drawing|photo|photograph|shown|represents?"
    r"|on the (?:left|right)|this(?! \w+ of\b))|(?<=[a-z] )[A-H])\b"
)
_CAUSE_REQUEST = re.compile(
    r"^why\b|\b(?:what (?:causes|makes|holds|keeps)|how (?:might|could)|must have)\b", re.I
)


def refers_to_image(question: str) -> bool:
    """Return True if `question` mentions the image, or a part of it by a letter or a position."""
    return _IMAGE_REFERENCE.search(question) is not None


def needs_image(question: str, options: Sequence[str], answer: str) -> bool:
    """Return False for an exercise on the lesson, which its image only illustrates.

    Such an exercise asks for a cause, or else neither refers to the image nor has a numeric
    free-form `answer`.
    """
    has_reference = refers_to_image(question) or any(
        re.fullmatch("[A-H]", option) or refers_to_image(option) for option in options
    )
    return (has_reference or answer.lstrip("-")[:1].isdigit()) and not _CAUSE_REQUEST.search(
        question
    )
