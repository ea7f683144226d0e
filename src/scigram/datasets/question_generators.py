"""The catalog entry of the question generators."""

from typing import Any

from kedro.utils import load_obj

from scigram.core.errors import UserError
from scigram.core.hashing import compute_digest
from scigram.core.import_graph import ImportGraph
from scigram.core.source_code import get_top_package
from scigram.datasets.base import InputDataset
from scigram.scene_graphs.generators import QuestionGenerator


class QuestionGeneratorsDataset(InputDataset):
    """Loads as functions by task name. `generators` has each one's dotted path, or null."""

    def __init__(
        self,
        generators: dict[str, str | None] | None = None,
        metadata: dict[str, Any] | None = None,
    ) -> None:
        self.generators: Any = generators or {}
        if isinstance(generators, dict):
            self.generators = {task: path for task, path in generators.items() if path is not None}
        self.metadata = metadata

    def load(self) -> dict[str, QuestionGenerator]:
        return self._import_generators()

    def _import_generators(self) -> dict[str, QuestionGenerator]:
        if not isinstance(self.generators, dict):
            raise UserError(
                "`question_generators` must map task names to functions, as in "
                "`question_generators: {label_count: my_package.counting.generate_questions}`."
            )
        return {str(task): _import_generator(task, path) for task, path in self.generators.items()}

    def compute_fingerprint(self) -> str:
        """Return a digest of the tasks and of the code that their generators import."""
        self._import_generators()
        modules = [path.rpartition(".")[0] for path in self.generators.values()]
        graph = ImportGraph({"scigram", *map(get_top_package, modules)})
        return compute_digest(
            list(self.generators.items()), list(map(graph.compute_digest, modules))
        )

    def _describe(self) -> dict[str, Any]:
        return {"generators": self.generators}


def _import_generator(task: str, path: str) -> QuestionGenerator:
    message = f"Cannot load `question_generators.{task}`: {path!r}"
    if not isinstance(path, str) or "." not in path:
        raise UserError(f"{message} is not a dotted path such as package.module.function.")
    try:
        generator = load_obj(path)
    except (ImportError, AttributeError) as error:
        raise UserError(f"{message} cannot be imported ({error}).") from error
    if not callable(generator):
        raise UserError(f"{message} is not a function.")
    return generator
