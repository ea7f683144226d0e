"""Convert records to model inputs: tokens, packs and image features."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import torch
from PIL.Image import Image

from scigram.modeling.chat_format import ImageTokens
from scigram.modeling.forward_pass import compute_response_log_probs
from scigram.modeling.packing import PACK_TOKENS, Pack, Tokens, pack_sequences
from scigram.protocols.models import normalize_images
from scigram.trainer.encoder import EncodedImage, SplitEncoder
from scigram.trainer.feature_cache import FeatureCache
from scigram.trainer.job import Record

CPU_PACK_TOKENS = 256  # a longer pack is no faster there, and holds more activations
IDLE_PACK = next(pack_sequences([Tokens([0, 0], reply_start=1)]))


class TokenCounts(NamedTuple):
    tokens: int
    supervised: int


class ForwardPass(NamedTuple):
    members: list[int]  # indexes into the records; none if the pass is only to synchronize ranks
    compute_log_probs: Callable[[], torch.Tensor]  # of each member's response


class Examples:
    def __init__(
        self,
        encoder: SplitEncoder,
        open_image: Callable[[str], Image],
        cache: FeatureCache | None = None,
        encode_early: bool = True,  # False if training may never reach some images
    ) -> None:
        self.encoder, self.open_image, self.cache = encoder, open_image, cache
        self.model, self.encode_early = encoder.model, encode_early
        self._detached_states: list[tuple[torch.Tensor, torch.Tensor]] = []

    def count_tokens(self, records: Sequence[Record]) -> list[TokenCounts]:
        """Return the token counts of each record. An empty response has no supervised tokens."""
        images = {image: self._get_image_tokens(image) for image in collect_images(records)}
        sequences = self._tokenize_records(records, images)
        counts = []
        for record, tokens in zip(records, sequences, strict=True):
            supervised_count = len(tokens.ids) - tokens.reply_start if record.reply.strip() else 0
            counts.append(TokenCounts(len(tokens.ids), supervised_count))
        return counts

    def build_packs(self, records: Sequence[Record]) -> list[tuple[Pack, list[EncodedImage]]]:
        images = {image: self._get_encoded_image(image) for image in collect_images(records)}
        sequences = self._tokenize_records(
            records, {name: image.tokens for name, image in images.items()}
        )
        on_cpu = self.encoder.model.device.type == "cpu"
        packs = pack_sequences(sequences, CPU_PACK_TOKENS if on_cpu else PACK_TOKENS)
        return [(packed, [images[name] for name in packed.images]) for packed in packs]

    def build_forward_passes(self, records: Sequence[Record]) -> list[ForwardPass]:
        return [
            ForwardPass(packed.members, partial(self._compute_log_probs, packed, images))
            for packed, images in self.build_packs(records)
        ]

    def build_idle_pass(self) -> ForwardPass:
        return ForwardPass([], partial(self._compute_log_probs, IDLE_PACK, []))

    def _compute_log_probs(self, packed: Pack, images: list[EncodedImage]) -> torch.Tensor:
        features = list(map(self.encoder.project_features, images))
        return compute_response_log_probs(self.model, packed, features)

    def backpropagate_into_encoder(self) -> None:
        """Pass on the gradients of the images' states, which may have been in several packs."""
        if self._detached_states:
            states, leaves = zip(*self._detached_states, strict=True)
            self._detached_states = []
            torch.autograd.backward(states, [leaf.grad for leaf in leaves])

    def _detach_state(self, state: torch.Tensor) -> torch.Tensor:
        if not state.requires_grad:
            return state
        leaf = state.detach().requires_grad_()
        self._detached_states.append((state, leaf))
        return leaf

    def _tokenize_records(
        self, records: Sequence[Record], images: dict[str, ImageTokens]
    ) -> list[Tokens]:
        return [
            self.encoder.chat.tokenize_turns(
                r.prompt,
                r.image,
                [images[name] for name in normalize_images(r.image)],
                r.reply,
                True,
            )
            for r in records
        ]

    def _get_image_tokens(self, image: str) -> ImageTokens:
        """Return the tokens of `image`. While the cache has capacity, encode the image too."""
        if self.encode_early and self.cache and not self.cache.is_full:
            return self._get_encoded_image(image).tokens
        return self.encoder.prepare_image(self.open_image(image))[0]

    def _get_encoded_image(self, image: str) -> EncodedImage:
        if self.cache and (cached := self.cache.load_features(image)):
            return cached
        encoded = self.encoder.encode_image(self.open_image(image))
        if self.cache:
            self.cache.save_features(image, encoded)
        return encoded._replace(states=list(map(self._detach_state, encoded.states)))


def collect_images(records: Sequence[Record]) -> list[str]:
    """Return the distinct images of `records`, sorted so that gradients add up in one order."""
    return sorted({image for record in records for image in normalize_images(record.image)})
