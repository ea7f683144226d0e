"""The paper's statistics of the three subsets, and the counts of tasks and scene graphs."""

from itertools import combinations
from statistics import fmean
from typing import Any

import pandas as pd
from rapidfuzz.distance import Levenshtein

from scigram.gates import kept
from scigram.questions.answers import is_multiple_choice
from scigram.questions.shuffling import compute_answer_variation


def describe_subsets(
    captions: pd.DataFrame,
    questions: pd.DataFrame,
    m3: pd.DataFrame,
    scene_graphs: pd.DataFrame | None = None,
) -> dict[str, Any]:
    """Return the statistics of each subset. One that was not measured is None."""
    generated = questions[questions["kind"] == "generated"]
    before_cap = generated[generated["rejected"].fillna("answerable_blind") == "answerable_blind"]
    return {
        "align": {
            "captions": len(kept(captions)),
            "similarity": _compute_caption_similarity(kept(captions)),
        },
        "vit": {
            **_describe_answer_balance(kept(questions)),
            "by_kind": kept(questions)["kind"].value_counts().to_dict(),
            "by_task": _count_values(kept(questions), "task"),
            "by_answer_type": _count_values(kept(questions), "answer_type"),
            "counterfactual_pairs": len(_count_values(kept(questions), "counterfactual_id")) // 2,
            "unparsed_share": _compute_fraction(
                generated["rejected"].isin(["cut_off", "malformed"])
            ),
            "duplicate_share": _compute_fraction(generated["rejected"] == "duplicate"),
            "blind_share_before_cap": _compute_text_only_fraction(before_cap),
            "blind_share": _compute_text_only_fraction(kept(generated)),
        },
        "m3": {
            source: _describe_answer_balance(rows) for source, rows in kept(m3).groupby("source")
        },
        "scene_graphs": {} if scene_graphs is None else _describe_origins(scene_graphs),
    }


def _describe_origins(scene_graphs: pd.DataFrame) -> dict[Any, dict[str, Any]]:
    scenes = kept(scene_graphs.drop(columns="graph"))
    return {origin: _describe_scenes(rows) for origin, rows in scenes.groupby("origin")}


def _describe_scenes(scenes: pd.DataFrame) -> dict[str, Any]:
    originals = scenes[scenes["counterfactual_of"].isna()]
    return {
        "diagrams": len(originals),
        "counterfactuals": len(scenes) - len(originals),
        "held_out": int(originals["held_out"].sum()),
        "topics": originals["topic_id"].nunique(),
        "by_type": _count_values(originals, "diagram_type"),
        "by_content": _count_values(originals, "content"),
    }


def _count_values(table: pd.DataFrame, column: str) -> dict[Any, int]:
    return table[column].value_counts().to_dict() if column in table else {}


def _compute_caption_similarity(captions: pd.DataFrame) -> float | None:
    """Return the mean normalized Levenshtein similarity between captions of one diagram."""
    similarities = [
        Levenshtein.normalized_similarity(*pair)
        for texts in captions.groupby("sha256")["caption"].agg(list)
        for pair in combinations(texts, 2)
    ]
    return round(fmean(similarities), 4) if similarities else None


def _describe_answer_balance(questions: pd.DataFrame) -> dict[str, Any]:
    choices = questions[is_multiple_choice(questions)]
    if choices.empty:
        return {"questions": len(questions), "key_variation_before": None, "key_variation": None}
    before = choices.assign(answer=choices["answer_before"])
    return {
        "questions": len(questions),
        "key_variation_before": round(compute_answer_variation(before), 4),
        "key_variation": round(compute_answer_variation(choices), 4),
    }


def _compute_text_only_fraction(questions: pd.DataFrame) -> float | None:
    """Return the fraction of text-only questions, or None if no question was checked.

    A question that skips the check counts as needing its image.
    """
    is_text_only = questions["blind"].astype("boolean")
    return _compute_fraction(is_text_only.fillna(False)) if is_text_only.notna().any() else None


def _compute_fraction(flags: pd.Series) -> float | None:
    return round(float(flags.mean()), 4) if len(flags) else None
