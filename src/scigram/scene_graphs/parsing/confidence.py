"""The confidence that a block of text was read correctly."""

import re
from collections.abc import Sequence
from unicodedata import normalize

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from scigram.scene_graphs.graph import Node
from scigram.scene_graphs.parsing.naming import is_word
from scigram.text.stems import split_words
from scigram.text.words import mentions_term

CONFIDENT = 0.9  # the minimum that question generators use by default
CONFIRMED = 0.95
UNCERTAIN = 0.5
MIN_CONFIRMABLE = 0.78  # the OCR score from which the book or a pattern can confirm a text
MIN_UNKNOWN_WORD_SCORE = 0.97
MIN_SIMILARITY = 80  # of 100, between a text and its misread duplicate
# OCR reads a resistor or spring as "ww", a ring as "O", and hatching as one CJK character.
ARTEFACT = re.compile(r"[\W_]*|[wWM]+|[mn]{2,}|[wm]|[oO]+|00+|.*(.)\1{3}.*(?<!\d)|\W*[一-鿿]\W*")
NUMBER = r"[-−+]?\d+(?:[.,]\d+)*"
UNIT = r"[kMmµμnc]?(?:[ΩΩVAWNJFgsmLK]|Hz|Pa|eV)|°[CF]?|%|m/s"
SYMBOL = r"[∆Δ]?[A-Za-zα-ω](?:[A-Za-z]?\d|[a-z]*)"
QUANTITY = re.compile(rf"(?:{SYMBOL} = )?{NUMBER} ?(?:{UNIT})|{SYMBOL} = {NUMBER}|[A-Za-z]\d")
MISREAD_SYMBOL = re.compile(
    r"[{}\[\]|\\_^$•←→]|^[^\w(\"“'‘∆+−-]|^-\D|[=,-]$|=.*="  # a line or formula read as text
    r"|^[WM](R\b|\d+ ?Ω)|Ω[WM]"  # a resistor next to its label
    r"|× ?10-?\d|10−\d|[⁻⁺]\d"  # an exponent read as plain digits
    r"|\w\(1\)"  # the state symbol (l)
    r"|^[08 ]+$"  # circles
    r"|^(of|and) | (of|and|the)$"  # a part of a label
)


def score_text(text: str, ocr_score: float, book_text: str) -> float:
    """Return `ocr_score`, raised if `text` is confirmed, and lowered for a probable misreading."""
    has_misread_symbol = MISREAD_SYMBOL.search(text) or text.count("(") != text.count(")")
    is_panel_letter = re.fullmatch(r"[a-h]\)", text)
    if ARTEFACT.fullmatch(text) or (has_misread_symbol and not is_panel_letter):
        return min(ocr_score, UNCERTAIN)
    words = re.findall(r"[^\W\d_]{4,}", text)
    unconfirmed = [word for word in words if not mentions_term(book_text, word)]
    is_in_book = len(text) > 1 and mentions_term(book_text, text)
    has_only_book_words = words and not unconfirmed and re.fullmatch(r"[^\W\d]+( [^\W\d]+)*", text)
    if ocr_score >= MIN_CONFIRMABLE and (
        is_in_book or has_only_book_words or QUANTITY.fullmatch(text)
    ):
        return max(ocr_score, CONFIRMED)
    unknown = [word.lower() for word in unconfirmed if not is_word(word.lower())]
    if unknown and (ocr_score < MIN_UNKNOWN_WORD_SCORE or _has_misspelling(unknown, book_text)):
        return min(ocr_score, UNCERTAIN)
    return ocr_score


def is_confirmed_text(text: str, book_text: str) -> bool:
    """Return True for a number, a quantity, a text in `book_text`, or words that are all known.

    A word is known if `book_text` has it or, unless it is short, the dictionary.
    """
    if re.fullmatch(NUMBER, text) or QUANTITY.fullmatch(text) or mentions_term(book_text, text):
        return True
    words = re.findall(r"\w+", text)
    return bool(words) and all(
        word.isalpha() and (mentions_term(book_text, word) or (len(word) > 1 and is_word(word)))
        for word in words
    )


def _has_misspelling(words: Sequence[str], book_text: str) -> bool:
    """Return True if one of `words` is one edit from a word of `book_text`, or is in the
    dictionary without its accent or its first letter "v", which is a misread arrowhead."""
    if any(word[0] == "v" and is_word(word[1:]) for word in words):
        return True
    if any(is_word(normalize("NFD", word).encode("ascii", "ignore").decode()) for word in words):
        return True
    book_words = set(split_words(book_text))
    return any(Levenshtein.distance(word, other) == 1 for word in words for other in book_words)


def reconcile_duplicates(nodes: Sequence[Node]) -> list[Node]:
    """Return `nodes`, so that removing the uncertain ones makes no repeated text look unique."""
    keys = ["".join(node.text.casefold().split()) for node in nodes]
    reconciled = []
    for node, key in zip(nodes, keys, strict=True):
        duplicates = [other for other, text in zip(nodes, keys, strict=True) if text == key]
        best = max(duplicates, key=lambda other: other.confidence)
        has_misread_duplicate = len(duplicates) == 1 and any(
            other.confidence < CONFIDENT and _is_misreading(text, key)
            for other, text in zip(nodes, keys, strict=True)
        )
        confidence = min(best.confidence, UNCERTAIN) if has_misread_duplicate else best.confidence
        text = best.text if node.text.casefold() != best.text.casefold() else node.text
        reconciled.append(node.model_copy(update={"text": text, "confidence": confidence}))
    return reconciled


def _is_misreading(text: str, original: str) -> bool:
    has_same_digits = re.findall(r"\d", text) == re.findall(r"\d", original)
    return has_same_digits and fuzz.ratio(text, original) >= MIN_SIMILARITY
