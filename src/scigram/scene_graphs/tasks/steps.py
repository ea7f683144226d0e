"""Questions on one step along or against the arrows, for `successor` and `predecessor`."""

from collections.abc import Iterator

from scigram.scene_graphs.generators import Question
from scigram.scene_graphs.tasks.phrasing import Phrasing
from scigram.scene_graphs.tasks.topology import Adjacency, Topology


def generate_step_questions(
    variant: str, topology: Topology, forward: Adjacency, backward: Adjacency, phrasing: Phrasing
) -> Iterator[Question]:
    """Yield a question for each label with a neighbor in `forward`.

    The neighbors in `backward` are the first distractors. If edges may be missing they are the only
    ones, since any other label may also be correct.
    """
    for label in topology.labels:
        answers = phrasing.shuffle_texts(forward[label], [label])
        if not answers:
            continue
        distractors = phrasing.shuffle_texts(backward[label], [label, *answers])
        if topology.is_complete:
            distractors += phrasing.shuffle_texts(
                topology.labels, [label, *topology.neighbors[label]]
            )
        is_unique = len(topology.neighbors[label]) - len(backward[label]) == 1
        if topology.is_complete and is_unique:
            yield phrasing.create_question(variant, answers[0], distractors, a=label)
        elif distractors:
            yield phrasing.create_question(
                f"{variant}_among", answers[0], distractors, "choice", a=label
            )
