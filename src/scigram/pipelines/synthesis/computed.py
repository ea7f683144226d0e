"""Computed questions: those that the question generators derive from scene graphs."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from typing import Any

import pandas as pd

from scigram.core.errors import UserError
from scigram.core.hashing import compute_digest
from scigram.core.tables import build_table
from scigram.gates import kept
from scigram.scene_graphs.candidates import Scene
from scigram.scene_graphs.generators import QuestionGenerator
from scigram.scene_graphs.graph import SceneGraph
from scigram.scene_graphs.preparation import prepare_graph
from scigram.scene_graphs.sampling import Sample, Sampler, SamplingOptions

KIND = "scene_graph"
COLUMNS = {
    **dict.fromkeys(["question_id", "sha256", "image", "kind", "scene_id", "task"], "str"),
    **dict.fromkeys(["question", "answer_type"], "str"),
    "options": "object",  # empty for a free-form answer
    "answer": "int64",  # -1 for a free-form answer
    "answer_text": "str",  # null for a choice question
    **dict.fromkeys(["explanation", "counterfactual_id", "rejected"], "str"),
}


def compute_questions(
    scene_graphs: pd.DataFrame,
    generators: Mapping[str, QuestionGenerator],
    options: SamplingOptions,
) -> pd.DataFrame:
    """Return the questions sampled from `generators`, by task name, for each kept scene graph."""
    for task in sorted(options.task_weights.keys() - generators.keys()):
        for match in get_close_matches(task, generators, n=1, cutoff=0.8):
            raise UserError(
                f"`task_weights` has the unknown task `{task}`. Did you mean `{match}`?"
            )
    rows = (
        row
        for original, *counterfactuals in _group_scenes(scene_graphs, options.min_confidence)
        for sample in Sampler(original, generators, options).sample_questions(counterfactuals)
        for row in _build_rows(sample)
    )
    return build_table(rows, COLUMNS)


def _group_scenes(scene_graphs: pd.DataFrame, min_confidence: float) -> Iterator[list[Scene]]:
    """Yield each original with its counterfactuals. One whose original is rejected is skipped."""
    table = kept(scene_graphs).drop_duplicates("sha256")
    scene_ids, hashes = table["scene_id"].tolist(), table["sha256"].tolist()
    contents, graphs = table["content"].tolist(), table["graph"].array
    original_indexes, counterfactual_indexes = [], defaultdict(list)
    for index, original_id in enumerate(table["counterfactual_of"].tolist()):
        if pd.isna(original_id):
            original_indexes.append(index)
        else:
            counterfactual_indexes[original_id].append(index)

    def load_scene(index: int) -> Scene:
        graph = prepare_graph(SceneGraph.model_validate_json(graphs[index]), min_confidence)
        return Scene(scene_ids[index], hashes[index], contents[index], graph)

    for index in original_indexes:
        others = sorted(counterfactual_indexes.get(scene_ids[index], ()), key=hashes.__getitem__)
        yield [load_scene(index), *map(load_scene, others)]


def _build_rows(sample: Sample) -> Iterator[dict[str, Any]]:
    first = sample.questions[0]
    question_ids = [
        f"{KIND}-{compute_digest(scene.sha256, sample.task, first.variant, first.subject)[:16]}"
        for scene in sample.scenes
    ]
    for index, (scene, question) in enumerate(zip(sample.scenes, sample.questions, strict=True)):
        yield {
            "question_id": question_ids[index],
            "sha256": scene.sha256,
            "image": scene.sha256,
            "kind": KIND,
            "scene_id": scene.scene_id,
            "task": sample.task,
            "question": first.text,
            "answer_type": "choice" if sample.options else question.answer_type,
            "options": list(sample.options),
            "answer": sample.options.index(question.answer) if sample.options else -1,
            "answer_text": None if sample.options else question.answer,
            "explanation": question.explanation or None,
            "counterfactual_id": question_ids[1 - index] if len(question_ids) > 1 else None,
        }
