"""The results of cost estimation."""

from dataclasses import asdict, dataclass, field, fields

import pandas as pd

from scigram.runs.stages import STAGES


@dataclass(frozen=True)
class CostEstimate:
    """The remaining cost of one task of a node. With no `task`, that of the node's own code."""

    task: str = ""
    unit: str = ""
    requests: float = 0
    pilot_requests: int = 0  # further requests, which pilot runs have already journalled
    prompt_tokens: float = 0
    reply_tokens: float = 0
    disk: float = 0  # bytes
    seconds: float = 0  # NaN where no rate has been measured
    exact: bool = True  # whether `requests` was counted rather than extrapolated


@dataclass
class RunEstimate:
    node_count: int  # of missing or outdated nodes
    rows: list[dict[str, object]] = field(default_factory=list)
    unknown: dict[str, str] = field(default_factory=dict)  # by node, why it has no estimate
    notes: list[str] = field(default_factory=list)

    def add_costs(self, stage: str, node: str, costs: list[CostEstimate]) -> None:
        self.rows += [{"stage": stage, "node": node, **asdict(cost)} for cost in costs]

    @property
    def costs(self) -> pd.DataFrame:
        """A row for each `CostEstimate`, in the order of the stages."""
        names = [column.name for column in fields(CostEstimate)]
        rows = sorted(self.rows, key=lambda row: [*STAGES, row["stage"]].index(row["stage"]))
        return pd.DataFrame(rows, columns=["stage", "node", *names])
