"""The plan of the synthetic diagrams: one spec for each unit of the budget."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from typing import Any

import pandas as pd

from scigram.core.cost_drivers import CostDrivers
from scigram.core.hashing import compute_digest
from scigram.core.tables import build_table
from scigram.gates import kept
from scigram.pipelines.synthesis.relations.materials import (
    ImagePool,
    build_vocabularies,
    collect_book_specs,
    group_by_topic,
)
from scigram.pipelines.synthesis.relations.options import SyntheticDiagramOptions
from scigram.scene_graphs.content.book import list_texts
from scigram.scene_graphs.content.edits import choose_edit
from scigram.scene_graphs.content.links import LINK_GENERATORS
from scigram.scene_graphs.content.practice import create_practice_spec
from scigram.scene_graphs.content.relation import BookSpec
from scigram.scene_graphs.content.vocabulary import Vocabulary, build_held_out_vocabulary
from scigram.scene_graphs.spec import DiagramSpec

COLUMNS = {
    "spec_id": "str",
    "topic_id": "int64",
    "diagram_type": "str",
    "content": "str",
    "spec": "str",
    "seed": "int64",
    "held_out": "bool",
    "relation_ids": "object",
}
ILLUSTRATED_TYPES = {*LINK_GENERATORS, "parts", "layers"}


@CostDrivers(max_rows_option="diagram_count")
def plan_diagram_specs(
    topics: pd.DataFrame,
    sentences: pd.DataFrame,
    terms: pd.DataFrame,
    key_terms: pd.DataFrame,
    relations: pd.DataFrame,
    diagrams: pd.DataFrame,
    held_out: pd.DataFrame,
    options: SyntheticDiagramOptions,
) -> pd.DataFrame:
    """Return the specs of the synthetic diagrams, which the topics with text share evenly.

    Topics take turns, and each spec is seeded by its topic and index, so a larger budget only
    appends rows. Crops come from the `diagrams` that are not `held_out`.
    """
    topic_ids = topics.loc[topics["text"].str.strip() != "", "topic_id"].tolist()
    count = options.count_diagrams(len(topic_ids))
    if not count:
        return build_table([], COLUMNS)
    all_terms = pd.concat([kept(terms), key_terms])[["topic_id", "term"]]
    book_specs = collect_book_specs(topics, kept(relations))
    book_texts = [
        text for specs in book_specs.values() for spec, _ in specs for text in list_texts(spec)
    ]
    figures = diagrams[~diagrams["sha256"].isin(held_out["sha256"])]
    planner = _Planner(
        book_specs,
        build_vocabularies(topic_ids, all_terms, sentences),
        build_held_out_vocabulary(all_terms["term"].unique(), book_texts),
        ImagePool(group_by_topic(figures, "sha256"), sorted(figures["sha256"])),
        options,
    )
    return build_table(planner.generate_rows(topic_ids, count), COLUMNS)


@dataclass
class _Planner:
    book_specs: dict[int, list[BookSpec]]
    vocabularies: dict[int, Vocabulary]
    held_out_vocabulary: Vocabulary
    images: ImagePool
    options: SyntheticDiagramOptions
    held_out_image_count: int = 0

    def generate_rows(self, topic_ids: list[int], count: int) -> Iterator[tuple]:
        """Yield `count` rows of COLUMNS."""
        for position in range(count):
            index, topic_index = divmod(position, len(topic_ids))
            topic_id = topic_ids[topic_index]
            spec_id = compute_digest(self.options.seed, topic_id, index)[:16]
            random = Random(spec_id)
            seed = random.getrandbits(31)
            if book_spec := self._select_book_spec(topic_id, index):
                spec, relation_ids = book_spec
                spec = spec.model_copy(update={"edit": choose_edit(spec, random)})
                content, held_out = "book", False
            else:
                content, held_out, relation_ids = (
                    "practice",
                    self._should_hold_out(index, random),
                    [],
                )
                spec = self._create_practice_spec(topic_id, held_out, random)
            if held_out:
                self.held_out_image_count += 2 if spec.edit else 1
            text = spec.model_dump_json(exclude_defaults=True)
            yield spec_id, topic_id, spec.diagram_type, content, text, seed, held_out, relation_ids

    def _select_book_spec(self, topic_id: int, index: int) -> BookSpec | None:
        """Return the topic's next book spec at evenly spaced indexes, while any is left."""
        specs, fraction = self.book_specs.get(topic_id, []), self.options.max_book_fraction
        used_count = math.ceil(index * fraction)
        is_due = math.ceil((index + 1) * fraction) > used_count
        return specs[used_count] if is_due and used_count < len(specs) else None

    def _should_hold_out(self, index: int, random: Random) -> bool:
        """Return True for a spec of the test. A topic's first spec is always for training."""
        is_drawn = random.random() < self.options.held_out_fraction
        has_capacity = self.held_out_image_count + 2 <= self.options.max_held_out_images
        return is_drawn and has_capacity and index > 0

    def _create_practice_spec(self, topic_id: int, held_out: bool, random: Random) -> DiagramSpec:
        diagram_types: list[Any] = sorted(self.options.weights)
        weights = [self.options.weights[name] for name in diagram_types]
        (diagram_type,) = random.choices(diagram_types, weights)
        vocabulary = self.held_out_vocabulary if held_out else self.vocabularies[topic_id]
        spec = create_practice_spec(diagram_type, vocabulary, random)
        update: dict[str, Any] = {}
        if random.random() < self.options.counterfactual_fraction:
            update["edit"] = choose_edit(spec, random)
        if diagram_type in ILLUSTRATED_TYPES and random.random() < self.options.image_fraction:
            update["images"] = self.images.sample_images(topic_id, random)
        return spec.model_copy(update=update)
