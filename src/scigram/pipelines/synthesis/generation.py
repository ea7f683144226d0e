"""Questions that the teacher writes, with their options and correct answers."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

import pandas as pd
from pydantic import Field

from scigram.core.hashing import compute_digest
from scigram.core.tables import build_table, iterate_records
from scigram.pipelines.synthesis.options import QuestionOptions
from scigram.protocols.models import ChatModel, ChatRequest, ChatResponse, Prompt
from scigram.questions.responses import ResponseSchema, parse_response

TASK = "Writing questions"
COLUMNS = {
    "question_id": "str",
    "sha256": "str",
    "form": "str",
    "question": "str",
    "options": "object",
    "answer": "int64",
    "image": "str",
    "rejected": "str",
}
# These patterns constrain decoding and bound the length. Parsing does not enforce them.
QUESTION_TEXT = r"^[A-Z][^?{}\n]{10,200}\?$"
OptionText = Annotated[str, Field(json_schema_extra={"pattern": r"^[^.{}\n][^{}\n]{0,79}$"})]


class FreeQuestion(ResponseSchema):
    question: str = Field(min_length=8, json_schema_extra={"pattern": QUESTION_TEXT})
    options: list[OptionText] = Field(min_length=4, max_length=4)
    answer: Literal["a", "b", "c", "d"]


class FreeReply(ResponseSchema):
    questions: list[FreeQuestion] = Field(min_length=1)


def write_questions(
    contexts: pd.DataFrame, teacher: ChatModel | None, prompt: Prompt, options: QuestionOptions
) -> pd.DataFrame:
    """Return the question drafts. An invalid response is a rejected row, its text in `question`.

    `teacher` may be None if `options.per_diagram` is 0.
    """
    if teacher is None or not options.per_diagram:
        return build_table([], COLUMNS)
    return build_table(_generate_questions(contexts, teacher, prompt, options), COLUMNS)


def _generate_questions(
    contexts: pd.DataFrame, teacher: ChatModel, prompt: Prompt, options: QuestionOptions
) -> Iterator[dict[str, Any]]:
    count, schema = options.per_diagram, FreeReply.model_json_schema()
    schema["properties"]["questions"].update(minItems=count, maxItems=count)
    requests = [
        ChatRequest(
            prompt.fill(**context, count=count), options.sampling, context["sha256"], None, schema
        )
        for context in iterate_records(contexts)
    ]
    for request, response in zip(requests, teacher.generate(requests, TASK), strict=True):
        for index, row in enumerate(_parse_free_questions(response)):
            question_id = compute_digest(request.image, index, row["question"])[:16]
            images = {"sha256": request.image, "image": request.image}
            yield {"question_id": question_id, "form": "free", **images, **row}


def _parse_free_questions(response: ChatResponse) -> list[dict[str, Any]]:
    parsed = parse_response(response, FreeReply)
    if isinstance(parsed, str):
        return [{"question": response.text, "options": [], "answer": -1, "rejected": parsed}]
    return [
        {"question": item.question, "options": item.options, "answer": "abcd".index(item.answer)}
        for item in parsed.questions
    ]
