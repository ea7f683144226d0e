"""Find candidate images, filter them, and link them to the facts."""

from kedro.pipeline import Node, Pipeline

from scigram.pipelines.common.nodes import create_node
from scigram.pipelines.retrieval import (
    candidates,
    collection,
    filtering,
    linking,
    queries,
    report,
    support,
    web,
)
from scigram.questions.sources import store_questions


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            *_create_search_nodes(),
            *_create_filter_nodes(),
            *_create_linking_nodes(),
            *_create_selection_nodes(),
        ]
    )


def _create_search_nodes() -> list[Node]:
    return [
        create_node(
            collection.collect_images,
            ["figures", "figure_files", "image_folder", "image_store"],
            "local_images",
        ),
        create_node(
            queries.plan_queries,
            ["facts", "terms", "params:retrieval.queries"],
            ["queries", "fact_queries"],
        ),
        create_node(
            web.search_web,
            ["queries", "image_search", "params:retrieval.queries"],
            ["search_results", "hits"],
        ),
        create_node(
            web.download_results,
            ["search_results", "downloader", "params:retrieval.download"],
            "web_images",
        ),
        create_node(
            candidates.gather_candidates, ["local_images", "web_images"], "candidate_images"
        ),
    ]


def _create_filter_nodes() -> list[Node]:
    return [
        Node(
            store_questions,
            ["benchmark", "image_store"],
            "benchmark_questions",
            name="store_benchmark",
        ),
        create_node(
            filtering.find_duplicates,
            ["candidate_images", "image_store", "params:retrieval.duplicates"],
            "duplicate_images",
        ),
        create_node(
            filtering.classify_images, ["candidate_images", "diagram_classifier"], "image_kinds"
        ),
        create_node(
            filtering.match_test_images,
            [
                "candidate_images",
                "benchmark_questions",
                "image_store",
                "image_encoder",
                "params:retrieval.decontamination",
            ],
            "test_matches",
        ),
        create_node(
            filtering.screen_images,
            [
                "candidate_images",
                "duplicate_images",
                "image_kinds",
                "test_matches",
                "params:retrieval.kinds",
                "ocr",
            ],
            "screened_images",
        ),
    ]


def _create_linking_nodes() -> list[Node]:
    return [
        create_node(linking.describe_topics, ["topics", "terms"], "topic_looks"),
        create_node(
            linking.describe_images,
            ["screened_images", "ocr", "params:retrieval.queries"],
            "image_texts",
        ),
        create_node(
            linking.resolve_hits, ["hits", "search_results", "screened_images"], "query_images"
        ),
        create_node(
            linking.link_facts,
            [
                "facts",
                "fact_queries",
                "query_images",
                "screened_images",
                "image_texts",
                "topic_looks",
                "image_encoder",
                "params:retrieval.queries",
                "params:retrieval.links",
            ],
            "scored_links",
        ),
    ]


def _create_selection_nodes() -> list[Node]:
    return [
        create_node(
            support.require_support,
            ["screened_images", "scored_links", "facts", "params:retrieval.support"],
            "images",
        ),
        create_node(
            support.select_diagrams,
            ["images", "scored_links", "params:retrieval.support"],
            ["diagrams", "links"],
        ),
        create_node(
            report.list_test_copies,
            ["test_matches", "candidate_images", "benchmark_questions"],
            "test_copies",
        ),
        create_node(report.draw_test_copies, ["test_copies", "image_store"], "test_copies_figure"),
    ]
