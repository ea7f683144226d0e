from kedro.pipeline import Node, Pipeline

from scigram.pipelines.ablation import nodes
from scigram.pipelines.common.nodes import create_node
from scigram.scoring.plots import plot_results
from scigram.scoring.results import beside_published

QUESTIONS = "categorised_questions"
SCORES = ["ablation_scores", "ablation_comparisons"]


def create_pipeline() -> Pipeline:
    training = ["instructions", "m3", "student", "trainer", "params:training"]
    asking = [QUESTIONS, "ablation_models", "student", "answer_prompt", "params:ablation"]
    published = ["ablation_scores", QUESTIONS, "published_ablation"]
    return Pipeline(
        [
            create_node(nodes.train_combinations, training, "ablation_models"),
            create_node(nodes.predict_combinations, asking, "ablation_predictions"),
            create_node(nodes.score_combinations, ["ablation_predictions"], SCORES),
            Node(beside_published, published, "ablation_table", name="tabulate_ablation"),
            Node(plot_results, ["ablation_table"], "ablation_plot", name="plot_ablation"),
            create_node(
                nodes.write_ablation, ["ablation_table", *SCORES, QUESTIONS], "ablation_results"
            ),
        ]
    )
