"""Raters' rows, validated against the sample and the questionnaire."""

import logging
import re
from typing import Any

import pandas as pd

from scigram.core.errors import UserError, suggest_name
from scigram.core.tables import list_records
from scigram.gates import kept, reject
from scigram.pipelines.review.questionnaire import CRITERIA
from scigram.pipelines.review.schemas import MODEL, PEOPLE

logger = logging.getLogger(__name__)

COLUMNS = ["sample", "rater", "labelled_by", "item", "criterion", "answer", "file"]
RATING_KEY = ["labelled_by", "rater", "item", "criterion"]
ANSWER_ALIASES = {"y": "yes", "true": "yes", "n": "no", "false": "no"}
MISSING_ANSWERS = {"", "-", "?", "na", "n/a", "#n/a", "nan", "null"}
LABELLERS = {"": PEOPLE, "person": PEOPLE, PEOPLE: PEOPLE, "model": MODEL, MODEL: MODEL}


def gather_ratings(
    rows: pd.DataFrame, model_ratings: pd.DataFrame, sample: pd.DataFrame
) -> pd.DataFrame:
    """Return every human and model rating, with a `rejected` reason for those not counted."""
    sample_id, kinds = (
        sample["sample"].iloc[0],
        dict(zip(sample["item"], sample["kind"], strict=True)),
    )
    readable_rows = list_records(rows[rows["problem"].isna()])
    parsed = pd.DataFrame(
        [_parse_rating(row, sample_id, kinds) for row in readable_rows], columns=COLUMNS
    )
    ratings = pd.concat([parsed.astype("str"), model_ratings], ignore_index=True).astype("str")
    ratings["rater"] = ratings.groupby(ratings["rater"].str.casefold())["rater"].transform("first")
    reasons = {
        "other_sample": ratings["sample"] != sample_id,
        "unanswered": ratings["answer"].isna(),
    }
    ratings = reject(ratings, reasons)
    _warn_about_other_samples(ratings[reasons["other_sample"]], sample_id)
    _check_no_conflicts(kept(ratings))
    is_duplicate = kept(ratings).duplicated(RATING_KEY).reindex(ratings.index, fill_value=False)
    ratings = reject(ratings, {"duplicate": is_duplicate})
    return pd.concat([ratings, _report_unread_files(rows)], ignore_index=True)


def _report_unread_files(rows: pd.DataFrame) -> pd.DataFrame:
    """Return a rejected row for each unread file, so that every summary and report counts it."""
    unread = rows[rows["problem"].notna()]
    for problem in unread["problem"]:
        logger.warning("Any ratings in this file are not counted. %s", problem)
    placeholders = dict.fromkeys(["sample", "rater", "item", "criterion"], "")
    table = unread[["file"]].assign(**placeholders, labelled_by=PEOPLE, rejected="unread_file")
    return table.reindex(columns=[*COLUMNS, "rejected"]).astype("str")


def _parse_rating(row: dict[str, Any], sample: str, kinds: dict[str, str]) -> dict[str, Any]:
    """Return the normalized `row`. Raises UserError for an invalid value."""

    def build_error(message: str) -> UserError:
        return UserError(f"{row['where']}: {message}")

    cells = {column: " ".join(row[column].casefold().split()) for column in COLUMNS}
    for column in ("sample", "rater", "item", "criterion"):
        if not cells[column]:
            raise build_error(f"the {column} is empty. Fill it in on every row.")
    if cells["labelled_by"] not in LABELLERS:
        raise build_error(f"labelled_by is {row['labelled_by']!r}. Write person or model.")
    name = re.sub(r"[ -]", "_", cells["criterion"])
    criterion = CRITERIA.get(name)
    if criterion is None:
        raise build_error(f"there is no criterion `{name}`. {suggest_name(name, CRITERIA)}")
    if cells["sample"] == sample and kinds.get(cells["item"]) != criterion.kind:
        raise build_error(
            f"the sample has no {criterion.kind} {row['item']!r}. Restore or drop the row."
        )
    answer = ANSWER_ALIASES.get(cells["answer"], cells["answer"])
    if answer not in {*criterion.answers, *MISSING_ANSWERS}:
        allowed = ", ".join(criterion.answers)
        raise build_error(f"{row['answer']!r} does not answer `{name}`. Write one of: {allowed}.")
    return cells | {
        "rater": row["rater"].removeprefix("'"),  # a spreadsheet may drop the formula escape
        "labelled_by": LABELLERS[cells["labelled_by"]],
        "criterion": name,
        "answer": None if answer in MISSING_ANSWERS else answer,
        "file": row["file"],
    }


def _warn_about_other_samples(ratings: pd.DataFrame, sample: str) -> None:
    for file, other_sample in ratings[["file", "sample"]].drop_duplicates().to_numpy():
        logger.warning(
            "%s rates sample %s, but the sample is now %s, so it is not counted. "
            "docs/how-to/review.md says how to score an earlier sample.",
            *(file, other_sample, sample),
        )


def _check_no_conflicts(ratings: pd.DataFrame) -> None:
    """Raise UserError if one rater gives two answers to one criterion of an item."""
    distinct = ratings.drop_duplicates([*RATING_KEY, "answer"])
    for _, conflict in distinct[distinct.duplicated(RATING_KEY, keep=False)].groupby(RATING_KEY):
        first, files = conflict.iloc[0], " and ".join(conflict["file"].dropna().unique())
        raise UserError(
            f"{first['rater']} gives different answers to `{first['criterion']}` for "
            f"{first['item']}, in {files}. Keep only the later answers or, if these are two "
            "people, give them different names."
        )
