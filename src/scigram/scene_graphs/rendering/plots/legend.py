"""Legends: a swatch and a text for each series or slice."""

from collections.abc import Callable, Sequence
from itertools import batched
from random import Random

from scigram.images.bounding_box import BoundingBox
from scigram.scene_graphs.graph import Role
from scigram.scene_graphs.rendering.context import RenderError
from scigram.scene_graphs.rendering.plots.canvas import LEFT, Canvas
from scigram.scene_graphs.rendering.plots.text import measure_blocks, wrap_text

SWATCH_WIDTH = 26
PADDING = 5


def draw_legend(
    canvas: Canvas,
    random: Random,
    texts: Sequence[str],
    role: Role,
    draw_swatch: Callable[[int, BoundingBox], None],
) -> None:
    """Draw a legend at a side of `canvas.free_area`, and take its space from that area.

    Entry `index` has the node id `ROLE-index` and the style's colour `index`.
    """
    area, style = canvas.free_area, canvas.style
    if len(texts) > len(style.paints):
        raise RenderError("does_not_fit")
    side = random.choice(("right", "right", "top", "bottom"))
    max_width = area.width * (0.26 if side == "right" else 0.4)
    blocks = [wrap_text(text, style, max_width) for text in texts]
    text_width, text_height = measure_blocks(blocks)
    entry_width, entry_height = SWATCH_WIDTH + text_width + 2 * PADDING, text_height + PADDING
    column_count = 1 if side == "right" else int((area.width - PADDING) // entry_width)
    rows = list(batched(range(len(texts)), column_count, strict=False))
    width, height = len(rows[0]) * entry_width + PADDING, len(rows) * entry_height + PADDING
    if height > area.height * (1 if side == "right" else 0.35):
        raise RenderError("does_not_fit")
    left = area.left + (area.width - width) * random.choice((0.5, 0.5, 1))
    if side == "right":
        left = area.right - width
        top = area.top + (area.height - height) * random.choice((0, 0.2, 0.5))
        canvas.free_area = area._replace(right=left - PADDING)
    elif side == "top":
        top = area.top
        canvas.free_area = area._replace(top=top + height + PADDING)
    else:
        top = area.bottom - height
        canvas.free_area = area._replace(bottom=top - PADDING)
    if random.random() < 0.45:
        frame = BoundingBox(left, top, left + width, top + height)
        canvas.draw_box(frame, "#ffffff", stroke=random.choice(("#aaaaaa", style.foreground)))
    for index, block in enumerate(blocks):
        row, column = divmod(index, column_count)
        x = left + PADDING + column * entry_width
        y = top + PADDING / 2 + (row + 0.5) * entry_height
        swatch = BoundingBox(x, y - 7, x + SWATCH_WIDTH - 2, y + 7)
        draw_swatch(index, swatch)
        canvas.draw_text(
            block,
            (x + SWATCH_WIDTH + 3, y),
            LEFT,
            role,
            f"{role}-{index}",
            color=style.get_paint(index).name,
            shape_bbox=canvas.convert_box(swatch),
        )
