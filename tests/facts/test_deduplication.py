import pandas as pd
import pytest

from scigram.pipelines.facts import deduplication
from scigram.pipelines.facts.selection import reject_duplicates

TERMS = pd.Series(["red light", "cell wall", "pollen"])


def deduplicate_texts(*texts, rejected=None, near=True):
    facts = pd.DataFrame({"text": texts, "rejected": rejected}, dtype="str")
    facts["fact_id"] = facts.index + 100
    return reject_duplicates(facts, TERMS, near).fillna({"rejected": "kept", "repeat_of": 0})


@pytest.mark.parametrize(
    ("second", "reason"),
    [
        ("The anther makes pollen.", "repeated"),
        ("the  anther makes POLLEN", "repeated"),
        ("An anther makes the pollen.", "near_repeated"),
        ("Anthers make pollen.", "near_repeated"),
        ("The anther makes tiny pollen.", "near_repeated"),
    ],
)
def test_duplicate_references_its_original(second, reason):
    facts = deduplicate_texts("The anther makes pollen.", second)
    assert facts["rejected"].tolist() == ["kept", reason]
    assert facts["repeat_of"].tolist() == [0, 100]


@pytest.mark.parametrize(
    "pair",
    [
        ("Sound travels in space.", "Sound does not travel in space."),
        ("Sound travels in space.", "Sound doesn’t travel in space."),
        ("Sound travels in space.", "Sound never travels in space."),
        ("Carbon has 6 protons.", "Carbon has 8 protons."),
        ("Carbon has protons.", "Carbon has six protons."),
        ("It falls at 9.8 m/s.", "It falls at 98 m/s."),
        ("The charge is 1.", "The charge is -1."),
        ("Light has long waves.", "Red light has long waves."),
        ("A cell protects a plant.", "A cell wall protects a plant."),
        ("The Moon orbits the Earth.", "The Earth orbits the Moon."),
        ("Heat increases the pressure.", "Heat decreases the pressure."),
        ("Owls are hunting mice.", "Owls are hunted by mice."),
        ("An organ has tissues.", "An organism has tissues."),
    ],
)
def test_facts_with_different_meanings_are_not_duplicates(pair):
    assert deduplicate_texts(*pair)["rejected"].tolist() == ["kept", "kept"]


def test_duplicate_of_rejected_fact_is_kept():
    facts = deduplicate_texts(*["Roots absorb water."] * 3, rejected=["unsupported", None, None])
    assert facts["rejected"].tolist() == ["unsupported", "kept", "repeated"]
    assert facts["repeat_of"].tolist() == [0, 0, 101]


def test_original_is_never_a_duplicate():
    longer = "Roots absorb fresh water."
    facts = deduplicate_texts(
        "Deep roots absorb fresh water.", longer, longer, "Roots absorb water."
    )
    assert facts["rejected"].tolist() == ["kept", "near_repeated", "repeated", "kept"]
    assert facts["repeat_of"].tolist() == [0, 103, 103, 0]


def test_near_duplicate_detection_can_be_disabled():
    facts = deduplicate_texts("Roots absorb water.", "A root absorbs water.", near=False)
    assert facts["rejected"].tolist() == ["kept", "kept"]


def test_duplicates_are_found_across_chunks(monkeypatch):
    monkeypatch.setattr(deduplication, "ROWS_PER_CHUNK", 2)
    facts = deduplicate_texts(
        "Ice melts.", "The a.", "Rock melts.", "The ice melts.", "Rock melts."
    )
    assert facts["repeat_of"].tolist() == [0, 0, 0, 100, 102]
