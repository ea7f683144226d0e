"""Read a reference corpus: a word frequency table, or the BNC's XML files."""

import re
from collections.abc import Iterator
from pathlib import Path

from lxml import etree

from scigram.readers.files import read_xml
from scigram.readers.tables import Row, read_rows

_COLUMNS = {
    "word": r"words|term|token|phrase|n_?gram|lemma|form",
    "count": r"counts|freq(uency)?|occurrences|share|(freq(uency)?_)?per_million",
}
_GROUPED_INTEGER = re.compile(r"[1-9]\d{0,2}([,.'’\s])\d{3}(\1\d{3})*")
_TOTAL = re.compile(r"\b(totals?|sum)\b", re.I)
_NUMBER = re.compile(r"\+?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?")


def read_frequencies(path: Path) -> list[tuple[str, float]]:
    """Return (word, count) pairs. Counts are integers, with optional separators, or rates."""
    rows = [row for row in read_rows(path, _COLUMNS, {"word", "count"}) if row.get_text("word")]
    cells = [row.get_text("count") for row in rows]
    are_integers = all(cell.isdecimal() or _GROUPED_INTEGER.fullmatch(cell) for cell in cells)
    entries = [(row.get_text("word"), _parse_count(row, are_integers)) for row in rows]
    # "total" is also a word, but only a spreadsheet's sum row has half of all counts.
    sum_threshold = 0.49 * sum(count for _, count in entries)
    return [
        (word, count) for word, count in entries if count < sum_threshold or not _TOTAL.search(word)
    ]


def read_corpus_sentences(path: Path) -> Iterator[str]:
    for sentence in read_xml(path).iter("s"):
        yield etree.tostring(sentence, method="text", encoding="unicode", with_tail=False)


def _parse_count(row: Row, are_integers: bool) -> float:
    cell = row.get_text("count")
    if are_integers:
        return float(re.sub(r"\D", "", cell))
    if not _NUMBER.fullmatch(cell):
        word = row.get_text("word")
        raise row.build_error(
            f"the count of {word!r} is {cell!r}. Write a plain number, such as 1250."
        )
    return float(cell.replace(",", "."))
