"""The paper's plan: every distinct non-empty subset of a sentence's terms."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import combinations

from scigram.pipelines.facts.coverage import Terms


def count_subsets(sentences: Iterable[Terms]) -> int:
    """Return the number of subsets that `enumerate_subsets` yields, without enumerating them."""

    @cache
    def count_distinct_subsets(sets: frozenset[Terms]) -> int:
        if len(sets) == 1:
            return 2 ** len(next(iter(sets))) - 1
        # A subset is its alphabetically first term, alone or with a subset of the later terms.
        suffixes_by_term = defaultdict(set)
        for terms in sets:
            for position, term in enumerate(terms):
                suffixes_by_term[term].add(terms[position + 1 :])
        return sum(
            1 + count_distinct_subsets(frozenset(suffixes))
            for suffixes in suffixes_by_term.values()
        )

    return count_distinct_subsets(frozenset(tuple(sorted(terms)) for terms in sentences))


def enumerate_subsets(sentences: Mapping[int, Terms]) -> Iterator[tuple[int, Terms]]:
    """Yield each distinct subset with the id of the first sentence that contains it."""
    seen: set[Terms] = set()
    for sentence_id, terms in sentences.items():
        for size in range(1, len(terms) + 1):
            for subset in combinations(sorted(terms), size):
                if subset not in seen:
                    seen.add(subset)
                    yield sentence_id, subset
