from typing import Any

import pandas as pd

from scigram.core.options import TrainingOptions
from scigram.pipelines.common.tuning import train_stages
from scigram.protocols.models import Student, Trainer


def train_student(
    instructions: pd.DataFrame, student: Student, trainer: Trainer, options: TrainingOptions
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Train each of `training.stages` in order. Return the tuned models and the step log."""
    return train_stages(instructions, student, trainer, options)


def plot_losses(training_log: pd.DataFrame) -> Any:
    """Return a figure of each stage's loss by step."""
    from matplotlib.figure import Figure

    stages = training_log.groupby("stage", sort=False)
    figure = Figure(figsize=(3.5 * len(stages), 3), layout="constrained")
    for axes, (stage, log) in zip(
        figure.subplots(1, len(stages), squeeze=False)[0], stages, strict=True
    ):
        axes.plot(log["step"], log["loss"], marker=".")
        axes.set(title=stage, xlabel="step", ylabel="loss per reply token", ylim=(0, None))
        axes.xaxis.get_major_locator().set_params(integer=True)
    return figure
