"""The project's hooks, which apply to every Kedro session."""

from contextlib import ExitStack
from typing import Any

from kedro.framework.hooks import hook_impl
from kedro.io import SharedMemoryDataCatalog
from kedro.pipeline import Pipeline

from scigram.core.errors import UserError
from scigram.runs.cleanup import hold_run_resources, release_run_resources
from scigram.runs.context import Context
from scigram.runs.locking import lock_data_root
from scigram.runs.recording import record_run
from scigram.runs.schedule import schedule_all_nodes
from scigram.runs.session import PARALLEL_RUNNER_ERROR, collect_all_nodes


class ProjectHooks:
    """Locks and records each run."""

    _context: Context  # Kedro creates one for each run

    @hook_impl(tryfirst=True)
    def after_context_created(self, context: Context) -> None:
        self._context = context

    @hook_impl(trylast=True)
    def before_pipeline_run(
        self, run_params: dict[str, Any], pipeline: Pipeline, catalog: Any
    ) -> None:
        if isinstance(catalog, SharedMemoryDataCatalog):
            raise UserError(PARALLEL_RUNNER_ERROR)
        release_run_resources(None, KeyboardInterrupt())  # of an interrupted, unclosed session
        config: Any = self._context.config_loader
        with ExitStack() as resources:
            resources.enter_context(lock_data_root(config["globals"]))
            # A hook cannot select nodes, so Kedro's own session executes all that it is given.
            if not self._context.has_incremental_runner:
                all_nodes, names = collect_all_nodes(), run_params["pipeline_names"] or []
                schedule = schedule_all_nodes(pipeline, all_nodes, catalog)
                hook_manager = self._context.hook_manager
                resources.enter_context(
                    record_run(schedule, all_nodes, hook_manager, config, names)
                )
            hold_run_resources(run_params["run_id"], resources.pop_all())

    @hook_impl(trylast=True)
    def after_pipeline_run(self, run_params: dict[str, Any]) -> None:
        release_run_resources(run_params["run_id"])

    @hook_impl(trylast=True)
    def on_pipeline_error(self, error: Exception, run_params: dict[str, Any]) -> None:
        release_run_resources(run_params["run_id"], error)
