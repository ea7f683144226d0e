"""The CPU time to render a plot, and the precision, recall and CPU time of `parse_chart`."""

import io
from collections import Counter
from contextlib import suppress
from math import isclose
from random import Random
from time import process_time

import pandas as pd
from common import build_argument_parser, create_temp_directory
from PIL import Image
from results import report

from scigram.images.decoding import decode
from scigram.scene_graphs.content.practice import create_practice_spec
from scigram.scene_graphs.content.vocabulary import Vocabulary
from scigram.scene_graphs.parsing.charts.chart import parse_chart
from scigram.scene_graphs.parsing.confidence import CONFIDENT
from scigram.scene_graphs.rendering.context import RenderError
from scigram.scene_graphs.rendering.registry import render_diagram
from scigram.services.ocr import RapidOcr

PARSED_TYPES = ("bar_chart", "line_chart", "pie_chart", "table")
PLOT_TYPES = (*PARSED_TYPES, "timeline", "circuit")
TERMS = (
    "granite, basalt, ocean crust, mantle, river delta, glacier, sandstone, volcanic ash, desert, "
    "coral reef, limestone, tundra, fault line, magma, sediment, estuary, quartz, rain forest"
)
RENDER_COUNT, PARSE_COUNT = 50, 12  # of each type
TOLERANCE = 0.05


def render_samples(diagram_type):
    """Return the diagrams that are not rejected, in held-out styles."""
    vocabulary, diagrams = Vocabulary(tuple(TERMS.split(", "))), []
    for index in range(RENDER_COUNT):
        random = Random(f"{diagram_type} {index}")
        spec = create_practice_spec(diagram_type, vocabulary, random)
        with suppress(RenderError):
            diagrams.append(render_diagram(spec, random.getrandbits(32), Image.open, 512, True))
    return diagrams


def index_marks(graph):
    """Return the marks of `graph` by the texts of their category and series."""
    texts = {node.id: node.text.casefold() for node in graph.nodes}
    return {(texts[mark.category], texts.get(mark.series)): mark for mark in graph.marks}


def count_marks(diagram, ocr):
    """Return the numbers of true, parsed and correct marks of `diagram`."""
    image = Image.open(io.BytesIO(diagram.data)).convert("RGB")
    graph = parse_chart(image, ocr._recognize_lines(image))
    expected = index_marks(diagram.graph)
    parsed = index_marks(graph.select_confident(CONFIDENT)) if graph else {}
    correct = [key for key in parsed if key in expected and is_match(parsed[key], expected[key])]
    return Counter(true=len(expected), parsed=len(parsed), correct=len(correct))


def is_match(mark, expected):
    if mark.value is None or expected.value is None:
        return mark.text == expected.text
    return isclose(mark.value, expected.value, rel_tol=TOLERANCE)


def measure_real_charts(data, ocr):
    labels = pd.read_json(data / "image_kinds/labels.jsonl", lines=True).query("kind == 'chart'")
    ocr_seconds = parse_seconds = read_count = 0
    for name in labels["image"]:
        image = decode((data / "image_kinds" / name).read_bytes())
        start = process_time()
        lines = ocr._recognize_lines(image)
        middle = process_time()
        graph = parse_chart(image, lines)
        ocr_seconds += middle - start
        parse_seconds += process_time() - middle
        read_count += bool(graph and graph.select_confident(CONFIDENT).marks)
    report("Real charts with values", f"{read_count} of {len(labels)}")
    times = [f"{1000 * seconds / len(labels):.0f} ms" for seconds in (parse_seconds, ocr_seconds)]
    report("Parsing a real chart, against OCR", *times, parse_seconds / ocr_seconds, "<= 1")


def main():
    args = build_argument_parser(__doc__).parse_args()
    ocr = RapidOcr(data_root=create_temp_directory())
    for diagram_type in PLOT_TYPES:
        start = process_time()
        diagrams = render_samples(diagram_type)
        milliseconds = 1000 * (process_time() - start) / RENDER_COUNT
        report(f"Rendering a {diagram_type}", f"{milliseconds:.0f} ms", target="<= 30 ms")
        report(f"Rendered {diagram_type} specs", f"{len(diagrams)} of {RENDER_COUNT}")
        if diagram_type in PARSED_TYPES:
            counts = sum((count_marks(item, ocr) for item in diagrams[:PARSE_COUNT]), Counter())
            summary = (
                f"{counts['correct']} correct of {counts['parsed']}, of {counts['true']} drawn"
            )
            report(f"Parsed {diagram_type} values", summary)
    measure_real_charts(args.data, ocr)


if __name__ == "__main__":
    main()
