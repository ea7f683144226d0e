"""The session of `kedro run`, which skips up-to-date nodes and reports errors as UserError."""

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import yaml
from kedro.framework.context import KedroContext
from kedro.framework.project import pipelines
from kedro.framework.session import KedroSession
from kedro.io import DatasetError
from kedro.pipeline import Pipeline
from kedro.runner import ParallelRunner, SequentialRunner

from scigram.core.errors import UserError, suggest_name
from scigram.runs.cleanup import release_run_resources
from scigram.runs.runner import IncrementalRunner

GC_THRESHOLD = 50_000
PARALLEL_RUNNER_ERROR = (
    "ParallelRunner is not supported: its worker processes cannot share a loaded model, so each "
    "would load its own copy. Use `--runner ThreadRunner`, or set the global `ray` to distribute "
    "the models' work."
)


class Session(KedroSession):
    _runner: IncrementalRunner | None = None

    def run(self, pipeline_name: str | None = None, **arguments: Any) -> dict[str, Any]:  # type: ignore[override]
        runner = arguments.pop("runner", None) or SequentialRunner()
        if isinstance(runner, ParallelRunner):
            raise UserError(PARALLEL_RUNNER_ERROR)
        names = [pipeline_name] if pipeline_name else arguments.get("pipeline_names") or []
        with _raise_gc_threshold(), translate_errors():
            pipeline = select_pipelines(names)
            for key in ("node_names", "from_nodes", "to_nodes"):
                arguments[key] = _qualify_node_names(arguments.get(key) or [], pipeline)
            forced_names = [*arguments["node_names"], *arguments["from_nodes"]]
            # Hooks get the runner's class name, and kedro-viz tracks only a "SequentialRunner".
            runner_class = type(type(runner).__name__, (IncrementalRunner,), {})
            self._runner = runner_class(runner, pipeline, names, forced_names)
            try:
                return super().run(pipeline_name, runner=self._runner, **arguments)
            except BaseException as error:  # a notebook's session stays open after an interrupt
                release_run_resources(self.session_id, error)
                raise
            finally:
                self._runner = None

    def load_context(self) -> KedroContext:
        context: Any = super().load_context()
        if self._runner:
            self._runner.config, self._runner.all_nodes = context.config_loader, collect_all_nodes()
            context.has_incremental_runner = True
        return context


def collect_all_nodes() -> Pipeline:
    """Return the nodes of all registered pipelines."""
    return Pipeline({node for pipeline in pipelines.values() for node in pipeline.nodes})


def select_pipelines(names: list[str]) -> Pipeline:
    """Return the union of the pipelines in `names`, or the default pipeline."""
    for name in set(names) - set(pipelines):
        raise UserError(f"There is no pipeline `{name}`. {suggest_name(name, pipelines)}")
    return sum((pipelines[name] for name in names or ["__default__"]), Pipeline([]))


def _qualify_node_names(names: Iterable[str], pipeline: Pipeline) -> list[str]:
    """Return `names` with their namespaces, which may be omitted where a name is unique."""
    known_names = [node.name for node in pipeline.nodes]
    qualified_names = []
    for name in names:
        matches = [known for known in known_names if known == name]
        matches = matches or [known for known in known_names if known.endswith(f".{name}")]
        if len(matches) > 1:
            raise UserError(f"The node `{name}` is ambiguous. Choose from: {', '.join(matches)}.")
        if not matches:
            short_names = {known.rpartition(".")[2] for known in known_names}
            advice = suggest_name(name.rpartition(".")[2], short_names)
            raise UserError(f"The selected pipelines have no node `{name}`. {advice}")
        qualified_names += matches
    return qualified_names


@contextmanager
def _raise_gc_threshold() -> Iterator[None]:
    """Collect cycles less often, as imports and rows allocate millions of objects."""
    previous = gc.get_threshold()
    gc.set_threshold(GC_THRESHOLD)
    try:
        yield
    finally:
        gc.set_threshold(*previous)


@contextmanager
def translate_errors() -> Iterator[None]:
    """Raise UserError for the YAML and catalog errors that the user can fix."""
    try:
        yield
    except yaml.YAMLError as error:
        raise UserError(f"{error} Fix that file's YAML.") from error
    except DatasetError as error:  # Kedro wraps whatever a catalog entry raises
        cause: BaseException | None = error
        while cause and not isinstance(cause, UserError):
            cause = cause.__cause__
        if cause:
            raise cause from None
        if isinstance(error.__cause__, DatasetError | TypeError):  # a mistyped type or key
            raise UserError(f"Fix the catalog: {' '.join(str(error).split())}") from error
        raise
