"""Render the bundled sample's pictures from the SVG files beside this script.

Needs ``rsvg-convert`` and the Liberation Sans font.
"""

import io
import subprocess
from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter

SOURCES = Path(__file__).resolve().parent
SAMPLE = SOURCES.parents[1] / "data" / "01_raw" / "sample"
WIDTH, HEIGHT = 800, 600


def render(svg: Path) -> Image.Image:
    """Rasterise one drawing on white."""
    command = ["rsvg-convert", "--background-color=white", str(svg)]
    png = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    return Image.open(io.BytesIO(png)).convert("RGB")


def render_folder(source: Path, target: Path) -> None:
    """Save every drawing in ``source`` as a PNG in ``target``."""
    target.mkdir(parents=True, exist_ok=True)
    for svg in sorted(source.glob("*.svg")):
        render(svg).save(target / f"{svg.stem}.png", optimize=True)


def fractal_noise(rng: np.random.Generator, cells: tuple[int, int], decay: float) -> np.ndarray:
    """Sum seven octaves of smooth noise, the coarsest on a grid of ``cells`` (rows, columns)."""
    total = np.zeros((HEIGHT, WIDTH))
    for octave in range(7):
        grid = rng.standard_normal([n * 2**octave for n in cells]).astype(np.float32)
        layer = Image.fromarray(grid).resize((WIDTH, HEIGHT), Image.Resampling.BICUBIC)
        total += np.asarray(layer) * decay**octave
    return total / total.std()


def blend(under: np.ndarray, over: np.ndarray | tuple[int, ...], share: np.ndarray) -> np.ndarray:
    """Mix ``share`` (0 to 1 for each pixel) of ``over`` into ``under``."""
    share = np.clip(share, 0, 1)[..., None]
    return under * (1 - share) + np.asarray(over) * share


def paint_volcano(scene: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Add a hazy, snow-capped cone that is lit from the left."""
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    skyline = 440 - 300 * np.exp(-np.maximum(abs(x - 450), 22) / 210)
    skyline += 2.5 * fractal_noise(rng, (1, 12), 0.55)[0]
    bearing = np.arctan2(x - 450, np.maximum(y - 110, 1))
    columns = np.clip(400 + 250 * bearing, 0, WIDTH - 1).astype(int)
    gullies = fractal_noise(rng, (3, 22), 0.62)[y, columns]
    rough = fractal_noise(rng, (20, 26), 0.75)
    ground = blend(np.array([78, 72, 74]), (240, 238, 240), (255 - y + 24 * gullies) / 18 + rough)
    light = 0.8 - 0.25 * np.tanh(2 * bearing) + 0.2 * np.gradient(gullies, axis=1) + 0.04 * rough
    ground = blend(ground * light[..., None], (150, 170, 196), 0.25 + (y - 200).clip(0) / 380)
    return blend(scene, ground, y - skyline)


def paint_landscape() -> Image.Image:
    """Make a picture that passes for a photograph, for the diagram filter to reject."""
    rng = np.random.default_rng(7)
    y = np.mgrid[:HEIGHT, :WIDTH][0]
    scene = blend(np.array([66, 118, 188]), (212, 219, 226), y / 420)
    scene = blend(scene, (244, 242, 240), 0.3 * fractal_noise(rng, (7, 3), 0.58))
    scene = paint_volcano(scene, rng)
    for level, haze in ((425, 0.55), (465, 0.3), (520, 0.05)):
        skyline = level + 13 * fractal_noise(rng, (1, 5), 0.56)[0]
        forest = blend(np.array([34, 52, 28]), (98, 104, 52), fractal_noise(rng, (14, 7), 0.7) / 3)
        forest *= 1 + 0.3 * fractal_noise(rng, (60, 70), 0.8)[..., None]
        forest = blend(forest, (150, 170, 190), haze + (y - skyline) * haze / 200)
        scene = blend(scene, forest, y - skyline)
    scene += rng.normal(0, 3, scene.shape)
    picture = Image.fromarray(scene.clip(0, 255).astype(np.uint8))
    return picture.filter(ImageFilter.GaussianBlur(0.5))


def main() -> None:
    """Write every picture of the sample."""
    images = SAMPLE / "images"
    render_folder(SOURCES / "train", images)
    render_folder(SOURCES / "test", SAMPLE / "test" / "images")
    duplicate = render(SOURCES / "train" / "animal-cell.svg").resize((600, 450))
    duplicate.save(images / "cell-membrane-nucleus-and-cytoplasm.jpg", quality=85)
    paint_landscape().save(images / "volcano-with-snowy-crater.jpg", quality=88)


if __name__ == "__main__":
    main()
