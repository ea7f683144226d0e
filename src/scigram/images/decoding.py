"""Decoding of image bytes to pixels. No other module opens image data."""

import io
import struct
from functools import lru_cache

import numpy as np
from PIL import ExifTags, Image, ImageCms, ImageOps

from scigram.images import svg

IMAGE_SUFFIXES = frozenset(
    {".avif", ".bmp", ".gif", ".jpeg", ".jpg", ".png", ".svg", ".tif", ".tiff", ".webp"}
)
# The exceptions that invalid or truncated image data raises.
DECODING_ERRORS = (
    OSError,
    EOFError,
    SyntaxError,
    ValueError,
    struct.error,
    Image.DecompressionBombError,
)
# An allowlist: Pillow supports many more formats, and runs Ghostscript for EPS.
_FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "BMP", "TIFF", "AVIF")


def open_image_lazily(data: bytes) -> Image.Image:
    """Return the first frame of `data`, of which only the header has been read."""
    return Image.open(
        io.BytesIO(svg.render_svg(data) if svg.is_svg(data) else data), formats=_FORMATS
    )


def decode(data: bytes) -> Image.Image:
    """Return the image as a viewer displays it: EXIF-rotated, composited on white, in sRGB."""
    return normalize_image(open_image_lazily(data))


def normalize_image(image: Image.Image) -> Image.Image:
    """Return `image` EXIF-rotated, composited on white and in sRGB. `image` may be modified."""
    profile = image.info.get("icc_profile")
    ImageOps.exif_transpose(image, in_place=True)
    image = _convert_to_8_bit(image)
    alpha = None
    if image.has_transparency_data:
        image = alpha = image.convert("RGBA")
    if image.mode not in ("L", "RGB", "CMYK"):
        image = image.convert("RGB")
    srgb_transform = (
        _build_srgb_transform(profile, image.mode) if isinstance(profile, bytes) else None
    )
    normalized = _composite_on_white(
        srgb_transform.apply(image) if srgb_transform else image.convert("RGB"), alpha
    )
    normalized.info = {}  # otherwise a saved copy would keep the ICC profile and transparency key
    return normalized


def _composite_on_white(image: Image.Image, alpha: Image.Image | None) -> Image.Image:
    if alpha is None:
        return image
    white = Image.new(image.mode, image.size, "white")
    white.paste(image, mask=alpha)
    return white


def _convert_to_8_bit(image: Image.Image) -> Image.Image:
    """Return a 16-bit or floating-point `image` scaled to 8 bits, which Pillow would clip."""
    if not image.mode.startswith(("I", "F")):
        return image
    values = np.nan_to_num(np.asarray(image))
    white = max(1.0 if image.mode == "F" else 65535.0, values.max())
    grey = (values.clip(0) * (255 / white)).round().astype(np.uint8)
    if "transparency" in image.info:
        grey[values == image.info["transparency"]] = 255
    return Image.fromarray(grey)


@lru_cache(maxsize=32)
def _build_srgb_transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """Return the transform from `profile` to sRGB, or None if `profile` is sRGB or invalid."""
    try:
        source = ImageCms.getOpenProfile(io.BytesIO(profile))
        if "sRGB" in ImageCms.getProfileDescription(source):
            return None
        target = ImageCms.createProfile("sRGB")
        # Without its cache, a transform can be shared by threads.
        return ImageCms.buildTransform(source, target, mode, "RGB", flags=ImageCms.Flags.NOCACHE)
    except ImageCms.PyCMSError:
        return None


def is_upright(image: Image.Image, data: bytes) -> bool:
    """Return True if `image` has no EXIF rotation.

    A PNG's `getexif` decodes all pixels to reach trailing chunks, so it is avoided if possible.
    """
    is_header_sufficient = image.format == "PNG" and not _has_trailing_chunks(data)
    exif = Image.Image.getexif(image) if is_header_sufficient else image.getexif()
    return bool(exif.get(ExifTags.Base.Orientation, 1) == 1)


def _has_trailing_chunks(png: bytes) -> bool:
    """Return True if a chunk that may contain EXIF data follows the last IDAT chunk."""
    start = png.rfind(b"IDAT") - 4
    while True:
        start += 12 + int.from_bytes(png[start : start + 4])
        chunk_type = png[start + 4 : start + 8]
        if chunk_type not in (b"tEXt", b"tIME") or png.startswith(b"Raw profile", start + 8):
            return chunk_type != b"IEND"


def encode_png(image: Image.Image) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "PNG", compress_level=3)
    return buffer.getvalue()


def encode_portable_image(data: bytes) -> tuple[bytes, str]:
    """Return image bytes and a suffix that decode correctly without EXIF or alpha support."""
    image = open_image_lazily(data)
    is_opaque = image.mode in ("RGB", "L", "P") and not image.has_transparency_data
    suffix = None if svg.is_svg(data) else {"JPEG": ".jpg", "PNG": ".png"}.get(image.format or "")
    if is_opaque and suffix and is_upright(image, data):
        return data, suffix
    return encode_png(normalize_image(image)), ".png"
