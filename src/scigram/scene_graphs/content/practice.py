"""Practice diagrams: the book's words in a random structure, which claims nothing.

Labels are sampled independently of links and values, so only the image can answer a question.
"""

from collections.abc import Callable
from random import Random
from typing import Any

from scigram.scene_graphs.content import values
from scigram.scene_graphs.content.labels import LETTERS, LabelSampler
from scigram.scene_graphs.content.links import LINK_GENERATORS
from scigram.scene_graphs.content.vocabulary import Vocabulary
from scigram.scene_graphs.content.words import load_words
from scigram.scene_graphs.graph import DiagramType
from scigram.scene_graphs.spec import DiagramSpec, Group, Link

Fields = dict[str, Any]  # of a DiagramSpec
EASY_PROBABILITY = 0.3  # of 2 or 3 nodes; no cycle is that easy, which leaves about a quarter
MAX_NODE_COUNTS = {"chain": 7, "cycle": 8, "tree": 10, "network": 10, "flow_chart": 10}
LABEL_COUNTS = {"parts": (3, 8), "layers": (3, 7), "circuit": (2, 6)}
TITLE_PROBABILITY = 0.25
MAX_NAME_LENGTH = 14  # of the name of a group, a series or a link


def create_practice_spec(
    diagram_type: DiagramType, vocabulary: Vocabulary, random: Random
) -> DiagramSpec:
    """Return a random spec of `diagram_type` with labels from `vocabulary`, and no edit."""
    sampler = LabelSampler(vocabulary, random)
    title = ""
    if random.random() < TITLE_PROBABILITY:
        template = random.choice(load_words()["titles"])
        title = template.format(number=random.randint(1, 20), letter=random.choice(LETTERS))
    sampler.exclude_text(title)
    fields = FIELD_GENERATORS[diagram_type](diagram_type, sampler, random)
    if any(label.lower() in title.lower() for label in fields["labels"]):
        title = ""
    return DiagramSpec(diagram_type=diagram_type, title=title, **fields)


def _create_arrow_fields(diagram_type: str, sampler: LabelSampler, random: Random) -> Fields:
    if diagram_type == "cycle":
        count = random.randint(3, MAX_NODE_COUNTS["cycle"])
    elif random.random() < EASY_PROBABILITY:
        count = random.choice((2, 2, 3)) if diagram_type in ("chain", "network") else 3
    else:
        count = random.randint(4, MAX_NODE_COUNTS[diagram_type])
    labels = sampler.sample_labels(count)
    links = LINK_GENERATORS[diagram_type](count, random)
    if diagram_type != "flow_chart" and len(links) <= 6 and random.random() < 0.15:
        texts = sampler.sample_words(len(links), MAX_NAME_LENGTH)
        links = [link.model_copy(update={"text": texts[index]}) for index, link in enumerate(links)]
    has_groups = 4 <= count <= 8 and diagram_type != "cycle" and random.random() < 0.2
    groups = _create_frames(links, sampler, random) if has_groups else []
    return {"labels": labels, "links": links, "groups": groups}


def _create_frames(links: list[Link], sampler: LabelSampler, random: Random) -> list[Group]:
    """Return one or two disjoint groups, each of two or three connected nodes."""
    groups: list[Group] = []
    used: set[int] = set()
    for name in sampler.sample_words(random.randint(1, 2), MAX_NAME_LENGTH):
        pairs = [{link.source, link.target} for link in links]
        pairs = [pair for pair in pairs if not pair & used]
        if pairs:
            members = random.choice(pairs)
            members = members | random.choice([pair for pair in pairs if pair & members])
            groups.append(Group(text=name, members=tuple(sorted(members))))
            used |= members
    return groups


def _create_label_fields(diagram_type: str, sampler: LabelSampler, random: Random) -> Fields:
    return {"labels": sampler.sample_labels(random.randint(*LABEL_COUNTS[diagram_type]))}


def _create_venn_fields(diagram_type: str, sampler: LabelSampler, random: Random) -> Fields:
    names = sampler.sample_words(random.choice((2, 2, 3)), MAX_NAME_LENGTH)
    # A region is a bit mask of its sets. Each holds two labels at most, or one among three sets.
    regions = [0, *range(1, 4), *range(1, 4)] if len(names) == 2 else list(range(8))
    regions = random.sample(regions, random.randint(3, 7))
    groups = []
    for bit, name in enumerate(names):
        members = tuple(index for index, region in enumerate(regions) if region >> bit & 1)
        groups.append(Group(text=name, members=members))
    return {"labels": sampler.sample_words(len(regions), 12), "groups": groups}


def _create_table_fields(diagram_type: str, sampler: LabelSampler, random: Random) -> Fields:
    label_axis = random.choice(load_words()["label_axes"])
    sampler.exclude_text(label_axis)
    labels = sampler.sample_labels(random.randint(2, 6), allow_numbers=False)
    series = sampler.sample_words(random.randint(2, 3), 12)
    columns = [values.sample_column(len(labels), sampler) for _ in series]
    cells = tuple(zip(*columns, strict=True))
    return {"labels": labels, "series": series, "cells": cells, "label_axis": label_axis}


def _create_chart_fields(diagram_type: str, sampler: LabelSampler, random: Random) -> Fields:
    words, is_line = load_words(), diagram_type == "line_chart"
    series_count = random.choice((1, 1, 2, 2, 3) if is_line else (1, 1, 1, 1, 2, 2, 3))
    count = random.randint(4, 8) if is_line else random.randint(2, 8 if series_count == 1 else 4)
    value_axis = random.choice(words["value_axes"])
    sampler.exclude_text(value_axis)
    if random.random() < (0.85 if is_line else 0.15):
        axis = random.choice(words["ordinal_axes"])
        first, step = random.randint(*axis["first"]), random.choice(axis["steps"])
        labels = tuple(str(first + step * index) for index in range(count))
        label_axis = axis["title"]
    else:
        label_axis = random.choice(words["label_axes"]) if random.random() < 0.4 else ""
        sampler.exclude_text(label_axis)
        labels = sampler.sample_labels(count, allow_numbers=False)
    sampler.exclude_text(label_axis)
    return {
        "labels": labels,
        "series": sampler.sample_words(series_count, MAX_NAME_LENGTH) if series_count > 1 else (),
        "values": values.sample_chart_values(count, series_count, random),
        "label_axis": label_axis,
        "value_axis": value_axis,
    }


def _create_single_value_fields(diagram_type: str, sampler: LabelSampler, random: Random) -> Fields:
    sample_values, counts, value_axis = {
        "pie_chart": (values.sample_percentages, (2, 6), ""),
        "timeline": (values.sample_years, (3, 7), load_words()["date_axis"]),
        "forces": (values.sample_forces, (2, 4), load_words()["force_axis"]),
    }[diagram_type]
    labels = sampler.sample_labels(random.randint(*counts), allow_numbers=False)
    rows = sample_values(len(labels), random)
    return {"labels": labels, "values": rows, "value_axis": value_axis}


FIELD_GENERATORS: dict[str, Callable[[str, LabelSampler, Random], Fields]] = {
    **dict.fromkeys(LINK_GENERATORS, _create_arrow_fields),
    **dict.fromkeys(LABEL_COUNTS, _create_label_fields),
    "venn": _create_venn_fields,
    "table": _create_table_fields,
    **dict.fromkeys(("bar_chart", "line_chart"), _create_chart_fields),
    **dict.fromkeys(("pie_chart", "timeline", "forces"), _create_single_value_fields),
}
