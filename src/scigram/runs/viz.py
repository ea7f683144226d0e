"""Writes the statistics and styles that kedro-viz reads from the project's `.viz/` directory."""

import json
from pathlib import Path
from typing import Any

from kedro.framework.hooks import hook_impl

from scigram.datasets.services import PromptDataset, ServiceDataset
from scigram.datasets.table import TableDataset
from scigram.runs.session import collect_all_nodes

STYLES = {
    ServiceDataset: {"fill": "#6a3fb5", "stroke": "#b79cf0", "color": "#ffffff"},
    PromptDataset: {"fill": "#1f6f5c", "stroke": "#74cdb7", "color": "#ffffff"},
}


class VizStatistics:
    """Completes kedro-viz's own hook, which records only the tables that the last run used."""

    @hook_impl(trylast=True)
    def after_pipeline_run(self, run_params: dict[str, Any], catalog: Any) -> None:
        statistics_path = Path(run_params["project_path"], ".viz", "stats.json")
        if not statistics_path.exists():  # kedro-viz could not write it either
            return
        datasets = {name: catalog.get(name) for name in sorted(collect_all_nodes().datasets())}
        _write_statistics(statistics_path, datasets)
        _write_styles(statistics_path.with_name("styles.json"), datasets)


def _write_statistics(path: Path, datasets: dict[str, Any]) -> None:
    statistics = {
        name: dataset.get_statistics()
        for name, dataset in datasets.items()
        if isinstance(dataset, TableDataset) and dataset.list_versions()
    }
    path.write_text(json.dumps(json.loads(path.read_bytes()) | statistics), encoding="utf-8")


def _write_styles(path: Path, datasets: dict[str, Any]) -> None:
    """Add a style for each service and prompt that has none. The user's styles are preserved."""
    styles = {
        name: style
        for name, dataset in datasets.items()
        for dataset_class, style in STYLES.items()
        if isinstance(dataset, dataset_class)
    }
    try:
        styles |= json.loads(path.read_bytes()) if path.exists() else {}
    except ValueError, TypeError:  # kedro-viz reports an invalid file
        return
    path.write_text(json.dumps(styles, indent=1), encoding="utf-8")
