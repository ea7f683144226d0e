"""The fields that are read from a chat completion."""

import re

from pydantic import BaseModel, Field

from scigram.protocols.models import ChatResponse
from scigram.services.serving.messages import WORD_JOINER

STOP_REASONS = frozenset({"stop", "eos", "eos_token", "stop_sequence", "end_turn"})
ABORT_REASONS = frozenset({"abort", "error"})
REASONING_PATTERN = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)", re.DOTALL)


class Candidate(BaseModel):
    token: str
    logprob: float | None = None


class Step(BaseModel):
    token: str
    top_logprobs: list[Candidate] | None = None


class Logprobs(BaseModel):
    content: list[Step] | None = None


class Message(BaseModel):
    content: str | None = None


class Choice(BaseModel):
    message: Message
    finish_reason: str | None = None
    logprobs: Logprobs | None = None

    @property
    def text(self) -> str:
        return (
            REASONING_PATTERN.sub("", self.message.content or "").replace(WORD_JOINER, "").strip()
        )

    @property
    def steps(self) -> list[Step]:
        return (self.logprobs and self.logprobs.content) or []


class Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class Completion(BaseModel):
    choices: list[Choice] = Field(min_length=1)
    usage: Usage | None = None

    @property
    def prompt_tokens(self) -> int:
        return (self.usage and self.usage.prompt_tokens) or 0

    @property
    def has_empty_choice(self) -> bool:
        """True if a choice has no content, and no content filter or token limit explains that."""
        explained = {"content_filter"}
        if self.usage and self.usage.completion_tokens:  # whitespace, or hidden reasoning
            explained.add("length")
        return any(
            not (choice.message.content or "").strip() and choice.finish_reason not in explained
            for choice in self.choices
        )

    def build_responses(self, max_tokens: int) -> list[ChatResponse]:
        """Return a response for each choice.

        Servers report one token count for all choices, which is divided in proportion to their
        lengths. The prompt tokens are counted once, with the first response.
        """
        total = (self.usage and self.usage.completion_tokens) or 0
        lengths = [len(choice.text) + 1 for choice in self.choices]
        responses: list[ChatResponse] = []
        for choice, length in zip(self.choices, lengths, strict=True):
            tokens, reason = round(total * length / sum(lengths)), choice.finish_reason
            finished = reason in STOP_REASONS if reason else tokens < max_tokens
            responses.append(
                ChatResponse(choice.text, finished, tokens, 0 if responses else self.prompt_tokens)
            )
        return responses


FILTERED_COMPLETION = Completion(
    choices=[Choice(message=Message(), finish_reason="content_filter")]
)
