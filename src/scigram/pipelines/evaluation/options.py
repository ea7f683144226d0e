from collections.abc import Sequence

from pydantic import Field

from scigram.core.options import BASE, TUNED
from scigram.scoring.options import AnsweringOptions, Names


class EvaluationOptions(AnsweringOptions):
    models: Names
    labeller: str | None = None
    labelled_questions: int = Field(200, gt=0)

    def list_students(self, stages: Sequence[str]) -> list[str]:
        return [name for name in self.models if name in list_student_names(stages)]

    def list_services(self, stages: Sequence[str]) -> list[str]:
        """Return the names in `models` that are chat entries of the catalog."""
        return [name for name in self.models if name not in list_student_names(stages)]


def list_student_names(stages: Sequence[str]) -> set[str]:
    return {BASE, TUNED, *stages}
