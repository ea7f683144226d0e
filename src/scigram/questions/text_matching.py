"""Normalized exact match of a free-form answer."""

import re
import unicodedata
from functools import cache
from itertools import pairwise

from scigram.questions.vocabulary import build_pattern, get_number_words, get_words
from scigram.text.stems import STEMMER

# Signs and decimal points are kept, as "-5" is not "5" and "Na+" is not "Na".
_WORD = re.compile(r"(?:(?<![\w.])-)?(?:\d+(?:\.\d+)?|(?<!\w)\.\d+)|[^\W\d_]+|[+<>=]")
_THOUSANDS_SEPARATOR = re.compile(r"(?<=\d),(?=\d{3}\b)")
_NUMBER = re.compile(r"-?\d*\.?\d+")
_EDGE_SYMBOL = re.compile(r"\s*(-+>|→|=>|<-+>|↔|--|\s[-–—]\s)\s*")
_ORDER_PHRASE = re.compile(rf"\b{build_pattern('order_phrases')}\b", re.I)
_ARROWS = ("->", "-->", "→", "=>")


def matches_text(answer: str, expected: str, question: str) -> bool:
    """Return True if `answer` is `expected`, alone or in a short sentence that restates `question`.

    Case, punctuation, articles and number words are normalized. A list of edges has no order, nor
    has a list with semicolons unless `question` asks for one.
    """
    if expected_edges := _parse_edges(expected):
        return _parse_edges(answer) == expected_edges
    words, expected_words = split_words(answer), _remove_articles(split_words(expected))
    if not expected_words:  # only symbols
        return answer.strip().rstrip(".") == expected.strip()
    if _remove_articles(words) == expected_words:
        return True
    if ";" in expected and not _ORDER_PHRASE.search(question):
        return _parse_items(answer) == _parse_items(expected)
    if " ".join(expected_words) in get_words("polar_answers"):
        return re.match(rf"\W*{expected_words[0]}[.,!:]", answer, re.I) is not None
    return _is_short_sentence(words, expected_words, split_words(question))


def split_words(text: str) -> list[str]:
    """Return the lower-case words and numbers of `text`, with number words as digits."""
    text = unicodedata.normalize("NFKC", text).casefold().replace("−", "-")
    text = _compile_number_words().sub(
        lambda match: get_number_words()[match[0].replace("-", " ")], text
    )
    return _WORD.findall(_THOUSANDS_SEPARATOR.sub("", text))


def list_numbers(text: str) -> list[float]:
    """Return the numbers in `text`, whether in digits or in words."""
    return [float(word) for word in split_words(text) if _NUMBER.fullmatch(word)]


@cache
def _compile_number_words() -> re.Pattern[str]:
    longest_first = sorted(get_number_words(), key=len, reverse=True)
    return re.compile(rf"\b(?:{'|'.join(longest_first).replace(' ', '[ -]')})\b", re.ASCII)


def _remove_articles(words: list[str]) -> list[str]:
    """Return `words` without articles. The last word is kept, as in "vitamin A"."""
    return [word for word in words[:-1] if word not in get_words("articles")] + words[-1:]


def _is_short_sentence(words: list[str], expected: list[str], question: list[str]) -> bool:
    """Return True if `words` end or start with `expected`, and the rest add nothing new."""
    linking_words = {*get_words("linking_words"), *get_words("articles")}
    # If the question offers the answer, its other words may be the alternative.
    is_offered = f" {' '.join(expected)} " in f" {' '.join(_remove_articles(question))} "
    allowed = set(STEMMER.stemWords([*linking_words, *([] if is_offered else question)]))
    for size in range(1, len(words)):
        splits = [(words[size:], words[:size], -1), (words[:size], words[size:], 0)]
        for phrase, rest, adjacent_index in splits:
            if (
                _remove_articles(phrase) == expected
                and rest[adjacent_index] in linking_words
                and set(STEMMER.stemWords(rest)) <= allowed
            ):
                return True
    return False


def _split_list(text: str) -> list[str]:
    return [item for item in re.split(r"[;\n]" if ";" in text else r",\s|\n", text) if item.strip()]


def _parse_items(text: str) -> list[list[str]]:
    return sorted(_remove_articles(split_words(item)) for item in _split_list(text))


def _parse_edges(text: str) -> set[tuple[str, ...]]:
    """Return the edges of a list such as "a -> b; b -> c", or none if `text` is no such list."""
    edges = set()
    for item in _split_list(text):
        parts = _EDGE_SYMBOL.split(item.strip())
        if len(parts) == 1:
            return set()
        nodes = [" ".join(_remove_articles(split_words(part))) for part in parts[::2]]
        for pair, symbol in zip(pairwise(nodes), parts[1::2], strict=True):
            edges.add(pair if symbol in _ARROWS else ("", *sorted(pair)))
    return edges
