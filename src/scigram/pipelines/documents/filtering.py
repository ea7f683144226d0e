"""The gates on a question, its reasoning and its answer."""

import re
from typing import Any

import pandas as pd

from scigram.core.tables import list_records
from scigram.gates import kept, reject
from scigram.pipelines.documents.options import QuestionGateOptions
from scigram.pipelines.documents.quoting import extract_numbers
from scigram.pipelines.documents.references import find_cited_labels
from scigram.text.stems import extract_content_stems, split_words

MIN_EVIDENCE_STEMS = 3

Row = dict[str, Any]


def screen_questions(
    drafts: pd.DataFrame, papers: pd.DataFrame, options: QuestionGateOptions
) -> pd.DataFrame:
    """Return the questions with their paper's split, and a `rejected` reason if they fail a
    gate."""
    questions = drafts.merge(papers[["source", "title", "split"]], "left", "source")
    rows = list_records(questions)
    reasons = {
        "number_not_in_evidence": list(map(_has_unsupported_number, rows)),
        "wrong_reference": list(map(_has_wrong_reference, rows)),
        "location_given_away": [bool(find_cited_labels(row["question"])) for row in rows],
        "answer_given_away": list(map(_is_answer_leaked, rows)),
        "empty_reasoning": list(map(_is_reasoning_empty, rows)),
        "unsupported": questions["support"] < options.min_support,
    }
    questions = reject(questions, reasons)
    normalized = kept(questions)["question"].map(lambda question: " ".join(split_words(question)))
    is_duplicate = (
        kept(questions).assign(normalized=normalized).duplicated(["source", "normalized"])
    )
    return reject(questions, {"duplicate": questions.index.isin(is_duplicate.index[is_duplicate])})


def _has_unsupported_number(row: Row) -> bool:
    return bool(extract_numbers(row["answer"]) - extract_numbers(row["evidence"]))


def _has_wrong_reference(row: Row) -> bool:
    cited = find_cited_labels(f"{row['reasoning']}\n{row['answer']}")
    return bool(set(cited) - {row["visual"], *find_cited_labels(row["quote"])})


def _is_answer_leaked(row: Row) -> bool:
    """Return True if the question or the paper's title contains the whole answer.

    A choice such as "higher or lower?" is not a leak.
    """
    visible_text = re.sub(r"[\w-]+ or [\w-]+", "", row["question"]) + f"\n{row['title'] or ''}"
    stems = extract_content_stems(row["answer"])
    has_new_number = extract_numbers(row["answer"]) - extract_numbers(visible_text)
    offers_choice = re.search(r"\w or \w", row["question"])
    is_restated = bool(stems) and stems <= extract_content_stems(visible_text)
    return is_restated and not has_new_number and not (offers_choice and len(stems) == 1)


def _is_reasoning_empty(row: Row) -> bool:
    evidence_stems = extract_content_stems(row["reasoning"]) & extract_content_stems(
        row["evidence"]
    )
    is_answer_only = split_words(row["reasoning"]) == split_words(row["answer"])
    return is_answer_only or len(evidence_stems) < MIN_EVIDENCE_STEMS
