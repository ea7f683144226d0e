"""Token sampling. Each sequence has its own random generator, so batching does not affect it."""

import json
import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import llguidance
import llguidance.hf
import numpy as np
import torch

from scigram.core.errors import UserError
from scigram.core.options import Sampling
from scigram.modeling.packing import Tokens
from scigram.modeling.speculative_decoding import MAX_PROPOSED_TOKENS, PromptLookupProposer
from scigram.protocols.models import ChatRequest

MAX_NUCLEUS_TOKENS = 512  # for top-p; sorting the whole vocabulary costs as much as a step
ALLOCATION_BLOCK_TOKENS = 192  # most responses end long before a high `max_tokens`
ONE_LINE_JSON = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}

Rows = torch.Tensor | Sequence[torch.Tensor]


@dataclass
class SequenceState:
    """The state of one response that is being generated."""

    key: str
    prompt: Tokens
    sampling: Sampling
    grammar: llguidance.LLMatcher | None
    ids: list[int] = field(default_factory=list)
    finished: bool = False

    def __post_init__(self) -> None:
        self.random = random.Random(self.key)
        self.proposer = PromptLookupProposer(self.prompt.ids)

    def propose_tokens(self) -> list[int]:
        """Return the tokens that the grammar forces or, if none, those from prompt lookup."""
        forced = self.grammar.compute_ff_tokens() if self.grammar else []
        remaining_count = self.sampling.max_tokens - len(self.ids) - 1
        proposal = forced or self.proposer.propose_tokens()
        return proposal[: min(MAX_PROPOSED_TOKENS, remaining_count)]

    @property
    def width(self) -> int:
        """The number of tokens to allocate for this sequence in the KV cache."""
        block_count = (len(self.ids) + MAX_PROPOSED_TOKENS) // ALLOCATION_BLOCK_TOKENS + 1
        response_width = min(block_count * ALLOCATION_BLOCK_TOKENS, self.sampling.max_tokens)
        return len(self.prompt.ids) + response_width

    @property
    def is_done(self) -> bool:
        return self.finished or len(self.ids) >= self.sampling.max_tokens


class Sampler:
    def __init__(self, tokenizer: Any, vocabulary_size: int, stop_ids: Sequence[int]) -> None:
        self.stop_ids = set(stop_ids)
        self._tokenizer = llguidance.hf.from_tokenizer(
            tokenizer, n_vocab=vocabulary_size, eos_token=stop_ids[0]
        )

    @classmethod
    def from_model(cls, model: Any, tokenizer: Any) -> Sampler:
        stop_ids = model.generation_config.eos_token_id or tokenizer.eos_token_id
        vocabulary_size = model.get_output_embeddings().out_features
        return cls(
            tokenizer, vocabulary_size, [stop_ids] if isinstance(stop_ids, int) else stop_ids
        )

    def build_grammar(self, request: ChatRequest) -> llguidance.LLMatcher | None:
        # Some chat templates leave the space after "Assistant:" to the model.
        if request.regex is not None:
            grammar = llguidance.LLMatcher.grammar_from_regex(f" ?(?:{request.regex})")
        elif request.schema is not None:
            schema = json.dumps({**request.schema, "x-guidance": ONE_LINE_JSON})
            grammar = f'start: " "? reply\nreply: %json {schema}'
        else:
            return None
        matcher = llguidance.LLMatcher(self._tokenizer, grammar, log_level=0)
        if matcher.is_error():
            raise UserError(f"The response grammar is invalid: {matcher.get_error()}")
        return matcher

    def verify_proposals(
        self, states: Sequence[SequenceState], proposals: Sequence[list[int]], logits: torch.Tensor
    ) -> list[int]:
        """Extend each sequence while it matches its proposal. Return the token count of each.

        A sequence has one row of `logits` for its last token, and one for each proposed token.
        """
        rows = logits.split([1 + len(proposal) for proposal in proposals])
        accepted_counts, active_indexes = [0] * len(states), list(range(len(states)))
        for step in range(1 + max(map(len, proposals))):
            if active_indexes:
                self.append_next_tokens(
                    [states[index] for index in active_indexes],
                    [rows[index][step] for index in active_indexes],
                )
            for index in active_indexes:
                accepted_counts[index] += 1
            active_indexes = [
                index
                for index in active_indexes
                if not states[index].is_done
                and states[index].ids[-1:] == proposals[index][step : step + 1]
            ]
        return accepted_counts

    def append_next_tokens(self, states: Sequence[SequenceState], logits: Rows) -> None:
        """Append one token to each sequence, sampled from its row of `logits`."""
        _apply_grammar_masks(states, logits)
        for state, token in zip(states, _sample_tokens(states, logits), strict=True):
            if token in self.stop_ids:
                state.finished = True
                continue
            state.ids.append(token)
            state.proposer.add_token(token)
            if state.grammar:
                state.grammar.consume_token(token)
                state.finished = state.grammar.is_stopped() and not state.grammar.is_error()


def _apply_grammar_masks(states: Sequence[SequenceState], logits: Rows) -> None:
    for state, row in zip(states, logits, strict=True):
        if state.grammar:
            bits = np.frombuffer(state.grammar.compute_bitmask(), np.uint8)
            forbidden = np.unpackbits(~bits, count=len(row), bitorder="little").view(bool)
            row.masked_fill_(torch.from_numpy(forbidden).to(row.device), -torch.inf)


def _sample_tokens(states: Sequence[SequenceState], logits: Rows) -> list[int]:
    samples = []
    for state, row in zip(states, logits, strict=True):  # one row fits the CPU cache
        temperature, top_p = state.sampling.temperature, state.sampling.top_p
        if temperature == 0:
            samples.append(row.argmax())
            continue
        probabilities, tokens = (row / temperature).softmax(-1), None
        if top_p < 1:
            probabilities, tokens = probabilities.topk(min(MAX_NUCLEUS_TOKENS, len(row)))
            probabilities = probabilities * (probabilities.cumsum(-1) - probabilities < top_p)
        cumulative = probabilities.cumsum(-1)
        sample = torch.searchsorted(cumulative, cumulative[-1] * (1 - state.random.random()))
        samples.append(sample if tokens is None else tokens[sample])
    return torch.stack(samples).tolist()
