"""The words, images and relations that each topic offers to its synthetic diagrams."""

from collections import defaultdict
from dataclasses import dataclass, fields
from itertools import chain
from random import Random

import pandas as pd

from scigram.core.tables import iterate_records
from scigram.scene_graphs.content.book import create_book_specs
from scigram.scene_graphs.content.relation import BookSpec, Relation
from scigram.scene_graphs.content.vocabulary import (
    Vocabulary,
    extract_phrases,
    select_training_labels,
)
from scigram.scene_graphs.spec import DiagramSpec

MAX_IMAGE_COUNT = 4  # in one spec


@dataclass(frozen=True)
class ImagePool:
    by_topic: dict[int, list[str]]
    all_images: list[str]

    def sample_images(self, topic_id: int, random: Random) -> tuple[str, ...]:
        """Return the SHA-256s of a few images: those of the topic, and then any others."""
        images = []
        for pool in (self.by_topic.get(topic_id, []), self.all_images):
            images += random.sample(pool, min(len(pool), MAX_IMAGE_COUNT))
        return tuple(dict.fromkeys(images))[:MAX_IMAGE_COUNT]


def group_by_topic(table: pd.DataFrame, column: str) -> dict[int, list[str]]:
    """Return the values of `column` for each `topic_id`, in the order of the rows."""
    groups = defaultdict(list)
    table = table[table["topic_id"].notna()]
    for topic_id, value in zip(table["topic_id"], table[column], strict=True):
        groups[int(topic_id)].append(value)
    return groups


def build_vocabularies(
    topic_ids: list[int], terms: pd.DataFrame, sentences: pd.DataFrame
) -> dict[int, Vocabulary]:
    """Return the training vocabulary of each topic, from the `term` column of `terms`."""
    topic_terms = group_by_topic(terms, "term")
    topic_sentences = group_by_topic(sentences[~sentences["is_title"]], "text")
    labels = {topic_id: select_training_labels(topic_terms[topic_id]) for topic_id in topic_ids}
    book_labels = tuple(dict.fromkeys(chain.from_iterable(labels.values())))
    vocabularies = {}
    for topic_id in topic_ids:
        phrases = extract_phrases(topic_sentences[topic_id], topic_terms[topic_id])
        vocabularies[topic_id] = Vocabulary(
            labels[topic_id], select_training_labels(phrases), book_labels
        )
    return vocabularies


def collect_book_specs(topics: pd.DataFrame, relations: pd.DataFrame) -> dict[int, list[BookSpec]]:
    """Return the book specs of each topic, largest first. A lesson's go to their first topic."""
    names = [field.name for field in fields(Relation)]
    lessons = {row.topic_id: (row.source, row.lesson) for row in topics.itertuples()}
    by_topic, by_lesson = defaultdict(list), defaultdict(list)
    for record in iterate_records(relations.loc[relations["topic_id"].isin(lessons), names]):
        relation = Relation(**record)
        by_topic[relation.topic_id].append(relation)
        by_lesson[lessons[relation.topic_id]].append(relation)
    topic_ids = dict(zip(relations["relation_id"], relations["topic_id"], strict=True))
    unique_specs: dict[DiagramSpec, list[int]] = {}
    for scope in (*by_topic.values(), *by_lesson.values()):
        for spec, relation_ids in create_book_specs(scope):
            unique_specs.setdefault(spec, relation_ids)
    specs = defaultdict(list)
    for spec, relation_ids in sorted(unique_specs.items(), key=lambda item: -len(item[1])):
        specs[topic_ids[min(relation_ids)]].append(BookSpec(spec, relation_ids))
    return specs
