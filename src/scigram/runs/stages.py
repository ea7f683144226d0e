"""The order of the stages."""

from kedro.pipeline import Pipeline
from kedro.pipeline.node import Node

DATASET_STAGES = ("terminology", "facts", "retrieval", "synthesis")
DEFAULT_STAGES = (*DATASET_STAGES, "training", "evaluation")
SCIMDR_STAGES = ("documents", "paper_training", "paper_evaluation")
STAGES = (*DEFAULT_STAGES, "ablation", "review", *SCIMDR_STAGES)
OTHER_STAGE = "other"  # of the nodes of a user's own pipelines


def get_stage(node: Node) -> str:
    """Return the stage that the registry tagged `node` with."""
    return next((stage for stage in STAGES if stage in node.tags), OTHER_STAGE)


def get_stage_index(node: Node) -> int:
    return (*STAGES, OTHER_STAGE).index(get_stage(node))


class StageOrderedPipeline(Pipeline):
    """A pipeline sorted by stage. Kedro's order interleaves the stages, and so their models.

    Nodes with no parent come first: they read the user's files, and fail early.
    """

    @property
    def nodes(self) -> list[Node]:
        ranks: dict[Node, int] = {}
        parents = self.node_dependencies
        for node in super().nodes:
            parent_ranks = [ranks[parent] for parent in parents[node]]
            ranks[node] = max(get_stage_index(node), *parent_ranks) if parent_ranks else -1
        return sorted(ranks, key=ranks.__getitem__)
