"""runs/wiring.py drops the inputs that a run does not need, and adds the chat services it names."""

from kedro.pipeline import Pipeline

from scigram.pipelines.common.nodes import create_node
from scigram.pipelines.evaluation.breakdown import (
    break_down_scores,
    label_question_types,
    plot_breakdown,
)
from scigram.pipelines.evaluation.files import mark_prediction_files
from scigram.pipelines.evaluation.nodes import predict_answers, score_predictions, write_results
from scigram.pipelines.evaluation.questions import categorise_questions
from scigram.scoring.plots import plot_results
from scigram.scoring.results import beside_published

QUESTIONS = "categorised_questions"
SCORES = ["scores", "comparisons", "image_effects"]


def create_pipeline() -> Pipeline:
    sources = ["test_questions", "benchmark_questions", "questions"]
    models = ["tuned_models", "student", "answer_prompt", "params:training.stages"]
    return Pipeline(
        [
            create_node(categorise_questions, sources, QUESTIONS),
            create_node(mark_prediction_files, ["prediction_files", QUESTIONS], "file_predictions"),
            create_node(
                predict_answers,
                [QUESTIONS, "file_predictions", *models, "params:evaluation"],
                "predictions",
            ),
            create_node(score_predictions, ["predictions"], SCORES),
            create_node(
                label_question_types,
                [QUESTIONS, "question_labels", "question_type_prompt", "params:evaluation"],
                "question_types",
            ),
            create_node(break_down_scores, ["predictions", "question_types"], "breakdown"),
            create_node(plot_breakdown, ["breakdown"], "breakdown_plot"),
            create_node(
                beside_published, ["scores", QUESTIONS, "published_results"], "results_table"
            ),
            create_node(plot_results, ["results_table"], "score_plot"),
            create_node(
                write_results, ["results_table", *SCORES, "breakdown", QUESTIONS], "results"
            ),
        ]
    )
