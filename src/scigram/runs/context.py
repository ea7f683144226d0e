"""The project's context, which checks the configuration and registers its pipelines."""

from typing import Any

from kedro.framework import project
from kedro.framework.context import KedroContext

from scigram.runs.locking import refresh_working_copy
from scigram.runs.parameters import check_parameters
from scigram.runs.paths import resolve_catalog_paths
from scigram.runs.session import collect_all_nodes
from scigram.runs.wiring import UNUSED_ENTRY, build_settings_catalog, wire_pipeline


class Context(KedroContext):
    """Does its work when it is constructed, since kedro-viz disables `after_context_created`."""

    has_incremental_runner = False
    _typed_params: dict[str, Any] | None = None

    def __init__(self, hook_manager: Any, **arguments: Any) -> None:
        super().__init__(hook_manager=hook_manager, **arguments)
        self.hook_manager = hook_manager
        self._register_pipelines()
        # Typed for all pipelines, before a session limits that to the named ones.
        self._typed_params = super().params

    @property
    def catalog(self) -> Any:
        """The catalog for a notebook or kedro-viz, with the working copy of S3 synchronized."""
        refresh_working_copy(self.config_loader["globals"])
        return super().catalog

    @property
    def params(self) -> dict[str, Any]:
        return super().params if self._typed_params is None else self._typed_params

    def _register_pipelines(self) -> None:
        config: Any = self.config_loader
        config.set_project_path(self.project_path)
        # Discards the pipelines of an earlier context, and the filter of `find_pipelines`, which
        # would hide the pipelines that build the inputs of the requested one.
        project.pipelines.configure(f"{project.PACKAGE_NAME}.pipeline_registry")
        # Assignment caches them, as OmegaConf is slow.
        config["parameters"] = parameters = config["parameters"]
        check_parameters(parameters, collect_all_nodes(), config["globals"], config.runtime_params)
        entries = resolve_catalog_paths(config["catalog"], self.project_path)
        config["catalog"] = UNUSED_ENTRY | entries
        settings_catalog = build_settings_catalog(config)
        for name, pipeline in project.pipelines.items():
            project.pipelines[name] = wire_pipeline(pipeline, settings_catalog)
