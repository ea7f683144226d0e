"""Step 9, second half: a model judges each open answer, and code checks its cited location."""

import re
from typing import Any, cast

import pandas as pd

from scigram.core.tables import list_records
from scigram.pipelines.documents.options import JudgingOptions
from scigram.pipelines.documents.turns import is_same_location, read_part
from scigram.protocols.models import ChatModel, FactChecker, Prompt
from scigram.questions.turns import build_letter_request
from scigram.scoring.agreement import compute_cohens_kappa, compute_gwets_ac1, compute_raw_agreement

JUDGES = ("judge", "second_judge")

Judge = ChatModel | FactChecker


def judge_answers(
    answers: pd.DataFrame,
    judge: Judge,
    second_judge: Judge,
    prompt: Prompt,
    options: JudgingOptions,
) -> pd.DataFrame:
    """Return `answers` with each judge's probability that the answer is correct.

    The probability is null for exact matches and unanswered questions.
    """
    inexact = answers[answers["unanswered"].isna() & ~_is_exact_match(answers)]
    judges = [judge, second_judge] if options.second_judge else [judge]
    for name, model in zip(JUDGES, judges, strict=False):
        probabilities = _query_judge(model, list_records(inexact), prompt, f"Judging ({name})")
        answers = answers.assign(**{name: pd.Series(probabilities, inexact.index, float)})
    return answers


def _query_judge(
    judge: Judge, answers: list[dict[str, Any]], prompt: Prompt, task: str
) -> list[float]:
    """Return the probability that each answer is correct.

    A chat model gets `prompt`. A classifier scores whether the answer entails the reference.
    """
    if hasattr(judge, "support"):
        pairs = [
            (f"The answer is: {row['given']}", f"The answer is {row['answer']}.") for row in answers
        ]
        return cast(FactChecker, judge).support(pairs)
    requests = [
        build_letter_request(
            prompt.fill(question=row["question"], reference=row["answer"], given=row["given"]), 2
        )
        for row in answers
    ]
    return [correct for correct, _ in judge.choose(requests, task)]


def _is_exact_match(answers: pd.DataFrame) -> pd.Series:
    def normalize_text(text: str) -> str:
        return re.sub(r"\s+", " ", text.casefold()).strip().removesuffix(".")

    return answers["given"].map(normalize_text) == answers["answer"].map(normalize_text)


def mark_answers(judged: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each answer and `condition`: each judge's verdict, and `localisation`."""
    tables = [
        judged.assign(condition=name, correct=(judged[name] > 0.5) | _is_exact_match(judged))
        for name in JUDGES
        if name in judged
    ]
    located = judged[judged["where_to_look"].notna()]
    is_correct = [
        is_same_location(read_part(row["reply"], "location"), row["where_to_look"])
        for row in list_records(located)
    ]
    tables.append(located.assign(condition="localisation", correct=is_correct, unanswered=None))
    table = pd.concat(tables, ignore_index=True).assign(method="generate")
    return table.astype({"correct": bool, "unanswered": "str"})


def compare_judges(judged: pd.DataFrame) -> dict[str, Any]:
    """Return the judges' agreement on the answers that both scored.

    The other answers are excluded, since agreement on them is trivial.
    """
    if JUDGES[1] not in judged:
        return {"judges": 1}
    verdicts = (judged[list(JUDGES)].dropna() > 0.5).astype("str")
    measures = {
        "agreement": compute_raw_agreement(verdicts),
        "cohens_kappa": compute_cohens_kappa(verdicts),
        "gwets_ac1": compute_gwets_ac1(verdicts, ["True", "False"]),
    }
    defined = {name: None if pd.isna(value) else value for name, value in measures.items()}
    return {"judges": 2, "answers": len(verdicts), **defined}
