"""The word lists in en.yml."""

from functools import cache

from scigram.text.language_data import LANGUAGE, read_language_data


@cache
def _read_word_lists() -> dict[str, list[str]]:
    return read_language_data(__package__)


def get_words(name: str) -> list[str]:
    """Return the entries of the list `name`."""
    return _read_word_lists()[name]


def build_pattern(name: str) -> str:
    """Return a regular expression that matches any entry of the list `name`."""
    return f"(?:{'|'.join(get_words(name))})"


@cache
def get_number_words() -> dict[str, str]:
    """Return the digits of the numbers up to 100 by their words, such as "twenty one"."""
    from num2words import num2words

    return {
        num2words(number, lang=LANGUAGE).replace("-", " "): str(number) for number in range(101)
    }
