"""Normalize a run of inline text into one block."""

import re
import unicodedata
from itertools import groupby
from typing import Literal, NamedTuple

from scigram.readers.blocks import Block, Label, Link, Paragraph
from scigram.readers.formulas import replace_tex_formulas

Mark = Literal["", "term", "bold", "link", "formula"]
MAX_TERM_WORDS = 6
MAX_LABEL_WORDS = 10
SENTENCE_END = re.compile(r"[.?!:][\"'”’)]?$")
SENTENCE_BOUNDARY = re.compile(r"(?<=[.?!])\s+(?=[A-Z])")
CAPTION = re.compile(
    r"(fig(?:ure|\.)?|table) ?[a-z]?\d+(?:[.-]\d+)*(?:\s*[.:|–—](?!\d)|\s+(?-i:[A-Z(])|\s*$)", re.I
)
OPTION = re.compile(r"\(?[a-gA-G][.)] ")
BULLET = re.compile(r"^(?:[•◦▪●■‣·\uf0b7]\s*|(?:[-*–]|\d{1,2}[.)]|\(?[a-gA-G]\)|[a-g]\.)\s+)")

# Unicode noncharacters delimit a cross-reference placeholder until it is normalized.
_REFERENCE = re.compile("\ufdd0(\\w+)\ufdd1(?:[a-h]{1,2}\\b| ?\\([a-h]\\))?")
_MENTION = rf"(?:{_REFERENCE.pattern}|(?:fig(?:ure)?s?\.?|table) ?\d[\d.]*[a-h]?)"
_PARENTHETICAL_MENTION = re.compile(
    rf" ?\((?:(?:see|also|as|shown|in) )*{_MENTION}(?:(?:[,;]|,? and) {_MENTION})* ?\)",
    re.I,
)
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\xad\u200b-\u200d\u2060-\u2064\ufeff]")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_URL = re.compile(r"(?:https?://|\bwww\.)\S*[^\s.,;:)]")
_EMPTY_BRACKETS = re.compile(r"(?<!\w)\([ ,;]*\)|(?<!\w)\[ *\]")
_NOT_A_TERM = re.compile(
    r"not?|all|any|an?d?|or|the|only|never|always|must|both|same|more|less|most|very|is|are|do not"
    r"|(?:note|tip|hint|warning|caution|important|remember|example|step|answer|question|figure"
    r"|table|summary|definition|aim|method|materials|part)(?: [\d.]+| [a-z])?",
    re.I,
)


class Span(NamedTuple):
    text: str
    mark: Mark = ""


def build_reference_placeholder(noun: str) -> str:
    """Return a placeholder for a cross-reference whose text the publisher's software generates."""
    return f"\ufdd0{noun}\ufdd1"


def expand_ligatures(text: str) -> str:
    return _LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)


def normalize_prose(text: str) -> str:
    """Return `text` as one line, without TeX, URLs, invisible characters and cross-references."""
    text = unicodedata.normalize("NFC", _INVISIBLE.sub("", expand_ligatures(text)))
    text = " ".join(_URL.sub("", replace_tex_formulas(text)).split())
    text = _REFERENCE.sub(_expand_reference, _PARENTHETICAL_MENTION.sub("", text))
    text = re.sub(r" +([,.;:?!)])(?!\w)", r"\1", _EMPTY_BRACKETS.sub("", text))
    return " ".join(text.split())


def build_block(spans: list[Span], depth: int = 0) -> Block | None:
    """Return the block that `spans` form, or None if they contain no words."""
    runs = [
        Span("".join(span.text for span in group), mark)
        for mark, group in groupby(spans, key=lambda span: span.mark)
    ]
    text = normalize_prose("".join(run.text for run in runs))
    marks = {run.mark for run in runs if any(map(str.isalpha, run.text))}
    if not any(map(str.isalnum, text)) or marks == {"formula"}:
        return None
    if marks == {"link"}:
        return Link(text)
    if marks == {"bold"} and not depth and _is_label(text):
        return Label(text)
    terms = [_extract_term(run, text, depth) for run in runs if run.mark in ("term", "bold")]
    return Paragraph(text, tuple(filter(None, terms)), depth)


def strip_bullet(text: str) -> str:
    """Return `text` without its bullet. An option keeps its letter, which identifies it."""
    return text if OPTION.match(text) else BULLET.sub("", text)


def clean_term(text: str) -> str:
    """Return the term without a parenthesized abbreviation or surrounding punctuation."""
    return re.sub(r" \([^)]*\)?", "", normalize_prose(text)).strip(" .,:;!?\"'“”‘’–—-")


def _expand_reference(match: re.Match[str]) -> str:
    preceding_text = match.string[: match.start()].rstrip(" (")
    return f"{'The' if preceding_text[-1:] in ('', '.', '?', '!') else 'the'} {match[1]}"


def _is_label(text: str) -> bool:
    return len(text.split()) <= MAX_LABEL_WORDS and not text.endswith(".")


def _extract_term(run: Span, paragraph: str, depth: int) -> str:
    term = clean_term(run.text)
    if run.mark == "term":
        return term
    is_short_phrase = re.search(r"[^\W\d]{2}", term) and len(term.split()) <= MAX_TERM_WORDS
    if (
        not is_short_phrase
        or _NOT_A_TERM.fullmatch(term)
        or _is_run_in_heading(term, paragraph, depth)
    ):
        return ""
    return term


def _is_run_in_heading(bold_text: str, paragraph: str, depth: int) -> bool:
    """Return True if `bold_text` is a run-in heading. A list item's "Term: meaning" is not."""
    if not paragraph.startswith(bold_text):
        return False
    rest = paragraph[len(bold_text) :]
    if depth and re.match(r" ?[:–—-] \w", rest):
        return False
    return not rest or bool(re.match(r"[.:?!]| [–—-] | ?[A-Z]", rest))
