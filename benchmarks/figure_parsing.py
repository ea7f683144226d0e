"""How accurate are the parser's directed edges, and what does parsing cost next to OCR?

figure_parsing_edges.csv has model-labelled edges of real figures, with each node named by the start
of its text.
"""

import time
from collections import Counter
from pathlib import Path
from random import Random

import pandas as pd
import pygraphviz
from common import BOOKS, build_argument_parser, get_book_directory, read_book_figures
from results import report

from scigram.images.decoding import decode
from scigram.images.svg import is_svg
from scigram.images.svg_drawing import extract_svg_drawing
from scigram.scene_graphs.parsing.confidence import CONFIDENT
from scigram.scene_graphs.parsing.figure import parse_figure
from scigram.services.image_store import ImageStore
from scigram.services.ocr import RapidOcr

GRAPHVIZ_COUNT, SVG_COUNT, FIGURES_PER_BOOK = 100, 30, 8
WORDS = (
    "algae,beetle,comet,crater,delta,eagle,fungus,granite,heron,insulin,kelp,lizard,mantle,nebula,"
    "otter,pollen,quartz,rabbit,salmon,tundra,acid rain,red giant,sea urchin,food source"
)


def draw_with_graphviz(seed, file_format="png"):
    """Return Graphviz's image of a random connected graph, and the graph's edges."""
    random = Random(seed)
    labels = random.sample(WORDS.split(","), random.randint(4, 10))
    pairs = [(random.choice(labels[:index]), labels[index]) for index in range(1, len(labels))]
    pairs += [tuple(random.sample(labels, 2)) for _ in range(random.randint(0, 4))]
    edges = list({frozenset(pair): pair for pair in pairs}.values())
    graph = pygraphviz.AGraph(
        directed=True, rankdir=random.choice(["TB", "LR", "BT"]), overlap="false", splines="true"
    )
    graph.node_attr.update(
        shape=random.choice(["box", "box", "ellipse", "ellipse", "diamond", "plaintext"]),
        fontname=random.choice(["Times", "Helvetica"]),
    )
    if graph.node_attr["shape"] != "plaintext" and random.random() < 0.5:
        graph.node_attr.update(style="filled", fillcolor=random.choice(["lightblue", "wheat"]))
    graph.edge_attr.update(arrowhead=random.choice(["normal", "normal", "vee", "empty"]))
    graph.add_edges_from(edges)
    program = random.choice(["dot", "dot", "neato", "circo"])
    return graph.draw(format=file_format, prog=program), edges


def generate_labelled_figures(data):
    labels = pd.read_csv(Path(__file__).with_name("figure_parsing_edges.csv"))
    for file, rows in labels.groupby("file"):
        edges = list(zip(rows["source"], rows["target"], strict=True))
        yield (data / "textbooks" / file).read_bytes(), edges


def is_same_node(text, name):
    text, name = text.casefold(), name.casefold()
    return text == name or (len(name) > 5 and text.startswith(name))


def count_edges(samples, store, ocr, use_drawing=True):
    """Return the counts of correct, parsed and expected edges, and of complete graphs."""
    counts = Counter()
    for data, expected in samples:
        (lines,) = ocr.read([store.put(data)])
        image = decode(data)
        drawing = extract_svg_drawing(data, image.size) if use_drawing and is_svg(data) else None
        graph = parse_figure(image, lines, "", drawing).select_confident(CONFIDENT)
        texts = {node.id: node.text for node in graph.nodes}
        parsed = [(texts[edge.source], texts[edge.target]) for edge in graph.edges if edge.directed]
        correct = sum(
            any(all(map(is_same_node, a, b, strict=True)) for a in parsed) for b in expected
        )
        counts.update(correct=correct, parsed=len(parsed), expected=len(expected))
        if "edges" in graph.complete:
            counts.update(complete=1, exact=int(correct == len(parsed) == len(expected)))
    return counts


def report_edges(name, counts, targets=("", "")):
    for measure, key, target in zip(
        ("precision", "recall"), ("parsed", "expected"), targets, strict=True
    ):
        fraction = counts["correct"] / max(counts[key], 1)
        value = f"{fraction:.3f} ({counts['correct']} of {counts[key]})"
        report(f"Edge {measure}, {name}", value, target=target)
    report(f"Complete graphs that are exact, {name}", f"{counts['exact']} of {counts['complete']}")


def report_cost(data, ocr):
    """Report the CPU time of parsing and of OCR, on a sample of each book's figures with text."""
    parse_seconds, ocr_seconds = [], []
    for book in BOOKS:
        paths = read_book_figures(get_book_directory(data, book))["path"]
        for path in paths.sample(FIGURES_PER_BOOK, random_state=0):
            image = decode(path.read_bytes())
            start = time.process_time()
            lines = ocr._recognize_lines(image)  # not from the journal
            middle = time.process_time()
            parse_figure(image, lines, "")
            if lines:
                ocr_seconds.append(middle - start)
                parse_seconds.append(time.process_time() - middle)
    report(
        f"CPU time to parse one of {len(ocr_seconds)} figures, against its OCR",
        f"{sum(parse_seconds) / len(ocr_seconds):.2f} s",
        f"{sum(ocr_seconds) / len(ocr_seconds):.2f} s",
        f"{sum(parse_seconds) / sum(ocr_seconds):.2f}x",
        "<= 1x",
    )


def main():
    args = build_argument_parser(__doc__).parse_args()
    store, ocr = ImageStore(data_root=args.work), RapidOcr(data_root=args.work)
    counts = count_edges(map(draw_with_graphviz, range(GRAPHVIZ_COUNT)), store, ocr)
    report_edges("Graphviz", counts, (">= 0.97", ">= 0.80"))
    svgs = [draw_with_graphviz(GRAPHVIZ_COUNT + index, "svg") for index in range(SVG_COUNT)]
    report_edges("Graphviz SVGs", count_edges(svgs, store, ocr))
    report_edges("Graphviz SVGs, from pixels", count_edges(svgs, store, ocr, use_drawing=False))
    report_edges("real figures", count_edges(generate_labelled_figures(args.data), store, ocr))
    report_cost(args.data, ocr)


if __name__ == "__main__":
    main()
