"""In-process generation and scoring, with shared prefixes and continuous batching."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import groupby
from typing import Any

import torch
from cachetools import LRUCache
from more_itertools import peekable
from PIL.Image import Image
from transformers import DynamicCache

from scigram.modeling.attention import speed_up_attention
from scigram.modeling.chat_format import ChatFormat, ImageTokens, require_within_context
from scigram.modeling.forward_pass import (
    compute_image_features,
    compute_response_log_probs,
    run_pack,
    use_float32_logits,
)
from scigram.modeling.kv_cache import KVCache
from scigram.modeling.onednn import prepack_model, reroute_frozen_layers
from scigram.modeling.packing import Pack, Tokens, get_common_prefix_length, pack_sequences
from scigram.modeling.sampling import Sampler, SequenceState
from scigram.protocols.models import (
    ChatRequest,
    ChatResponse,
    ChoiceProbabilities,
    ChoiceRequest,
    ClosedChoiceRequest,
    normalize_images,
)

FEATURE_CACHE_BYTES = 2**29
NO_MASK = torch.ones(1, 1, 1, 1, dtype=torch.bool)  # a placeholder: KVCache has the real mask


class Engine:
    def __init__(
        self,
        model: Any,
        processor: Any,
        open_image: Callable[[str], Image],
        batch_size: int,
        cache_bytes: float,
    ) -> None:
        self.model = model.requires_grad_(False)
        self.format = ChatFormat(processor)
        self.open_image = open_image
        self.batch_size = batch_size
        self.cache_bytes = cache_bytes
        self._head = model.get_output_embeddings()
        self.sampler = Sampler.from_model(model, self.format.tokenizer)
        if self.format.supports_images:
            reroute_frozen_layers(model.get_encoder(modality="image"))
        speed_up_attention(model)
        prepack_model(model)
        self._image_cache: LRUCache = LRUCache(FEATURE_CACHE_BYTES, lambda entry: entry[1].nbytes)

    @torch.inference_mode()
    def generate(self, requests: Mapping[str, ChatRequest]) -> Iterator[dict[str, ChatResponse]]:
        """Yield responses by request key, as they finish."""
        waiting = peekable(self._create_state(*item) for item in _sort_requests(requests))
        cache = KVCache(self.model, self.batch_size, self.cache_bytes)
        states: list[SequenceState] = []
        while states or waiting:
            if not self._admit_sequences(waiting, states, cache):
                self._preempt_sequences(waiting, states, cache)
                self._run_decode_step(states, cache)
            if responses := self._pop_finished_responses(states, cache):
                yield responses

    @torch.inference_mode()
    def choose(self, requests: Mapping[str, ChoiceRequest]) -> Iterator[dict[str, list[float]]]:
        """Yield the probability of each choice, by request key."""
        for _, same_image in groupby(_sort_requests(requests), lambda item: item[1].image):
            items = list(same_image)
            for start in range(0, len(items), self.batch_size):
                yield self._score_batch(dict(items[start : start + self.batch_size]))

    def _score_batch(self, requests: Mapping[str, ChoiceRequest]) -> dict[str, list[float]]:
        choices = {key: self._tokenize_choices(request) for key, request in requests.items()}
        sequences = [sequence for group in choices.values() for sequence in group]
        scores = torch.empty(len(sequences))
        scored_ids = {token for s in sequences for token in s.ids[s.reply_start :]}
        with use_float32_logits(self.model, self._head, sorted(scored_ids)):
            for packed in pack_sequences(sequences):
                log_probs = compute_response_log_probs(
                    self.model, packed, self._get_pack_features(packed)
                )
                scores[packed.members] = log_probs.cpu()
        rows = scores.split([len(group) for group in choices.values()])
        return {
            key: ChoiceProbabilities(row.softmax(-1).tolist(), group[0].reply_start)
            for (key, group), row in zip(choices.items(), rows, strict=True)
        }

    def _tokenize_choices(self, request: ChoiceRequest) -> list[Tokens]:
        choices = [self._tokenize_request(request, choice) for choice in request.choices]
        # The choices' common prefix cancels out, so only the rest needs logits.
        start = min(
            get_common_prefix_length(choices[0].ids[:-1], choice.ids[:-1]) for choice in choices
        )
        return [replace(choice, reply_start=start) for choice in choices]

    def _create_state(self, key: str, request: ChatRequest) -> SequenceState:
        return SequenceState(
            key,
            self._tokenize_request(request),
            request.sampling,
            self.sampler.build_grammar(request),
        )

    def _admit_sequences(
        self, waiting: peekable, states: list[SequenceState], cache: KVCache
    ) -> bool:
        """Prefill the waiting sequences that fit, if a quarter of the batch is free.

        Return True if any was admitted.
        """
        width = _get_max_width(states)
        if len(states) > 0.75 * cache.get_max_rows(width):
            return False
        admitted: list[SequenceState] = []
        while waiting:
            next_width = max(width, waiting.peek().width)
            if len(states) + len(admitted) >= cache.get_max_rows(next_width):
                break
            admitted.append(next(waiting))
            width = next_width
        cache.reserve_capacity(len(states) + len(admitted), width)
        for packed in pack_sequences([state.prompt.append_ids(state.ids) for state in admitted]):
            members = [admitted[member] for member in packed.members]
            states += self._prefill_pack(members, packed, cache)
        return bool(admitted)

    def _preempt_sequences(
        self, waiting: peekable, states: list[SequenceState], cache: KVCache
    ) -> None:
        """Move the last sequences back to `waiting` until the rest fit. They are resumed later."""
        while len(states) > cache.get_max_rows(_get_max_width(states)):
            waiting.prepend(states.pop())
            cache.evict_row(len(states))
        cache.reserve_capacity(len(states), _get_max_width(states))

    def _prefill_pack(
        self, states: list[SequenceState], packed: Pack, cache: KVCache
    ) -> list[SequenceState]:
        prefill_cache, last_indexes = DynamicCache(), [path[-1] for path in packed.paths]
        logits = run_pack(
            self.model, packed, self._get_pack_features(packed), last_indexes, prefill_cache
        )
        self.sampler.append_next_tokens(states, logits)
        for path in packed.paths:
            cache.add_row(prefill_cache, path)
        return states

    def _run_decode_step(self, states: list[SequenceState], cache: KVCache) -> None:
        proposals = [state.propose_tokens() for state in states]
        ids: list[int] = []
        positions: list[int] = []
        for state, proposal in zip(states, proposals, strict=True):
            last_position = state.prompt.next_position + len(state.ids) - 1
            ids += [state.ids[-1], *proposal]
            positions += range(last_position, last_position + 1 + len(proposal))
        cache.begin_step([1 + len(proposal) for proposal in proposals])
        output = self.model(
            input_ids=torch.tensor([ids], device=self.model.device),
            position_ids=torch.tensor([positions], device=self.model.device),
            attention_mask=NO_MASK,
            use_cache=False,
            kv_cache=cache,
        )
        cache.end_step(self.sampler.verify_proposals(states, proposals, output.logits[0].float()))

    def _pop_finished_responses(
        self, states: list[SequenceState], cache: KVCache
    ) -> dict[str, ChatResponse]:
        responses = {}
        for row in reversed(range(len(states))):
            state = states[row]
            if state.is_done:
                text = self.format.tokenizer.decode(state.ids, skip_special_tokens=True)
                responses[state.key] = ChatResponse(
                    text.strip(), state.finished, len(state.ids), len(state.prompt.ids)
                )
                cache.evict_row(row)
                states[row] = states[-1]
                states.pop()
        return responses

    def _tokenize_request(
        self, request: ChatRequest | ChoiceRequest, response: str | None = None
    ) -> Tokens:
        images = [self._get_encoded_image(image)[0] for image in normalize_images(request.image)]
        closed = isinstance(request, ClosedChoiceRequest)
        tokens = self.format.tokenize_turns(request.prompt, request.image, images, response, closed)
        require_within_context(self.model, len(tokens.ids), request.prompt)
        return tokens

    def _get_pack_features(self, packed: Pack) -> list[torch.Tensor]:
        return [self._get_encoded_image(image)[1] for image in packed.images]

    def _get_encoded_image(self, image: str) -> tuple[ImageTokens, torch.Tensor]:
        if image not in self._image_cache:
            ids, inputs = self.format.prepare_image(self.open_image(image))
            self._image_cache[image] = ids, compute_image_features(self.model, inputs)
        return self._image_cache[image]


def _get_max_width(states: list[SequenceState]) -> int:
    return max((state.width for state in states), default=1)


def _sort_requests(requests: Mapping[str, Any]) -> list[tuple[str, Any]]:
    return sorted(
        requests.items(), key=lambda item: (normalize_images(item[1].image), item[1].prompt)
    )
