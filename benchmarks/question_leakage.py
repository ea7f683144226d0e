"""The accuracy of a text-only classifier on computed multiple-choice questions, beside chance."""

import re
import time
from itertools import pairwise

import numpy as np
import pandas as pd
from common import BOOKS, build_argument_parser, build_tables
from results import report
from scipy.optimize import minimize
from scipy.sparse import csr_array

from scigram.core.hashing import compute_digest
from scigram.pipelines.synthesis.computed import compute_questions

L2_PENALTY = 3.0
MAX_GAIN = 3  # percentage points


def list_features(task, question, options, index):
    """Return the words and ranks of one option, also crossed with the task and the question."""
    option = options[index].lower()
    words = re.findall(r"\w+", question.lower())
    ngrams = [*words, *map(" ".join, pairwise(words))]
    offsets = [question.lower().find(other.lower()) for other in options]
    properties = {
        "index": index,
        "length": sum(len(other) < len(option) for other in options),
        "mention": offsets[index] >= 0 and sum(offset <= offsets[index] for offset in offsets),
    }
    numbers = [re.fullmatch(r"(-?[\d.]+)%?", other.replace(",", "")) for other in options]
    if all(number and number[1].count(".") < 2 for number in numbers):
        values = [float(number[1]) for number in numbers]
        properties["magnitude"] = sum(value < values[index] for value in values)
    features = [f"{name}={value}/{len(options)}" for name, value in properties.items()]
    features += re.findall(r"\w+", option)
    features.append(f"{option} of {sorted(options)}")
    crossed = [option, f"mention={properties['mention']}", f"{properties.get('magnitude')}"]
    return [
        *features,
        *(f"{task}:{feature}" for feature in features),
        *(f"{ngram}|{feature}" for ngram in ngrams for feature in crossed),
    ]


def build_matrix(questions):
    """Return a sparse matrix with a row for each option of each question."""
    columns, indexes, offsets = {}, [], [0]
    for row in questions.itertuples():
        for index in range(len(row.options)):
            features = list_features(row.task, row.question, list(row.options), index)
            indexes += [columns.setdefault(name, len(columns)) for name in dict.fromkeys(features)]
            offsets.append(len(indexes))
    return csr_array((np.ones(len(indexes)), indexes, offsets))


def predict_correctness(questions, is_training):
    """Return whether each question is answered correctly by a model fitted on the other half.

    The model is a conditional logit: logistic regression with a softmax over the options.
    """
    matrix, sizes = build_matrix(questions), questions["options"].map(len).to_numpy()
    starts = np.cumsum(sizes) - sizes
    targets = np.zeros(matrix.shape[0])
    targets[starts + questions["answer"].to_numpy()] = 1

    def compute_loss(weights, row_mask):
        scores = matrix @ weights
        scores -= np.repeat(np.logaddexp.reduceat(scores, starts), sizes)
        loss = -(scores * targets) @ row_mask + L2_PENALTY / 2 * weights @ weights
        return loss, matrix.T @ ((np.exp(scores) - targets) * row_mask) + L2_PENALTY * weights

    is_correct = np.zeros(len(questions), bool)
    for mask in (is_training, ~is_training):
        initial, arguments = np.zeros(matrix.shape[1]), (np.repeat(mask, sizes),)
        fit = minimize(compute_loss, initial, arguments, "L-BFGS-B", True, options={"maxiter": 30})
        scores = matrix @ fit.x + np.random.default_rng(0).normal(0, 1e-9, matrix.shape[0])
        is_best = scores == np.repeat(np.maximum.reduceat(scores, starts), sizes)
        is_correct[~mask] = is_best[targets == 1][~mask]
    return is_correct


def measure_leakage(questions, scene_graphs):
    """Return the choice questions with `is_correct` and `chance`.

    An image and its counterfactuals are in one half. Otherwise the classifier would learn each
    answer from the other image of the pair, where it is wrong, and score below chance.
    """
    questions = questions[questions["answer_type"] == "choice"]
    scenes = scene_graphs.set_index("scene_id")
    originals = questions["scene_id"].map(scenes["counterfactual_of"]).fillna(questions["scene_id"])
    is_training = np.array([int(compute_digest(name), 16) % 2 == 0 for name in originals])
    return questions.assign(
        is_correct=predict_correctness(questions, is_training),
        chance=1 / questions["options"].map(len),
    )


def main():
    args = build_argument_parser(__doc__).parse_args()
    for book in BOOKS:
        catalog = build_tables(args, book, "scene_graphs")
        scene_graphs, generators = map(catalog.load, ("scene_graphs", "question_generators"))
        options = catalog.load("params:synthesis.computed_questions")
        start = time.process_time()
        questions = compute_questions(scene_graphs, generators, options)
        milliseconds = 1000 * (time.process_time() - start) / questions["scene_id"].nunique()
        report(f"CPU time to compute one image's questions, {book}", f"{milliseconds:.1f} ms")
        largest = questions["task"].value_counts(normalize=True).iloc[0]
        report(f"Largest task of {len(questions):,}, {book}", f"{largest:.1%}", target="<= 20%")
        results = measure_leakage(questions, scene_graphs)
        accuracy, chance = results[["is_correct", "chance"]].mean()
        report(
            f"Text-only accuracy on {len(results):,} choice questions, {book}",
            f"{accuracy:.1%}",
            f"{chance:.1%} by chance",
            target=f"within {MAX_GAIN} points",
        )
        gains = (100 * (results["is_correct"] - results["chance"])).groupby(results["task"])
        print(pd.DataFrame({"gain": gains.mean().round(1), "questions": gains.size()}))


if __name__ == "__main__":
    main()
