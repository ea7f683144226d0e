"""The plural rules of English nouns, including the Latin and Greek ones of scientific terms."""

import re
from typing import NamedTuple


class PluralRule(NamedTuple):
    singular: str
    plural: str
    # A lookbehind on the stem, under which `plural` is evidence of a plural in an unknown word.
    condition: str | None = None


_SUFFIX_RULES = (
    PluralRule("", "s", r"(?<![su])"),
    PluralRule("y", "ies", ""),
    PluralRule("", "es", r"(?<=[sxzho])"),
    PluralRule("is", "es", r"(?<=[sx])"),
    PluralRule("a", "ae", ""),
    PluralRule("a", "ata", r"(?<=m)"),
    PluralRule("um", "a", r"(?<=\w{4})(?<!in)(?<!ani|oni|esi)"),  # excludes "alumina"
    PluralRule("on", "a", r"(?<=\w{4}i)"),
    PluralRule("us", "i", r"(?<=\w{4})"),
    PluralRule("f", "ves"),
    PluralRule("fe", "ves"),
)
# These change the stem, so `strip_number_suffix` does not apply them.
_STEM_RULES = (
    PluralRule("ex", "ices"),
    PluralRule("ix", "ices"),
    PluralRule("ooth", "eeth"),
    PluralRule("oot", "eet"),
    PluralRule("ouse", "ice"),
    PluralRule("man", "men"),
)
_RULES = _SUFFIX_RULES + _STEM_RULES

# A final "e" is included, so that "valve" and "valves" are not split by the "es" rule.
_SUFFIXES = {"e"}.union(*((rule.singular, rule.plural) for rule in _SUFFIX_RULES)) - {""}
_NUMBER_SUFFIX = re.compile(rf"(?<=\w{{3}})(?:{'|'.join(sorted(_SUFFIXES))})$")
# Endings that `strip_number_suffix` removes from only one of a singular and its plural.
_RESIDUAL_SUFFIXES = ("e", "s", "us", "on")
_REGULAR_PLURAL = re.compile(r".{3,}([dhklmrtw]|o[np]|in|ome|yte|ote|ule|ide|ase|yme|ine|ene)s")


def list_plural_forms(word: str) -> list[str]:
    """Return the result of each rule that applies to the singular `word`, including non-words."""
    rules = [rule for rule in _RULES if word.endswith(rule.singular)]
    return [word.removesuffix(rule.singular) + rule.plural for rule in rules]


def list_singular_forms(word: str) -> list[str]:
    """Return the result of each rule that applies to the plural `word`, including non-words."""
    rules = [rule for rule in _RULES if word.endswith(rule.plural)]
    return [word.removesuffix(rule.plural) + rule.singular for rule in rules]


def guess_singular_forms(word: str) -> list[str]:
    """Return the plausible singulars of a `word` that is not in the dictionary."""
    return [
        word.removesuffix(rule.plural) + rule.singular
        for rule in _RULES
        if rule.condition is not None and re.search(f"{rule.condition}{rule.plural}$", word)
    ]


def is_regular_plural(word: str) -> bool:
    """Return True if the ending of `word` shows that it is a singular followed by "s"."""
    return _REGULAR_PLURAL.fullmatch(word) is not None


def strip_number_suffix(word: str) -> str:
    """Return the stem of `word` without a singular or plural suffix, for `is_same_stem`."""
    return _NUMBER_SUFFIX.sub("", word)


def is_same_stem(first: str, second: str) -> bool:
    """Return True if two results of `strip_number_suffix` are from forms of one noun."""
    shorter, longer = sorted((first, second), key=len)
    is_extension = any(longer == shorter + suffix for suffix in _RESIDUAL_SUFFIXES)
    return first == second or (len(shorter) >= 3 and is_extension)
