"""Corrections of the kind classifier by the text in an image. Only doubtful images are read."""

import pandas as pd

from scigram.gates import kept, reject
from scigram.protocols.models import Ocr, TextBox
from scigram.text.stems import extract_content_stems

MIN_OCR_CONFIDENCE = 0.8
MAX_ICON_SIDE = 200  # pixels
MAX_ICON_WORDS = 8  # in its caption and alt text; a small circuit has more
MIN_CERTAIN_PROBABILITY = 0.8  # of the kinds to keep; an undescribed sketch has less
MIN_LABELLED_PROBABILITY = 0.05  # of the kinds to keep; a plain photograph has less
MIN_CONFIRMED_LABELS = 3


def find_labelled_figures(images: pd.DataFrame, ocr: Ocr) -> pd.Series:
    """Return True for each book figure of a rejected kind whose labels its caption confirms.

    A labelled micrograph or a map with a legend is read like a diagram.
    """
    candidates = images[
        (images["origin"] == "curriculum")
        & images["is_accepted"].eq(False)
        & (images["kind_probability"] >= MIN_LABELLED_PROBABILITY)
    ]
    book_texts = candidates["caption"] + " " + candidates["alt"]
    book_texts = book_texts[book_texts.str.strip() != ""]
    lines = _read_lines(images.loc[book_texts.index, "sha256"], ocr)
    counts = list(map(_count_confirmed_labels, lines, book_texts, strict=True))
    is_labelled = pd.Series(counts, book_texts.index, "int64") >= MIN_CONFIRMED_LABELS
    return is_labelled.reindex(images.index, fill_value=False)


def reject_decorations(images: pd.DataFrame, ocr: Ocr) -> pd.DataFrame:
    """Return `images` with icons, empty grids and undescribed sketches rejected. None has text."""
    rows = kept(images)
    word_counts = (rows["caption"] + " " + rows["alt"]).str.count(r"\S+")
    is_small = rows[["width", "height"]].max(axis=1) < MAX_ICON_SIDE
    is_icon = is_small & (word_counts <= MAX_ICON_WORDS)
    is_sketch = (word_counts == 0) & (rows["kind_probability"] < MIN_CERTAIN_PROBABILITY)
    suspects = rows.loc[is_icon | is_sketch | (rows["kind"] == "chart"), "sha256"]
    textless = suspects.index[[not lines for lines in _read_lines(suspects, ocr)]]
    is_textless = images.index.isin(textless)
    reasons = {
        "icon": is_textless & images.index.isin(rows.index[is_icon]),
        "decoration": is_textless,
    }
    return reject(images, reasons)


def _read_lines(sha256s: pd.Series, ocr: Ocr) -> list[list[TextBox]]:
    """Return the confident lines of each image. A lone character is omitted: discs read as "O"."""
    results = ocr.read(list(sha256s)) if len(sha256s) else []
    confident = (
        [box for box in boxes if box.confidence >= MIN_OCR_CONFIDENCE] for boxes in results
    )
    return [boxes if sum(len(box.text) for box in boxes) > 1 else [] for boxes in confident]


def _count_confirmed_labels(lines: list[TextBox], book_text: str) -> int:
    book_stems = extract_content_stems(book_text)
    labels = {extract_content_stems(line.text) for line in lines}
    return sum(stems <= book_stems and any(map(str.isalpha, stems)) for stems in labels)
