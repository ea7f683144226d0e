"""Axis-aligned rectangles, in an image's pixels or in a PDF page's points."""

from collections.abc import Iterable
from math import hypot
from typing import Any, NamedTuple


class BoundingBox(NamedTuple):
    """The origin is the top left corner. In an image, `right` and `bottom` are exclusive."""

    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def from_object(cls, source: Any) -> BoundingBox:
        """Return the integer box of an object with `left`, `top`, `right` and `bottom`."""
        return cls(int(source.left), int(source.top), int(source.right), int(source.bottom))

    @classmethod
    def from_array(cls, pixels: Any) -> BoundingBox:
        """Return the box that covers the image array `pixels`."""
        return cls(0, 0, pixels.shape[1], pixels.shape[0])

    @classmethod
    def from_centre(cls, x: float, y: float, side: float) -> BoundingBox:
        """Return the square that is centred on (`x`, `y`), to the nearest pixel."""
        return cls(0, 0, side, side).translate(round(x - side / 2), round(y - side / 2))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    @property
    def slices(self) -> tuple[slice, slice]:
        """The row and column slices of an image array, clipped at 0."""
        left, top, right, bottom = (max(int(side), 0) for side in self)
        return slice(top, bottom), slice(left, right)

    def pad(self, margin: float) -> BoundingBox:
        """Return the box enlarged by `margin` on each side. A negative `margin` shrinks it."""
        return BoundingBox(
            self.left - margin, self.top - margin, self.right + margin, self.bottom + margin
        )

    def pad_pixels(self, margin: float) -> BoundingBox:
        """Return the box padded by `margin`, rounded to whole pixels."""
        return self.pad(round(margin))

    def translate(self, x: float, y: float) -> BoundingBox:
        return BoundingBox(self.left + x, self.top + y, self.right + x, self.bottom + y)

    def translate_into(self, bounds: BoundingBox) -> BoundingBox:
        """Return the box translated by the smallest offset that puts it inside `bounds`."""
        x = max(bounds.left - self.left, 0) + min(bounds.right - self.right, 0)
        y = max(bounds.top - self.top, 0) + min(bounds.bottom - self.bottom, 0)
        return self.translate(x, y)

    def has_horizontal_overlap(self, other: BoundingBox) -> bool:
        return self.left < other.right and other.left < self.right

    def has_vertical_overlap(self, other: BoundingBox) -> bool:
        return self.top < other.bottom and other.top < self.bottom

    def overlaps(self, other: BoundingBox) -> bool:
        return self.has_horizontal_overlap(other) and self.has_vertical_overlap(other)

    def contains(self, other: BoundingBox) -> bool:
        is_wider = self.left <= other.left and other.right <= self.right
        return is_wider and self.top <= other.top and other.bottom <= self.bottom

    def contains_centre_of(self, other: BoundingBox) -> bool:
        x, y = other.centre
        return self.left <= x <= self.right and self.top <= y <= self.bottom

    def compute_distance(self, x: float, y: float) -> float:
        """Return the Euclidean distance to the point (`x`, `y`), which is 0 inside the box."""
        return hypot(max(self.left - x, x - self.right, 0), max(self.top - y, y - self.bottom, 0))


def compute_enclosing_box(boxes: Iterable[BoundingBox]) -> BoundingBox:
    """Return the smallest box that contains all of `boxes`."""
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return BoundingBox(min(lefts), min(tops), max(rights), max(bottoms))
