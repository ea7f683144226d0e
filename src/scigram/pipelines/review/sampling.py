"""The review sample, and the data of the page on which it is rated."""

from typing import Any

import pandas as pd

from scigram.core.errors import UserError
from scigram.core.hashing import compute_digest
from scigram.core.tables import list_records, shuffle_rows
from scigram.gates import kept
from scigram.images.data_urls import build_data_urls
from scigram.pipelines.review.options import SampleOptions
from scigram.pipelines.review.questionnaire import OPTION_CRITERIA, build_questionnaire
from scigram.protocols.models import ImageStore
from scigram.questions.answers import get_answer_type
from scigram.text.escaping import FORMULA_START

# Raters judge legibility, so images have a higher resolution than a student's input.
LONGEST_SIDE, QUALITY = 1400, 85


def draw_sample(
    diagrams: pd.DataFrame, captions: pd.DataFrame, questions: pd.DataFrame, options: SampleOptions
) -> pd.DataFrame:
    """Return a random sample of the kept diagrams, captions and questions.

    The ids of the items and of the sample are digests of the content that a rater sees.
    """

    def draw_rows(table: pd.DataFrame, keys: list[str], size: int) -> list[dict[str, Any]]:
        return list_records(shuffle_rows(table, keys, options.seed).head(size))

    questions = kept(questions[questions["kind"].isin(options.question_kinds)])
    items = [
        *(_build_item("diagram", row) for row in draw_rows(diagrams, ["sha256"], options.diagrams)),
        *(
            _build_item("caption", row, row["caption"])
            for row in draw_rows(kept(captions), ["sha256", "caption"], options.captions)
        ),
        *(
            _build_item("question", row, row["question"])
            for row in draw_rows(questions, ["question_id"], options.questions)
        ),
    ]
    if not items:
        raise UserError("The review's sample is empty. Raise the sizes in `review.sample`.")
    sample = pd.DataFrame(items).drop_duplicates("item", ignore_index=True)
    return sample.assign(sample=f"s-{compute_digest(sorted(sample['item']))[:8]}")


def _build_item(kind: str, row: dict[str, Any], text: str = "") -> dict[str, Any]:
    content = {
        "kind": kind,
        "image": row.get("image") or row["sha256"],
        "text": text,
        "options": list(row.get("options", [])),
        "answer": row.get("answer", -1),
    }
    if get_answer_type(row) != "choice":
        content |= {"options": [row["answer_text"]], "answer": 0}
    # The prefix prevents a spreadsheet from parsing an id such as 123e45 as a number.
    item_id = f"{kind[0]}-{compute_digest(content)[:10]}"
    return {
        "item": item_id,
        **content,
        "sha256": row["sha256"],
        "question_id": row.get("question_id"),
    }


def write_page(sample: pd.DataFrame, store: ImageStore, level: str) -> dict[str, Any]:
    """Return the data of the review page: the items, the criteria and the embedded images."""
    items = list_records(sample[["item", "kind", "image", "text", "options", "answer"]])
    return {
        "sample": sample["sample"].iloc[0],
        "items": [item | {"options": list(item["options"])} for item in items],
        "criteria": [criterion._asdict() for criterion in build_questionnaire(level)],
        "option_criteria": OPTION_CRITERIA,
        "pictures": build_data_urls(sample["image"], store, LONGEST_SIDE, QUALITY),
        "formula_start": FORMULA_START.pattern,
    }
