"""The test questions: the benchmark's, and those on held-out figures and synthetic diagrams."""

import logging

import pandas as pd

from scigram.core.cost_drivers import CostDrivers
from scigram.gates import kept, reject
from scigram.pipelines.synthesis.leakage import find_leaked_questions
from scigram.pipelines.synthesis.provenance import add_provenance
from scigram.questions.answers import is_multiple_choice
from scigram.questions.shuffling import balance_answers
from scigram.questions.sources import HELD_OUT_BENCHMARKS

logger = logging.getLogger(__name__)

HELD_OUT, SYNTHETIC = HELD_OUT_BENCHMARKS  # values of `benchmark`
COLUMNS = {
    **dict.fromkeys(["benchmark", "question_id", "question", "image", "context"], "str"),
    **dict.fromkeys(["category", "rejected"], "str"),
    "options": "object",
    "answer": "Int64",
    **dict.fromkeys(["cluster", "answer_type", "answer_text", "counterfactual_id"], "str"),
}


@CostDrivers(weight_column="cluster")
def choose_test_questions(
    questions: pd.DataFrame | None,
    held_out: pd.DataFrame | None,
    benchmark_questions: pd.DataFrame,
    seed: int,
    scene_graphs: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Return the test questions with shuffled options. Those of one `cluster` share an original.

    The dataset's own tables are None if only `benchmark_questions` are scored.
    """
    given = benchmark_questions.rename(columns={"source": "benchmark"}).reindex(columns=[*COLUMNS])
    tables = [given.assign(cluster=given["image"].astype("str").fillna(given["question_id"]))]
    if questions is not None and held_out is not None:
        tables.append(_select_held_out(add_provenance(kept(questions), scene_graphs, held_out)))
    tables = [table.reindex(columns=list(COLUMNS)).astype(COLUMNS) for table in tables]
    test = pd.concat(tables, ignore_index=True).fillna({"answer_type": "choice"})
    # Both questions of a counterfactual pair keep their order, so that only the image differs.
    shuffled = kept(test[is_multiple_choice(test) & test["counterfactual_id"].isna()])
    balanced = [balance_answers(rows, seed) for _, rows in shuffled.groupby("benchmark")]
    return pd.concat([*balanced, test.drop(shuffled.index)]).sort_index()


def _select_held_out(questions: pd.DataFrame) -> pd.DataFrame:
    """Return the held-out `questions`, rejecting those that leak into training."""
    tasks = questions.reindex(columns=["task"])["task"].astype("str")
    test = questions.assign(
        benchmark=(questions["origin"] == "synthetic").map({True: SYNTHETIC, False: HELD_OUT}),
        category=tasks.fillna(questions["kind"]),
        cluster=questions["group"],
    )
    test = reject(test, {"trained_on": find_leaked_questions(questions)})[questions["held_out"]]
    if len(test) and kept(test).empty:
        logger.warning(
            "All %d held-out questions repeat a training question, so none is left to score. Set "
            "`benchmark` to a file of test questions, or raise `synthesis.held_out_share`.",
            len(test),
        )
    return test
