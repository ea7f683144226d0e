"""The fraction of injected incorrect answers that the verifier accepts, on ScienceQA's images."""

import numpy as np
import pandas as pd
from common import build_argument_parser, load_default_catalog
from results import report

from scigram.core.tables import list_records
from scigram.gates import kept
from scigram.pipelines.synthesis.checks import compute_margin, compute_mean_probabilities
from scigram.questions.wording import has_overlapping_options

WRONG_FRACTION = 0.16


def load_image_questions(data, store):
    problems = pd.read_json(data / "scienceqa/problems_no_rationale.json", orient="index")
    files = {pid: data / f"scienceqa/images/test/{pid}/image.png" for pid in problems.index}
    images = {pid: store.put(file.read_bytes()) for pid, file in files.items() if file.exists()}
    questions = problems.loc[list(images)].rename(columns={"choices": "options", "hint": "context"})
    return questions.assign(sha256=images.values(), rejected=None)


def evaluate_threshold(questions, means, min_margin):
    """Return the fraction of correct answers that are kept, and of kept answers that are wrong."""
    correct, incorrect = [], []
    for question, mean in zip(questions, means, strict=True):
        distinct = not has_overlapping_options(question["options"])
        margins = np.array(
            [compute_margin(mean, answer_index) for answer_index in range(len(mean))]
        )
        passes = distinct & (margins > 0) & (margins >= min_margin)
        correct.append(passes[question["answer"]])
        # The mean over every possible incorrect answer.
        incorrect.append(np.delete(passes, question["answer"]).mean())
    false_accept_fraction = WRONG_FRACTION * np.mean(incorrect)
    return np.mean(correct), false_accept_fraction / (
        false_accept_fraction + (1 - WRONG_FRACTION) * np.mean(correct)
    )


def main():
    args = build_argument_parser(__doc__).parse_args()
    catalog = load_default_catalog(args.work)
    questions = list_records(kept(load_image_questions(args.data, catalog.load("image_store"))))
    verifier, prompt = catalog.load("verifier"), catalog.load("check_prompt")
    means = compute_mean_probabilities(questions, verifier, prompt)
    default = catalog.load("params:synthesis.question_gates").min_key_lead
    print(f"{len(questions)} questions, {WRONG_FRACTION:.0%} of keys wrong")
    print("min_key_lead  right keys kept  kept keys wrong")
    for min_margin in sorted({0, 0.1, 0.2, 0.3, default}):
        correct, incorrect = evaluate_threshold(questions, means, min_margin)
        note = "  <- default" if min_margin == default else ""
        print(f"{min_margin:12.2f}  {correct:15.1%}  {incorrect:15.1%}{note}")
    correct, incorrect = evaluate_threshold(questions, means, default)
    report("Right keys that are kept", f"{correct:.1%}", target=">= 60%")
    report(
        "Kept keys that are wrong",
        f"{incorrect:.1%}",
        f"{WRONG_FRACTION:.0%} unchecked",
        "",
        "<= 5%",
    )


if __name__ == "__main__":
    main()
