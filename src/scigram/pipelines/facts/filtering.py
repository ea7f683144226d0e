"""Split responses into facts, and apply the gates that need no model."""

import re
from collections.abc import Iterator

import pandas as pd
from pydantic import BaseModel, ValidationError

from scigram.core.tables import build_table
from scigram.gates import reject
from scigram.pipelines.facts.options import FilterOptions
from scigram.text.words import mentions_term

LINE_COLUMNS = {"combination_id": "int64", "text": "str", "error": "str", "terms": "int64"}
# Blank lines, code fences and list brackets are skipped, not rejected.
DELIMITER_LINE = re.compile(r"(```\w*|[\[\]])?")
NOT_ONE_STATEMENT = r"[?{}<>|*_]|[a-z]{2}[.!] +[A-Z]|^[^\pL\pN]|[:,;]$"
EXTERNAL_REFERENCE = (
    r"(?i)^(?:it|its|they|their|this|these|that|those|he|she|his|her|such|here|and|but|so|also"
    r"|however|thus|therefore|then|instead|similarly|for example|for instance"
    r"|in addition|in contrast)\b"
    r"|\b(?:the|this) (?:passage|text|lesson|chapter|section|figure|following)\b"
    r"|\b(?:figure|table) \d|\b(?:this|these) \w"
)


class FactLine(BaseModel):
    fact: str


def screen_facts(
    responses: pd.DataFrame, combinations: pd.DataFrame, options: FilterOptions
) -> pd.DataFrame:
    """Return a draft fact for each response line, with a `rejected` reason if it fails a rule."""
    drafts = build_table(_parse_responses(responses, combinations), LINE_COLUMNS)
    text = drafts["text"]
    word_counts = text.str.count(r"\S+")
    reasons = {
        "cut_off": drafts["error"] == "cut_off",
        "malformed": (drafts["error"] == "malformed") | text.str.contains(NOT_ONE_STATEMENT),
        "too_short": word_counts < options.min_words,
        "too_long": word_counts > options.max_words,
        "not_self_contained": text.str.contains(EXTERNAL_REFERENCE),
        "off_term": drafts["terms"] < options.min_terms,
    }
    return reject(drafts[["combination_id", "text"]], reasons).reset_index(names="fact_id")


def _parse_responses(responses: pd.DataFrame, combinations: pd.DataFrame) -> Iterator[tuple]:
    """Yield a row of LINE_COLUMNS for each line of each response."""
    for row in responses.merge(combinations[["combination_id", "terms"]]).itertuples():
        for text, error in split_response(row.reply, row.finished):
            term_count = sum(mentions_term(text, term) for term in row.terms)
            yield row.combination_id, text, error, term_count


def split_response(response: str, finished: bool) -> Iterator[tuple[str, str | None]]:
    """Yield (fact, None) for each valid line, and (line, error) for each invalid one.

    An empty response counts as one invalid line.
    """
    lines = [line.strip().removesuffix(",") for line in response.split("\n")]
    lines = [line for line in lines if not DELIMITER_LINE.fullmatch(line)] or [""]
    for number, line in enumerate(lines, 1):
        try:
            yield " ".join(FactLine.model_validate_json(line).fact.split()), None
        except ValidationError:
            yield line, "cut_off" if number == len(lines) and not finished else "malformed"
