"""Checks each scene graph against the decoded pixels, without the renderer's own variables."""

from itertools import pairwise

import cv2
import numpy as np
import pytest
import shapely
from diagram_specs import (
    NODE_LINK_TYPES,
    VECTOR_TYPES,
    create_spec,
    render_pixels,
    render_samples,
)

from scigram.images.bounding_box import BoundingBox
from scigram.scene_graphs.spec import Edit

SAMPLE_COUNT = 12
# Hue in degrees, and saturation and value from 0 to 1, each as a range.
COLOR_RANGES = {
    "red": ((-15, 12), (0.5, 1), (0.55, 1)),
    "orange": ((20, 42), (0.3, 1), (0.8, 1)),
    "yellow": ((44, 65), (0.25, 1), (0.8, 1)),
    "green": ((85, 160), (0.12, 1), (0.4, 1)),
    "blue": ((190, 232), (0.12, 1), (0.55, 1)),
    "purple": ((255, 305), (0.1, 1), (0.45, 1)),
    "pink": ((315, 350), (0.12, 0.55), (0.8, 1)),
    "brown": ((15, 40), (0.3, 1), (0.3, 0.72)),
    "gray": ((0, 360), (0, 0.13), (0.4, 0.9)),
    "white": ((0, 360), (0, 0.1), (0.92, 1)),
}


def match_color(pixels, name):
    hue, saturation, value = cv2.split(cv2.cvtColor(np.float32(pixels / 255), cv2.COLOR_RGB2HSV))
    (min_hue, max_hue), saturations, values = COLOR_RANGES[name]
    has_hue = (hue - min_hue) % 360 <= max_hue - min_hue
    return has_hue & (saturation.clip(*saturations) == saturation) & (value.clip(*values) == value)


def measure_widening(pixels, other_pixels, points):
    """Return how much wider the line is in `pixels`, in its first half and in its second."""
    rows, columns = np.nonzero(np.abs(pixels.astype(int) - other_pixels).max(axis=2) > 40)
    background = np.median(pixels[::8, ::8], axis=(0, 1))
    first, second = (np.abs(each[rows, columns] - background) for each in (pixels, other_pixels))
    line, changes = shapely.linestrings(points), shapely.points(columns + 0.5, rows + 0.5)
    gains = (first - second).sum(axis=1) * shapely.distance(line, changes) ** 2
    is_first_half = shapely.line_locate_point(line, changes, normalized=True) < 0.5
    return gains[is_first_half].sum(), gains[~is_first_half].sum()


def render_pair(spec, seed):
    counterfactual = spec.model_copy(update={"is_counterfactual": True})
    return *render_pixels(spec, seed), *render_pixels(counterfactual, seed)


def assert_differs_only_within(first, second, boxes):
    assert first.shape == second.shape
    is_different = (first != second).any(axis=2)
    assert is_different.any()
    for box in boxes:
        is_different[box.pad(20).slices] = False  # a JPEG block is 16 pixels wide
    assert not is_different.any()


@pytest.mark.parametrize("diagram_type", VECTOR_TYPES)
def test_each_text_box_is_tight_around_its_text(diagram_type):
    for spec, pixels, graph in render_samples(diagram_type, SAMPLE_COUNT):
        assert pixels.shape == (graph.height, graph.width, 3)
        assert sorted(node.text for node in graph.list_nodes("label", "category")) == sorted(
            spec.labels
        )
        luma = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(int)
        for node in graph.nodes:
            region = luma[node.bbox.pad(0.5).slices]
            outer = luma[node.bbox.pad(2).slices]
            background = np.median(np.concatenate([outer[0], outer[-1], outer[:, 0], outer[:, -1]]))
            is_text = np.abs(region - background) > 25
            sides = is_text[:3], is_text[-3:], is_text[:, :3], is_text[:, -3:]
            assert all(side.any() for side in sides), node
            assert 0.05 < is_text.mean() < 0.9, node


@pytest.mark.parametrize("diagram_type", VECTOR_TYPES)
def test_each_shape_has_its_named_color(diagram_type):
    checked_count = 0
    for _, pixels, graph in render_samples(diagram_type, SAMPLE_COUNT):
        for node in graph.nodes:
            if not node.color:
                continue
            box = BoundingBox.from_centre(*node.anchor, 16) if node.anchor else node.shape_bbox
            is_thin = diagram_type in ("venn", "forces", "layers") and not node.anchor
            min_fraction = 0.004 if is_thin else 0.1
            assert match_color(pixels[box.slices], node.color).mean() > min_fraction, node
            checked_count += 1
    assert checked_count >= SAMPLE_COUNT


@pytest.mark.parametrize("diagram_type", NODE_LINK_TYPES)
def test_each_edge_ends_nearest_to_its_own_nodes(diagram_type):
    for spec, _, graph in render_samples(diagram_type, SAMPLE_COUNT):
        assert len(graph.edges) == len(spec.links)
        for edge, link in zip(graph.edges, spec.links, strict=True):
            for point, index in ((edge.points[0], link.source), (edge.points[-1], link.target)):
                distances = {
                    node.text: min(
                        box.compute_distance(*point) for box in (node.bbox, node.shape_bbox) if box
                    )
                    for node in graph.list_nodes("label")
                }
                assert min(distances, key=distances.get) == spec.labels[index]


@pytest.mark.parametrize("diagram_type", NODE_LINK_TYPES)
def test_reversing_a_link_moves_only_its_head_to_the_other_end(diagram_type):
    for seed in range(8):
        spec = create_spec(diagram_type, seed, edit=Edit(kind="reverse_links", indexes=(0,)))
        if not spec.links[0].directed:
            continue
        pixels, graph, other_pixels, other_graph = render_pair(spec, seed + len(diagram_type) * 10)
        edge, other_edge = graph.edges[0], other_graph.edges[0]
        assert (edge.source, edge.target) == (other_edge.target, other_edge.source)
        points = np.array(edge.points)
        at_source, at_target = measure_widening(pixels, other_pixels, points)
        assert at_source < 0 < at_target
        line_box = BoundingBox(*points.min(axis=0), *points.max(axis=0))
        assert_differs_only_within(pixels, other_pixels, [line_box.pad(30)])


@pytest.mark.parametrize("diagram_type", VECTOR_TYPES)
def test_swapping_labels_changes_only_their_text_boxes(diagram_type):
    for seed in range(4):
        spec = create_spec(diagram_type, seed, edit=Edit(kind="swap_labels", indexes=(0, 1)))
        pixels, graph, other_pixels, other_graph = render_pair(spec, seed + len(diagram_type) * 10)
        assert graph.get_node("n0").text == other_graph.get_node("n1").text
        boxes = [each.get_node(name).bbox for each in (graph, other_graph) for name in ("n0", "n1")]
        assert_differs_only_within(pixels, other_pixels, boxes)


def test_arrow_lengths_follow_the_forces_in_both_images_of_a_pair():
    for seed in range(SAMPLE_COUNT):
        spec = create_spec("forces", seed, edit=Edit(kind="swap_values", indexes=(0, 1)))
        pixels, graph, other_pixels, other_graph = render_pair(spec, seed)
        assert pixels.shape == other_pixels.shape
        assert graph.marks[0].value == other_graph.marks[1].value == spec.values[0][0]
        for marks in (graph.marks, other_graph.marks):
            weakest, *_, strongest = sorted(marks, key=lambda mark: mark.value)
            lengths = [np.hypot(mark.bbox.width, mark.bbox.height) for mark in (weakest, strongest)]
            assert lengths[0] < lengths[1]


def test_a_label_is_inside_exactly_its_groups():
    checked_count = 0
    for diagram_type in ("venn", *NODE_LINK_TYPES):
        for _, _, graph in render_samples(diagram_type, SAMPLE_COUNT):
            for group in graph.list_nodes("group"):
                box = group.shape_bbox
                for node in graph.list_nodes("label"):
                    offset = np.subtract(node.bbox.centre, box.centre) / (box.width, box.height)
                    is_in_inscribed_oval = np.hypot(*offset) < 0.5
                    is_member = group.id in node.groups
                    assert box.contains(node.bbox) if is_member else not is_in_inscribed_oval
                    checked_count += 1
    assert checked_count > 100


def test_layers_are_drawn_in_their_stated_order():
    orders = set()
    for _, _, graph in render_samples("layers", 2 * SAMPLE_COUNT):
        orders.add(graph.order)
        boxes = [graph.get_node(node_id).shape_bbox for node_id in graph.sequence]
        for first, second in pairwise(boxes):
            is_ordered = {
                "top_to_bottom": first.top < second.top,
                "left_to_right": first.left < second.left,
                "outside_to_inside": first.contains(second),
            }
            assert is_ordered[graph.order]
    assert {"top_to_bottom", "outside_to_inside"} <= orders
