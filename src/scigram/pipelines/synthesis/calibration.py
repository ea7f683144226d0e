"""Calibration of the verifier on questions whose answers the book or the geometry gives."""

import logging
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import poisson_binom

from scigram.core.tables import list_records, shuffle_rows
from scigram.gates import kept
from scigram.pipelines.synthesis.checks import compute_margin, compute_mean_probabilities
from scigram.pipelines.synthesis.options import CheckOptions
from scigram.protocols.models import ChatModel, Prompt
from scigram.questions.answers import is_multiple_choice

logger = logging.getLogger(__name__)

MIN_QUESTION_COUNT = 20  # with fewer, a useful verifier could not be told from chance
MAX_P_VALUE = 0.05


def calibrate_verifier(
    exercise_questions: pd.DataFrame,
    computed_questions: pd.DataFrame,
    diagrams: pd.DataFrame,
    verifier: ChatModel | None,
    prompt: Prompt,
    options: CheckOptions,
) -> dict[str, Any]:
    """Return the verifier's accuracy on known answers about `diagrams`, and if it is at chance.

    `is_at_chance` is None if nothing was measured.
    """
    known = pd.concat([kept(exercise_questions), kept(computed_questions)], ignore_index=True)
    known = known[is_multiple_choice(known) & known["sha256"].isin(diagrams["sha256"])]
    sample = list_records(shuffle_rows(known, ["question_id"]).head(options.calibration_questions))
    if verifier is None or not options.key or len(sample) < MIN_QUESTION_COUNT:
        return {"question_count": 0, "is_at_chance": None}
    probabilities = compute_mean_probabilities(sample, verifier, prompt)
    answers = [question["answer"] for question in sample]
    is_correct = np.array(list(map(compute_margin, probabilities, answers, strict=True))) > 0
    chances = [1 / len(question["options"]) for question in sample]
    p_value = float(poisson_binom(chances).sf(is_correct.sum() - 1))
    accuracy, chance = float(is_correct.mean()), float(np.mean(chances))
    if p_value > MAX_P_VALUE:
        logger.warning(
            "The verifier answers %.0f%% of %d known questions, and chance is %.0f%%. So it will "
            "not check the teacher's answers. Set a stronger `verifier` in the catalog.",
            100 * accuracy,
            len(sample),
            100 * chance,
        )
    return {
        "question_count": len(sample),
        "accuracy": round(accuracy, 4),
        "chance": round(chance, 4),
        "p_value": round(p_value, 6),
        "is_at_chance": p_value > MAX_P_VALUE,
    }
