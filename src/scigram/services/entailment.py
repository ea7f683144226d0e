"""Scores whether a passage entails a statement, with a natural-language-inference classifier."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from pydantic import Field

from scigram.core.errors import UserError
from scigram.services.pretrained import PretrainedService

Pair = tuple[str, str]


class EntailmentChecker(PretrainedService):
    max_tokens: int = Field(512, gt=0)  # of a pair; the passage's start is truncated
    batch_size: int = Field(16, gt=0, exclude=True)

    @cached_property
    def engine(self) -> tuple[Any, Any]:
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        from scigram.modeling.deberta import trim_relative_positions
        from scigram.modeling.onednn import prepack_layers

        network = self.load_network(AutoModelForSequenceClassification)
        trim_relative_positions(network)
        prepack_layers(network)
        return self.load_part(AutoTokenizer, truncation_side="left"), network

    def support(self, pairs: Sequence[Pair]) -> list[float]:
        scores = self.journalled(
            pairs, self._score_pairs, "Checking statements", "statements", namespace="_support"
        )
        return list(map(float, scores))

    def _score_pairs(self, pairs: dict[str, Pair]) -> Iterator[dict[str, bytes]]:
        keys = sorted(pairs, key=lambda key: sum(map(len, pairs[key])))
        for start in range(0, len(keys), self.batch_size):
            batch = keys[start : start + self.batch_size]
            scores = self._score_batch([pairs[key] for key in batch])
            yield {key: str(score).encode() for key, score in zip(batch, scores, strict=True)}

    def _score_batch(self, pairs: list[Pair]) -> list[float]:
        import torch

        tokenizer, network = self.engine
        label = self._find_entailment_label(network.config.id2label)
        inputs = tokenizer(
            pairs, padding=True, truncation=True, max_length=self.max_tokens, return_tensors="pt"
        )
        with torch.inference_mode():
            logits = network(**inputs.to(network.device)).logits
        return logits.float().softmax(-1)[:, label].tolist()

    def _find_entailment_label(self, labels: dict[int, str]) -> int:
        for index, name in labels.items():
            if name.lower() == "entailment":
                return index
        raise UserError(
            f"The model {self.model!r} has no `entailment` label, only {list(labels.values())}. "
            "Set `model` of `fact_checker` to a natural-language-inference classifier."
        )
