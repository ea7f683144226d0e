"""Parse the answer in a model's response. An ambiguous response names no option."""

import re
from collections.abc import Callable, Sequence
from string import ascii_lowercase

from scigram.questions.option_matching import find_matching_options
from scigram.questions.vocabulary import build_pattern

MAX_SENTENCE_WORDS = 25  # of a sentence around an answer

_FLAGS = re.IGNORECASE | re.DOTALL
_REASONING = re.compile(r"\A.*</think>|<think>.*", _FLAGS)
_JSON_FIELD = re.compile(
    r"""["']answer["']\s*:\s*(?:"((?:\\.|[^"\\])*)|'([^']*)|(\[[^\]]*\]|[^,}\n]*))""", _FLAGS
)
_TEX_FONT = re.compile(r"\\(?:text|math)(?:bf|rm|it|sf|tt)?\{([^{}]*)\}")
_WRAPPED = re.compile(
    r"\\boxed\{([^}]*)|<answer>(.*?)(?:</answer>|\Z)|<\|begin_of_box\|>(.*?)(?:<\||\Z)", _FLAGS
)
_ANSWER_PHRASE = re.compile(rf"\b{build_pattern('answer_phrases')}", re.I)
_CONFIRMED_LETTER = re.compile(
    rf"(?:\A|[.,;]\s+|\b(?:option|choice) )\(?([a-z])\)? is {build_pattern('confirmations')}"
    r"(?=\s*(?:[.,!;]|\Z|because\b))",
    re.I,
)
_REJECTION = re.compile(rf"[\s-]*(?:is )?{build_pattern('rejections')}\b", re.I)
_NEGATION = re.compile(rf"\b{build_pattern('negations')}\b", re.I)
_MARKUP_CHARACTERS = " \t\n*_`\"':$"
# "b", "(b)", "b) leaf" and "B because", but not "A leaf", "e.g." or "b-cells".
_LETTER = re.compile(
    r"""(?:(?:option|choice|letter)\s+)? [(\[*]* (?P<letter>[a-z])
        (?: [)\]] | [*_"'`]*
            (?: [.,:;!](?!\w) | [ \t]*(?:\n|\Z) | \s+(?=[-(]|(?:because|since|is)\b) ) )""",
    re.IGNORECASE | re.VERBOSE,
)
_SECOND_LETTER = re.compile(
    r"[.,\s]*(?:(?:or|and|/|&)\s*)?\(?[a-z](?:[).,]|\s*(?:\n|\Z)|\s+(?:or|and)\b)", re.I
)
_OPTION_LIST = re.compile(r"^\(?[a-z](?:[).] [^\n]*|[).]?)\n+\(?[a-z](?:[).] |[).]?$)", re.I | re.M)
_TEXT_AND_LETTER = re.compile(r"(?P<text>[^\n]+?) ?\((?P<letter>[a-z])\)\.?", re.I)


def parse_answer(response: str, options: Sequence[str], is_lettered: bool = True) -> int | None:
    """Return the index that `response` names in `options`, or None.

    If the prompt did not letter the options (`is_lettered`), only their texts are matched.
    """

    def resolve_option(candidate: str) -> int | None:
        index = _resolve_option(candidate, options) if is_lettered else None
        if is_lettered and _LETTER.match(candidate.strip(_MARKUP_CHARACTERS)):
            return index
        return _match_sentence(candidate, options) if index is None else index

    def is_attempt(candidate: str) -> bool:
        """Return True for "b or c", an ambiguous answer, but False for "based on"."""
        text = candidate.strip(_MARKUP_CHARACTERS)
        has_letter = bool(_LETTER.match(text) or _SECOND_LETTER.match(text))
        return has_letter or resolve_option(text) is not None

    indexes = set(map(resolve_option, extract_answers(response, is_attempt)))
    return indexes.pop() if len(indexes) == 1 else None


def extract_answers(response: str, is_attempt: Callable[[str], bool] = bool) -> list[str]:
    """Return the parts of `response` that state its answer. There are several only in JSON.

    The JSON field `answer` takes precedence. Next is the last marked answer ("the answer is ...",
    a box or a tag), then the last line, each only if `is_attempt`, then the whole response.
    """
    text = _TEX_FONT.sub(r"\1", _REASONING.sub("", response)).strip()
    if fields := _JSON_FIELD.findall(text):
        return ["".join(groups) for groups in fields]
    marked = {match.start(): text[match.end() :] for match in _ANSWER_PHRASE.finditer(text)}
    for match in (*_WRAPPED.finditer(text), *_CONFIRMED_LETTER.finditer(text)):
        marked[match.start()] = "".join(match.groups(""))
    candidates = [marked[position] for position in sorted(marked, reverse=True)]
    if not _OPTION_LIST.search(text) and not _starts_with_bare_answer(text):
        candidates.append(text.rpartition("\n")[2])
    return [next(filter(is_attempt, candidates), text)]


def _starts_with_bare_answer(text: str) -> bool:
    """Return True if the first line starts with a labelled answer, as "B. leaf" does."""
    match = _LETTER.match(text.lstrip(_MARKUP_CHARACTERS))
    return match is not None and not re.fullmatch(r"\w[ ,]+", match[0])


def _resolve_option(candidate: str, options: Sequence[str]) -> int | None:
    """Return the index that `candidate` names. A letter takes precedence over an option's text."""
    candidate = candidate.strip(_MARKUP_CHARACTERS)
    text_index = _match_option_text(candidate, options)
    both = _TEXT_AND_LETTER.fullmatch(candidate)
    if both and text_index is None and _match_option_text(both["text"], options) is not None:
        return _check_consistency(both["letter"], both["text"], options)
    match = _LETTER.match(candidate)
    option_index = ascii_lowercase.find(match["letter"].lower()) if match else len(options)
    if not match or not 0 <= option_index < len(options):
        return text_index
    suffix = candidate[match.end() :]
    if text_index is not None and suffix:  # "E. coli" is an option's text
        return text_index
    if _OPTION_LIST.match(candidate):  # it repeats the options
        return None
    if _match_option_text(suffix, options) is not None:
        return _check_consistency(match["letter"], suffix, options)
    return None if _SECOND_LETTER.match(suffix) or _REJECTION.match(suffix) else option_index


def _check_consistency(letter: str, text: str, options: Sequence[str]) -> int | None:
    """Return the index of `letter` if that option has `text`, and otherwise None."""
    index, text_index = ascii_lowercase.find(letter.lower()), _match_option_text(text, options)
    if text_index is None or not 0 <= index < len(options):
        return None
    return index if _strip_markup(options[index]) == _strip_markup(options[text_index]) else None


def _match_option_text(candidate: str, options: Sequence[str]) -> int | None:
    """Return the index of the option whose text is `candidate` or its first line, or None."""
    texts = [_strip_markup(option) for option in options]
    for text in filter(None, map(_strip_markup, (candidate, candidate.strip().partition("\n")[0]))):
        matches = find_matching_options(text, texts, str.lower)
        if len({texts[index] for index in matches}) == 1:  # the same text may be offered twice
            return matches[0]
    return None


def _match_sentence(candidate: str, options: Sequence[str]) -> int | None:
    """Return the option that `candidate` is, or ends in without a negation or another option."""
    if (index := _match_option_text(candidate, options)) is not None:
        return index
    sentence, texts = _strip_markup(candidate).lower(), [*map(_strip_markup, options)]
    endings = [text for text in texts if text[1:] and sentence.endswith(f" {text.lower()}")]
    if not endings or len(sentence.split()) > MAX_SENTENCE_WORDS:
        return None
    ending = max(endings, key=len)
    start = sentence.removesuffix(ending.lower())
    others = (text.lower() for text in texts if text[1:])
    if any(re.search(rf"(?<!\w){re.escape(text)}(?!\w)", start) for text in others):
        return None
    return None if _NEGATION.search(start) else _match_option_text(ending, options)


def _strip_markup(text: str) -> str:
    return " ".join(text.split()).lstrip(_MARKUP_CHARACTERS).rstrip(_MARKUP_CHARACTERS + ".")
