"""The protocols of the services that weigh and embed terms."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np


class Frequencies(Protocol):
    def shares(self, phrases: Sequence[str]) -> list[float]:
        """Return each phrase's relative frequency among n-grams of its length; 0 if absent.

        A phrase is lower-case words separated by single spaces.
        """
        ...


@dataclass(frozen=True)
class Passage:
    """A topic's sentences, and where each of its terms occurs: (sentence, start, end)."""

    sentences: list[str]
    terms: list[list[tuple[int, int, int]]]


class TermEncoder(Protocol):
    def locate(self, passages: Sequence[Passage]) -> Iterable[np.ndarray]:
        """Return a matrix for each passage, with a point for each term.

        Distances between points equal those between the terms' mean contextual vectors. Points of
        different passages are not comparable.
        """
        ...
