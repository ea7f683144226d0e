"""Step 7: (whole paper, question) -> (where to look, reasoning, answer)."""

from dataclasses import replace
from typing import Any

import pandas as pd

from scigram.core.errors import UserError
from scigram.core.tables import list_records
from scigram.gates import kept, reject
from scigram.pipelines.documents.context_truncation import (
    Block,
    build_blocks,
    render_blocks,
    truncate_blocks,
)
from scigram.pipelines.documents.options import ContextOptions
from scigram.pipelines.documents.protocols import TokenCounter, Turn
from scigram.pipelines.documents.turns import format_location, format_response
from scigram.protocols.models import Prompt

QUESTION_COLUMNS = ["claim_id", "source", "split", "route", "question", "reasoning", "answer"]
SAMPLE_COLUMNS = ["where_to_look", "truncated", "dropped_sections", "prompt", "image", "reply"]

Row = dict[str, Any]


def reground(
    questions: pd.DataFrame,
    elements: pd.DataFrame,
    student: TokenCounter,
    prompt: Prompt,
    options: ContextOptions,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the samples, which list their dropped sections, and their training instructions.

    Each question's context is its whole paper, truncated to the student's context length.
    """
    kept_questions = kept(questions).reset_index(drop=True)
    if kept_questions.empty:
        raise UserError(
            "The papers gave no question. See `rejected` in `claims` and `paper_questions`. "
            "Give more papers, raise `documents.units.per_paper`, or use a stronger teacher."
        )
    limit = min(student.context_tokens(), options.max_tokens or student.context_tokens())
    papers = elements[elements["source"].isin(kept_questions["source"])].groupby("source")
    blocks = {source: build_blocks(paper) for source, paper in papers}
    costs, overheads = _count_token_costs(blocks, kept_questions, student, prompt)
    budgets = limit - options.reply_tokens - overheads
    rows = [
        _build_sample(row, costs[row["source"]], budgets[row["source"]], prompt)
        for row in list_records(kept_questions)
    ]
    samples = kept_questions[QUESTION_COLUMNS].join(pd.DataFrame(rows, columns=SAMPLE_COLUMNS))
    tokens = student.count_tokens(
        [(row["prompt"], tuple(row["image"]), row["reply"]) for row in rows]
    )
    samples = reject(samples.assign(tokens=tokens), {"too_long": [n > limit for n in tokens]})
    return samples.drop(columns=["prompt", "image", "reply"]), _build_instructions(kept(samples))


def _count_token_costs(
    papers: dict[Any, list[Block]], questions: pd.DataFrame, student: TokenCounter, prompt: Prompt
) -> tuple[dict[Any, dict[Block, int]], pd.Series]:
    """Return each block's token count, and each paper's longest turn without the paper's text."""
    turns: list[Turn] = [(".", (), "")]
    for blocks in papers.values():
        for previous, block in zip([None, *blocks], blocks, strict=False):
            has_heading = not previous or previous.section != block.section
            text, images = render_blocks([block if has_heading else replace(block, section="")])
            turns.append((f".\n\n{text}", images, ""))
    for row in list_records(questions):
        question_prompt = prompt.fill(title=row["title"], paper=".", question=row["question"])
        turns.append((question_prompt, (), f"{row['section']} {row['reasoning']} {row['answer']}"))
    baseline, *counts = student.count_tokens(turns)
    added = (tokens - baseline for tokens in counts)
    costs = {name: {block: next(added) for block in papers[name]} for name in papers}
    overheads = pd.Series(counts[-len(questions) :]).groupby(questions["source"]).max()
    return costs, overheads


def _build_sample(question: Row, costs: dict[Block, int], budget: int, prompt: Prompt) -> Row:
    """Return a row of SAMPLE_COLUMNS. Its location names only blocks that are in the prompt."""
    passage = next(block for block in costs if block.position == question["position"])
    visuals = [block for block in costs if block.visual and block.visual == question["visual"]]
    evidence = visuals if question["route"] == "vqa" else [passage, *visuals]
    section = passage.section if passage in evidence else None
    location = format_location(section, visuals[0].visual if visuals else None)
    included = truncate_blocks(costs, evidence, budget)
    dropped = _list_dropped_sections(list(costs), set(included))
    paper, images = render_blocks(included)
    return {
        "where_to_look": location,
        "truncated": bool(dropped),
        "dropped_sections": dropped,
        "prompt": prompt.fill(title=question["title"], paper=paper, question=question["question"]),
        "image": list(images),
        "reply": format_response(location, question["reasoning"], question["answer"]),
    }


def _list_dropped_sections(blocks: list[Block], included: set[Block]) -> list[str]:
    partial = {block.section for block in included}
    dropped = dict.fromkeys(block.section for block in blocks if block not in included)
    return [f"{section} (in part)" if section in partial else section for section in dropped]


def _build_instructions(samples: pd.DataFrame) -> pd.DataFrame:
    names = {"claim_id": "instruction_id", "route": "subset"}
    kinds = samples["truncated"].map({True: "shortened_paper", False: "whole_paper"})
    columns = ["claim_id", "route", "split", "source", "image", "prompt", "reply"]
    return samples[columns].rename(columns=names).assign(kind=kinds.astype("str"))
