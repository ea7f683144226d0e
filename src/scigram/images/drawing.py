"""The primitives of a vector drawing, in the pixel coordinates of its rendered image."""

from dataclasses import dataclass

from pydantic import BaseModel

from scigram.protocols.models import TextBox


@dataclass(frozen=True)
class ExactText(TextBox):
    """A line of text that comes from the drawing's source, and not from OCR."""


class Polyline(BaseModel, frozen=True):
    """A visible subpath, with its curves flattened."""

    points: tuple[tuple[float, float], ...]
    is_closed: bool


class VectorDrawing(BaseModel, frozen=True):
    """Its JSON is a stored format."""

    texts: tuple[ExactText, ...]
    polylines: tuple[Polyline, ...]
    is_complete: bool  # false if the source also has a bitmap, a shading or too many paths
