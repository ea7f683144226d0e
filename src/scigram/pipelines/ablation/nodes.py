import logging
from collections.abc import Sequence
from itertools import combinations

import pandas as pd

from scigram.core.options import BASE, TrainingOptions
from scigram.pipelines.common.tuning import train_stages
from scigram.protocols.models import Student, Trainer
from scigram.questions.turns import AnswerPrompt
from scigram.scoring import formatting
from scigram.scoring.accuracy import compute_accuracies
from scigram.scoring.answering import answer_questions
from scigram.scoring.benchmarks import add_ai2d_mean
from scigram.scoring.models import iterate_student_models
from scigram.scoring.options import AnsweringOptions
from scigram.scoring.paired import compare_models

logger = logging.getLogger(__name__)


def train_combinations(
    instructions: pd.DataFrame,
    m3: pd.DataFrame,
    student: Student,
    trainer: Trainer,
    options: TrainingOptions,
) -> pd.DataFrame:
    """Return a model for each combination, named in `stage`. A shared prefix is trained once."""
    # The whole chain comes first: `training` may have done it, and it shows which stages have data.
    stages = list(train_stages(instructions, student, trainer, options)[0]["stage"])
    chains = [chain for size in range(len(stages)) for chain in combinations(stages, size + 1)]
    plans = {_format_combination(chain): (instructions, chain) for chain in chains}
    subsets = [
        subset for stage in stages for subset in options.get_settings(stage).subsets or [stage]
    ]
    used = instructions[instructions["subset"].isin(subsets)]
    is_text_only = (used["subset"] == "m3") & used["kind"].isin(_find_text_only_sources(m3))
    if is_text_only.any() and not is_text_only.all():
        sources = ", ".join(used.loc[is_text_only, "kind"].unique())
        logger.info("Ablation: the run without text-only sources leaves out %s", sources)
        plans[f"{' + '.join(stages)} without text-only sources"] = used[~is_text_only], chains[-1]
    else:
        logger.info("Ablation: no run without text-only sources, as M3 has none or nothing else")
    rows = []
    for name, (data, chain) in plans.items():
        models, _ = train_stages(data, student, trainer, options, chain)
        rows.append((name, models["folder"].iloc[-1], models["instructions"].sum()))
    return pd.DataFrame(rows, columns=["stage", "folder", "instructions"])


def _format_combination(stages: Sequence[str]) -> str:
    """Return the model's name. In the evaluation, a bare stage name includes the earlier stages."""
    return f"{stages[0]} only" if len(stages) == 1 else " + ".join(stages)


def _find_text_only_sources(m3: pd.DataFrame) -> set[str]:
    """Return the sources with no question on an image, even a rejected one or a missing image."""
    return set(m3["source"]) - set(m3.loc[m3["has_image"], "source"])


def predict_combinations(
    questions: pd.DataFrame,
    models: pd.DataFrame,
    student: Student,
    prompt: AnswerPrompt,
    options: AnsweringOptions,
) -> pd.DataFrame:
    """Return the graded predictions of the base model and of each combination's model."""
    named_models = iterate_student_models([BASE, *models["stage"]], student, models)
    return answer_questions(questions, named_models, prompt, options)


def score_combinations(predictions: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return each model's accuracies, and the paired comparisons of models."""
    answers = add_ai2d_mean(predictions)
    return compute_accuracies(answers), compare_models(answers)


def write_ablation(
    results: pd.DataFrame, scores: pd.DataFrame, comparisons: pd.DataFrame, questions: pd.DataFrame
) -> str:
    """Return the ablation's tables as a Markdown page."""
    sections = [
        *formatting.format_benchmark_sections(results),
        formatting.format_conditions_section(scores),
        formatting.format_comparisons_section(comparisons),
        formatting.format_excluded_section(questions),
    ]
    return "# Ablation\n\n" + "".join(sections)
