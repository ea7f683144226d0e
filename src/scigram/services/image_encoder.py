"""SigLIP, which embeds images and texts in one vector space."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import batched
from typing import Any

import numpy as np
from pydantic import Field

from scigram.services.pretrained import PretrainedService
from scigram.storage.images import open_image

TEXT_TOKENS = 64  # SigLIP pools the last position, and was trained with this padded length


class SiglipEncoder(PretrainedService):
    batch_size: int = Field(8, gt=0, exclude=True)

    @cached_property
    def engine(self) -> Any:
        from transformers import AutoModel, AutoProcessor

        return self.load_network(AutoModel), self.load_part(AutoProcessor)

    def embed_images(self, images: Sequence[str]) -> np.ndarray:
        results = self.journalled(
            images, self._embed_images, "Embedding pictures", "images", namespace="_embed_images"
        )
        return _stack_embeddings(results)

    def embed_texts(self, texts: Sequence[str]) -> np.ndarray:
        results = self.journalled(
            texts, self._embed_texts, "Embedding texts", "texts", namespace="_embed_texts"
        )
        return _stack_embeddings(results)

    def _embed_images(self, images: dict[str, str]) -> Iterator[dict[str, bytes]]:
        network, processor = self.engine

        def load_pixels(sha256: str) -> Any:
            image = open_image(self.data_root, sha256)
            return processor(images=image, return_tensors="pt").pixel_values.to(network.dtype)

        return self._embed_batches(network.vision_model, images, map(load_pixels, images.values()))

    def _embed_texts(self, texts: dict[str, str]) -> Iterator[dict[str, bytes]]:
        network, processor = self.engine
        padding = {"padding": "max_length", "max_length": TEXT_TOKENS, "truncation": True}
        tokens = (processor(text=[text], return_tensors="pt", **padding) for text in texts.values())
        return self._embed_batches(network.text_model, texts, (row.input_ids for row in tokens))

    def _embed_batches(
        self, tower: Any, keys: Iterable[str], inputs: Iterable[Any]
    ) -> Iterator[dict[str, bytes]]:
        """Yield batches of embeddings. `inputs` is lazy, as full-size images can take gigabytes."""
        import torch

        from scigram.modeling.onednn import prepack_layers

        prepack_layers(tower)
        for items in batched(zip(keys, inputs, strict=True), self.batch_size, strict=False):
            batch = dict(items)
            with torch.inference_mode():
                pooled = tower(torch.cat([*batch.values()]).to(tower.device)).pooler_output
                vectors = torch.nn.functional.normalize(pooled.float()).half().cpu().numpy()
            yield {key: row.tobytes() for key, row in zip(batch, vectors, strict=True)}


def _stack_embeddings(results: list[bytes]) -> np.ndarray:
    width = len(results[0]) // 2 if results else 0
    rows = np.frombuffer(b"".join(results), np.float16).reshape(len(results), width)
    return rows.astype(np.float32)
