"""Accuracy by a question's knowledge type, reasoning type and need for the image."""

import re
from string import ascii_lowercase
from typing import Any

import pandas as pd

from scigram.core.hashing import compute_digest
from scigram.core.tables import list_records
from scigram.gates import kept
from scigram.pipelines.evaluation.options import EvaluationOptions
from scigram.pipelines.evaluation.questions import KEYS, match_rows
from scigram.protocols.models import ChatModel, ChoiceRequest, Prompt
from scigram.questions.turns import list_json_choices
from scigram.scoring.accuracy import compute_grouped_accuracies
from scigram.scoring.plots import MAX_PANELS, plot_bands
from scigram.scoring.predictions import select_most_probable
from scigram.scoring.runs import RUN_COLUMNS, mark_best_runs, select_best_runs

FIELDS = [*KEYS, "dimension", "type", "labelled_by"]
# The SciGram paper's types, each with what a model is told it means.
TYPES = {
    "knowledge": {
        "Definition": "what a term means",
        "Basic Facts and Properties": "a fact about a thing, or one of its properties",
        "Structure": "the parts of a thing, and how they are arranged",
        "Processes and Causal": "the steps of a process, or what causes what",
        "Teleology/Purpose": "what a thing is for",
        "Algebraic": "numbers, formulas or counting",
        "Spatial/Kinematic": "position, direction or motion",
        "Visual Cue": "colours or shapes in the picture",
    },
    "reasoning": {
        "Question Logic": "the options themselves decide, as when all but one are ruled out",
        "Linguistic Matching": "matching the question's words to a known statement or a label",
        "Multihop": "chaining two or more facts",
        "Comparison": "comparing two or more things",
        "Algebraic": "calculating or counting",
        "Hypothetical": "working out what would happen if something changed",
        "Causal/Explanation": "explaining why something happens",
        "Spatial/Kinematic": "following positions, directions or motion",
        "Visual Labeling": "telling what a letter in the picture stands for",
    },
    "needs_image": {
        "yes": "it cannot be answered without the picture",
        "no": "general knowledge is enough to answer it",
    },
}


def label_question_types(
    questions: pd.DataFrame,
    labels: pd.DataFrame | None,
    prompt: Prompt,
    options: EvaluationOptions,
    labeller: ChatModel | None = None,
) -> pd.DataFrame:
    """Return each question's type in each dimension, from a labels file and from a model."""
    tables = [pd.DataFrame(columns=FIELDS)]
    if labels is not None:
        tables.append(_match_file_labels(labels, questions))
    if labeller is not None:
        model_labels = _label_with_model(_sample_questions(questions, options), labeller, prompt)
        tables.append(model_labels.assign(labelled_by=f"model-labelled ({options.labeller})"))
    return pd.concat(tables, ignore_index=True)[FIELDS].astype("str")


def break_down_scores(predictions: pd.DataFrame, question_types: pd.DataFrame) -> pd.DataFrame:
    """Return the accuracy of each model on each question type."""
    labelled = question_types.sort_values(["dimension", "type"]).merge(
        mark_best_runs(predictions), on=KEYS
    )
    return compute_grouped_accuracies(
        labelled, [*RUN_COLUMNS, "is_best", "labelled_by", "dimension", "type"]
    )


def plot_breakdown(breakdown: pd.DataFrame) -> Any:
    """Return a figure of the accuracy by question type, with one panel per model."""
    rows = select_best_runs(breakdown)
    keys = ["benchmark", "labelled_by", "dimension", "type"]
    sizes = rows.groupby(keys)["n"].transform("max")
    lines = [
        f"{r.dimension}: {r.type} ({n})" for r, n in zip(rows.itertuples(), sizes, strict=True)
    ]
    bands = rows.assign(line=lines, panel=rows["model"]).groupby(keys[:2], sort=False)
    return plot_bands(
        {", ".join(key): (band, [*band["model"].unique()][:MAX_PANELS]) for key, band in bands}
    )


def _match_file_labels(labels: pd.DataFrame, questions: pd.DataFrame) -> pd.DataFrame:
    """Return `labels` with spelling variants merged. Types that are not in TYPES are kept."""
    rows = match_rows(labels, questions, ["dimension"])
    type_names = [*(name for types in TYPES.values() for name in types), *rows["type"]]
    canonical_names = {_normalize_type_name(name): name for name in reversed(type_names)}
    return rows.assign(
        type=rows["type"].map(_normalize_type_name).map(canonical_names), labelled_by="labels file"
    )


def _normalize_type_name(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold().replace("&", "and").replace("labell", "label"))


def _sample_questions(questions: pd.DataFrame, options: EvaluationOptions) -> pd.DataFrame:
    """Return up to `labelled_questions` of each benchmark's questions that have an image."""
    rows = kept(questions).dropna(subset="image")
    sort_keys = [compute_digest(options.seed, name) for name in rows["question_id"]]
    return (
        rows.assign(lot=sort_keys)
        .sort_values("lot")
        .groupby("benchmark")
        .head(options.labelled_questions)
    )


def _label_with_model(questions: pd.DataFrame, labeller: ChatModel, prompt: Prompt) -> pd.DataFrame:
    tasks = [(question, dimension) for question in list_records(questions) for dimension in TYPES]
    probabilities = labeller.choose(
        [_build_request(*task, prompt) for task in tasks], "Labelling questions"
    )
    rows = []
    for (question, dimension), type_probabilities in zip(tasks, probabilities, strict=True):
        index = select_most_probable(type_probabilities).predicted
        if index is not None:
            type_name = list(TYPES[dimension])[index]
            rows.append((question["benchmark"], question["question_id"], dimension, type_name))
    return pd.DataFrame(rows, columns=FIELDS[:-1])


def _build_request(question: dict[str, Any], dimension: str, prompt: Prompt) -> ChoiceRequest:
    types = TYPES[dimension]
    text = prompt.fill(
        question=question["question"],
        options=list(question["options"]),
        key=question.get("answer_text") or question["options"][question["answer"]],
        dimension=dimension,
        types=list(zip(ascii_lowercase, types, types.values(), strict=False)),
    )
    return ChoiceRequest(text, list_json_choices(len(types)), question["image"])
