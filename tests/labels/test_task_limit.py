import pandas as pd
import pytest

from scigram.gates import kept
from scigram.pipelines.synthesis.labels.task_limit import limit_masked_labels

LABEL_QUESTIONS = pd.DataFrame({"sha256": [*"aaaaab"], "rejected": None}).astype("str")


def test_label_questions_have_their_task(diagram):
    questions = diagram.draw_labels("Nucleus", "Vacuole", "Ribosome").generate_questions()
    assert set(questions["task"]) == {"masked_label"}


@pytest.mark.parametrize(("parsed_count", "expected"), [(12, "ab"), (13, "aab"), (0, "aaaaab")])
def test_masked_labels_stay_under_their_fraction_of_parsed_questions(parsed_count, expected):
    scene_ids = ["parsed-1"] * parsed_count + ["synthetic-1"] * 100
    computed = pd.DataFrame({"scene_id": scene_ids, "rejected": None})
    limited = limit_masked_labels(LABEL_QUESTIONS, computed, 0.2)
    assert "".join(kept(limited)["sha256"]) == expected
