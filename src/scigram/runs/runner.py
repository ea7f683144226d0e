"""The runner that executes the missing or outdated nodes, upstream ones included."""

from collections.abc import Collection, Sequence
from typing import Any

from kedro.pipeline import Pipeline
from kedro.runner import AbstractRunner, SequentialRunner

from scigram.runs.config import ConfigLoader
from scigram.runs.recording import record_run
from scigram.runs.schedule import schedule_outdated_nodes
from scigram.runs.stages import StageOrderedPipeline


class IncrementalRunner(SequentialRunner):
    """Selects the nodes, and delegates their execution to `runner`."""

    def __init__(
        self,
        runner: AbstractRunner,
        all_nodes: Pipeline,
        pipeline_names: Sequence[str] = (),
        forced_names: Collection[str] = (),
    ) -> None:
        super().__init__()
        self.runner = runner
        self.all_nodes = all_nodes
        self.pipeline_names = pipeline_names
        self.forced_names = forced_names
        self.config: ConfigLoader | None = None

    def run(  # type: ignore[override]
        self, pipeline: Pipeline, catalog: Any, hook_manager: Any = None, **arguments: Any
    ) -> dict[str, Any]:
        # Another filter, such as --tags, may have removed a node that --from-nodes names.
        forced_names = [node.name for node in pipeline.nodes if node.name in self.forced_names]
        schedule = schedule_outdated_nodes(pipeline, self.all_nodes, catalog, forced_names)
        with record_run(schedule, self.all_nodes, hook_manager, self.config, self.pipeline_names):
            self.runner.run(
                StageOrderedPipeline(schedule.reasons), catalog, hook_manager, **arguments
            )
        return {name: catalog[name] for name in pipeline.outputs()}
