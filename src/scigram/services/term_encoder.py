"""Contextual vectors of terms, from one batched pass over each sentence."""

import io
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from pydantic import Field

from scigram.protocols.terminology import Passage
from scigram.services.pretrained import PretrainedService

CHARACTERS_PER_WRITE = 60_000  # sentences are sorted by length within chunks of this size


class _Window(NamedTuple):
    """A sentence, or a part of one that is too long for the model."""

    passage: int
    sentence: int
    ids: list[int]
    offsets: np.ndarray


class TransformerTermEncoder(PretrainedService):
    batch_tokens: int = Field(768, gt=0, exclude=True)

    @cached_property
    def engine(self) -> Any:
        from transformers import AutoModel, AutoTokenizer

        from scigram.modeling.onednn import prepack_layers

        network = self.load_network(AutoModel)
        prepack_layers(network)
        return self.load_part(AutoTokenizer), network

    def locate(self, passages: Sequence[Passage]) -> Iterator[np.ndarray]:
        results = self.journalled(
            passages, self._embed_passages, "Embedding terms", "topics", namespace="_locate"
        )
        for result in results:
            yield np.load(io.BytesIO(result))["points"].astype(np.float32)

    def _embed_passages(self, passages: dict[str, Passage]) -> Iterator[dict[str, bytes]]:
        sizes = np.cumsum([sum(map(len, passage.sentences)) for passage in passages.values()])
        groups: dict[int, list[str]] = {}
        for key, size in zip(passages, sizes, strict=True):
            groups.setdefault(size // CHARACTERS_PER_WRITE, []).append(key)
        for keys in groups.values():
            vectors = self.compute_mean_vectors([passages[key] for key in keys])
            yield dict(zip(keys, map(_compress_vectors, vectors), strict=True))

    def compute_mean_vectors(self, passages: Sequence[Passage]) -> list[np.ndarray]:
        """Return a matrix for each passage, with each term's mean vector over its occurrences."""
        width = self.engine[1].config.hidden_size
        sums = [np.zeros((len(passage.terms), width), np.float32) for passage in passages]
        counts = [np.zeros((len(passage.terms), 1), np.float32) for passage in passages]
        spans = [_group_spans_by_sentence(passage) for passage in passages]
        for window, states in self._compute_hidden_states(self._tokenize_windows(passages)):
            starts, ends = window.offsets.T
            for term, start, end in spans[window.passage][window.sentence]:
                token_mask = (starts < end) & (ends > start)
                if token_mask.any():
                    sums[window.passage][term] += states[token_mask].mean(axis=0)
                    counts[window.passage][term] += 1
        return [total / np.maximum(count, 1) for total, count in zip(sums, counts, strict=True)]

    def _tokenize_windows(self, passages: Sequence[Passage]) -> list[_Window]:
        tokenizer, network = self.engine
        indexes = [
            (passage_index, sentence_index)
            for passage_index, passage in enumerate(passages)
            for sentence_index in range(len(passage.sentences))
        ]
        encoded = tokenizer(
            [
                passages[passage_index].sentences[sentence_index]
                for passage_index, sentence_index in indexes
            ],
            # RoBERTa reserves two positions.
            max_length=min(tokenizer.model_max_length, network.config.max_position_embeddings - 2),
            truncation=True,
            return_overflowing_tokens=True,
            return_offsets_mapping=True,
        )
        columns = (
            encoded[name] for name in ("overflow_to_sample_mapping", "input_ids", "offset_mapping")
        )
        return [
            _Window(indexes[i][0], indexes[i][1], ids, np.array(offsets))
            for i, ids, offsets in zip(*columns, strict=True)
        ]

    def _compute_hidden_states(
        self, windows: list[_Window]
    ) -> Iterator[tuple[_Window, np.ndarray]]:
        import torch

        tokenizer, network = self.engine
        windows = sorted(windows, key=lambda window: -len(window.ids))
        while windows:
            size = max(self.batch_tokens // len(windows[0].ids), 1)
            batch, windows = windows[:size], windows[size:]
            inputs = tokenizer.pad(
                {"input_ids": [window.ids for window in batch]},
                padding_side="right",
                return_tensors="pt",
            )
            with torch.inference_mode():
                states = (
                    network(**inputs.to(network.device)).last_hidden_state.float().cpu().numpy()
                )
            yield from (
                (window, row[: len(window.ids)]) for window, row in zip(batch, states, strict=True)
            )


def _group_spans_by_sentence(passage: Passage) -> list[list[tuple[int, int, int]]]:
    spans: list[list[tuple[int, int, int]]] = [[] for _ in passage.sentences]
    for term, occurrences in enumerate(passage.terms):
        for sentence, start, end in occurrences:
            spans[sentence].append((term, start, end))
    return spans


def _compress_vectors(vectors: np.ndarray) -> bytes:
    """Return the compressed coordinates of `vectors` in a basis of the subspace that they span.

    n vectors span at most n dimensions, where their coordinates form a triangular matrix. This
    preserves every distance in a few percent of the size.
    """
    import torch  # NumPy's threads would compete with the model's

    centred = torch.from_numpy(vectors - vectors.mean(axis=0))
    points = torch.linalg.qr(centred.T, mode="r").R.T.half().numpy()
    file = io.BytesIO()
    np.savez_compressed(file, points=points)
    return file.getvalue()
