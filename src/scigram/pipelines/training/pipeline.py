from kedro.pipeline import Pipeline

from scigram.pipelines.common.nodes import create_node
from scigram.pipelines.training.nodes import plot_losses, train_student


def create_pipeline() -> Pipeline:
    inputs = ["instructions", "student", "trainer", "params:training"]
    return Pipeline(
        [
            create_node(train_student, inputs, ["tuned_models", "training_log"]),
            create_node(plot_losses, ["training_log"], "loss_curves"),
        ]
    )
