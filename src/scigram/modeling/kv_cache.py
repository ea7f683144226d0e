"""A KV cache for continuous batching: rows are added and evicted while others keep decoding."""

from collections.abc import Sequence
from typing import Any

import torch
from torch.nn.functional import scaled_dot_product_attention

from scigram.modeling import onednn
from scigram.modeling.attention import attend_with_matmul
from scigram.modeling.packing import build_additive_mask


class KVCache:
    """Each sequence has one row, written in place. The rows in use are always the first ones."""

    def __init__(self, model: Any, max_rows: int, max_bytes: float) -> None:
        config = model.config.get_text_config()
        head_count = getattr(config, "num_key_value_heads", None) or config.num_attention_heads
        default_head_size = config.hidden_size // config.num_attention_heads
        head_size = getattr(config, "head_dim", None) or default_head_size
        layer_count, self._max_rows = config.num_hidden_layers, max_rows
        bytes_per_token = 2 * layer_count * head_count * head_size * model.dtype.itemsize
        token_capacity = int(max_bytes // bytes_per_token)
        self._max_tokens = min(token_capacity, max_rows * config.max_position_embeddings)
        # Allocated once, as reallocation would fragment the heap. On a CPU, pages are committed
        # only when they are written.
        tensor_options = {"dtype": model.dtype, "device": model.device}
        self.buffers: list[torch.Tensor] = []
        for _ in range(layer_count):
            buffer = torch.empty(2, self._max_tokens, head_count, head_size, **tensor_options)
            self.buffers.append(buffer.resize_(2, 0, head_count, 0, head_size))
        self.lengths: list[int] = []
        self._group_size = config.num_attention_heads // head_count

    def get_max_rows(self, width: int) -> int:
        """Return the number of rows of `width` tokens that fit."""
        return max(1, min(self._max_rows, self._max_tokens // width))

    def reserve_capacity(self, row_count: int, width: int) -> None:
        """Resize the buffers if too small, or much too wide: a step reads the full width."""
        _, old_row_count, head_count, old_width, head_size = self.buffers[0].shape
        if row_count <= old_row_count and width <= old_width < 1.5 * width:
            return
        used = slice(len(self.lengths)), slice(None), slice(max(self.lengths, default=0))
        for buffer in self.buffers:
            kept = buffer[:, *used].clone()
            buffer.resize_(2, row_count, head_count, width, head_size).zero_()[:, *used] = kept

    def add_row(self, packed: Any, path: Sequence[int]) -> None:
        """Copy the tokens at the indexes `path` from a pack's cache into a new row."""
        row, positions = len(self.lengths), torch.tensor(path, device=self.buffers[0].device)
        for buffer, layer in zip(self.buffers, packed.layers, strict=True):
            buffer[0, row, :, : len(path)] = layer.keys[0].index_select(1, positions)
            buffer[1, row, :, : len(path)] = layer.values[0].index_select(1, positions)
        self.lengths.append(len(path))

    def evict_row(self, row: int) -> None:
        """Remove `row`, and move the last row to its index."""
        length = self.lengths.pop()
        last = len(self.lengths)
        if row < last:
            self.lengths[row] = length
            for buffer in self.buffers:
                buffer[:, row, :, :length] = buffer[:, last, :, :length]

    def begin_step(self, counts: Sequence[int]) -> None:
        """Prepare for `counts` new tokens per row, given to the model as one sequence."""
        device, dtype = self.buffers[0].device, self.buffers[0].dtype
        new_counts = torch.tensor(counts, device=device)
        offsets = torch.arange(max(counts), device=device)
        self._rows, self._offsets = (offsets < new_counts[:, None]).nonzero(as_tuple=True)
        positions = torch.tensor(self.lengths, device=device)[:, None] + offsets
        self._positions = positions[self._rows, self._offsets]
        visible = torch.arange(self.buffers[0].shape[3], device=device) <= positions[..., None]
        self._mask = build_additive_mask(visible, dtype).repeat(1, self._group_size, 1)[:, None]

    def compute_attention(
        self,
        layer: int,
        queries: torch.Tensor,
        keys: torch.Tensor,
        values: torch.Tensor,
        scale: float,
    ) -> torch.Tensor:
        """Store the new keys and values, and return each token's attention over its own row."""
        row_count, _, queries_per_head, _ = self._mask.shape
        buffer = self.buffers[layer][:, :row_count]  # a narrower slice would be copied
        buffer[0, self._rows, :, self._positions] = keys[0].transpose(0, 1)
        buffer[1, self._rows, :, self._positions] = values[0].transpose(0, 1)
        _, head_count, _, head_size = queries.shape
        padded_queries = queries.new_zeros(
            row_count, head_count, queries_per_head // self._group_size, head_size
        )
        padded_queries[self._rows, :, self._offsets] = queries[0].transpose(0, 1)
        # Heads that share their keys are stacked, so that the cache is read once for all of them.
        stacked = padded_queries.view(row_count, -1, queries_per_head, head_size)
        keys, values = buffer
        if onednn.is_preferred(buffer):
            output = attend_with_matmul(stacked * scale, keys, values, self._mask)
        else:
            output = scaled_dot_product_attention(stacked, keys, values, self._mask, scale=scale)
        return output.reshape(padded_queries.shape)[self._rows, :, self._offsets][None]

    def end_step(self, counts: Sequence[int]) -> None:
        """Keep the first `counts` of each row's new tokens."""
        self.lengths = [length + count for length, count in zip(self.lengths, counts, strict=True)]
