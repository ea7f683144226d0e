"""The luma channel of an image, which is the input of its perceptual hash."""

import simplejpeg
from PIL import Image

from scigram.images.decoding import is_upright, normalize_image


def read_luma(image: Image.Image, data: bytes) -> Image.Image:
    """Return `image`, which was opened from `data`, in greyscale and rotated by its EXIF tag."""
    if image.format == "JPEG":
        luma = _decode_jpeg_luma(data, image.mode)
        if luma is not None and is_upright(image, data):
            return luma
    return normalize_image(image).convert("L")


def _decode_jpeg_luma(data: bytes, mode: str) -> Image.Image | None:
    """Return the Y channel, or None if Pillow must decode `data`.

    Raises ValueError for a truncated scan, which Pillow pads with grey if an end marker follows.
    """
    colorspace = "CMYK" if mode == "CMYK" else "GRAY"
    try:
        pixels = simplejpeg.decode_jpeg(data, colorspace)
    except ValueError as error:
        if "premature end" in str(error).lower():
            raise
        return None  # viewers ignore libjpeg's other warnings
    return Image.fromarray(pixels[..., 0]) if colorspace == "GRAY" else None
