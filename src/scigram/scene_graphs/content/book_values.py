"""Tables, Venn diagrams, charts and timelines from the book's cells, quantities and dates."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import batched
from typing import Any

from scigram.scene_graphs.content.relation import BookSpec, Relation
from scigram.scene_graphs.content.words import load_words
from scigram.scene_graphs.graph import DiagramType
from scigram.scene_graphs.spec import DiagramSpec, Group

Row = list[Relation]  # cells with one `source`
MAX_ROW_COUNT = 6
MAX_COLUMN_COUNT = 3
MAX_VALUE_RATIO = 25  # of a bar chart; a shorter bar cannot be read


def create_value_specs(relations: list[Relation]) -> Iterator[BookSpec]:
    """Yield the specs of the dates, the quantities of each whole, and the cells of each table."""
    words = load_words()["book"]
    groups: dict[tuple, list[Relation]] = defaultdict(list)
    for item in relations:
        keys = {
            "date": (),
            "quantity": (item.target,),
            "cell": (item.topic_id, item.predicate, item.sentence),
        }
        if item.kind in keys:
            groups[item.kind, *keys[item.kind]].append(item)
    for (kind, *_), items in groups.items():
        if kind == "cell":
            yield from _create_table_specs(items)
            continue
        items = list({item.source: item for item in items}.values())
        if kind == "date":
            items = list({item.value: item for item in items}.values())
            fields = {"title": words["date_title"], "value_axis": load_words()["date_axis"]}
            yield from _create_charts("timeline", items, **fields)
        else:
            is_whole = (
                len(items) <= MAX_ROW_COUNT
                and abs(sum(item.value or 0 for item in items) - 100) < 0.5
            )
            title = words["quantity_title"].format(name=items[0].target)
            diagram_type: DiagramType = "pie_chart" if is_whole else "bar_chart"
            yield from _create_charts(
                diagram_type, items, title=title, value_axis=words["quantity_axis"]
            )


def _build_spec(diagram_type: DiagramType, rows: list[Row], **fields: Any) -> BookSpec:
    labels = tuple(row[0].source for row in rows)
    spec = DiagramSpec(diagram_type=diagram_type, labels=labels, **fields)
    return BookSpec(spec, [cell.relation_id for row in rows for cell in row])


def _create_charts(
    diagram_type: DiagramType, items: list[Relation], **fields: str
) -> Iterator[BookSpec]:
    """Yield charts of the positive values of `items`, without bars that are too short to read."""
    positive = [(item, item.value) for item in items if item.value and item.value > 0]
    for batch in batched(positive, MAX_ROW_COUNT, strict=False):
        min_value = max(value for _, value in batch) / MAX_VALUE_RATIO
        shown = [item for item, value in batch if value >= min_value or diagram_type != "bar_chart"]
        if len(shown) >= 2:
            values = [(item.value,) for item in shown]
            yield _build_spec(diagram_type, [[item] for item in shown], values=values, **fields)


def _create_table_specs(cells: list[Relation]) -> Iterator[BookSpec]:
    """Yield a bar chart of each numeric column, a Venn diagram, and parts of the table."""
    columns: dict[str, dict[str, Relation]] = defaultdict(dict)
    for cell in cells:
        columns[cell.target].setdefault(cell.source, cell)
    label_axis = cells[0].predicate
    for name, column in columns.items():
        items = list(column.values())
        yield from _create_charts("bar_chart", items, label_axis=label_axis, value_axis=name)
    max_cell_count = max(map(len, columns.values()))
    names = [name for name, column in columns.items() if 2 * len(column) > max_cell_count]
    for series in batched(names, MAX_COLUMN_COUNT, strict=False):
        labels = [
            label for label in columns[series[0]] if all(label in columns[name] for name in series)
        ]
        rows = [[columns[name][label] for name in series] for label in labels]
        yield from _create_venn_diagrams(rows)
        for batch in batched(rows, MAX_ROW_COUNT, strict=False):
            texts = [[cell.text for cell in row] for row in batch]
            yield _build_spec(
                "table", list(batch), series=series, cells=texts, label_axis=label_axis
            )


def _create_venn_diagrams(rows: list[Row]) -> Iterator[BookSpec]:
    """Yield a Venn diagram of the rows whose cells are all yes or no, two at most in a region."""
    booleans = load_words()["book"]["booleans"]
    region_sizes: Counter[tuple] = Counter()
    shown: list[Row] = []
    regions = []
    for row in rows:
        region = tuple(booleans.get(cell.text.lower()) for cell in row)
        if None not in region and region_sizes[region] < 2 and len(shown) < MAX_ROW_COUNT:
            region_sizes[region] += 1
            shown.append(row)
            regions.append(region)
    if len(shown) >= 3 and len(shown[0]) >= 2:
        groups = [
            Group(
                text=cell.target,
                members=tuple(i for i, region in enumerate(regions) if region[column]),
            )
            for column, cell in enumerate(shown[0])
        ]
        yield _build_spec("venn", shown, groups=groups)
