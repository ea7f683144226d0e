"""Renders a Venn diagram of two or three sets."""

from math import pi
from random import Random

import cv2
import numpy as np

from scigram.scene_graphs.rendering.context import Drawing, RenderContext, RenderError
from scigram.scene_graphs.rendering.drawing import outlines
from scigram.scene_graphs.rendering.drawing.canvas import Canvas
from scigram.scene_graphs.rendering.drawing.decoration import decorate_canvas
from scigram.scene_graphs.rendering.drawing.palettes import WHITE, mix_colors, select_text_color
from scigram.scene_graphs.rendering.drawing.raster import Paint
from scigram.scene_graphs.rendering.drawing.style import choose_style, lay_out_labels
from scigram.scene_graphs.rendering.drawing.text import TextBlock, lay_out_text
from scigram.scene_graphs.spec import DiagramSpec

GRID_SIDE, GRID_RADIUS = 160, 2.6  # of the grid on which regions are searched, in set radii
LABEL_GAP = 0.65  # between labels; larger than between the lines of one


def render_venn(spec: DiagramSpec, context: RenderContext) -> Drawing:
    """Return the drawing of `spec.groups` as overlapping sets, with each label in its region."""
    if len(spec.groups) not in (2, 3):
        raise RenderError("invalid_spec")
    random, style = context.random, choose_style(spec, context)
    canvas, labels = Canvas(style, context), lay_out_labels(spec, style)
    regions: dict[tuple[int, ...], list[int]] = {}  # the labels, by the groups that they are in
    for index in range(len(labels)):
        key = tuple(i for i, group in enumerate(spec.groups) if index in group.members)
        regions.setdefault(key, []).append(index)
    outside = regions.pop((), [])
    shapes, directions = _build_sets(len(spec.groups), random)
    masks = np.zeros((len(shapes), GRID_SIDE, GRID_SIDE), np.uint8)
    for mask, shape in zip(masks, shapes, strict=True):
        cv2.fillConvexPoly(mask, ((shape / GRID_RADIUS + 1) * GRID_SIDE / 2).astype(np.int32), 1)
    scale, centres = random.uniform(5, 7), {}
    for key, members in regions.items():
        is_member = np.isin(range(len(shapes)), key)[:, None, None]
        size = _measure_column([labels[index] for index in members])
        size[1] -= LABEL_GAP  # none is needed above the first label or under the last
        centres[key], min_scale = _fit_rectangle((masks == is_member).all(axis=0), size)
        scale = max(scale, min_scale)
    _draw_sets(canvas, spec, [shape * scale for shape in shapes], directions)
    for key, members in regions.items():
        _draw_column(canvas, labels, members, centres[key] * scale, key)
    if outside:
        bounds, size = canvas.bounds, _measure_column([labels[index] for index in outside])
        x = random.choice((bounds.left + size[0] / 2, bounds.right - size[0] / 2))
        _draw_column(canvas, labels, outside, np.array([x, bounds.bottom + size[1] / 2]), ())
    if outside or random.random() < 0.15:  # without it, an outside label looks like a title
        universe = outlines.build_box_outline(canvas.bounds.pad(0.5))
        canvas.draw_polygon(universe, Paint(stroke=style.foreground, width=style.line_width))
    decorate_canvas(canvas, spec.title, allow_scenery=False)
    return canvas.build_drawing("venn", complete=("labels", "groups"))


def _build_sets(count: int, random: Random) -> tuple[list[np.ndarray], np.ndarray]:
    """Return outlines of about unit radius, and the direction in which each has its heading."""
    stretch = np.array([random.choice((1, random.uniform(1, 1.5))), 1])
    outline = outlines.UNIT_CIRCLE
    if count == 3:
        offsets = outlines.build_regular_polygon(3, random.uniform(0.5, 0.62)) * random.choice(
            (1, -1)
        )
        angles = np.arctan2(offsets[:, 1] * 2.2, offsets[:, 0])
    elif random.random() < 0.25:
        offsets = np.array([(0, -1), (0, 1)]) * random.uniform(0.45, 0.62)
        angles = np.array([-pi / 2, pi / 2])
    else:
        offsets = np.array([(-1, 0), (1, 0)]) * random.uniform(0.42, 0.58)
        angles = (np.array([-1, 1]) * 0.3 - pi / 2) * random.choice((1, 1, 1, -1))
        if random.random() < 0.2:
            outline = outlines.build_rectangle(2, 1.7, 0.4)
            offsets[:, 1] = -0.15, 0.15
            angles = np.array([-0.3 - pi / 2, pi / 2 - 0.3])
    order = random.sample(range(count), count)
    shapes = [(outline + offsets[index]) * stretch for index in order]
    return shapes, outlines.convert_polar(angles[order])


def _measure_column(labels: list[TextBlock]) -> np.ndarray:
    width, height = max(label.width for label in labels), sum(label.height for label in labels)
    return np.array([width + 0.2, height + LABEL_GAP * len(labels)])


def _fit_rectangle(mask: np.ndarray, size: np.ndarray) -> tuple[np.ndarray, float]:
    """Return the best centre in `mask` of a rectangle of `size`, and the scale at which it fits."""
    # On a grid of the rectangle's proportions it is a square, which the Chebyshev distance finds.
    grid_size = np.round(GRID_SIDE * np.sqrt(size[::-1] / size)).astype(int)
    grid = cv2.resize(
        mask.astype(np.uint8), grid_size.tolist(), interpolation=cv2.INTER_NEAREST_EXACT
    )
    distances = cv2.distanceTransform(grid, cv2.DIST_C, 3)
    candidates = np.argwhere(distances == distances.max())
    centre = candidates[len(candidates) // 2, ::-1]
    cell_size = 2 * GRID_RADIUS / grid_size
    available = 2 * max(distances.max() - 1.5, 0.1) * cell_size
    return (centre + 0.5) * cell_size - GRID_RADIUS, float((size / available).max())


def _draw_column(
    canvas: Canvas,
    labels: list[TextBlock],
    members: list[int],
    centre: np.ndarray,
    key: tuple[int, ...],
) -> None:
    """Draw the labels with the indexes `members` under each other, as members of groups `key`."""
    top = centre[1] - _measure_column([labels[index] for index in members])[1] / 2
    for index in members:
        height = labels[index].height + LABEL_GAP
        groups = [f"g{group}" for group in key]
        canvas.draw_text(f"n{index}", labels[index], (centre[0], top + height / 2), groups=groups)
        top += height


def _draw_sets(
    canvas: Canvas, spec: DiagramSpec, shapes: list[np.ndarray], directions: np.ndarray
) -> None:
    """Draw each set, with its heading on a tab that touches its outline."""
    random, style = canvas.context.random, canvas.style
    opacity, has_plain_tabs = random.choice((0, 0.15, 0.22, 0.3)), random.random() < 0.3
    swatches = style.line_swatches
    for shape, (_, rgb) in zip(shapes, swatches, strict=False):
        canvas.draw_polygon(shape, Paint(rgb, rgb, 1.5 * style.line_width + 0.04, opacity=opacity))
    for index, (shape, direction) in enumerate(zip(shapes, directions, strict=True)):
        (name, rgb), box = swatches[index], outlines.compute_bounds(shape)
        block = lay_out_text(spec.groups[index].text, style.heading_font, 14)
        rays = (shape - box.centre) / np.hypot(*(shape - box.centre).T)[:, None]
        point = shape[(rays @ direction).argmax()]
        if len(shape) < len(outlines.UNIT_CIRCLE):  # a rectangle has points only at its corners
            point = np.array([box.centre[0], box.top if direction[1] < 0 else box.bottom])
            point[0] += np.sign(direction[0]) * box.width / 3.5
        reach = (block.width * 0.3, block.height / 2 + 0.15)
        centre = tuple(point + direction / np.abs(direction).max() * reach)
        fill = mix_colors(rgb, WHITE, 0.85) if has_plain_tabs else rgb
        tab = outlines.build_box_outline(block.get_box(*centre).pad(0.3), 0.4)
        canvas.draw_polygon(tab, Paint(fill, rgb, style.line_width))
        color = select_text_color(fill)
        canvas.draw_text(
            f"g{index}", block, centre, color, role="group", shape_bbox=box, color=name
        )
