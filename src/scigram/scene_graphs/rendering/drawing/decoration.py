"""What surrounds a diagram: a title, a panel letter or figure number, a border or scenery."""

import numpy as np

from scigram.scene_graphs.rendering.drawing.canvas import Canvas
from scigram.scene_graphs.rendering.drawing.outlines import build_box_outline
from scigram.scene_graphs.rendering.drawing.palettes import mix_colors
from scigram.scene_graphs.rendering.drawing.raster import Paint
from scigram.scene_graphs.rendering.drawing.text import lay_out_text

MAX_DECORATED_COMPACTNESS = 7  # a more compact style needs the space for the labels


def decorate_canvas(canvas: Canvas, title: str, allow_scenery: bool = True) -> None:
    """Add random decoration around what `canvas` holds."""
    random, style = canvas.context.random, canvas.style
    if style.compactness > MAX_DECORATED_COMPACTNESS:
        return
    if title.strip():  # in a book diagram, it says what the arrows mean
        _draw_title(canvas, title)
    if random.random() < 0.1:
        number = f"{random.randint(1, 24)}.{random.randint(1, 19)}"
        text = random.choice((f"({random.choice('abcd')})", f"({random.choice('abcd')})", number))
        block, bounds = lay_out_text(text, style.font, len(text), 0.9), canvas.bounds
        x = random.choice((bounds.left + block.width / 2, bounds.centre[0]))
        canvas.draw_text("figure_number", block, (x, bounds.bottom + 1.1), role="note")
    if random.random() < 0.14:
        color = random.choice(style.swatches).rgb
        fill = random.choice((None, mix_colors(style.background, color, 0.08)))
        paint = Paint(fill, mix_colors(color, style.foreground, 0.4), style.line_width)
        outline = build_box_outline(canvas.bounds.pad(0.7), random.choice((0, 0.8)))
        canvas.draw_polygon(outline, paint, is_behind=True)
    elif allow_scenery and random.random() < 0.09:
        _draw_scenery(canvas)


def _draw_scenery(canvas: Canvas) -> None:
    """Draw faint hills under a sky, behind everything else."""
    random, style, bounds = canvas.context.random, canvas.style, canvas.bounds.pad(0.5)
    sky, *hills = (mix_colors(style.background, rgb, 0.13) for _, rgb in style.swatches[-3:])
    corners = build_box_outline(bounds)  # the first two are at the bottom
    for index, color in enumerate(hills):
        wave = np.sin(np.linspace(0, random.uniform(3, 9), 24) + random.uniform(0, 6))
        y = bounds.bottom - bounds.height * (0.25 * (index + 1) + 0.06 * wave)
        ridge = np.column_stack([np.linspace(bounds.left, bounds.right, 24), y])
        canvas.draw_polygon(np.vstack([ridge, corners[:2]]), Paint(color), is_behind=True)
    canvas.draw_polygon(corners, Paint(sky), is_behind=True)


def _draw_title(canvas: Canvas, title: str) -> None:
    random, style, bounds = canvas.context.random, canvas.style, canvas.bounds
    size = random.uniform(1.15, 1.4)
    max_characters = max(18, int(bounds.width / size / 0.55))
    block = lay_out_text(title, style.heading_font, max_characters, size)
    distance = block.height / 2 + random.uniform(0.8, 1.3)
    y = bounds.top - distance if random.random() < 0.8 else bounds.bottom + distance
    is_centred = random.random() < 0.7
    x = bounds.centre[0] if is_centred else bounds.left + block.width / 2
    color = random.choice(
        (style.foreground, mix_colors(style.swatches[0].rgb, style.foreground, 0.5))
    )
    if random.random() < 0.2:
        banner = Paint(mix_colors(style.background, style.swatches[0].rgb, 0.2))
        canvas.draw_polygon(build_box_outline(block.get_box(x, y).pad(0.3), 0.2), banner)
    canvas.draw_text(
        "title", block, (x, y), color, "centre" if is_centred else "left", role="title"
    )
