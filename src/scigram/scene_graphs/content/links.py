"""The random structure of practice diagrams with arrows. Node 0 is the start, or the root."""

from collections.abc import Callable
from itertools import combinations, pairwise
from random import Random

from scigram.scene_graphs.content.words import load_words
from scigram.scene_graphs.spec import Link

MAX_CHILD_COUNT = 4
MAX_LEAF_COUNT = 5  # a wider tree is illegible in one tile


def create_chain_links(count: int, random: Random) -> list[Link]:
    """Return the links of a path through `count` nodes."""
    return [Link(source=source, target=target) for source, target in pairwise(range(count))]


def create_cycle_links(count: int, random: Random) -> list[Link]:
    """Return the links of a ring of `count` nodes, sometimes with a chord."""
    links = [Link(source=index, target=(index + 1) % count) for index in range(count)]
    if count > 3 and random.random() < 0.2:
        source = random.randrange(count)
        links.append(Link(source=source, target=(source + random.randint(2, count - 2)) % count))
    return links


def create_tree_links(count: int, random: Random) -> list[Link]:
    """Return the links of a tree. They all point away from the root or to it, or are lines."""
    parents = [0, 0]  # of nodes 1, 2 and so on
    for child in range(3, count):
        is_full = child - len(set(parents)) >= MAX_LEAF_COUNT
        max_child_count = 1 if is_full else MAX_CHILD_COUNT
        candidates = [node for node in range(child) if parents.count(node) < max_child_count]
        parents.append(random.choice(candidates[:4]))
    pairs = [(parent, child) for child, parent in enumerate(parents, 1)]
    if random.random() < 0.25:
        return [Link(source=child, target=parent) for parent, child in pairs]
    directed = count == 3 or random.random() < 0.8
    return [Link(source=parent, target=child, directed=directed) for parent, child in pairs]


def create_network_links(count: int, random: Random) -> list[Link]:
    """Return the links of a connected graph. Half of the graphs are acyclic, like a food web."""
    pairs = [(random.randrange(node), node) for node in range(1, count)]
    if count > 3:
        others = [pair for pair in combinations(range(count), 2) if pair not in pairs]
        pairs += random.sample(others, random.randint(0, min(4, count - 2)))
    ranks = random.sample(range(count), count)
    is_acyclic = random.random() < 0.5
    links = []
    for first, second in pairs:
        is_forward = ranks[first] < ranks[second] if is_acyclic else random.random() < 0.5
        source, target = (first, second) if is_forward else (second, first)
        links.append(Link(source=source, target=target))
    return links


def create_flow_chart_links(count: int, random: Random) -> list[Link]:
    """Return the links of a flow with labelled branches, which may merge or loop back."""
    outcomes = random.choice(load_words()["branches"])
    links: list[Link] = []
    ends = [0]  # the nodes with no outgoing link yet
    node = 1
    while node < count:
        remaining_count = count - node
        source = ends.pop(0)
        must_branch = remaining_count == 2 and not any(link.text for link in links)
        may_branch = remaining_count >= 2 and len(ends) < 2
        if must_branch or (may_branch and random.random() < 0.4):
            texts = random.sample(outcomes, 2)
            loop_targets = _list_loop_targets(source, links)
            is_loop = loop_targets and random.random() < 0.35
            targets = [node, loop_targets[0] if is_loop else node + 1]
            for target, text in zip(targets, texts, strict=True):
                links.append(Link(source=source, target=target, text=text))
            new_nodes = [target for target in targets if target >= node]
        else:
            sources = [source, ends.pop(0)] if ends and random.random() < 0.5 else [source]
            links += [Link(source=index, target=node) for index in sources]
            new_nodes = [node]
        ends += new_nodes
        node += len(new_nodes)
    return links


def _list_loop_targets(node: int, links: list[Link]) -> list[int]:
    """Return the nodes two links before `node` that have no link to it."""
    parents = [link.source for link in links if link.target == node]
    grandparents = [link.source for link in links if link.target in parents]
    return [index for index in grandparents if index < node and index not in parents]


LINK_GENERATORS: dict[str, Callable[[int, Random], list[Link]]] = {
    "chain": create_chain_links,
    "cycle": create_cycle_links,
    "tree": create_tree_links,
    "network": create_network_links,
    "flow_chart": create_flow_chart_links,
}
