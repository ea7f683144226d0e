"""Detection of the nodes whose saved outputs are missing, or stem from other inputs or code."""

import uuid
from typing import Any

from kedro.framework import project
from kedro.pipeline import Pipeline
from kedro.pipeline.node import Node

from scigram.core.hashing import compute_digest
from scigram.core.import_graph import ImportGraph
from scigram.datasets.base import InputDataset, OutputDataset
from scigram.runs.code_fingerprint import compute_code_fingerprint


class Freshness:
    def __init__(self, catalog: Any) -> None:
        self.catalog = catalog
        self._input_fingerprints: dict[str, str] = {}
        self._import_graph = ImportGraph({"scigram", project.PACKAGE_NAME or "scigram"})

    def add_upstream_nodes(self, requested: Pipeline, everything: Pipeline) -> Pipeline:
        """Return `requested` with its upstream nodes, except those whose outputs are pinned."""
        nodes = [
            node
            for node in everything.nodes
            if not any(getattr(self.catalog.get(name), "pinned", False) for name in node.outputs)
        ]
        unpinned = Pipeline({node.name: node for node in [*nodes, *requested.nodes]}.values())
        return unpinned.to_nodes(*(node.name for node in requested.nodes))

    def find_outdated_nodes(self, pipeline: Pipeline) -> dict[Node, str]:
        """Return each node that must run, with the reason. This also validates every input."""
        reasons: dict[Node, str] = {}
        rebuilt: set[str] = set()
        for node in pipeline.nodes:
            if reason := self._find_rebuild_reason(node, rebuilt):
                reasons[node] = reason
                rebuilt.update(node.outputs)
        return reasons

    def compute_input_fingerprints(self, node: Node) -> dict[str, str]:
        """Return the fingerprint of each input of `node`, and of the code that it runs."""
        inputs = {name: self._compute_fingerprint(name) for name in node.inputs}
        return {"code": compute_code_fingerprint(node, self.catalog, self._import_graph), **inputs}

    def _find_rebuild_reason(self, node: Node, rebuilt: set[str]) -> str | None:
        current = self.compute_input_fingerprints(node)
        for name in node.outputs:
            dataset = self.catalog.get(name)
            lineage = (
                dataset.read_verified_lineage() if isinstance(dataset, OutputDataset) else None
            )
            if lineage is None:
                return f"{name} is missing"
            recorded = lineage.made_from or {}
            changed = [
                key for key in current if key in rebuilt or recorded.get(key) != current[key]
            ]
            if changed:
                return f"{', '.join(changed)} changed"
        return None if node.outputs else "it saves nothing"

    def _compute_fingerprint(self, name: str) -> str:
        dataset = self.catalog.get(name)
        if name.startswith("params:") or name == "parameters":
            return compute_digest(dataset.load())
        if isinstance(dataset, InputDataset):
            # Computed once, before the input is read, so an edit during the run is seen next time.
            if name not in self._input_fingerprints:
                self._input_fingerprints[name] = dataset.compute_fingerprint()
            return self._input_fingerprints[name]
        if isinstance(dataset, OutputDataset) and (lineage := dataset.read_lineage()):
            return lineage.content
        return uuid.uuid4().hex  # other dataset types have none, so they count as changed
