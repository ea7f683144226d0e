"""The kept captions and questions as prompts and responses."""

import random
from collections.abc import Iterator
from itertools import chain
from typing import Any

import pandas as pd

from scigram.core.cost_drivers import CostDrivers
from scigram.core.errors import UserError
from scigram.core.tables import build_table, iterate_records
from scigram.gates import kept
from scigram.pipelines.synthesis.empty_subsets import describe_empty_subset, log_empty_subsets
from scigram.pipelines.synthesis.leakage import find_leaked_questions
from scigram.pipelines.synthesis.provenance import add_provenance
from scigram.protocols.models import Prompt
from scigram.questions.answers import get_answer_type
from scigram.questions.turns import AnswerPrompt, format_instruction

COLUMNS = {
    **dict.fromkeys(["instruction_id", "subset", "kind", "diagram", "image", "masks"], "str"),
    **dict.fromkeys(["prompt", "reply", "split", "task", "answer_type"], "str"),
    **dict.fromkeys(["group", "origin", "content"], "str"),
    "is_counterfactual": "bool",
}


@CostDrivers(image_column="diagram")
def write_instructions(
    captions: pd.DataFrame,
    questions: pd.DataFrame,
    m3: pd.DataFrame,
    held_out: pd.DataFrame,
    describe_requests: Prompt,
    answer_prompt: AnswerPrompt,
    scene_graphs: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Return an instruction for each kept caption and question, with its subset and split.

    All instructions of a held-out diagram are in the test split, including its captions and its
    counterfactuals. A held-out question that leaks into training is in neither split.
    """
    vit = add_provenance(kept(questions), scene_graphs, held_out)
    rows = chain(
        _generate_caption_instructions(
            add_provenance(kept(captions), scene_graphs, held_out), describe_requests
        ),
        _generate_question_instructions(vit[~find_leaked_questions(vit)], "vit", answer_prompt),
        _generate_question_instructions(kept(m3.assign(kind=m3["source"])), "m3", answer_prompt),
    )
    instructions = build_table(rows, COLUMNS)
    if instructions.empty:
        counts = pd.concat([captions["rejected"], questions["rejected"]]).value_counts()
        reasons = ", ".join(f"{reason} {count:,}" for reason, count in counts.items())
        raise UserError(
            f"No caption or question was kept ({reasons or 'none was written'}). The report, "
            "08_reporting/report/index.html, shows each under Rejected with the parameter that "
            f"decided. {describe_empty_subset('align', captions)} "
            f"{describe_empty_subset('vit', questions)}"
        )
    log_empty_subsets({"align": captions, "vit": questions, "m3": m3}, instructions)
    return instructions


def _generate_caption_instructions(
    captions: pd.DataFrame, describe_requests: Prompt
) -> Iterator[dict[str, Any]]:
    requests = [line.strip() for line in describe_requests.fill().splitlines() if line.strip()]
    for caption in iterate_records(captions):
        instruction_id = f"align-{caption['sha256'][:16]}-{caption['sample']}"
        yield {
            "instruction_id": instruction_id,
            "subset": "align",
            "kind": "caption",
            "task": "caption",
            "image": caption["sha256"],
            "prompt": random.Random(instruction_id).choice(requests),
            "reply": caption["caption"],
            **_get_provenance_columns(caption),
        }


def _generate_question_instructions(
    questions: pd.DataFrame, subset: str, prompt: AnswerPrompt
) -> Iterator[dict[str, Any]]:
    for question in iterate_records(questions):
        user_text, response = format_instruction(question, prompt)
        yield {
            "instruction_id": f"{subset}-{question['question_id']}",
            "subset": subset,
            "kind": question["kind"],
            "task": question.get("task") or question["kind"],
            "answer_type": get_answer_type(question),
            "image": question["image"],
            "masks": question.get("masks"),
            "prompt": user_text,
            "reply": response,
            **_get_provenance_columns(question),
        }


def _get_provenance_columns(row: dict[str, Any]) -> dict[str, Any]:
    """Return the columns that follow from the image. A row of M3 has no `diagram`."""
    return {
        "diagram": row.get("group"),
        "group": row.get("group") or row.get("image"),
        "origin": row.get("origin"),
        "content": row.get("content"),
        "is_counterfactual": bool(row.get("is_counterfactual")),
        "split": "test" if row.get("held_out") else "train",
    }
