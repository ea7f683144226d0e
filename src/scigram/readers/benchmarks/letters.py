"""Draw AI2D's letters: over their labels (masked), or next to them (visible)."""

from collections.abc import Sequence

from PIL import Image, ImageDraw, ImageFont, ImageStat

Box = tuple[float, float, float, float]  # left, top, right, bottom
Corners = Sequence[Sequence[str]]  # x and y, as unparsed JSON numbers

_OUTLINE_COLOR = "#c00000"
_LETTER_HEIGHT_RANGE = (13, 40)


def draw_letters(
    image: Image.Image, letters: Sequence[tuple[str, Corners]], masked: bool
) -> Image.Image:
    """Return a copy of `image` with `letters`: each a letter and two corners of its label."""
    result = image.copy()
    draw = ImageDraw.Draw(result)
    boxes = [_build_box(corners) for _, corners in letters]
    # Every box is drawn before any letter, as labels may overlap.
    for box in boxes:
        draw.rectangle(box, fill="white" if masked else None, outline=_OUTLINE_COLOR)
    occupied = list(boxes)
    for (letter, _), box in zip(letters, boxes, strict=True):
        height = min(max(box[3] - box[1], _LETTER_HEIGHT_RANGE[0]), _LETTER_HEIGHT_RANGE[1])
        font = ImageFont.load_default(height)
        if not masked:
            box = _choose_marker_box(box, (font.getlength(letter) + 4, height), occupied, image)
            occupied.append(box)
            draw.rectangle(box, fill="white", outline=_OUTLINE_COLOR)
        centre = ((box[0] + box[2]) / 2, (box[1] + box[3]) / 2)
        draw.text(centre, letter, fill="black", font=font, anchor="mm")
    return result


def _build_box(corners: Corners) -> Box:
    xs, ys = zip(*(map(float, corner) for corner in corners), strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def _choose_marker_box(
    label: Box, size: tuple[float, float], occupied: list[Box], image: Image.Image
) -> Box:
    """Return the box adjacent to `label` that overlaps `occupied` least, then the least detail."""
    left, top, right, bottom = label
    width, height = size
    corners = [(left - width, top), (right, top)]
    corners += [(x, y) for y in (top - height, bottom) for x in (left, right - width)]
    inside = [
        (max(min(x, image.width - width), 0), max(min(y, image.height - height), 0))
        for x, y in corners
    ]
    candidates = [(x, y, x + width, y + height) for x, y in inside]

    def compute_occlusion(marker: Box) -> tuple[int, float]:
        contrast = ImageStat.Stat(image.crop(marker).convert("L")).stddev[0]
        return round(sum(_compute_overlap_area(marker, box) for box in occupied)), contrast

    return min(candidates, key=compute_occlusion)


def _compute_overlap_area(first: Box, second: Box) -> float:
    width = min(first[2], second[2]) - max(first[0], second[0])
    height = min(first[3], second[3]) - max(first[1], second[1])
    return max(width, 0) * max(height, 0)
