"""Pack token sequences into one, with each shared prefix stored once and no padding.

A token keeps its position and attends only to its own sequence, so the model computes exactly what
it would for separate sequences. Generation, scoring and training all use this.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import torch

from scigram.protocols.models import Images, normalize_images

# Attention grows with the square of a pack's length; this is long enough for full matrix speed.
PACK_TOKENS = 768
MAX_SUFFIX_TOKENS = 2048  # after a long prefix, which a new pack would compute again
LONG_SEQUENCE_TOKENS = 2048  # above this, a sequence starts a new pack and gets no mask rows


@dataclass(frozen=True)
class Tokens:
    ids: list[int]
    image: Images = None
    reply_start: int = 0  # the index of the first token that is scored or trained on
    # Qwen-VL gives each token a time, a row and a column. Other models count from zero.
    grid_positions: list[tuple[int, int, int]] | None = None

    @property
    def positions(self) -> Sequence[Any]:
        return self.grid_positions or range(len(self.ids))

    @property
    def next_position(self) -> int:
        """The position of the next token."""
        return max(self.grid_positions[-1]) + 1 if self.grid_positions else len(self.ids)

    def append_ids(self, token_ids: list[int]) -> Self:
        new_positions = [
            (p, p, p) for p in range(self.next_position, self.next_position + len(token_ids))
        ]
        grid = self.grid_positions and self.grid_positions + new_positions
        return replace(self, ids=self.ids + token_ids, grid_positions=grid)


@dataclass
class Pack:
    ids: list[int] = field(default_factory=list)
    positions: list[Any] = field(default_factory=list)
    images: list[str] = field(default_factory=list)  # in the order of their tokens in `ids`
    members: list[int] = field(default_factory=list)  # indices into the sequences given
    sequences: list[Tokens] = field(default_factory=list)
    paths: list[list[int]] = field(default_factory=list)  # each member's indexes in `ids`

    def count_shared_tokens(self, sequence: Tokens) -> int:
        if not self.sequences or self.sequences[-1].image != sequence.image:
            return 0
        return get_common_prefix_length(self.sequences[-1].ids, sequence.ids)

    def add_sequence(self, member: int, sequence: Tokens) -> None:
        shared_count = self.count_shared_tokens(sequence)
        if not shared_count:
            self.images.extend(normalize_images(sequence.image))
        new_indexes = range(len(self.ids), len(self.ids) + len(sequence.ids) - shared_count)
        self.paths.append([*(self.paths[-1][:shared_count] if shared_count else ()), *new_indexes])
        self.ids.extend(sequence.ids[shared_count:])
        self.positions.extend(sequence.positions[shared_count:])
        self.members.append(member)
        self.sequences.append(sequence)

    def build_mask(self, first_row: int = 0, device: torch.device | None = None) -> torch.Tensor:
        """Return the rows from `first_row` on: True where a row's token attends to a column's."""
        shape = len(self.ids) - first_row, len(self.ids)
        mask = torch.zeros(shape, dtype=torch.bool, device=device)
        start = 0
        for path in self.paths:
            end = path[-1] + 1 - first_row
            if end > start:
                mask[start:end, path] = True
                start = end
        return mask.tril(first_row)


def pack_sequences(sequences: Sequence[Tokens], limit: int = PACK_TOKENS) -> Iterator[Pack]:
    """Yield packs of about `limit` tokens. Sorting makes shared prefixes adjacent."""
    order = sorted(
        range(len(sequences)),
        key=lambda index: (normalize_images(sequences[index].image), sequences[index].ids),
    )
    current = Pack()
    for index in order:
        # A shared prefix is free, so a long image never splits up the requests about it.
        shared_count = current.count_shared_tokens(sequences[index])
        is_full = len(current.ids) - shared_count >= max(
            limit, min(4 * shared_count, MAX_SUFFIX_TOKENS)
        )
        is_long = len(sequences[index].ids) - shared_count > max(
            LONG_SEQUENCE_TOKENS, shared_count // 4
        )
        if current.members and (is_full or is_long):
            yield current
            current = Pack()
        current.add_sequence(index, sequences[index])
    if current.members:
        yield current


def build_additive_mask(visible: torch.Tensor, dtype: torch.dtype) -> torch.Tensor:
    """Return 0 where `visible`, else -inf. Each layer would convert and keep a boolean mask."""
    return torch.zeros_like(visible, dtype=dtype).masked_fill_(~visible, -torch.inf)


def get_common_prefix_length(first: Sequence[int], second: Sequence[int]) -> int:
    differences = (index for index, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differences, min(len(first), len(second)))
