"""Generation and scoring of one sequence at a time, for a model that cannot be packed.

The model's own processor and forward pass do all the work, so any architecture is right.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import Any

import torch
from PIL.Image import Image

from scigram.modeling.chat_format import ChatFormat, require_within_context
from scigram.modeling.packing import Tokens
from scigram.modeling.sampling import Sampler, SequenceState
from scigram.protocols.models import (
    ChatRequest,
    ChatResponse,
    ChoiceProbabilities,
    ChoiceRequest,
    ClosedChoiceRequest,
    normalize_images,
)


def move_inputs(model: Any, inputs: Mapping[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    """Return `inputs` on the model's device, with floating-point tensors in its dtype."""
    return {
        name: value.to(model.device, model.dtype if value.is_floating_point() else None)
        for name, value in inputs.items()
    }


def compute_unpacked_log_prob(
    model: Any, inputs: Mapping[str, torch.Tensor], response_start: int
) -> torch.Tensor:
    """Return, as one element, the log-probability of the tokens from `response_start` on."""
    inputs = move_inputs(model, inputs)
    targets = inputs["input_ids"][0, response_start:]
    output = model(**inputs, logits_to_keep=len(targets) + 1, use_cache=False)
    log_probs = output.logits[0, -len(targets) - 1 : -1].float().log_softmax(-1)
    return log_probs.gather(1, targets[:, None]).sum(0)


class UnpackedEngine:
    def __init__(self, model: Any, processor: Any, open_image: Callable[[str], Image]) -> None:
        self.model, self.open_image = model.requires_grad_(False), open_image
        self.format = ChatFormat(processor)

    @cached_property
    def sampler(self) -> Sampler:
        return Sampler.from_model(self.model, self.format.tokenizer)

    @torch.inference_mode()
    def generate(self, requests: Mapping[str, ChatRequest]) -> Iterator[dict[str, ChatResponse]]:
        """Yield responses by request key."""
        for key, request in requests.items():
            inputs, _ = self._build_inputs(request)
            prompt = Tokens(inputs["input_ids"][0].tolist())
            grammar = self.sampler.build_grammar(request)
            state = SequenceState(key, prompt, request.sampling, grammar)
            self._complete_sequence(state, move_inputs(self.model, inputs))
            text = self.format.tokenizer.decode(state.ids, skip_special_tokens=True).strip()
            yield {key: ChatResponse(text, state.finished, len(state.ids), len(prompt.ids))}

    @torch.inference_mode()
    def choose(self, requests: Mapping[str, ChoiceRequest]) -> Iterator[dict[str, list[float]]]:
        """Yield the probability of each choice, by request key."""
        for key, request in requests.items():
            choices = [self._build_inputs(request, choice) for choice in request.choices]
            scores = torch.cat([compute_unpacked_log_prob(self.model, *item) for item in choices])
            yield {key: ChoiceProbabilities(scores.softmax(-1).tolist(), choices[0][1])}

    def _complete_sequence(self, state: SequenceState, inputs: dict[str, torch.Tensor]) -> None:
        """Run transformers' greedy loop, forced to the tokens that `sampler` draws."""

        def force_sampled_token(_: torch.Tensor, logits: torch.Tensor) -> torch.Tensor:
            self.sampler.append_next_tokens([state], logits)
            forced = torch.full_like(logits, -torch.inf)
            forced[0, min(self.sampler.stop_ids) if state.is_done else state.ids[-1]] = 0
            return forced

        self.model.generate(
            **inputs,
            do_sample=False,
            repetition_penalty=1.0,
            max_new_tokens=state.sampling.max_tokens,
            eos_token_id=sorted(self.sampler.stop_ids),
            logits_processor=[force_sampled_token],
        )

    def _build_inputs(
        self, request: ChatRequest | ChoiceRequest, response: str | None = None
    ) -> tuple[dict[str, torch.Tensor], int]:
        images = list(map(self.open_image, normalize_images(request.image)))
        closed = isinstance(request, ClosedChoiceRequest)
        inputs, response_start = self.format.build_inputs(request.prompt, images, response, closed)
        require_within_context(self.model, inputs["input_ids"].shape[1], request.prompt)
        return inputs, response_start
