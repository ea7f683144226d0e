"""Validate a paper's page count and text layer."""

from itertools import chain
from pathlib import Path

from scigram.readers.pdf.files import UnreadableFile, build_scanned_error, check_text_encoding
from scigram.readers.pdf.lines import Line

_MIN_WORDS_PER_PAGE = 20  # on average; a scan may have a library stamp or a cover sheet


def check_page_count(path: Path, page_count: int, max_pages: int) -> None:
    if page_count > max_pages:
        problem = f"has {page_count:,} pages, over the limit of {max_pages:,}."
        fix = "Split it into papers, or raise `max_pages` of `paper_parser` in the catalog."
        raise UnreadableFile(path, "too many pages", f"{problem} {fix}")


def check_text_layer(path: Path, lines: list[list[Line]]) -> None:
    """Raise UnreadableFile if the pages' `lines` have too few words, or garbled text."""
    word_counts = sorted(sum(len(line.text.split()) for line in page) for page in lines)
    has_text_on_one_page = len(word_counts) > 2 and word_counts[-2] == 0
    if sum(word_counts) < _MIN_WORDS_PER_PAGE * len(word_counts) or has_text_on_one_page:
        raise build_scanned_error(path)
    check_text_encoding(path, chain(*lines))
