from kedro.pipeline import Node, Pipeline

from scigram.pipelines.common.nodes import create_node
from scigram.pipelines.documents.answering import choose_open_questions, write_answers
from scigram.pipelines.documents.claims import check_claims, screen_claims, write_claims
from scigram.pipelines.documents.filtering import screen_questions
from scigram.pipelines.documents.judging import compare_judges, judge_answers, mark_answers
from scigram.pipelines.documents.parsing import parse_papers
from scigram.pipelines.documents.reasoning import check_answers, write_reasoning
from scigram.pipelines.documents.records import store_records
from scigram.pipelines.documents.regrounding import reground
from scigram.pipelines.documents.release import (
    assemble_paper_release,
    count_samples,
    name_paper_models,
)
from scigram.pipelines.documents.routing import route_claims, view_claims
from scigram.pipelines.documents.studies import classify_papers, select_studies
from scigram.pipelines.documents.units import build_units, read_visuals
from scigram.scoring.accuracy import compute_accuracies
from scigram.scoring.paired import compare_models

STYLE, CONTEXT = "params:documents.style", "params:documents.context"


def create_pipeline() -> Pipeline:
    """Steps 1 to 7."""
    return Pipeline(
        [
            *_create_unit_nodes(),
            *_create_claim_nodes(),
            *_create_question_nodes(),
            *_create_release_nodes(),
        ]
    )


def create_judged_evaluation() -> Pipeline:
    """Step 9. The registry puts training before it."""
    answering, judging = "params:paper_evaluation.answering", "params:paper_evaluation.judging"
    outside = ["open_questions", "image_store", "open_answer_prompt"]
    student = ["paper_tuned_models", "paper_student"]
    judges = ["judge", "second_judge", "judge_prompt"]
    tests = "paper_test_questions"
    return Pipeline(
        [
            create_node(
                choose_open_questions,
                ["paper_samples", "paper_instructions", *outside, answering],
                tests,
            ),
            create_node(write_answers, [tests, *student, answering, CONTEXT], "paper_answers"),
            create_node(judge_answers, ["paper_answers", *judges, judging], "judged_answers"),
            create_node(mark_answers, ["judged_answers"], "paper_predictions"),
            create_node(compare_judges, ["judged_answers"], "judge_agreement"),
            Node(
                compute_accuracies, ["paper_predictions"], "paper_scores", name="score_open_answers"
            ),
            Node(
                compare_models,
                ["paper_predictions"],
                "paper_comparisons",
                name="compare_open_answers",
            ),
        ]
    )


def _create_unit_nodes() -> list[Node]:
    parsed = ["paper_files", "paper_elements"]
    return [
        create_node(parse_papers, ["papers", "paper_parser"], parsed),
        create_node(store_records, ["figure_records", "image_store"], "record_elements"),
        create_node(classify_papers, [*parsed, "teacher", "study_prompt"], "paper_kinds"),
        create_node(
            select_studies,
            ["paper_kinds", "paper_elements", "record_elements", "params:documents.studies"],
            ["studies", "study_elements"],
        ),
        create_node(build_units, ["study_elements", "params:documents.units"], "context_units"),
        create_node(read_visuals, ["context_units", "study_elements", "ocr"], "unit_visuals"),
    ]


def _create_claim_nodes() -> list[Node]:
    writing = ["teacher", "grounded_claim_prompt", "free_claim_prompt", STYLE]
    viewing = ["unit_visuals", "teacher", "grounding_prompt"]
    return [
        create_node(
            write_claims,
            ["context_units", "unit_visuals", *writing, "params:documents.claims"],
            "claim_drafts",
        ),
        create_node(check_claims, ["claim_drafts", "fact_checker"], "checked_claims"),
        create_node(
            screen_claims, ["checked_claims", "params:documents.claim_gates"], "supported_claims"
        ),
        create_node(view_claims, ["supported_claims", *viewing], "claim_views"),
        create_node(
            route_claims,
            ["supported_claims", "claim_views", STYLE, "params:documents.routing"],
            "claims",
        ),
    ]


def _create_question_nodes() -> list[Node]:
    writing = ["teacher", "grounded_reasoning_prompt", "free_reasoning_prompt", STYLE]
    return [
        create_node(
            write_reasoning,
            ["claims", "unit_visuals", *writing, "params:documents.reasoning"],
            "reasoning_drafts",
        ),
        create_node(
            check_answers, ["reasoning_drafts", "fact_checker", STYLE], "checked_reasoning"
        ),
        create_node(
            screen_questions,
            ["checked_reasoning", "studies", "params:documents.question_gates"],
            "paper_questions",
        ),
        create_node(
            reground,
            ["paper_questions", "study_elements", "paper_student", "paper_answer_prompt", CONTEXT],
            ["paper_samples", "paper_instructions"],
        ),
    ]


def _create_release_nodes() -> list[Node]:
    steps = ["studies", "context_units", "claims", "paper_questions", "paper_samples"]
    made_of = ["paper_instructions", "studies", "study_elements", "paper_models_used"]
    return [
        create_node(count_samples, steps, "paper_statistics"),
        create_node(name_paper_models, ["teacher", "fact_checker"], "paper_models_used"),
        create_node(assemble_paper_release, [*made_of, "params:documents"], "paper_export"),
    ]
