"""Draws the nodes, and records their shapes and colours."""

from itertools import cycle, islice
from typing import Any

import numpy as np

from scigram.scene_graphs.graph import Point
from scigram.scene_graphs.rendering.drawing import outlines
from scigram.scene_graphs.rendering.drawing.canvas import Canvas
from scigram.scene_graphs.rendering.drawing.crops import choose_crop
from scigram.scene_graphs.rendering.drawing.illustrations import (
    GEOMETRIC_KINDS,
    ORGANIC_KINDS,
    draw_illustration,
)
from scigram.scene_graphs.rendering.drawing.palettes import (
    BLACK,
    WHITE,
    Swatch,
    lighten_swatches,
    select_text_color,
)
from scigram.scene_graphs.rendering.drawing.raster import Paint
from scigram.scene_graphs.rendering.node_link.forms import SHAPES, Form
from scigram.scene_graphs.spec import DiagramSpec

MAX_SOURCE_IMAGES = 2  # decoding one costs as much as drawing the diagram


def draw_nodes(canvas: Canvas, spec: DiagramSpec, forms: list[Form], centres: np.ndarray) -> None:
    """Draw each of `forms` at its centre, as the node `n{index}`."""
    is_illustrated = forms[0].kind == "image"
    if is_illustrated:
        fields = _draw_images(canvas, spec, forms, centres)
    else:
        fields = _draw_shapes(canvas, forms, centres)
    for index, (form, centre) in enumerate(zip(forms, centres, strict=True)):
        groups = [f"g{i}" for i, group in enumerate(spec.groups) if index in group.members]
        canvas.draw_text(
            f"n{index}",
            form.label,
            tuple(centre + form.label_centre),
            alignment="left" if form.label_centre[0] else "centre",
            groups=groups,
            **fields[index],
        )


def _draw_shapes(canvas: Canvas, forms: list[Form], centres: np.ndarray) -> list[dict[str, Any]]:
    """Draw the shapes, and return the arguments of `draw_text` for each label."""
    random, style = canvas.context.random, canvas.style
    pale, white = lighten_swatches(style.swatches), [Swatch("white", WHITE)]
    swatches = random.choice(
        (pale, pale, pale[:1], pale[:2], style.swatches, style.swatches[:1], white)
    )
    has_shadow, has_black_outline = random.random() < 0.15, random.random() < 0.4
    has_outline = swatches is white or random.random() < 0.8
    fields: list[dict[str, Any]] = []
    for form, centre in zip(forms, centres, strict=True):
        if form.kind == "text":
            fields.append({})
            continue
        name, rgb = (
            swatches[len(fields) % len(swatches)] if len(swatches) > 2 else random.choice(swatches)
        )
        points, paint = form.outline + centre, canvas.create_paint(rgb)
        if has_shadow:
            canvas.draw_polygon(points + 0.16, Paint(BLACK, opacity=0.25))
        stroke = BLACK if has_black_outline else paint.stroke
        canvas.draw_polygon(points, paint._replace(stroke=stroke if has_outline else rgb))
        shape = {"shape": SHAPES.get(form.kind), "shape_bbox": outlines.compute_bounds(points)}
        fields.append({**shape, "color": name, "text_color": select_text_color(rgb)})
    return fields


def _draw_images(
    canvas: Canvas, spec: DiagramSpec, forms: list[Form], centres: np.ndarray
) -> list[dict[str, Any]]:
    """Draw crops of `spec.images` or illustrations, and return the fields of each node."""
    context, random = canvas.context, canvas.context.random
    sources = random.sample(spec.images, min(len(spec.images), MAX_SOURCE_IMAGES))
    sources = sources if random.random() < 0.7 else []
    # Beside a round crop, "the circle" would be ambiguous.
    kinds = GEOMETRIC_KINDS if not sources and random.random() < 0.35 else ORGANIC_KINDS
    shuffled_kinds = cycle(random.sample(kinds, len(kinds)))
    width, height = forms[0].image_size
    frames = [outlines.build_rectangle(width, height, radius) for radius in (0, 0.5)]
    frame = random.choice((*frames, outlines.build_oval(width, height)))
    stroke = random.choice((None, canvas.style.foreground))
    swatches = islice(cycle(canvas.style.swatches), len(forms))
    fields: list[dict[str, Any]] = []
    for form, centre, (name, rgb) in zip(forms, centres, swatches, strict=True):
        position: Point = tuple(centre + form.image_centre)
        crop = (
            choose_crop(random.choice(sources), context, width / height, 0.25) if sources else None
        )
        if crop:
            canvas.draw_polygon(frame + position, Paint(stroke=stroke, width=0.06, image=crop))
            box = outlines.compute_bounds(frame + position)
            fields.append({"shape": "image", "shape_bbox": box})
        else:
            shape, box = draw_illustration(canvas, next(shuffled_kinds), position, height / 2, rgb)
            fields.append({"shape": shape, "shape_bbox": box, "color": name})
    return fields
