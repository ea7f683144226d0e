"""Trees, parts, chains, cycles, layers and networks from the book's relations."""

from collections.abc import Iterator
from itertools import batched, pairwise

import networkx as nx

from scigram.scene_graphs.content.relation import BookSpec, Relation
from scigram.scene_graphs.content.words import load_words
from scigram.scene_graphs.graph import DiagramType
from scigram.scene_graphs.spec import DiagramSpec, Link
from scigram.text.stems import extract_content_stems, split_words

Pair = tuple[str, str]
PATH_KINDS = ("followed_by", "flows_to", "becomes", "causes", "above", "surrounds")
MAX_TREE_LINKS = 6
MAX_NETWORK_LINKS = 6
MAX_PATH_LENGTH = 7


def create_graph_specs(relations: list[Relation]) -> Iterator[BookSpec]:
    """Yield the specs of `relations`. A network is left out if another spec has its relations."""
    relations = [item for item in relations if item.kind not in ("quantity", "date", "cell")]
    specs: list[BookSpec] = []
    for kind in load_words()["book"]["trees"]:
        specs += _create_hierarchies(_build_graph(relations, kind), kind, relations)
    for kind in PATH_KINDS:
        specs += _create_paths(_build_graph(relations, kind), kind)
    yield from specs
    for network in _create_networks(_build_graph(relations)):
        if not any(set(network.relation_ids) <= set(spec.relation_ids) for spec in specs):
            yield network


def _build_graph(relations: list[Relation], kind: str | None = None) -> nx.DiGraph:
    """Return the relations of `kind`, one at most between two nodes. Equal stems are one node."""
    graph = nx.DiGraph()
    names: dict[frozenset[str], str] = {}
    for relation in relations:
        if kind in (None, relation.kind):
            source, target = (
                names.setdefault(extract_content_stems(label), label)
                for label in (relation.source, relation.target)
            )
            if not (graph.has_edge(source, target) or graph.has_edge(target, source)):
                graph.add_edge(source, target, relation=relation)
    return graph


def _list_components(graph: nx.DiGraph) -> list[nx.DiGraph]:
    """Return the connected parts of `graph`. Unlike subgraph views, they keep its node order."""
    components = list(nx.weakly_connected_components(graph))
    indexes = {node: index for index, nodes in enumerate(components) for node in nodes}
    parts = [nx.DiGraph() for _ in components]
    for source, target, data in graph.edges(data=True):
        parts[indexes[source]].add_edge(source, target, **data)
    return parts


def _build_spec(
    diagram_type: DiagramType, graph: nx.DiGraph, pairs: list[Pair], title: str = ""
) -> BookSpec:
    """Return the spec of the edges `pairs`. Without a `title`, its arrows have labels."""
    labels = tuple(dict.fromkeys(node for pair in pairs for node in pair))
    relations: list[Relation] = [graph.edges[pair]["relation"] for pair in pairs]
    links = [
        Link(
            source=labels.index(source),
            target=labels.index(target),
            text="" if title else item.predicate,
        )
        for (source, target), item in zip(pairs, relations, strict=True)
    ]
    if diagram_type == "parts":
        labels = labels[1:]  # the title names the whole
    if diagram_type in ("parts", "layers"):
        links = []
    spec = DiagramSpec(diagram_type=diagram_type, labels=labels, links=tuple(links), title=title)
    return BookSpec(spec, [relation.relation_id for relation in relations])


def _create_hierarchies(
    graph: nx.DiGraph, kind: str, relations: list[Relation]
) -> Iterator[BookSpec]:
    """Yield a tree for each class or whole, and a labelled object for a whole of many parts."""
    graph = graph if kind == "includes" else graph.reverse()
    stages = {item.source for item in relations if item.kind == "followed_by"}
    for root in graph:
        title = load_words()["book"]["trees"][kind].format(name=root)
        pairs = list(nx.bfs_edges(graph, root))[:MAX_TREE_LINKS]
        if len(pairs) >= 2:
            yield _build_spec("tree", graph, pairs, title)
        parts = list(graph.out_edges(root))[:MAX_TREE_LINKS]
        if kind == "part_of" and len(parts) >= 3 and not stages.intersection(graph[root]):
            title = load_words()["book"]["parts_title"].format(name=root)
            yield _build_spec("parts", graph, parts, title)


def _create_paths(graph: nx.DiGraph, kind: str) -> Iterator[BookSpec]:
    """Yield a cycle, or else the longest path, of each component of three or more nodes."""
    words = load_words()["book"]
    for component in _list_components(graph):
        if not nx.is_directed_acyclic_graph(component):
            cycle = nx.find_cycle(component)
            if kind not in words["layers"] and len(cycle) <= MAX_PATH_LENGTH:
                yield _build_spec("cycle", component, cycle)
            continue
        path = nx.dag_longest_path(component)
        pairs = list(pairwise(path[:MAX_PATH_LENGTH]))
        if len(pairs) < 2:
            continue
        relations = [component.edges[pair]["relation"] for pair in pairwise(path)]
        sentences = {relation.sentence for relation in relations}
        is_cycle = len(sentences) == 1 and words["cycle_word"] in split_words(*sentences)
        if kind in words["layers"]:
            yield _build_spec("layers", component, pairs, words["layers"][kind])
        elif kind == "followed_by" and is_cycle and len(path) <= MAX_PATH_LENGTH:
            component.add_edge(path[-1], path[0], relation=relations[-1])
            yield _build_spec("cycle", component, [*pairs, (path[-1], path[0])])
        else:
            yield _build_spec("chain", component, pairs)


def _create_networks(graph: nx.DiGraph) -> Iterator[BookSpec]:
    """Yield concept maps that cover the edges of `graph`. One edge alone is a chain."""
    for component in _list_components(graph):
        edges = [edge[:2] for edge in nx.edge_bfs(component, orientation="ignore")]
        for batch in batched(edges, MAX_NETWORK_LINKS, strict=False):
            for part in _list_components(nx.DiGraph(list(batch))):
                pairs = list(part.edges)
                yield _build_spec("network" if len(pairs) > 1 else "chain", component, pairs)
