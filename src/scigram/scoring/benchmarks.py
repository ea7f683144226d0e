"""The categories and test split sizes of the paper's benchmarks."""

from typing import Any

import pandas as pd

from scigram.core.tables import list_records
from scigram.scoring.accuracy import OVERALL
from scigram.scoring.runs import RUN_COLUMNS, UNRECORDED

AI2D_VARIANTS = {"ai2d_masked": "masked", "ai2d_visible": "visible"}
TEST_SIZES = {"tqa": 5797, "scienceqa": 4241, **dict.fromkeys(AI2D_VARIANTS, 3088)}
COLUMNS = {
    "tqa": ["text", "true_false", "diagram", OVERALL],
    "scienceqa": ["NAT", "SOC", "LAN", "TXT", "TXT-only", "IMG", "NO", "G1-6", "G7-12", OVERALL],
    "ai2d": ["masked", "visible", OVERALL],
}
# These are defective in every copy of a benchmark, so excluding them keeps scores comparable.
RELEASE_DEFECTS = ["empty_question", "option_count", "key_not_among_options"]

_TQA_CATEGORIES = {"text multiple choice": "text", "true/false": "true_false", "diagram": "diagram"}
_SUBJECTS = {"natural science": "NAT", "social science": "SOC", "language science": "LAN"}


def list_categories(questions: pd.DataFrame) -> list[list[str]]:
    """Return each question's categories: the paper's if it defines any, else the source's."""
    grades = questions.loc[questions["benchmark"] == "scienceqa", "grade"]
    has_grades = bool(grades.notna().all())  # else a grade range would be partial
    return [
        [name for name in _list_question_categories(row, has_grades) if name]
        for row in list_records(questions)
    ]


def add_ai2d_mean(answers: pd.DataFrame) -> pd.DataFrame:
    """Return `answers` plus the benchmark `ai2d`: the questions answered in both variants."""
    answers = answers.assign(method=answers.get("method", UNRECORDED))
    rows = answers[answers["benchmark"].isin(AI2D_VARIANTS)]
    variant_pairs = rows.groupby([*RUN_COLUMNS[1:], "question_id"])["cluster"]
    rows = rows.assign(cluster=variant_pairs.transform("first"))[
        variant_pairs.transform("size") == 2
    ]
    combined = rows.assign(
        benchmark="ai2d",
        question_id=rows["benchmark"] + "/" + rows["question_id"],
        category=[[AI2D_VARIANTS[name]] for name in rows["benchmark"]],
    )
    return pd.concat([answers, combined], ignore_index=True) if len(combined) else answers


def find_complete_benchmarks(scores: pd.DataFrame, questions: pd.DataFrame) -> set[str]:
    """Return the benchmarks whose whole test split every model answered."""
    min_counts = scores[scores["category"] == OVERALL].groupby("benchmark")["n"].min()
    return {
        name
        for name, rows in questions[questions["split"] == "test"].groupby("benchmark")
        if len(rows) == TEST_SIZES.get(name)
        and min_counts.get(name) == (~rows["rejected"].isin(RELEASE_DEFECTS)).sum()
    }


def _list_question_categories(question: dict[str, Any], has_grades: bool) -> list[str | None]:
    if question["benchmark"] == "tqa":
        return [_TQA_CATEGORIES.get(question["category"])]
    if question["benchmark"] != "scienceqa":
        return [question["category"]]
    has_hint, has_image = bool(question["context"]), question["has_image"]
    flags = {
        "TXT": has_hint,
        "TXT-only": has_hint and not has_image,
        "IMG": has_image,
        "NO": not (has_hint or has_image),
    }
    grade_range = ("G1-6" if question["grade"] <= 6 else "G7-12") if has_grades else None
    return [
        _SUBJECTS.get(question["category"]),
        *(name for name in flags if flags[name]),
        grade_range,
    ]
