"""Rank a topic's term combinations by lazy greedy coverage of its terms and term pairs."""

import heapq
from collections.abc import Iterator, Mapping
from itertools import combinations

Terms = tuple[str, ...]

# A pair's weight relative to its lower-ranked term. Below 1, so new terms precede new pairs.
PAIR_WEIGHT = 0.25


class Coverage:
    """The terms and term pairs of one topic that are covered so far. Tuples are in rank order."""

    def __init__(self, ranks: Mapping[str, float], max_terms: int) -> None:
        self.ranks = ranks
        self.max_terms = max_terms
        self.covered: set[Terms] = set()

    def mark_covered(self, terms: Terms) -> None:
        self.covered.update(_list_terms_and_pairs(terms))

    def compute_gain(self, terms: Terms) -> float:
        """Return the total weight of the terms and pairs in `terms` that are not yet covered."""
        return sum(
            self._compute_weight(part)
            for part in _list_terms_and_pairs(terms)
            if part not in self.covered
        )

    def select_best_subset(self, terms: Terms) -> Terms:
        """Return the best term or pair of `terms`, extended greedily while the gain increases."""
        best = max(
            (part for part in _list_terms_and_pairs(terms) if len(part) <= self.max_terms),
            key=self.compute_gain,
        )
        while len(best) < min(self.max_terms, len(terms)):
            extensions = (self._add_term(best, term) for term in terms if term not in best)
            extended = max(extensions, key=self.compute_gain)
            if self.compute_gain(extended) <= self.compute_gain(best):
                break
            best = extended
        return best

    def _add_term(self, terms: Terms, term: str) -> Terms:
        return tuple(sorted((*terms, term), key=self.ranks.__getitem__))

    def _compute_weight(self, part: Terms) -> float:
        return (1 if len(part) == 1 else PAIR_WEIGHT) / self.ranks[part[-1]]


def rank_combinations(
    sentences: Mapping[int, Terms], ranks: Mapping[str, float], max_terms: int
) -> Iterator[tuple[int, Terms]]:
    """Yield (sentence_id, combination) by decreasing gain, until all terms and pairs are covered.

    Gains only decrease, so a sentence is re-evaluated only when it is at the top of the heap.
    """
    coverage = Coverage(ranks, max_terms)
    queue = [(-float("inf"), sentence_id) for sentence_id in sorted(sentences)]
    while queue:
        old_cost, sentence_id = queue[0]
        terms = coverage.select_best_subset(sentences[sentence_id])
        cost = -coverage.compute_gain(terms)
        if cost == 0:
            heapq.heappop(queue)
        elif cost > old_cost:
            heapq.heapreplace(queue, (cost, sentence_id))
        else:
            coverage.mark_covered(terms)
            yield sentence_id, terms


def _list_terms_and_pairs(terms: Terms) -> Iterator[Terms]:
    yield from combinations(terms, 1)
    yield from combinations(terms, 2)
