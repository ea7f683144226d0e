"""The nodes of the synthesis pipeline."""

from kedro.pipeline import Node, Pipeline

from scigram.pipelines.common.nodes import create_node
from scigram.pipelines.synthesis.book_captions import compose_captions
from scigram.pipelines.synthesis.calibration import calibrate_verifier
from scigram.pipelines.synthesis.captions import merge_captions, screen_captions, write_captions
from scigram.pipelines.synthesis.checks import check_questions
from scigram.pipelines.synthesis.computed import compute_questions
from scigram.pipelines.synthesis.exercises import convert_exercises
from scigram.pipelines.synthesis.figure_split import hold_out_diagrams
from scigram.pipelines.synthesis.generation import write_questions
from scigram.pipelines.synthesis.instructions import write_instructions
from scigram.pipelines.synthesis.labels import ask_label_questions, find_labels
from scigram.pipelines.synthesis.m3 import build_m3
from scigram.pipelines.synthesis.prompt_context import gather_hints
from scigram.pipelines.synthesis.relations import pipeline as relations
from scigram.pipelines.synthesis.release import assemble_release, collect_settings, name_models
from scigram.pipelines.synthesis.scenes import pipeline as scenes
from scigram.pipelines.synthesis.selection import select_questions
from scigram.pipelines.synthesis.splitting import choose_test_questions
from scigram.pipelines.synthesis.statistics import describe_subsets


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            *relations.create_nodes(),
            *scenes.create_nodes(),
            *_create_align_nodes(),
            *_create_vit_nodes(),
            *_create_m3_and_test_nodes(),
            *_create_release_nodes(),
        ]
    )


def _create_align_nodes() -> list[Node]:
    return [
        create_node(find_labels, ["diagrams", "ocr", "image_store"], "labels"),
        create_node(
            gather_hints,
            ["diagrams", "labels", "links", "facts", "sentences", "params:synthesis.hints"],
            "hints",
        ),
        create_node(
            write_captions,
            ["hints", "teacher", "caption_prompt", "params:synthesis.captions"],
            "caption_drafts",
        ),
        create_node(
            screen_captions,
            ["caption_drafts", "hints", "fact_checker", "params:synthesis.caption_gates"],
            "teacher_captions",
        ),
        create_node(
            compose_captions,
            [
                "diagrams",
                "figures",
                "scene_graphs",
                "params:synthesis.book_captions",
                "params:synthesis.seed",
            ],
            "book_captions",
        ),
        create_node(
            merge_captions, ["teacher_captions", "book_captions", "exact_captions"], "captions"
        ),
    ]


def _create_vit_nodes() -> list[Node]:
    verification = ["verifier", "check_prompt", "params:synthesis.checks"]
    gates = ["params:synthesis.question_gates", "params:synthesis.seed"]
    return [
        create_node(
            write_questions,
            ["hints", "teacher", "free_question_prompt", "params:synthesis.questions"],
            "question_drafts",
        ),
        create_node(
            convert_exercises,
            [
                "exercises",
                "images",
                "diagrams",
                "benchmark_questions",
                "image_store",
                "params:synthesis.exercises",
            ],
            "exercise_questions",
        ),
        create_node(
            calibrate_verifier,
            ["exercise_questions", "computed_questions", "diagrams", *verification],
            "verifier_calibration",
        ),
        create_node(
            check_questions,
            ["question_drafts", *verification, "verifier_calibration"],
            "checked_questions",
        ),
        create_node(
            ask_label_questions,
            ["labels", "image_store", "params:synthesis.labels", "params:related_labels"],
            "label_questions",
        ),
        create_node(
            compute_questions,
            ["scene_graphs", "question_generators", "params:synthesis.computed_questions"],
            "computed_questions",
        ),
        create_node(
            select_questions,
            [
                "checked_questions",
                "label_questions",
                *gates,
                "benchmark_questions",
                "computed_questions",
                "exercise_questions",
            ],
            "questions",
        ),
    ]


def _create_m3_and_test_nodes() -> list[Node]:
    tests, seed = ["held_out", "benchmark_questions"], "params:synthesis.seed"
    images = ["image_store", "image_encoder"]
    held_out_fraction = "params:synthesis.held_out_share"
    return [
        create_node(
            hold_out_diagrams,
            ["diagrams", "images", "benchmark_questions", *images, held_out_fraction],
            "held_out",
        ),
        create_node(
            choose_test_questions, ["questions", *tests, seed, "scene_graphs"], "test_questions"
        ),
        create_node(
            build_m3,
            ["train_questions", "benchmark_questions", *images, seed, "held_out", "questions"],
            "m3",
        ),
    ]


def _create_release_nodes() -> list[Node]:
    subsets = ["captions", "questions", "m3"]
    blocks = ["params:synthesis", "params:synthetic_diagrams", "params:scene_graphs"]
    return [
        create_node(
            write_instructions,
            [*subsets, "held_out", "describe_requests", "answer_prompt", "scene_graphs"],
            "instructions",
        ),
        create_node(describe_subsets, [*subsets, "scene_graphs"], "subset_statistics"),
        create_node(name_models, ["fact_writer", "teacher", "verifier"], "models_used"),
        create_node(collect_settings, blocks, "settings_used"),
        create_node(
            assemble_release,
            ["instructions", "diagrams", "models_used", "settings_used", "scene_graphs"],
            "export",
        ),
    ]
