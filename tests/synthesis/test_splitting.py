from random import Random

import pandas as pd
import pytest
from fakes import FakeImageEncoder
from PIL import Image, ImageOps
from project import SAMPLE

from scigram.images.decoding import encode_png
from scigram.pipelines.synthesis import figure_split
from scigram.pipelines.synthesis.figure_split import hold_out_diagrams
from scigram.pipelines.synthesis.instructions import write_instructions
from scigram.pipelines.synthesis.splitting import choose_test_questions
from scigram.services.image_store import ImageStore

IMAGES = [Image.open(SAMPLE / f"images/{name}.png") for name in ("animal-cell", "water-cycle")]
HASHES = [Random(seed).randbytes(32).hex() for seed in range(3000)]
NO_ROWS = pd.DataFrame(columns=["sha256", "source", "question_id", "image", "rejected"])


def split_figures(figures, fraction, rejected=(), benchmark=NO_ROWS, services=(None, None)):
    diagrams = pd.DataFrame({"sha256": figures})
    images = pd.DataFrame({"sha256": [*figures, *rejected], "origin": "curriculum", "kind": "map"})
    return set(hold_out_diagrams(diagrams, images, benchmark, *services, fraction)["sha256"])


@pytest.fixture
def copy_pairs(monkeypatch):
    """The pairs that `find_copies` reports, if both images are among its arguments."""
    pairs = []

    def find_listed_copies(candidates, references, *_):
        rows = [pair for pair in pairs if set(pair) <= candidates]
        rows += [(sha256, sha256) for sha256 in references]
        return pd.DataFrame(rows, columns=["sha256", "reference"])

    monkeypatch.setattr(figure_split, "find_copies", find_listed_copies)
    return pairs


@pytest.mark.parametrize("cluster_size", [1, 5])
def test_about_the_requested_fraction_is_held_out(copy_pairs, cluster_size):
    copy_pairs += [(HASHES[i], HASHES[i - 1]) for i in range(len(HASHES)) if i % cluster_size]
    held_out = split_figures(HASHES, 0.15)
    assert len(held_out) / len(HASHES) == pytest.approx(0.15, abs=0.03)
    assert all((first in held_out) == (second in held_out) for first, second in copy_pairs)


def test_split_does_not_depend_on_other_figures_or_on_gates(copy_pairs):
    copy_pairs += zip(HASHES[:100], HASHES[100:200], strict=True)
    held_out = split_figures(HASHES, 0.15)
    assert split_figures(HASHES[:300], 0.15) == held_out & set(HASHES[:300])
    assert split_figures(HASHES[:100], 0.15, HASHES[100:200]) == held_out & set(HASHES[:100])
    assert split_figures(HASHES, 0.1) < held_out


def test_padded_copy_stays_with_its_original(tmp_path):
    store = ImageStore(data_root=tmp_path)
    padded = [ImageOps.expand(image, 40, "white") for image in IMAGES]
    figures = [store.put(encode_png(image)) for image in [*IMAGES, *padded]]
    services = store, FakeImageEncoder(data_root=tmp_path)
    splits = [split_figures(figures, 2**-step, services=services) for step in range(1, 12)]
    clusters = [set(figures[::2]), set(figures[1::2])]
    assert all(split in (set(), *clusters, set(figures)) for split in splits)
    assert any(split in clusters for split in splits)


def test_empty_split_is_logged_unless_there_is_a_benchmark(copy_pairs, caplog):
    assert not split_figures(HASHES, 0.5, benchmark=pd.DataFrame(index=[0])) and not caplog.text
    assert not split_figures(HASHES[:2], 1e-6) and "None of the 2 figures" in caplog.text


@pytest.fixture
def scene_tables():
    """Return `questions` and `scene_graphs` of four pairs that all have the same question."""
    scenes, questions = [], []
    for origin in ("synthetic", "parsed"):
        for group in (f"{origin}-train", f"{origin}-test"):
            pair = [group, f"{group}-edited"]
            for index, image in enumerate(pair):
                scene = {"sha256": image, "scene_id": image, "rejected": None}
                scenes.append(
                    {"group": group, "origin": origin, "content": "practice"}
                    | {"counterfactual_of": group if index else None, "held_out": "test" in group}
                    | scene
                )
                common = scene | {"image": image, "kind": "scene_graph", "question": "How many?"}
                questions += [
                    {"question_id": image, "task": "order", "answer_type": "choice"}
                    | {"options": list("abcd"), "answer": index}
                    | {"counterfactual_id": pair[1 - index], **common},
                    {"question_id": f"{image}-count", "task": "count", "answer_type": "number"}
                    | {"options": [], "answer": -1, "answer_text": "3", **common},
                ]
    return pd.DataFrame(questions), pd.DataFrame(scenes)


def test_counterfactual_has_the_split_and_group_of_its_original(scene_tables, prompt):
    questions, scenes = scene_tables
    prompts = prompt("describe_requests"), prompt("answer")
    instructions = write_instructions(NO_ROWS, questions, NO_ROWS, NO_ROWS, *prompts, scenes)
    assert len(instructions) == len(questions)
    for row in instructions.itertuples():
        assert row.group == row.diagram == row.image.removesuffix("-edited")
        assert row.group == f"{row.origin}-{row.split}"
        assert row.is_counterfactual == (row.image != row.group)
    assert set(instructions["task"]) == {"order", "count"}


def test_synthetic_benchmark_joins_the_others_with_free_form_questions(scene_tables):
    questions, scenes = scene_tables
    own = questions.head(1).assign(source="own", counterfactual_id=None, category=None)
    test = choose_test_questions(questions, NO_ROWS, own, 0, scenes)
    assert test["benchmark"].value_counts().to_dict() == {"synthetic": 4, "held_out": 4, "own": 1}
    synthetic = test[test["benchmark"] == "synthetic"]
    assert synthetic["rejected"].isna().all() and set(synthetic["cluster"]) == {"synthetic-test"}
    assert list(synthetic["category"]) == ["order", "count"] * 2
    assert list(synthetic["answer_text"].dropna()) == ["3", "3"]
    pair = synthetic.dropna(subset="counterfactual_id")
    assert list(pair["options"]) == [list("abcd")] * 2 and list(pair["answer"]) == [0, 1]
