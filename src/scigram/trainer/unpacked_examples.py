"""Convert records to model inputs one at a time, for a model that cannot be packed."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch
from PIL.Image import Image

from scigram.modeling.chat_format import ChatFormat
from scigram.modeling.unpacked import compute_unpacked_log_prob
from scigram.protocols.models import normalize_images
from scigram.trainer.examples import ForwardPass, TokenCounts
from scigram.trainer.job import Record


class UnpackedExamples:
    def __init__(self, model: Any, processor: Any, open_image: Callable[[str], Image]) -> None:
        self.model, self.chat, self.open_image = model, ChatFormat(processor), open_image

    def count_tokens(self, records: Sequence[Record]) -> list[TokenCounts]:
        """Return the token counts of each record. An empty response has no supervised tokens."""
        counts = []
        for record in records:
            inputs, response_start = self._build_inputs(record)
            length = inputs["input_ids"].shape[1]
            counts.append(
                TokenCounts(length, length - response_start if record.reply.strip() else 0)
            )
        return counts

    def build_forward_passes(self, records: Sequence[Record]) -> list[ForwardPass]:
        return [
            ForwardPass([index], partial(self._compute_log_prob, record))
            for index, record in enumerate(records)
        ]

    def build_idle_pass(self) -> ForwardPass:
        inputs = {"input_ids": torch.zeros(1, 2, dtype=torch.long)}
        return ForwardPass([], partial(compute_unpacked_log_prob, self.model, inputs, 1))

    def backpropagate_into_encoder(self) -> None:
        """Do nothing, as each forward pass includes the encoder."""

    def _compute_log_prob(self, record: Record) -> torch.Tensor:
        return compute_unpacked_log_prob(self.model, *self._build_inputs(record))

    def _build_inputs(self, record: Record) -> tuple[dict[str, torch.Tensor], int]:
        images = list(map(self.open_image, normalize_images(record.image)))
        return self.chat.build_inputs(record.prompt, images, record.reply, closed=True)
