"""Selection of the labels that are masked together in one image."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations
from random import Random

from scigram.pipelines.synthesis.labels.masking import MaskableLabel
from scigram.pipelines.synthesis.labels.options import LabelOptions, RelatedLabels
from scigram.pipelines.synthesis.labels.words import is_confusable


def choose_groups(
    labels: Sequence[MaskableLabel], options: LabelOptions, related: RelatedLabels, rng: Random
) -> Iterator[list[MaskableLabel]]:
    """Yield maximal groups of the least used `labels`, each in random order."""
    compatible_pairs = {
        frozenset((first, second))
        for first, second in combinations(labels, 2)
        if _can_mask_together(first, second, options, related)
    }
    use_counts = Counter[MaskableLabel]()

    def rank_group(group: list[MaskableLabel]) -> tuple[int, int]:
        return len(group), -sum(use_counts[label] for label in group)

    for _ in range(options.pictures_per_diagram):
        shuffled = rng.sample(labels, len(labels))
        available = [label for label in shuffled if use_counts[label] < options.pictures_per_label]
        available.sort(key=use_counts.__getitem__)
        groups = [
            _grow_group(first, available, compatible_pairs, options.max_hidden)
            for first in available
        ]
        group = max(groups, key=rank_group, default=[])
        if len(group) < options.min_hidden:
            return
        use_counts.update(group)
        yield rng.sample(group, len(group))


def _grow_group(
    first: MaskableLabel,
    labels: Sequence[MaskableLabel],
    compatible_pairs: set[frozenset[MaskableLabel]],
    max_size: int,
) -> list[MaskableLabel]:
    group = [first]
    for label in labels:
        pairs = (frozenset((label, member)) for member in group)
        if len(group) < max_size and compatible_pairs.issuperset(pairs):
            group.append(label)
    return group


def _can_mask_together(
    first: MaskableLabel, second: MaskableLabel, options: LabelOptions, related: RelatedLabels
) -> bool:
    narrow, wide = sorted((first.inpaint_box.width, second.inpaint_box.width))
    # The blank space around a marker would reveal which of two unequal labels it replaces.
    if wide > options.max_width_ratio * narrow:
        return False
    return not is_confusable(first.text, second.text, related) and not first.has_collision(second)
