"""Step 6: generate a question from each claim, with the reasoning that leads to its answer."""

from typing import Any

import pandas as pd
from pydantic import Field

from scigram.core.tables import list_records
from scigram.gates import kept
from scigram.pipelines.documents.cloze import Cloze
from scigram.pipelines.documents.options import ReasoningOptions, Style
from scigram.pipelines.documents.question_generation import generate_question
from scigram.pipelines.documents.wording import phrase_clozes
from scigram.protocols.models import ChatModel, ChatRequest, FactChecker, Prompt
from scigram.questions.responses import ResponseSchema, parse_response

CLAIM_COLUMNS = ["claim_id", "source", "position", "section", "claim", "quote", "route", "visual"]
GENERATED_COLUMNS = ["question", "reasoning", "answer", "rejected"]

Row = dict[str, Any]


class Sample(ResponseSchema):
    question: str = Field(min_length=1)
    reasoning: str = Field(min_length=1)
    answer: str = Field(min_length=1)


def write_reasoning(
    claims: pd.DataFrame,
    visuals: pd.DataFrame,
    teacher: ChatModel,
    grounded_prompt: Prompt,
    free_prompt: Prompt,
    style: Style,
    options: ReasoningOptions,
) -> pd.DataFrame:
    """Return a question, its reasoning and its answer for each kept claim.

    `evidence` is the text that the claim's route allows the answer to depend on.
    """
    routed = kept(claims).astype({"source": "str"}).merge(visuals, "left", ["source", "visual"])
    rows = list_records(routed)
    if style == "grounded":
        generated = _generate_grounded_samples(rows, teacher, grounded_prompt, options)
    else:
        generated = _generate_free_samples(rows, teacher, free_prompt, options)
    generated_table = pd.DataFrame(generated, columns=GENERATED_COLUMNS, dtype="str")
    drafts = routed[[*CLAIM_COLUMNS, "sha256"]].join(generated_table)
    return drafts.assign(evidence=pd.Series(map(_collect_evidence, rows), drafts.index, "str"))


def _collect_evidence(claim: Row) -> str:
    parts = [] if claim["route"] == "vqa" else [claim["quote"]]
    if claim["visual"]:
        parts += [claim["caption"], claim["content"]]
    return "\n".join(parts)


def _generate_grounded_samples(
    claims: list[Row], teacher: ChatModel, prompt: Prompt, options: ReasoningOptions
) -> list[Row]:
    drafts = [
        vars(generate_question(claim, claim if claim["visual"] else None)) for claim in claims
    ]
    clozes = [row["question"] for row in drafts if isinstance(row["question"], Cloze)]
    questions = phrase_clozes(clozes, teacher, prompt, options.sampling)
    phrased = dict(zip(clozes, questions, strict=True))
    return [{**row, "question": phrased.get(row["question"], row["question"])} for row in drafts]


def _generate_free_samples(
    claims: list[Row], teacher: ChatModel, prompt: Prompt, options: ReasoningOptions
) -> list[Row]:
    schema = Sample.model_json_schema()
    requests = [
        ChatRequest(prompt.fill(**claim), options.sampling, claim["sha256"], schema=schema)
        for claim in claims
    ]
    rows = []
    for response in teacher.generate(requests, "Writing questions and reasoning"):
        parsed = parse_response(response, Sample)
        if isinstance(parsed, str):
            rows.append(
                {"question": response.text, "reasoning": "", "answer": "", "rejected": parsed}
            )
        else:
            rows.append({key: " ".join(text.split()) for key, text in parsed})
    return rows


def check_answers(drafts: pd.DataFrame, checker: FactChecker, style: Style) -> pd.DataFrame:
    """Return `drafts` with `support`, the probability that the claim entails a generated answer.

    Grounded answers are spans of the paper, so they are not scored.
    """
    generated = kept(drafts) if style == "free" else drafts[:0]
    pairs = [(f"{row['quote']} {row['claim']}", row["answer"]) for row in list_records(generated)]
    return drafts.assign(support=pd.Series(checker.support(pairs), generated.index, float))
