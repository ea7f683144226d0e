"""The choice of the one difference between a diagram and its counterfactual."""

from itertools import combinations
from random import Random

from scigram.scene_graphs.spec import DiagramSpec, Edit

REVERSAL_PROBABILITY = 0.8  # for a diagram with arrows; otherwise two labels are swapped


def choose_edit(spec: DiagramSpec, random: Random) -> Edit | None:
    """Return an edit that changes what `spec` shows, or None if there is none."""
    arrows = {(link.source, link.target) for link in spec.links if link.directed}
    reversible = [
        index
        for index, link in enumerate(spec.links)
        if link.directed and (link.target, link.source) not in arrows
    ]
    if reversible and random.random() < REVERSAL_PROBABILITY:
        # The labels of a flow chart's branches make no sense when every arrow is reversed.
        may_reverse_all = len(reversible) == len(spec.links) and spec.diagram_type != "flow_chart"
        if may_reverse_all and random.random() < 0.5:
            return Edit(kind="reverse_links", indexes=tuple(reversible))
        return Edit(kind="reverse_links", indexes=(random.choice(reversible),))
    contexts = [_describe_label(spec, index) for index in range(len(spec.labels))]
    pairs = [
        (first, second)
        for first, second in combinations(range(len(contexts)), 2)
        if contexts[first] != contexts[second]
    ]
    if not pairs:
        return None
    if spec.cells or spec.values:
        return Edit(kind="swap_values", indexes=random.choice(pairs))
    return Edit(kind="swap_labels", indexes=random.choice(pairs))


def _describe_label(spec: DiagramSpec, index: int) -> object:
    """Return what `spec` says of label `index`. Swapping labels with equal results says nothing."""
    if spec.cells or spec.values:
        return (spec.cells or spec.values)[index]
    if not (spec.links or spec.groups):
        return index
    return (
        {(link.target, link.text) for link in spec.links if link.source == index},
        {(link.source, link.text) for link in spec.links if link.target == index},
        [index in group.members for group in spec.groups],
    )
