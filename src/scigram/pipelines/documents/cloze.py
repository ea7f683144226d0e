"""Find a claim's cloze deletions. Each answer is a span of it, so is correct by construction."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from scigram.text.stems import extract_content_stems, load_stop_words

MIN_STEM_COUNT = 5  # with fewer, a question matches many passages of a paper
OPPOSITES = (
    ("higher", "lower"),
    ("larger", "smaller"),
    ("greater", "smaller"),
    ("better", "worse"),
    ("faster", "slower"),
    ("longer", "shorter"),
    ("stronger", "weaker"),
    ("more", "less"),
    ("more", "fewer"),
)
NAME = r"(?<![\w’'/-])(?=[\w-]*[a-zA-Z]{2})[A-Z\d][a-z]*[A-Z\d][\w-]*(?![\w’'/(@])"
_VALUE = r"[∼~−-]?\d+(?:[,.]\d+)*K?(?: ?± ?\d+(?:\.\d+)?)?"
INTERROGATIVE_BY_UNIT = {
    "ms": "how many milliseconds",
    "s": "how many seconds",
    "min": "how many minutes",
    "h": "how many hours",
    "°": "how many degrees",
    "°C": "what temperature",
    "Å": "how many ångströms",
    **dict.fromkeys(["M", "mM", "μM", "µM", "nM"], "what concentration"),
    **dict.fromkeys(["Hz", "kHz", "MHz"], "what frequency"),
    **dict.fromkeys(["mA", "μA", "µA"], "what current"),
}
_UNIT = r"°C|°|Å|[mμµnkcM]?(?:m|g|l|L|M|s|A|V|Hz)|h|min|kDa|GB|ppm|rpm"
NUMBER = re.compile(
    r"(?:(?<= )|^)(?P<hedge>(?:about|approximately|only|just|nearly|at least|up to) )?"
    rf"(?P<value>{_VALUE})(?:(?P<percent> ?%)| ?(?P<unit>{_UNIT}))?(?=$|[ ,])"
)
_MEASURE = re.compile(r"\b(?:an?|the) ((?:[\w@-]+ ){1,3})of $", re.IGNORECASE)
_REASON = re.compile(r",? (?P<answer>(?:because|due to|owing to|in order to|so that) [^,]{12,})$")
_APPOSITION = re.compile(rf"^(?P<name>{NAME}), an? (?P<kind>[^,]+),")
_NAME_AS_SUBJECT = re.compile(rf"^(?:The )?(?P<name>{NAME})(?= (?:is|was|appears)\b)")
_NAME_AS_OBJECT = re.compile(rf"\b(?:by|with|using) (?P<name>{NAME})$")
_COUNTED_NOUN = re.compile(r" ((?:[\w-]+ ){0,2}?[\w-]+[^\Wsui]s)\b(?! (?:and|or)\b)")
INTRODUCTION = re.compile(
    r"^(?:In|On|At|For|With|To|After|Before|By|Across|During|Under|Through|When|Since|As|Of"
    r"|Unlike|Compared)\b.*?, "
)
_NUMBER_LABEL = re.compile(r"(?:\b[A-Z][a-z]+|version|step|phase|level|day|pH) $")  # "Phase 5"
_SERIES_BEFORE = re.compile(r"\d\S* (?:to|and|or|of|×|x|[–-]) $|\d\S*,? $|[<>≤≥±×] ?$")
_SERIES_AFTER = re.compile(r",? (?:(?:to|and|or|×|x|[–-]) )?[\d±+×]")


@dataclass(frozen=True)
class Cloze:
    """A claim without its answer. `interrogative` replaces it, between `before` and `after`."""

    kind: Literal["number", "reason", "direction", "name"]
    before: str
    interrogative: str
    after: str
    answer: str


def find_clozes(claim: str) -> list[Cloze]:
    """Return the clozes of `claim`, most informative first.

    No cloze reveals its answer or has fewer than MIN_STEM_COUNT content stems.
    """
    text = claim.removesuffix(".")
    clozes = [
        *_find_reason_clozes(text),
        *_find_number_clozes(text),
        *_find_direction_clozes(text),
        *_find_name_clozes(text),
    ]
    introduction = INTRODUCTION.match(text)
    min_offset = introduction.end() if introduction else 0
    return [cloze for cloze in clozes if _is_valid_cloze(cloze) and len(cloze.before) >= min_offset]


def find_names(text: str) -> list[str]:
    """Return the distinct identifiers in `text`, such as SuperPAL, FEP or Arg381."""
    return list(dict.fromkeys(re.findall(NAME, text)))


def _is_valid_cloze(cloze: Cloze) -> bool:
    question = f"{cloze.before} {cloze.interrogative} {cloze.after}"
    question_stems = extract_content_stems(question) - {"author", "mani", "valu"}
    reveals_answer = (
        cloze.kind != "direction" and extract_content_stems(cloze.answer) <= question_stems
    )
    return len(question_stems) >= MIN_STEM_COUNT and not reveals_answer


def _find_number_clozes(text: str) -> Iterator[Cloze]:
    for match in NUMBER.finditer(text):
        before, after = text[: match.start()], text[match.end() :]
        is_year = re.fullmatch(r"(?:19|20)\d\d", match["value"])
        is_label = _NUMBER_LABEL.search(before)
        if is_year or is_label or _SERIES_BEFORE.search(before) or _SERIES_AFTER.match(after):
            continue
        measure = _MEASURE.search(before)
        if measure and not _has_function_word(measure[1]):
            is_value = match["unit"] or match["percent"] or "." in match["value"]
            if is_value and _is_phrase_boundary(after):
                interrogative = f"what {measure[1].strip()}"
                yield Cloze("number", before[: measure.start()], interrogative, after, match[0])
                continue
        if not re.search(r"\b(?:an?|the|all|top|first|last|own) $", before, re.IGNORECASE):
            yield from _build_quantity_clozes(match, before, after)


def _build_quantity_clozes(match: re.Match[str], before: str, after: str) -> Iterator[Cloze]:
    counted, unit = _COUNTED_NOUN.match(after), match["unit"]
    if match["percent"] or unit:
        interrogative = (
            INTERROGATIVE_BY_UNIT.get(unit, f"how many {unit}") if unit else "what percentage"
        )
        if _is_phrase_boundary(after):
            yield Cloze("number", before, interrogative, after, match[0])
    elif counted and not _has_function_word(counted[1]):
        yield Cloze("number", before, f"how many {counted[1]}", after[counted.end() :], match[0])
    elif re.search(r"\b(?:is|was|to|at|reached|reaches) $", before) and _is_phrase_boundary(after):
        yield Cloze("number", before, "what value", after, match[0])


def _is_phrase_boundary(after: str) -> bool:
    """Return False if `after` starts with a word that the number modifies, as in "40 nM enzyme"."""
    return not after or after[0] == "," or after.split()[0] in {*load_stop_words(), "across"}


def _has_function_word(text: str) -> bool:
    return any(word in load_stop_words() for word in text.lower().split())


def _find_reason_clozes(text: str) -> Iterator[Cloze]:
    match = _REASON.search(text)
    if match and not re.search(r"\b(?:is|are|was|were|be|been|\w+ly)$", text[: match.start()]):
        yield Cloze("reason", text[: match.start()], "why", "", match["answer"])


def _find_direction_clozes(text: str) -> Iterator[Cloze]:
    """Yield a cloze if `text` has exactly one comparative. A second would reveal the first."""
    words = {word for pair in OPPOSITES for word in pair}
    matches = [word for word in re.finditer(r"[\w-]+", text) if word[0] in words]
    if len(matches) != 1 or re.search(r"\b(?:not|no|or)\b", text):
        return
    word = matches[0]
    before, after = text[: word.start()], text[word.end() :]
    has_comparison = re.search(r"\b(?:than|compared (?:to|with))\b", after)
    is_bound = re.match(r" than (?:\d|one|two|half)", after)  # "more than 20 trials"
    if has_comparison and not is_bound and not re.search(r"\b(?:an?|the|when) $", before):
        pair = next(pair for pair in OPPOSITES if word[0] in pair)
        yield Cloze("direction", before, " or ".join(pair), after, word[0])


def _find_name_clozes(text: str) -> Iterator[Cloze]:
    if match := _APPOSITION.match(text):
        yield Cloze("name", "", f"which {match['kind']}", text[match.end() :], match["name"])
    elif match := _NAME_AS_SUBJECT.match(text):
        yield Cloze("name", "", "what", text[match.end() :], match["name"])
    elif match := _NAME_AS_OBJECT.search(text):
        yield Cloze("name", text[: match.start("name")], "what", "", match["name"])
