"""Labels that are written before options, such as "B)" or "2."."""

import re

LETTERS = "abcdefg"

_SEQUENCES = (list(LETTERS), list("1234567"), ["i", "ii", "iii", "iv", "v", "vi", "vii"])
_LABEL = r"[a-g1-7]|i{1,3}|iv|vi{0,2}"
_BARE_LABEL = re.compile(rf"(?:(?:option|choice)[ _]?)?[(\[]?({_LABEL})[.):\]]?", re.IGNORECASE)
_LABELLED_TEXT = re.compile(
    rf"""
    (?:(?:option|choice)\ )? [(\[]? (?P<label>{_LABEL})
    (?P<separator>
        \)\s* | \]\s+ | \.\)?\s+
      | (?<!\d):\s+ | :\s+(?!\d)                 # "1: 2" is a ratio
      | (?<!\d)(?:[.:]|\ [-–]\ )(?=[^\W\d]{{2}}) # "1.5" is a number, and "A - B" a segment
    )
    (?P<text>\S.*)
    """,
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)


def parse_label(text: str) -> str:
    """Return the label in lower case if `text` is only a label, such as "(B)", or else ""."""
    match = _BARE_LABEL.fullmatch(text)
    return match[1].lower() if match else ""


def split_label(text: str) -> tuple[str, str]:
    """Return ("b", "leaf") for "B) leaf", and ("", `text`) if `text` has no label."""
    match = _LABELLED_TEXT.fullmatch(text)
    return (match["label"].lower(), match["text"]) if match else ("", text)


def find_labels(options: list[str]) -> list[str]:
    """Return each option's label, or [] unless all have distinct labels of one sequence."""
    labels = [split_label(option)[0] for option in options]
    are_distinct = len(set(labels)) == len(labels)
    return labels if are_distinct and any(set(labels) <= set(s) for s in _SEQUENCES) else []


def has_certain_labels(options: list[str]) -> bool:
    """Return True if the options' prefixes are labels, and not initials as in "E. coli"."""
    labels = find_labels(options)
    if not labels:
        return False
    if any(labels == sequence[: len(labels)] for sequence in _SEQUENCES):
        return True
    return all(re.match(r"[^.]*?\w[):\]]", option) for option in options)
