"""Ask models the test questions, under each condition and by each method."""

import logging
from collections.abc import Iterable
from itertools import product

import pandas as pd

from scigram.core.errors import UserError
from scigram.core.options import BASE
from scigram.gates import kept
from scigram.protocols.models import ChatModel, ChatRequest, ChoiceRequest
from scigram.questions.answers import is_multiple_choice
from scigram.questions.grading import is_correct_option
from scigram.questions.limits import limit_questions
from scigram.questions.styles import AnswerStyles
from scigram.questions.turns import AnswerPrompt
from scigram.scoring.conditions import AS_GIVEN, FAMILIAR_WORDING, QuestionVariant, build_variants
from scigram.scoring.methods import GENERATE, LETTER, TEXT, build_request
from scigram.scoring.options import AnsweringOptions
from scigram.scoring.predictions import (
    Prediction,
    grade_predictions,
    parse_response,
    select_most_probable,
)

logger = logging.getLogger(__name__)

type Task = tuple[QuestionVariant, str]  # with its method


def answer_questions(
    questions: pd.DataFrame,
    models: Iterable[tuple[str, ChatModel]],
    prompt: AnswerPrompt,
    options: AnsweringOptions,
) -> pd.DataFrame:
    """Return one row for each model, condition, method and question that is not rejected.

    Free-form answers are generated once, and listed under each method of their benchmark.
    """
    usable = _select_usable_questions(questions, options)
    tables = []
    for name, model in models:
        tasks = _list_tasks(usable, _list_runs(name, model, prompt, options), options.seed)
        predictions = _predict_tasks(
            model, tasks, prompt, options.max_tokens, f"Answering ({name})"
        )
        tables.append(_aggregate_variants(usable, tasks, predictions).assign(model=name))
    return pd.concat(tables, ignore_index=True)


def _select_usable_questions(questions: pd.DataFrame, options: AnsweringOptions) -> pd.DataFrame:
    if questions.empty:
        raise UserError(
            "There are no test questions: too few diagrams have questions to hold any out. "
            "Set `benchmark` to a file of your own questions."
        )
    for (benchmark, reason), count in questions.groupby(["benchmark", "rejected"]).size().items():
        logger.warning("%s: %d questions cannot be asked (%s)", benchmark, count, reason)
    if kept(questions).empty:
        reasons = questions["rejected"].value_counts().to_dict()
        raise UserError(
            f"No test question can be asked (rejected: {reasons}). "
            "Download the whole benchmark, with its images, as "
            "docs/reference/stages/m3.md describes."
        )
    return pd.concat(
        limit_questions(rows, rows["cluster"], options.limit, options.seed)
        for _, rows in kept(questions).groupby("benchmark", sort=False)
    )


def _list_runs(
    name: str, model: ChatModel, prompt: AnswerPrompt, options: AnsweringOptions
) -> list[tuple[str, str]]:
    """Return the (condition, method) pairs of one model.

    The untuned student is always asked in its own style too, as gains count from its best score.
    """
    runs: list[tuple[str, str]] = list(product(options.conditions, options.methods))
    if name == BASE:
        condition = AS_GIVEN if isinstance(prompt, AnswerStyles) else FAMILIAR_WORDING
        runs += [(condition, LETTER), (FAMILIAR_WORDING, TEXT)]
    if not getattr(model, "can_score_text", False):
        substitute = LETTER if LETTER in options.methods or name == BASE else GENERATE
        runs = [(condition, substitute if m == TEXT else m) for condition, m in runs]
    return list(dict.fromkeys(runs))


def _list_tasks(questions: pd.DataFrame, runs: list[tuple[str, str]], seed: int) -> list[Task]:
    """Return the variants of each run. A benchmark without options has only the method GENERATE."""
    choice_benchmarks = set(questions.loc[is_multiple_choice(questions), "benchmark"])
    tasks: list[Task] = []
    for condition in dict.fromkeys(condition for condition, _ in runs):
        methods = [method for run_condition, method in runs if run_condition == condition]
        for variant in build_variants(questions, [condition], seed):
            has_options = variant.question["benchmark"] in choice_benchmarks
            if has_options:
                tasks += [(variant, method) for method in methods]
            elif condition != FAMILIAR_WORDING:  # it has no other wording for free-form questions
                tasks.append((variant, GENERATE))
    return tasks


def _predict_tasks(
    model: ChatModel, tasks: list[Task], prompt: AnswerPrompt, max_tokens: int, title: str
) -> list[Prediction]:
    """Return a prediction for each of `tasks`. One call scores all, so an image is encoded once."""
    requests = [build_request(*task, prompt, max_tokens) for task in tasks]
    scored = [request for request, _ in requests if isinstance(request, ChoiceRequest)]
    generated = [request for request, _ in requests if isinstance(request, ChatRequest)]
    probabilities = iter(model.choose(scored, title) if scored else [])
    responses = iter(model.generate(generated, title) if generated else [])
    return [
        select_most_probable(next(probabilities), request.choices)
        if isinstance(request, ChoiceRequest)
        else parse_response(next(responses), variant.question, is_lettered)
        for (variant, _), (request, is_lettered) in zip(tasks, requests, strict=True)
    ]


def _aggregate_variants(
    questions: pd.DataFrame, tasks: list[Task], predictions: list[Prediction]
) -> pd.DataFrame:
    """Return one row per question, condition and method: its first incorrect variant, if any."""
    variants, methods = zip(*tasks, strict=True)
    restored = list(map(_restore_option_order, variants, predictions, strict=True))
    table = grade_predictions(questions.iloc[[variant.row_index for variant in variants]], restored)
    table = table.assign(condition=[variant.condition for variant in variants], method=methods)
    incorrect_first = table.sort_values("correct", kind="stable")
    keys = ["condition", "method", "benchmark", "question_id"]
    return incorrect_first.drop_duplicates(keys).sort_index()


def _restore_option_order(variant: QuestionVariant, prediction: Prediction) -> Prediction:
    """Return `prediction` in the table's option order. A duplicate of the answer is correct."""
    if prediction.predicted is None:
        return prediction
    options, answer = variant.question["options"], variant.question["answer"]
    is_correct = is_correct_option(prediction.predicted, options, variant.order.index(answer))
    index = answer if is_correct else variant.order[prediction.predicted]
    return prediction._replace(predicted=index)
