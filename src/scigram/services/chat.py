"""The base class of chat back ends, which implements `ChatModel` on the journal."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from pydantic import TypeAdapter
from pydantic_core import from_json, to_json

from scigram.protocols.models import ChatRequest, ChatResponse, ChoiceRequest
from scigram.services.base import Service
from scigram.services.circuit_breaker import CircuitBreaker

RESPONSE_ADAPTER = TypeAdapter(ChatResponse)


class ChatService(Service):
    """A back end takes requests by journal key, seeds each from its key, and yields results."""

    def get_large_model_id(self) -> str | None:
        return str(id(self))

    def generate_responses(
        self, requests: dict[str, ChatRequest]
    ) -> Iterator[dict[str, ChatResponse]]:
        raise NotImplementedError

    def score_choices(self, requests: dict[str, ChoiceRequest]) -> Iterator[dict[str, list[float]]]:
        raise NotImplementedError

    def generate(self, requests: Sequence[ChatRequest], task: str) -> list[ChatResponse]:
        def compute_responses(missing: dict[str, ChatRequest]) -> Iterator[dict[str, bytes]]:
            for batch in self.generate_responses(missing):
                yield {key: _serialize_response(response) for key, response in batch.items()}

        return [
            RESPONSE_ADAPTER.validate_json(result)
            for result in self.journalled(requests, compute_responses, task, namespace="replies")
        ]

    def choose(self, requests: Sequence[ChoiceRequest], task: str) -> list[list[float]]:
        def compute_probabilities(missing: dict[str, ChoiceRequest]) -> Iterator[dict[str, bytes]]:
            for batch in self.score_choices(missing):
                yield {key: _serialize_probabilities(row) for key, row in batch.items()}

        return [
            _parse_fields(result)["chances"]
            for result in self.journalled(
                requests, compute_probabilities, task, namespace="chances"
            )
        ]

    def get_circuit_breaker(self) -> CircuitBreaker:
        advice = (
            "Check the model and its server. One that thinks before it answers needs its thinking "
            "turned off, or a higher `max_tokens`. The same command asks again."
        )
        return CircuitBreaker(_describe_empty_response, advice, min_failures=10, max_failures=200)

    def count_used_tokens(self, results: Iterable[bytes]) -> tuple[int, int]:
        records = list(map(_parse_fields, results))
        prompt_tokens = sum(record.get("prompt_tokens", 0) for record in records)
        response_tokens = sum(record.get("tokens", 0) for record in records)
        return prompt_tokens, response_tokens


def is_unconfirmed_blank(result: bytes) -> bool:
    """Return True for an empty response or an exact tie that lacks the `confirmed` field.

    Up to version 0.3.0, these were journalled even if a server's outage had caused them.
    """
    fields = _parse_fields(result)
    return _is_blank(fields) and "confirmed" not in fields


def _is_blank(fields: dict[str, Any]) -> bool:
    if "chances" in fields:
        return len(set(fields["chances"])) == 1
    return fields["finished"] and not fields["text"].strip()


def _serialize_fields(fields: dict[str, Any]) -> bytes:
    return to_json(fields | {"confirmed": True} if _is_blank(fields) else fields)


def _serialize_response(response: ChatResponse) -> bytes:
    return _serialize_fields(RESPONSE_ADAPTER.dump_python(response))


def _serialize_probabilities(row: list[float]) -> bytes:
    prompt_tokens = getattr(row, "prompt_tokens", 0)  # a back end may return a plain list
    return _serialize_fields({"chances": list(map(float, row)), "prompt_tokens": prompt_tokens})


def _describe_empty_response(result: bytes) -> str | None:
    fields = _parse_fields(result)
    if "chances" in fields or fields["text"].strip():
        return None
    return "empty replies" if fields["finished"] else "replies stopped before any text"


def _parse_fields(result: bytes) -> dict[str, Any]:
    """Return the fields of a journalled result. Early versions stored probabilities as a list."""
    fields = from_json(result)
    return {"chances": fields} if isinstance(fields, list) else fields
