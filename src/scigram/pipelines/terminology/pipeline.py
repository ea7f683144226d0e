"""From a curriculum to its ranked terms."""

from kedro.pipeline import Node, Pipeline

from scigram.pipelines.common.nodes import create_node
from scigram.pipelines.terminology.candidates import find_candidates
from scigram.pipelines.terminology.curriculum import split_curriculum
from scigram.pipelines.terminology.filters import measure_distances, screen_candidates
from scigram.pipelines.terminology.measures import measure_candidates
from scigram.pipelines.terminology.ranking import rank_terms
from scigram.pipelines.terminology.reports import describe_terms, draw_overlap


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            create_node(
                split_curriculum,
                ["curriculum"],
                ["topics", "key_terms", "figures", "lesson_questions", "book_tables", "exercises"],
            ),
            create_node(
                find_candidates,
                ["topics", "key_terms", "language", "params:terminology.candidates"],
                ["sentences", "mentions"],
            ),
            create_node(
                measure_candidates,
                ["topics", "sentences", "mentions", "general_frequencies"],
                "term_candidates",
            ),
            create_node(
                screen_candidates,
                [
                    "term_candidates",
                    "mentions",
                    "topics",
                    "lesson_questions",
                    "params:terminology.filters",
                ],
                "screened_terms",
            ),
            create_node(
                measure_distances,
                [
                    "screened_terms",
                    "sentences",
                    "mentions",
                    "term_encoder",
                    "params:terminology.centroid",
                ],
                "term_distances",
            ),
            create_node(
                rank_terms,
                ["term_distances", "params:terminology.centroid", "params:terminology.score"],
                "terms",
            ),
            create_node(describe_terms, ["terms", "topics"], "term_statistics"),
            Node(draw_overlap, ["terms", "topics"], "term_overlap", name="draw_term_overlap"),
        ]
    )
