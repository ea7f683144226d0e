"""Rasterises a display list with matplotlib's Agg renderer, without a figure or artists."""

from typing import NamedTuple

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, TransformedPath
from PIL import Image

from scigram.scene_graphs.graph import Point
from scigram.scene_graphs.rendering.drawing.palettes import Rgb

SHADING_STRENGTH = 0.3  # the fraction of white at the light end of a gradient


class Paint(NamedTuple):
    fill: Rgb | None = None
    stroke: Rgb | None = None
    width: float = 0.08  # of the stroke
    is_dashed: bool = False
    opacity: float = 1.0  # of the fill
    shading: str | None = None  # "linear" or "radial"; the path must be star-shaped
    image: Image.Image | None = None  # stretched over the path's box, and clipped to the path


def rasterize_paths(
    display_list: list[tuple[Path, Paint]],
    size: tuple[int, int],
    scale: float,
    offset: Point,
    background: tuple[Rgb, Rgb],
) -> Image.Image:
    """Return the paths, scaled and translated, over a gradient from top to bottom."""
    width, height = size
    renderer = RendererAgg(width, height, 72)
    rows = np.full((height, 4), 255, np.uint8)
    rows[:, :3] = np.linspace(*background, height) * 255 + 0.5
    np.asarray(renderer.buffer_rgba()).view(np.uint32)[..., 0] = rows.view(np.uint32)
    transform = Affine2D.from_values(scale, 0, 0, -scale, offset[0], height - offset[1])
    state = GraphicsContextBase()
    state.set_snap(False)
    state.set_sketch_params(None)
    for path, paint in display_list:
        fill = paint.fill and (*paint.fill, paint.opacity)
        if paint.image:
            _draw_image(renderer, path, paint.image, transform)
        elif paint.fill and paint.shading:
            triangles, colors = _build_gradient(path, paint.fill, paint.shading)
            renderer.draw_gouraud_triangles(state, triangles, colors, transform)
            fill = None
        state.set_linewidth(paint.width * scale if paint.stroke else 0)
        if paint.stroke:
            state.set_foreground((*paint.stroke, 1.0), isRGBA=True)
            dash = max(0.35, 2.5 * paint.width) * scale
            state.set_dashes(0, [dash, 0.6 * dash] if paint.is_dashed else None)
        renderer.draw_path(state, path, transform, fill)
    return Image.frombytes("RGB", size, renderer.buffer_rgba(), "raw", "RGBX")


def _build_gradient(path: Path, color: Rgb, shading: str) -> tuple[np.ndarray, np.ndarray]:
    """Return a fan of triangles that covers `path`, and the RGBA colour of each corner."""
    points = np.asarray(path.vertices)
    low, high = points.min(axis=0), points.max(axis=0)
    triangles = np.empty((len(points) - 1, 3, 2))
    triangles[:, 0], triangles[:, 1], triangles[:, 2] = (low + high) / 2, points[:-1], points[1:]
    lightness = np.broadcast_to([1.0, 0, 0], triangles.shape[:2])
    if shading == "linear":
        lightness = (high[1] - triangles[..., 1]) / (high[1] - low[1])
    rgba = np.array([*color, 1.0])
    return triangles, rgba + (1 - rgba) * lightness[..., None] * SHADING_STRENGTH


def _draw_image(renderer: RendererAgg, path: Path, image: Image.Image, transform: Affine2D) -> None:
    points = transform.transform(path.vertices)
    left, bottom = np.floor(points.min(axis=0)).astype(int)
    right, top = np.ceil(points.max(axis=0)).astype(int)
    image = image.resize((right - left, top - bottom), Image.Resampling.BILINEAR).convert("RGBA")
    state = GraphicsContextBase()
    state.set_clip_path(TransformedPath(path, transform))
    renderer.draw_image(state, left, bottom, np.asarray(image)[::-1])
