"""Prompt-lookup speculative decoding: propose tokens from an earlier match of the last n-gram.

Responses copy labels and sentences from their prompt, and JSON repeats its keys. One step verifies
several tokens for little more than the cost of one, and a rejected proposal does not change the
output.
"""

from collections.abc import Sequence

NGRAM_SIZES = (4, 3)  # a longer match gives a longer proposal
MAX_PROPOSED_TOKENS = 4


class PromptLookupProposer:
    def __init__(self, ids: Sequence[int]) -> None:
        self._ids: list[int] = []
        self._continuation_indexes: dict[tuple[int, ...], int] = {}
        for token in ids:
            self.add_token(token)

    def add_token(self, token: int) -> None:
        for length in NGRAM_SIZES:
            self._continuation_indexes[tuple(self._ids[-length:])] = len(self._ids)
        self._ids.append(token)

    def propose_tokens(self) -> list[int]:
        """Return the tokens that followed the previous occurrence of the last n-gram."""
        for length in NGRAM_SIZES:
            if index := self._continuation_indexes.get(tuple(self._ids[-length:])):
                return self._ids[index : index + length]
        return []
