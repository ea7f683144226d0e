import pytest

from scigram.text import plurals

SUFFIX_PAIRS = [
    ("cell", "cells"),
    ("ovary", "ovaries"),
    ("branch", "branches"),
    ("hypothesis", "hypotheses"),
    ("vertebra", "vertebrae"),
    ("stoma", "stomata"),
    ("flagellum", "flagella"),
    ("mitochondrion", "mitochondria"),
    ("nucleus", "nuclei"),
]


@pytest.mark.parametrize(
    ("singular", "plural"), [*SUFFIX_PAIRS, ("leaf", "leaves"), ("tooth", "teeth")]
)
def test_rules_apply_in_both_directions(singular, plural):
    assert plural in plurals.list_plural_forms(singular)
    assert singular in plurals.list_singular_forms(plural)


@pytest.mark.parametrize(("singular", "plural"), SUFFIX_PAIRS)
def test_singular_is_guessed_and_has_the_stem_of_its_plural(singular, plural):
    assert singular in plurals.guess_singular_forms(plural)
    assert plurals.is_same_stem(*map(plurals.strip_number_suffix, (singular, plural)))


@pytest.mark.parametrize("word", ["alumina", "mass", "virus", "specimen"])
def test_singular_with_plural_like_ending_has_no_guess(word):
    assert plurals.guess_singular_forms(word) == []
    assert not plurals.is_regular_plural(word)
