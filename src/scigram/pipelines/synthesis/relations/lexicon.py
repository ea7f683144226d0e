"""The patterns and word lists of `en.yml`, compiled."""

import re
from dataclasses import dataclass
from functools import cache

from scigram.text.language_data import read_language_data


@dataclass(frozen=True)
class Lexicon:
    patterns: list[tuple[str, re.Pattern[str]]]  # with the kind of relation that each finds
    verbs: dict[str, list[str]]  # the singular and the plural form, by any form
    predicates: dict[str, str]  # by kind
    statements: dict[str, str]
    series_statement: str
    series_noun: str
    classifiers: frozenset[str]
    pattern_nouns: frozenset[str]
    dependent_words: frozenset[str]
    partial_words: frozenset[str]
    modifiers: frozenset[str]
    vague_nouns: frozenset[str]
    generic_nouns: frozenset[str]
    hedges: frozenset[str]


@cache
def load_lexicon() -> Lexicon:
    """Return the contents of `en.yml`, with the macros of its patterns expanded."""
    data = read_language_data(__package__)
    verbs, kinds, macros = data.pop("verbs"), data.pop("kinds"), data.pop("macros")
    macros["verbs"] = "|".join(form for forms in verbs for form in forms[:2])
    macros["participles"] = "|".join(form for forms in verbs for form in forms[2:])
    patterns = [
        (kind, re.compile(_expand_macros(pattern, macros)))
        for kind, kind_patterns in data.pop("patterns").items()
        for pattern in kind_patterns
    ]
    return Lexicon(
        patterns=patterns,
        series_statement=data.pop("series_statement"),
        verbs={form: forms[:2] for forms in verbs + data.pop("other_verbs") for form in forms},
        series_noun=data.pop("series_noun"),
        predicates={kind: predicate for kind, (predicate, _) in kinds.items()},
        statements={kind: statement for kind, (_, statement) in kinds.items()},
        **{name: frozenset(words.split()) for name, words in data.items()},
    )


def _expand_macros(pattern: str, macros: dict[str, str]) -> str:
    def expand_match(match: re.Match[str]) -> str:
        return _expand_macros(macros[match[1]], macros)

    return re.sub(r"(?<!\?P)<(\w+)>", expand_match, pattern)
