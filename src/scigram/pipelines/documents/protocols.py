"""The student's tokenizer methods that the documents pipeline uses."""

from collections.abc import Sequence
from typing import Protocol

Turn = tuple[str, tuple[str, ...], str]  # a prompt, its images, the response


class TokenCounter(Protocol):
    def context_tokens(self) -> int: ...

    def count_tokens(self, turns: Sequence[Turn]) -> list[int]: ...
