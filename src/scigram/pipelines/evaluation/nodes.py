from collections.abc import Iterator

import pandas as pd

from scigram.core.errors import UserError
from scigram.pipelines.evaluation.options import EvaluationOptions
from scigram.pipelines.evaluation.protocols import ChatEntry, StudentEntry
from scigram.protocols.models import ChatModel
from scigram.questions.turns import AnswerPrompt
from scigram.scoring import formatting
from scigram.scoring.accuracy import compute_accuracies
from scigram.scoring.answering import answer_questions
from scigram.scoring.benchmarks import add_ai2d_mean
from scigram.scoring.models import iterate_student_models
from scigram.scoring.paired import compare_models, compute_image_effects
from scigram.scoring.runs import select_best_runs


def predict_answers(
    questions: pd.DataFrame,
    from_files: pd.DataFrame,
    tuned_models: pd.DataFrame | None,
    student: StudentEntry | None,
    prompt: AnswerPrompt,
    stages: list[str],
    options: EvaluationOptions,
    *services: ChatEntry,
) -> pd.DataFrame:
    """Return each model's graded prediction for each test question, with those of `from_files`.

    `services` are the catalog entries that `evaluation.models` names.
    """

    def iterate_models() -> Iterator[tuple[str, ChatModel]]:
        if student:
            for service in services:  # an earlier stage may have loaded it
                service.release()
            yield from iterate_student_models(options.list_students(stages), student, tuned_models)
            student.release()
        for name, service in zip(options.list_services(stages), services, strict=True):
            yield name, service
            service.release()

    for name in set(options.models).intersection(from_files.get("model", [])):
        raise UserError(
            f"`{name}` is in `evaluation.models` and in a file of predictions. "
            "Rename the file, or change its `model` column."
        )
    if not options.models and from_files.empty:
        raise UserError("There is nothing to score. Set `evaluation.models` or `prediction_files`.")
    if not options.models:
        return from_files
    predictions = answer_questions(questions, iterate_models(), prompt, options)
    if from_files.empty:
        return predictions
    return pd.concat([predictions, from_files], ignore_index=True)


def score_predictions(predictions: pd.DataFrame) -> tuple[pd.DataFrame, ...]:
    """Return the accuracies, the paired comparisons of models, and the effects of the image."""
    answers = add_ai2d_mean(predictions)
    return compute_accuracies(answers), compare_models(answers), compute_image_effects(answers)


def write_results(
    results: pd.DataFrame,
    scores: pd.DataFrame,
    comparisons: pd.DataFrame,
    effects: pd.DataFrame,
    breakdown: pd.DataFrame,
    questions: pd.DataFrame,
) -> str:
    """Return the evaluation's tables as a Markdown page."""
    sections = [
        *formatting.format_gain_sections(comparisons),
        *formatting.format_benchmark_sections(results),
        formatting.format_conditions_section(scores),
        formatting.format_comparisons_section(comparisons),
        formatting.format_image_effects_section(effects),
        *_format_breakdown_sections(select_best_runs(breakdown)),
        formatting.format_excluded_section(questions),
    ]
    return "# Results\n\n" + "".join(sections)


def _format_breakdown_sections(breakdown: pd.DataFrame) -> Iterator[str]:
    header = ["dimension", "type", "model", *formatting.SCORE_HEADER]
    for (benchmark, source), rows in breakdown.groupby(["benchmark", "labelled_by"], sort=False):
        cells = (
            [r.dimension, r.type, r.model, *formatting.format_score_cells(r)]
            for r in rows.itertuples()
        )
        note = "Only the questions that have a label."
        yield formatting.format_section(
            f"{benchmark} by type of question, {source}", note, header, cells
        )
