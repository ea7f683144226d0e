"""Classification of a text as a label, that is, a noun phrase that names one thing."""

import re
from functools import lru_cache

MAX_WORDS = 4
PANEL = re.compile(r"\(?[A-Za-z][).]?|\(?[ivx]+[).]")
TITLE = re.compile(
    r"\(?[a-h]\) .*|.*\b(diagram|figure|legend|key|structure of|parts of|anatomy|types of"
    r"|stages of|cross.section|view)\b.*",
    re.IGNORECASE,
)
CREDIT = re.compile(r"©|copyright|https?:|www\.|\.(com|org|net|edu)\b", re.IGNORECASE)
LETTERS = "A-Za-zÀ-ÖØ-öø-ÿ"  # excludes the multiplication and division signs
ALPHABETIC_NAME = re.compile(rf"[{LETTERS}][{LETTERS}'’ -]*[{LETTERS}]")
UNIT = re.compile(r"\((?:[^A-Za-z)]*[A-Za-z]{0,2}|.*[/°%].*|years|days|seconds|degrees)\)$")


def _parse_word_list(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


# Function words that indicate a clause or a list.
CLAUSE_WORDS = _parse_word_list(
    "a after an and are as at because before between by can does during each for from has have if "
    "in including into is it its no not on or our such that the their then therefore these they "
    "this through to via was we were when where which while will with without you your"
)
# The dictionary lists these as nouns, but in a diagram they are modifiers.
MODIFIERS = _parse_word_list(
    "black blue brown cold down east fast green grey high hot large left long low north of off "
    "orange out purple red right short slow small south up violet warm west white yellow yes"
)
GENERIC_NOUNS = _parse_word_list(
    "back bottom end example front inside level middle note other outside side start step "
    "top total type"
)


@lru_cache(2**16)
def is_word(word: str) -> bool:
    from wordfreq import zipf_frequency

    return zipf_frequency(word, "en") > 0


def strip_parenthetical(text: str) -> str:
    return re.sub(r"\s*\([^)]*\)", "", text).strip()


def check_label_text(text: str, context: str) -> str | None:
    """Return the reason that `text` is not a label, or None.

    A word that is not in the dictionary must occur in `context`, the lower-case caption.
    """
    name = strip_parenthetical(text)
    words = name.split()
    if PANEL.fullmatch(text):
        return "panel_letter"
    if CREDIT.search(text):
        return "credit"
    if len(words) > MAX_WORDS or len(text.split()) > MAX_WORDS + 2:
        return "sentence"
    if TITLE.fullmatch(text) or text.endswith(":"):
        return "title"
    if len(words) > 1 and text.endswith((".", "?", "!")):
        return "sentence"
    if re.search(r"\d", name) or UNIT.search(text):
        return "number"
    if (
        not ALPHABETIC_NAME.fullmatch(name)
        or len(name) < 3
        or min(map(len, words[1:]), default=2) < 2
    ):
        return "symbol"
    parts = re.findall(r"[^\W\d]+", text.lower())
    if not all(is_word(part) or part in context for part in parts):
        return "unsure"
    return _check_grammar([word.lower() for word in words])


def _check_grammar(words: list[str]) -> str | None:
    first, *rest = words
    is_verb_first = (
        first.endswith("s") and "VERB" in _get_parts_of_speech(first) and rest[:1] != ["of"]
    )
    if rest and (is_verb_first or CLAUSE_WORDS.intersection(words) or "of" in (first, rest[-1])):
        return "sentence"
    head = words[words.index("of") - 1] if "of" in words else words[-1]
    parts = _get_parts_of_speech(head) | _get_parts_of_speech(head.removesuffix("s"))
    is_noun = not parts or "NOUN" in parts or head.endswith("ing")
    if (
        not is_noun
        or head in MODIFIERS
        or head in CLAUSE_WORDS
        or (not rest and head in GENERIC_NOUNS)
    ):
        return "annotation"
    return None


@lru_cache(2**16)
def _get_parts_of_speech(word: str) -> frozenset[str]:
    """Return the parts of speech of `word`, or none for an unknown word, which is likely a noun."""
    from lemminflect import getAllLemmas

    return frozenset(getAllLemmas(word))
