"""The student, before tuning and after each stage."""

from collections.abc import Iterator, Sequence

import pandas as pd

from scigram.core.errors import UserError
from scigram.core.options import BASE, TUNED
from scigram.protocols.models import ChatModel, Student


def iterate_student_models(
    names: Sequence[str], student: Student, tuned_models: pd.DataFrame | None
) -> Iterator[tuple[str, ChatModel]]:
    """Yield (name, model) lazily. A name is `base`, a `stage`, or `tuned` for the last stage."""
    directories: dict[str, str | None] = {BASE: None}
    if tuned_models is not None:
        directories |= dict(zip(tuned_models["stage"], tuned_models["folder"], strict=True))
        directories[TUNED] = tuned_models["folder"].iloc[-1]
    for name in set(names) - set(directories):
        raise UserError(
            f"The stage {name} was not trained, so it cannot be scored. "
            f"List only these under `models`: {', '.join(directories)}."
        )
    for name in names:
        directory = directories[name]
        yield name, student.with_weights(directory) if directory else student
