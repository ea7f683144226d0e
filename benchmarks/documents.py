"""The documents pipeline on real papers: its counts, samples to read, and how well the judges mark.

The judges get each sample's answer reworded, and corrupted in three ways, so the truth is known.
"""

import re

import pandas as pd
from common import PROJECT, build_argument_parser
from kedro.framework.session import KedroSession
from kedro.framework.startup import bootstrap_project
from results import report

from scigram.core.tables import shuffle_rows
from scigram.gates import kept
from scigram.pipelines.documents.cloze import OPPOSITES
from scigram.pipelines.documents.judging import compare_judges, judge_answers, mark_answers
from scigram.pipelines.documents.options import JudgingOptions

PRINTED_COLUMNS = ["source", "route", "question", "where_to_look", "reasoning", "answer"]


def build_synthetic_answers(samples):
    others = samples["answer"].shift(1, fill_value=samples["answer"].iloc[-1])
    given = {
        "reworded": "The paper gives " + samples["answer"] + ".",
        "near_miss": samples["answer"].map(perturb_answer),
        "another_answer": others,
        "echo": samples["question"],
    }
    answers = pd.concat(samples.assign(variant=name, given=text) for name, text in given.items())
    answers = answers[answers["given"] != answers["answer"]].reset_index(drop=True)
    return answers.assign(unanswered=None, where_to_look=None)


def perturb_answer(answer):
    """Return the antonym of `answer`, or `answer` with a different last digit."""
    for pair in OPPOSITES:
        if answer in pair:
            return pair[1 - pair.index(answer)]
    return re.sub(r"\d(?=\D*$)", lambda digit: str((int(digit[0]) + 3) % 10), answer)


def measure_judges(catalog, samples):
    inputs = map(catalog.load, ("judge", "second_judge", "judge_prompt"))
    judged = judge_answers(
        build_synthetic_answers(samples), *inputs, JudgingOptions(second_judge=True)
    )
    for (judge, variant), grades in mark_answers(judged).groupby(["condition", "variant"]):
        report(f"{judge} accepts {variant}", f"{grades['correct'].sum()} of {len(grades)}")
    print("Agreement:", compare_judges(judged))


def main():
    parser = build_argument_parser(__doc__)
    parser.add_argument("--samples", type=int, default=20, help="how many to print")
    given = parser.parse_args()
    params = {"data_root": str(given.work), "papers": str(given.data / "papers")}
    bootstrap_project(PROJECT)
    with KedroSession.create(PROJECT, runtime_params=params) as session:
        session.run(pipeline_names=["documents"])
        catalog = session.load_context().catalog
    samples = kept(catalog.load("paper_samples"))
    printed_samples = shuffle_rows(samples, ["source", "question"]).head(given.samples)
    for _, sample in printed_samples.iterrows():
        print(*(f"{name}: {sample[name]}" for name in PRINTED_COLUMNS), sep="\n", end="\n\n")
    for route, count in samples["route"].value_counts().items():
        report(f"Samples of route {route}", count)
    measure_judges(catalog, samples)


if __name__ == "__main__":
    main()
