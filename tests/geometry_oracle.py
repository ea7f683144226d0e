"""Answers to questions from a graph's coordinates alone.

It reads no edge's `source` or `target`, no mark's `value` or `category`, and neither `groups` nor
`sequence`. It shares no code with the question generators.
"""

import re
from math import dist

import networkx as nx
import numpy as np

NUMBER = re.compile(r"-?[\d,]*\.?\d+")
AXES = {"left": (0, -1), "right": (0, 1), "up": (1, -1), "down": (1, 1)}


def parse_number(text):
    return float(NUMBER.search(text.replace("−", "-").replace(" ", ""))[0].replace(",", ""))


class GeometryOracle:
    def __init__(self, graph):
        self.graph = graph
        self.nodes = {node.text: node for node in graph.nodes if node.role != "note"}
        self.labels = [node.text for node in graph.list_nodes("label")]
        self.arrows, self.lines = nx.DiGraph(), nx.Graph()
        for network in (self.arrows, self.lines):
            network.add_nodes_from(self.labels)
        for edge in graph.edges:
            ends = [self._find_label_at(edge.points[index]) for index in (0, -1)]
            self.lines.add_edge(*ends, text=edge.text)
            if edge.directed:
                self.arrows.add_edge(*ends, text=edge.text, points=edge.points)

    def _find_label_at(self, point):
        def measure_distance(label):
            node = self.nodes[label]
            box = node.shape_bbox or node.bbox
            gap = min(box.compute_distance(*point), node.bbox.compute_distance(*point))
            return gap, dist(box.centre, point)

        return min(self.labels, key=measure_distance)

    def get_centre(self, text):
        return np.array(self.nodes[text].bbox.centre)

    def project_point(self, point, direction):
        axis, sign = AXES[direction]
        return sign * point[axis]

    def find_direction(self, offset):
        return max(AXES, key=lambda direction: self.project_point(offset, direction))

    def convert_percents(self, text):
        percents = [float(number) for number in re.findall(r"\d+", text)]
        return (
            np.multiply(percents, np.resize([self.graph.width, self.graph.height], len(percents)))
            / 100
        )

    def list_members(self, group):
        """Return the labels in the frame of `group`, or in the ellipse of a Venn set."""
        box = self.nodes[group].shape_bbox
        order = 2 if self.graph.diagram_type == "venn" else np.inf
        radii = np.array([box.width, box.height]) / 2
        offsets = {label: (self.get_centre(label) - box.centre) / radii for label in self.labels}
        return {label for label in offsets if np.linalg.norm(offsets[label], order) < 1}

    def list_order(self, order):
        """Return the labels in `order`, which is an `Order` of the graph or "arrows"."""
        if order == "arrows":
            return list(nx.topological_sort(self.arrows))
        points = {
            text: self.nodes[text].anchor or self.nodes[text].bbox.centre for text in self.labels
        }
        points = points or {n.text: n.bbox.centre for n in self.graph.list_nodes("category")}
        if order == "outside_to_inside":
            boxes = {text: self.nodes[text].shape_bbox for text in points}
            return sorted(points, key=lambda text: -boxes[text].width * boxes[text].height)
        if order in ("time", "scale"):
            return sorted(points, key=lambda text: self.read_value(text, None))
        return sorted(points, key=lambda text: points[text][order == "top_to_bottom"])

    def find_mark(self, category, series):
        """Return the mark of `series` that is aligned with the text `category`."""
        node = self.nodes[category]
        marks = [m for m in self.graph.marks if not series or m.series == self.nodes[series].id]
        if node.anchor:
            return min(marks, key=lambda mark: dist(mark.bbox.centre, node.anchor))
        if self.graph.diagram_type in ("pie_chart", "forces"):  # tied by colour or by a line
            return next(mark for mark in marks if mark.category == node.id)
        axis = self._find_category_axis()
        return min(marks, key=lambda mark: abs(mark.bbox.centre[axis] - node.bbox.centre[axis]))

    def _find_category_axis(self):
        boxes = np.array([node.bbox for node in self.graph.list_nodes("category")])
        spreads = np.ptp(boxes, axis=0)
        return int(min(spreads[1], spreads[3]) > min(spreads[0], spreads[2]))

    def read_text(self, category, series):
        mark = self.find_mark(category, series)
        if self.graph.diagram_type == "table":
            return next(n.text for n in self.graph.nodes if mark.bbox.contains_centre_of(n.bbox))
        return mark.text

    def read_value(self, category, series):
        """Return the printed value, or else the mark's position on the scale of the tick labels."""
        if text := self.read_text(category, series):
            return parse_number(text)
        box = self.find_mark(category, series).bbox
        ticks = [node for node in self.graph.list_nodes("note") if NUMBER.fullmatch(node.text)]
        centres = np.array([node.bbox.centre for node in ticks])
        axis = np.ptp(centres, axis=0).argmax()
        scale = np.polyfit(centres[:, axis], [parse_number(node.text) for node in ticks], 1)
        is_bar = self.graph.diagram_type == "bar_chart"
        return np.polyval(scale, (box.right, box.top)[axis] if is_bar else box.centre[axis])
