"""Classifies images by kind, with a linear probe on their SigLIP embeddings."""

from collections.abc import Sequence
from functools import cached_property
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel, Field
from scipy.special import softmax

from scigram.core.errors import UserError
from scigram.core.hashing import compute_digest
from scigram.services.base import Service
from scigram.services.image_encoder import SiglipEncoder

BUNDLED_WEIGHTS = Path(__file__).with_name("diagram_classifier.json")
IMAGE_BATCH_SIZE = 20_000  # the embeddings of a million would take 6 GB


class Probe(BaseModel):
    """A weights file. A kind may have several rows, and gets the sum of their probabilities."""

    credit: str
    encoder: str
    kinds: list[str]
    bias: list[float]
    weights: list[list[float]]

    def predict_probabilities(self, vectors: np.ndarray) -> pd.DataFrame:
        weights = np.array(self.weights, np.float32)
        logits = vectors.reshape(-1, weights.shape[1]) @ weights.T + self.bias
        rows = pd.DataFrame(softmax(logits, axis=1).T, index=self.kinds)
        return rows.groupby(level=0, sort=False).sum().T


class DiagramClassifier(Service):
    """Runs the encoder that its weights were fitted on, independently of `image_encoder`.

    If the two are the same model they share journal entries, so each image is embedded once.
    """

    weights: Path = Field(BUNDLED_WEIGHTS, exclude=True)
    model: str | None = Field(None, exclude=True)  # a directory that holds that encoder

    def identity(self) -> dict[str, Any]:
        return {"weights": compute_digest(self.probe), "encoder": self.engine.identity()}

    @cached_property
    def probe(self) -> Probe:
        try:
            return Probe.model_validate_json(self.weights.read_bytes())
        except (OSError, ValueError) as error:
            raise UserError(
                f"{self.weights} holds no classifier weights. Make them with "
                "benchmarks/diagram_kinds_fit.py, or take `weights` out of the catalog entry."
            ) from error

    @cached_property
    def engine(self) -> SiglipEncoder:
        model = self.model or self.probe.encoder
        settings = {"data_root": self.data_root, "ray": self.ray, "model": model}
        return SiglipEncoder.model_validate(settings)

    def classify(self, images: Sequence[str]) -> pd.DataFrame:
        batches = [*batched(images, IMAGE_BATCH_SIZE, strict=False)] or [()]
        parts = [
            self.probe.predict_probabilities(self.engine.embed_images(batch)) for batch in batches
        ]
        return pd.concat(parts, ignore_index=True)
