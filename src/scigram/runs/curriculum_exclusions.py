"""Keep the run's other input files out of a curriculum directory that contains them."""

from typing import Any

_CURRICULUM_TYPES = ("CurriculumDataset", "FigureFilesDataset")
_OTHER_INPUT_TYPES = (
    *("QuestionsDataset", "TrainQuestionsDataset", "OpenQuestionsDataset", "FigureRecordsDataset"),
    *("PapersDataset", "PredictionFilesDataset", "QuestionLabelsDataset", "RatingFilesDataset"),
)


def add_curriculum_exclusions(catalog: dict[str, Any]) -> None:
    """Set `other_inputs` in each entry of `catalog` that reads the curriculum."""
    paths: list[Any] = []
    for entry in _find_entries(catalog, _OTHER_INPUT_TYPES):
        for value in (entry.get("path"), entry.get("more")):
            paths += value if isinstance(value, list) else [value]
    for entry in _find_entries(catalog, _CURRICULUM_TYPES):
        entry["other_inputs"] = [str(path) for path in paths if path]


def _find_entries(catalog: dict[str, Any], types: tuple[str, ...]) -> list[dict[str, Any]]:
    entries = [entry for entry in catalog.values() if isinstance(entry, dict)]
    return [entry for entry in entries if str(entry.get("type")).rpartition(".")[2] in types]
