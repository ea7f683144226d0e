"""From ranked terms to checked facts."""

from kedro.pipeline import Node, Pipeline

from scigram.pipelines.common.nodes import create_node
from scigram.pipelines.facts.filtering import screen_facts
from scigram.pipelines.facts.planning import plan_combinations
from scigram.pipelines.facts.selection import check_facts, select_facts
from scigram.pipelines.facts.writing import estimate_cost, write_facts


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            create_node(
                plan_combinations,
                ["topics", "sentences", "mentions", "terms", "params:facts.planning"],
                "combinations",
            ),
            Node(
                estimate_cost,
                ["combinations", "fact_prompt", "params:facts.writing"],
                "fact_cost",
                name="estimate_fact_cost",
            ),
            create_node(
                write_facts,
                ["combinations", "fact_prompt", "fact_writer", "params:facts.writing"],
                "fact_replies",
            ),
            create_node(
                screen_facts,
                ["fact_replies", "combinations", "params:facts.screening"],
                "fact_drafts",
            ),
            create_node(
                check_facts,
                ["fact_drafts", "combinations", "fact_checker", "params:facts.checking"],
                "fact_support",
            ),
            create_node(
                select_facts,
                ["fact_drafts", "fact_support", "combinations", "terms", "params:facts.selection"],
                "facts",
            ),
        ]
    )
