"""The edges of a graph, between label texts."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from scigram.scene_graphs.graph import Edge, SceneGraph

Adjacency = Mapping[str, list[str]]


class Arrow(NamedTuple):
    source: str
    target: str
    edge: Edge


class Topology:
    """`labels` are sorted by text, so that their order is independent of a counterfactual edit."""

    def __init__(self, graph: SceneGraph) -> None:
        texts = {node.id: node.text for node in graph.nodes}
        self.labels = sorted(node.text for node in graph.list_nodes("label"))
        self.is_complete = "edges" in graph.complete
        self.lines = [Arrow(texts[edge.source], texts[edge.target], edge) for edge in graph.edges]
        self.arrows = [line for line in self.lines if line.edge.directed]
        # True if every path is known, and no line has to be followed without a direction.
        self.is_flow = self.is_complete and 0 < len(self.arrows) == len(self.lines)
        self.successors: defaultdict[str, list[str]] = defaultdict(list)
        self.predecessors: defaultdict[str, list[str]] = defaultdict(list)
        self.neighbors: defaultdict[str, list[str]] = defaultdict(list)
        for source, target, edge in self.lines:
            self.neighbors[source].append(target)
            self.neighbors[target].append(source)
            if edge.directed:
                self.successors[source].append(target)
                self.predecessors[target].append(source)

    def list_single_lines(self) -> list[Arrow]:
        """Return the lines that are the only one between their two labels."""
        return [line for line in self.lines if self.neighbors[line.source].count(line.target) == 1]

    def list_single_arrows(self) -> list[Arrow]:
        return [line for line in self.list_single_lines() if line.edge.directed]

    def list_chain(self) -> list[str]:
        """Return the labels in order if the arrows form one path through all, otherwise []."""
        starts = [label for label in self.labels if not self.predecessors[label]]
        if not self.is_flow or len(starts) != 1 or len(self.arrows) != len(self.labels) - 1:
            return []
        longest = max(find_paths(self.successors, starts[0]).values(), key=len)
        return longest if len(longest) == len(self.labels) else []


def find_paths(adjacency: Adjacency, start: str, removed: str = "") -> dict[str, list[str]]:
    """Return a shortest path to each label that is reachable from `start` without `removed`."""
    paths, queue = {start: [start]}, [start]
    for label in queue:
        for successor in adjacency.get(label, ()):
            if successor not in paths and successor != removed:
                paths[successor] = [*paths[label], successor]
                queue.append(successor)
    return paths


def format_path(path: list[str]) -> str:
    return " -> ".join(path)
