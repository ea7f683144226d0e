"""Renders a cross-section, with labels inside its layers, on leader lines or in a legend."""

from itertools import cycle, islice
from typing import Any

import numpy as np
import shapely

from scigram.scene_graphs.rendering.context import Drawing, RenderContext
from scigram.scene_graphs.rendering.drawing import outlines
from scigram.scene_graphs.rendering.drawing.canvas import Canvas
from scigram.scene_graphs.rendering.drawing.decoration import decorate_canvas
from scigram.scene_graphs.rendering.drawing.leader_lines import draw_leader_labels
from scigram.scene_graphs.rendering.drawing.palettes import (
    BLACK,
    Swatch,
    lighten_swatches,
    mix_colors,
    select_text_color,
)
from scigram.scene_graphs.rendering.drawing.raster import Paint
from scigram.scene_graphs.rendering.drawing.sections import Section, build_bands, build_rings
from scigram.scene_graphs.rendering.drawing.style import choose_style, lay_out_labels
from scigram.scene_graphs.rendering.drawing.text import TextBlock
from scigram.scene_graphs.spec import DiagramSpec

BAND_KINDS = ("flat", "flat", "strata", "strata", "strata", "pyramid", "pyramid", "columns")
RING_KINDS = ("rings", "rings", "blob", "dome", "wedge", "wedge")
GRAIN_COUNT = 14  # in a textured layer


def render_layers(spec: DiagramSpec, context: RenderContext) -> Drawing:
    """Return the drawing of `spec.labels` as layers, from the top, the left or the outside."""
    random, style, count = context.random, choose_style(spec, context), len(spec.labels)
    canvas, labels = Canvas(style, context), lay_out_labels(spec, style)
    kind = random.choice(BAND_KINDS + RING_KINDS)
    is_inside = random.random() < 0.5
    thicknesses = np.array([random.uniform(1, 2) for _ in labels])
    thicknesses *= (
        (random.uniform(12, 20) if kind in BAND_KINDS else 8)
        / thicknesses.sum()
        * min(1, count / 4)
    )
    min_thicknesses = [label.height + 0.9 if is_inside else 1.1 for label in labels]
    thicknesses = np.maximum(thicknesses, min_thicknesses)
    if kind in BAND_KINDS:
        width = max(random.uniform(8, 17), is_inside * max(label.width + 2 for label in labels))
        section = build_bands(kind, thicknesses, width, random)
    else:
        section = build_rings(kind, thicknesses, random)
    pale = lighten_swatches(style.swatches)
    palette = pale if count <= len(pale) and random.random() < 0.55 else style.swatches
    swatches = list(islice(cycle(palette), count))
    is_inside = is_inside and _can_hold_labels(section, labels)
    has_texture = kind in ("flat", "strata") and not is_inside and random.random() < 0.6
    fields = _draw_section(canvas, section, swatches, has_texture)
    if is_inside:
        for index, (label, centre) in enumerate(zip(labels, section.centres, strict=True)):
            color = select_text_color(swatches[index].rgb)
            canvas.draw_text(f"n{index}", label, tuple(centre), color, **fields[index])
    elif count <= len(palette) and random.random() < 0.15:
        _draw_legend(canvas, labels, swatches, fields)
    else:
        clearances = np.full(count, 0.5)
        draw_leader_labels(canvas, labels, section.anchors, clearances, section.side, fields)
    decorate_canvas(canvas, spec.title, allow_scenery=False)  # hills look like more layers
    sequence = [f"n{index}" for index in range(count)]
    return canvas.build_drawing(
        "layers", sequence=sequence, order=section.order, complete=("labels",)
    )


def _can_hold_labels(section: Section, labels: list[TextBlock]) -> bool:
    """Return True if each label fits in the visible region of its layer."""
    polygons = [shapely.polygons(outline) for outline in section.outlines]
    pairs = zip(labels, section.centres, strict=True)
    boxes = [shapely.box(*label.get_box(*centre).pad(0.1)) for label, centre in pairs]
    is_covered = shapely.intersects(polygons[1:], boxes[:-1]).any()
    return shapely.contains(polygons, boxes).all() and not is_covered


def _draw_section(
    canvas: Canvas, section: Section, swatches: list[Swatch], has_texture: bool
) -> list[dict[str, Any]]:
    """Draw the layers, and return the fields of their nodes."""
    random = canvas.context.random
    fields = []
    for outline, (name, rgb) in zip(section.outlines, swatches, strict=True):
        canvas.draw_polygon(outline, canvas.create_paint(rgb, is_shaded=False))
        fields.append({"shape_bbox": outlines.compute_bounds(outline), "color": name})
        if has_texture and random.random() < 0.6:
            grain = outlines.UNIT_CIRCLE[::6] * random.choice(
                ((0.1, 0.1), (0.35, 0.05), (0.25, 0.16))
            )
            paint = Paint(mix_colors(rgb, BLACK, 0.2))
            for column in random.sample(range(1, len(outline) // 2 - 1), GRAIN_COUNT):
                upper, lower = outline[column], outline[-1 - column]
                canvas.draw_polygon(
                    grain + upper + (lower - upper) * random.uniform(0.2, 0.8), paint
                )
    return fields


def _draw_legend(
    canvas: Canvas, labels: list[TextBlock], swatches: list[Swatch], fields: list[dict[str, Any]]
) -> None:
    """Draw a column of colour samples and `labels` to the right of the section."""
    bounds = canvas.bounds
    x, y = bounds.right + 1.8, bounds.centre[1] - sum(label.height + 0.5 for label in labels) / 2
    for index, (label, swatch) in enumerate(zip(labels, swatches, strict=True)):
        y += (label.height + 0.5) / 2
        sample = outlines.build_rectangle(1.3, 1.1) + np.array([x, y])
        canvas.draw_polygon(sample, canvas.create_paint(swatch.rgb, is_shaded=False))
        centre = x + 1.1 + label.width / 2, y
        canvas.draw_text(f"n{index}", label, centre, alignment="left", **fields[index])
        y += (label.height + 0.5) / 2
