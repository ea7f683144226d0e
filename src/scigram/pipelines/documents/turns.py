"""Format and parse the three-part response: location, reasoning and answer."""

import re

from scigram.text.stems import split_words

HEADINGS = {"location": "Where to look", "reasoning": "Reasoning", "answer": "Answer"}


def format_location(section: str | None, visual: str | None) -> str:
    return "; ".join(part for part in (section and f'Section "{section}"', visual) if part)


def format_response(location: str, reasoning: str, answer: str) -> str:
    parts = zip(HEADINGS.values(), (location, reasoning, answer), strict=True)
    return "\n".join(f"{heading}: {part}" for heading, part in parts)


def build_response_regex(with_location: bool, max_length: int) -> str:
    """Return a regex that enforces the format, even on an untuned model.

    Each line before the answer is limited to `max_length` characters, so the answer is reached.
    """
    headings = list(HEADINGS.values())[0 if with_location else 1 :]
    lines = (rf"{heading}: [^\n]{{1,{max_length}}}" for heading in headings[:-1])
    return r"\n".join([*lines, rf"{headings[-1]}: \S[^\n]*"])


def read_part(response: str, name: str) -> str:
    """Return the part `name` of `response`, or "" if it is missing."""
    match = re.search(rf"^\W*{HEADINGS[name]}\W*?:\**(.*)", response, re.MULTILINE | re.IGNORECASE)
    return match[1].strip() if match else ""


def is_same_location(first: str, second: str) -> bool:
    """Return True if both name the same sections and visuals, ignoring order, case and
    punctuation."""
    return _parse_location(first) == _parse_location(second)


def _parse_location(location: str) -> set[tuple[str, ...]]:
    expanded = re.sub(r"(?i)\bfig\b", "figure", location)
    parts = (split_words(part) for part in expanded.split(";"))
    return {tuple(words[1:] if words[0] == "section" else words) for words in parts if words}
