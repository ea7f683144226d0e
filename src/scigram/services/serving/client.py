"""`ChatModel` on the chat completions API, for both external and managed servers."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from threading import Event
from typing import Any

from pydantic import Field

from scigram.core.hashing import compute_digest
from scigram.protocols.models import (
    ChatRequest,
    ChatResponse,
    ChoiceProbabilities,
    ChoiceRequest,
    Images,
    normalize_images,
)
from scigram.services.chat import ChatService, is_unconfirmed_blank
from scigram.services.serving import letters
from scigram.services.serving.endpoint import Body, Endpoint, Retries
from scigram.services.serving.messages import build_user_message, encode_data_url
from scigram.services.serving.workers import RequestPool

logger = logging.getLogger(__name__)

TOP_LOGPROBS = 20  # the maximum that OpenAI and vLLM return
MAX_SAMPLES = 8  # in one request; some providers allow no more
DO_SAMPLE = """extra_body: {generation_config: '{"do_sample": true}'}"""

Samples = list[tuple[str, ChatRequest]]


class ChatClient(ChatService):
    """A subclass supplies the servers, through `get_endpoints`."""

    model: str
    longest_edge: int = Field(1536, gt=0)  # larger images are scaled down to it
    prefill: bool = False  # the server can continue a response from a prefix, as vLLM can
    letter_tokens: int = Field(24, gt=0)  # `max_tokens` of a choice, without `prefill`
    extra_body: dict[str, Any] = Field(default_factory=dict)  # null leaves a field out
    concurrency: int = Field(8, gt=0, exclude=True)  # on each server
    retries: Retries = Field(default_factory=Retries, exclude=True)

    def get_endpoints(self) -> list[Endpoint]:
        raise NotImplementedError

    def is_reusable(self, result: bytes) -> bool:
        return not is_unconfirmed_blank(result)

    def generate_responses(
        self, requests: dict[str, ChatRequest]
    ) -> Iterator[dict[str, ChatResponse]]:
        pool, varied = (
            RequestPool(self._generate_samples, self.get_endpoints(), self.concurrency),
            None,
        )
        jobs = ((samples[0][1].image, samples) for samples in _group_samples(requests))
        for responses in pool.run_jobs(_group_by_image(jobs)):
            if len(responses) > 1 and requests[next(iter(responses))].sampling.temperature:
                varied = varied or len({response.text for response in responses.values()}) > 1
            yield responses
        if varied is False:
            logger.warning(
                "%s returned the same response for every sample. If its server is "
                "`transformers serve`, add this to the catalog entry: %s",
                *(self.model, DO_SAMPLE),
            )

    def score_choices(self, requests: dict[str, ChoiceRequest]) -> Iterator[dict[str, list[float]]]:
        pool, unparsed_count = (
            RequestPool(self._score_request, self.get_endpoints(), self.concurrency),
            0,
        )
        jobs = ((job[1].image, job) for job in sorted(requests.items(), key=_get_sort_key))
        for batch in pool.run_jobs(_group_by_image(jobs)):
            for key, probabilities in batch.items():
                if not probabilities:
                    count = len(requests[key].choices)
                    probabilities += [1 / count] * count
                    unparsed_count += 1
                yield {key: probabilities}
        if unparsed_count:
            logger.warning(
                "%s named no option in %d of %d responses; they count as ties. If it explains or "
                "thinks first, raise `letter_tokens` in its catalog entry.",
                *(self.model, unparsed_count, len(requests)),
            )

    def build_chat_body(self, key: str, request: ChatRequest, samples: int) -> Body:
        fields = request.sampling.model_dump() | ({"n": samples} if samples > 1 else {})
        if request.regex is not None:
            # Some chat templates leave the space after "Assistant:" to the model.
            fields["structured_outputs"] = {"regex": f" ?(?:{request.regex})"}
        elif request.schema is not None:
            schema = {"name": "reply", "schema": dict(request.schema)}
            fields["response_format"] = {"type": "json_schema", "json_schema": schema}
        return self._build_body(key, [self._build_message(request.prompt, request.image)], fields)

    def build_choice_body(self, key: str, request: ChoiceRequest) -> Body:
        prefix, options = letters.split_choices(request.choices)
        fields: Body = {"temperature": 0, "logprobs": True, "top_logprobs": TOP_LOGPROBS}
        if not self.prefill:
            message = self._build_message(
                letters.add_letter_instruction(request.prompt, options), request.image
            )
            return self._build_body(key, [message], fields | {"max_tokens": self.letter_tokens})
        messages = [self._build_message(request.prompt, request.image)]
        if prefix:
            messages.append({"role": "assistant", "content": prefix})
            fields |= {"continue_final_message": True, "add_generation_prompt": False}
        return self._build_body(key, messages, fields | {"max_tokens": 1})

    def _generate_samples(
        self, endpoint: Endpoint, samples: Samples, stop: Event
    ) -> dict[str, ChatResponse]:
        """Return a response for each key of `samples`.

        If the server returns fewer than `n`, the request is repeated with the next key's seed.
        """
        keys, request = [key for key, _ in samples], samples[0][1]
        greedy = request.sampling.temperature == 0  # all samples are alike, and vLLM refuses `n`
        responses: dict[str, ChatResponse] = {}
        while remaining_keys := keys[len(responses) :]:
            body = self.build_chat_body(
                remaining_keys[0], request, 1 if greedy else len(remaining_keys)
            )
            new_responses = endpoint.complete_chat(body, stop).build_responses(
                request.sampling.max_tokens
            )
            if greedy:
                new_responses[1:] = [replace(new_responses[0], prompt_tokens=0)] * (
                    len(remaining_keys) - 1
                )
            responses.update(zip(remaining_keys, new_responses, strict=False))
        return responses

    def _score_request(
        self, endpoint: Endpoint, job: tuple[str, ChoiceRequest], stop: Event
    ) -> dict[str, ChoiceProbabilities]:
        """Return the probabilities by key. They are empty if the response names no option."""
        key, request = job
        completion = endpoint.complete_chat(self.build_choice_body(key, request), stop)
        read = (
            letters.read_prefilled_probabilities
            if self.prefill
            else letters.read_response_probabilities
        )
        probabilities = read(completion.choices[0], letters.split_choices(request.choices)[1])
        return {key: ChoiceProbabilities(probabilities or [], completion.prompt_tokens)}

    def _build_message(self, prompt: str, images: Images) -> dict[str, Any]:
        urls = [
            encode_data_url(self.data_root, image, self.longest_edge)
            for image in normalize_images(images)
        ]
        return build_user_message(prompt, urls)

    def _build_body(self, key: str, messages: list[Any], fields: Body) -> Body:
        seed = int(key[:8], 16) >> 1  # some servers take only a signed 32-bit number
        body = {
            "model": self.model,
            "messages": messages,
            "seed": seed,
            **fields,
            **self.extra_body,
        }
        return {field: value for field, value in body.items() if value is not None}


def _group_samples(requests: dict[str, ChatRequest]) -> Iterator[Samples]:
    """Yield groups of requests that differ only in `sample`, and so can share one API call."""
    groups: dict[str, Samples] = defaultdict(list)
    for key, request in sorted(
        requests.items(), key=lambda item: (*_get_sort_key(item), item[1].sample)
    ):
        groups[compute_digest(replace(request, sample=0))].append((key, request))
    for group in groups.values():
        for start in range(0, len(group), MAX_SAMPLES):
            yield group[start : start + MAX_SAMPLES]


def _group_by_image[Job](jobs: Iterable[tuple[Images, Job]]) -> Iterable[list[Job]]:
    """Return the jobs grouped by their first image. A job without an image is its own group."""
    groups: dict[object, list[Job]] = defaultdict(list)
    for index, (images, job) in enumerate(jobs):
        groups[normalize_images(images)[:1] or index].append(job)
    return groups.values()


def _get_sort_key(item: tuple[str, ChatRequest | ChoiceRequest]) -> tuple[tuple[str, ...], str]:
    """Return a sort key that makes the requests of one image adjacent, for the server's cache."""
    return normalize_images(item[1].image), item[1].prompt
