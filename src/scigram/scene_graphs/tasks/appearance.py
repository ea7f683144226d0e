"""Questions on a visible property of named things, for `attribute` and `legend`."""

from collections.abc import Iterator, Mapping

from scigram.scene_graphs.generators import Question
from scigram.scene_graphs.tasks.phrasing import Phrasing

# Values that a reader may use for each other. Neither is a distractor for the other.
CONFUSABLE = (
    {"oval", "circle"},
    {"red", "pink"},
    {"red", "orange"},
    {"orange", "brown"},
    {"orange", "yellow"},
    {"pink", "purple"},
    {"gray", "white"},
    {"gray", "black"},
)


def generate_property_questions(
    variant: str, properties: Mapping[str, str | None], is_complete: bool, phrasing: Phrasing
) -> Iterator[Question]:
    """Yield `variant` and its reverse, `VARIANT_owner`, from the property of each label.

    Nothing is asked if all labels have one value, since any of them would then give the answer.
    """
    known = {label: value for label, value in sorted(properties.items()) if value}
    for label, value in known.items():
        others = [
            other for other in phrasing.shuffle_texts(known) if _is_distinct(value, known[other])
        ]
        if not others:
            continue
        values = phrasing.shuffle_texts(known[other] for other in others)
        yield phrasing.create_question(variant, value, values, a=label)
        if is_complete and len(others) == len(properties) - 1:
            yield phrasing.create_question(f"{variant}_owner", label, others, value=value)
        elif label == next(other for other in known if known[other] == value):
            answer = phrasing.draw_item([other for other in known if known[other] == value])
            yield phrasing.create_question(
                f"{variant}_owner", answer, others, "choice", value=value
            )


def _is_distinct(first: str, second: str) -> bool:
    return first != second and {first, second} not in CONFUSABLE
