"""Mutual checks of a figure's alt text and its parsed graph. Either may have errors."""

import re

from rapidfuzz import fuzz

from scigram.pipelines.synthesis.book_captions.cleaning import get_pattern
from scigram.scene_graphs.graph import SceneGraph
from scigram.scene_graphs.parsing.confidence import is_confirmed_text

CHART_TYPES = ("line_chart", "bar_chart", "pie_chart")
MAX_UNSCALED_TEXT_COUNT = 8  # a figure with more texts and no number is not a chart
MIN_QUOTE_SIMILARITY = 75  # of 100, between a quoted word and a word that OCR read
QUOTE = re.compile(r"[“\"]([^“”\"]+)[”\"]")
WORD = re.compile(r"[^\W\d_]{4,}")
EQUATION = re.compile(r"\b([A-Za-z]\w?) ?= ?(\d+(?:\.\d+)?)")
# The axis (0 is x) and the sign of each side.
SIDES = {"left": (0, -1), "right": (0, 1), "top": (1, -1), "bottom": (1, 1)}


def demote_unconfirmed_labels(graph: SceneGraph, book_text: str) -> SceneGraph:
    """Return `graph` with confidence 0 for each text that is not confirmed, so none is quoted."""
    nodes = tuple(
        node
        if node.role == "group" or is_confirmed_text(node.text, book_text)
        else node.model_copy(update={"confidence": 0.0})
        for node in graph.nodes
    )
    return graph.model_copy(update={"nodes": nodes})


def is_contradicted(sentence: str, graph: SceneGraph) -> bool:
    """Return True if `graph` denies a chart type, quote, value or panel side in `sentence`."""
    return bool(graph.nodes) and (
        _has_wrong_chart_type(sentence, graph)
        or _has_absent_quote(sentence, graph)
        or _has_wrong_value(sentence, graph)
        or _has_wrong_panel_side(sentence, graph)
    )


def _has_wrong_chart_type(sentence: str, graph: SceneGraph) -> bool:
    stated_types = [name for name in CHART_TYPES if get_pattern(name).search(sentence)]
    if not stated_types or graph.diagram_type in stated_types:
        return False
    has_number = any(re.search(r"\d", node.text) for node in graph.nodes)
    has_many_texts = len(graph.nodes) > MAX_UNSCALED_TEXT_COUNT
    return graph.diagram_type in CHART_TYPES or (has_many_texts and not has_number)


def _has_absent_quote(sentence: str, graph: SceneGraph) -> bool:
    text = " ".join(node.text for node in graph.nodes).casefold()
    words = WORD.findall(" ".join(QUOTE.findall(sentence)).casefold())
    return any(fuzz.partial_ratio(word, text) < MIN_QUOTE_SIMILARITY for word in words)


def _has_wrong_value(sentence: str, graph: SceneGraph) -> bool:
    """Return True if `sentence` gives a symbol a value, and the figure gives it only others."""
    shown = {pair for node in graph.nodes for pair in EQUATION.findall(node.text)}
    symbols = {symbol for symbol, _ in shown}
    return any(pair[0] in symbols and pair not in shown for pair in EQUATION.findall(sentence))


def _has_wrong_panel_side(sentence: str, graph: SceneGraph) -> bool:
    """Return True if all other panel letters are farther towards the side stated for one."""
    centres = {
        node.text.strip("()").lower(): node.bbox.centre for node in graph.list_nodes("group")
    }
    for match in get_pattern("panel_side").finditer(sentence):
        letter, side = sorted((group.lower() for group in match.groups() if group), key=len)
        if letter in centres and len(centres) > 1:
            axis, sign = SIDES[side]
            margin = 0.1 * (graph.height if axis else graph.width)
            others = (centre for key, centre in centres.items() if key != letter)
            if all(sign * (other[axis] - centres[letter][axis]) > margin for other in others):
                return True
    return False
