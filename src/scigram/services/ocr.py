"""Text recognition with RapidOCR, whose wheel contains its models."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from importlib.metadata import version
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageOps
from pydantic import TypeAdapter

from scigram.core.errors import UserError
from scigram.core.threads import count_cores, map_in_threads
from scigram.images.decoding import decode
from scigram.protocols.models import TextBox
from scigram.services.base import Service
from scigram.services.rotated_text import (
    may_have_rotated_text,
    merge_rotated_lines,
    restore_rotated_lines,
)
from scigram.storage.images import read_image

logger = logging.getLogger(__name__)

type Recognizer = Callable[[Image.Image], list[TextBox]]

BOXES_ADAPTER = TypeAdapter(list[TextBox])
# An image's longer side is scaled into this range: small text needs the minimum, and time and
# memory grow with the square of the maximum.
SIDE_RANGE = (736, 1280)
MAX_CONCURRENT_IMAGES = 4  # each takes about 0.3 GB
SETTINGS = {
    "Global.log_level": "error",
    "Global.use_cls": False,  # diagrams are upright, and this model sometimes flips short labels
    "Global.use_vertical_padding": False,
    "Det.limit_side_len": 32,  # or a long strip would be enlarged until its height is 736
}


class RapidOcr(Service):
    def identity(self) -> dict[str, Any]:
        # Patch releases ship the same models, so they share journal keys.
        major, minor, *_ = version("rapidocr").split(".")
        return {**super().identity(), "revision": f"{major}.{minor}.0", "sides": SIDE_RANGE}

    @cached_property
    def engine(self) -> Any:
        import onnxruntime
        from rapidocr import RapidOCR

        onnxruntime.disable_telemetry_events()
        threads = max(count_cores() // MAX_CONCURRENT_IMAGES, 1)
        return RapidOCR(
            params=SETTINGS | {"EngineConfig.onnxruntime.intra_op_num_threads": threads}
        )

    def read(self, images: Sequence[str]) -> list[list[TextBox]]:
        results = self.journalled(
            images, self._read_images, "Reading labels", "images", namespace="_read"
        )
        lines = dict(zip(images, map(BOXES_ADAPTER.validate_json, results), strict=True))
        if rotated := [image for image in lines if may_have_rotated_text(lines[image])]:
            results = self.journalled(
                rotated, self._read_rotated, "Reading axis titles", "images", namespace="_rotated"
            )
            for image, result in zip(rotated, results, strict=True):
                lines[image] = merge_rotated_lines(
                    lines[image], BOXES_ADAPTER.validate_json(result)
                )
        return [lines[image] for image in images]

    def _read_images(self, images: dict[str, str]) -> Iterator[dict[str, bytes]]:
        return self._generate_results(self._recognize_lines, images)

    def _read_rotated(self, images: dict[str, str]) -> Iterator[dict[str, bytes]]:
        return self._generate_results(self._recognize_rotated_lines, images)

    def _generate_results(
        self, recognize: Recognizer, images: dict[str, str]
    ) -> Iterator[dict[str, bytes]]:
        with _translate_engine_errors():
            _ = self.engine  # loaded once, before the threads access it
        read_lines = partial(self._try_recognize_lines, recognize)
        results = map_in_threads(read_lines, images.values(), MAX_CONCURRENT_IMAGES)
        for key, lines in zip(images, results, strict=True):
            yield {key: BOXES_ADAPTER.dump_json(lines)}

    def _try_recognize_lines(self, recognize: Recognizer, sha256: str) -> list[TextBox]:
        """Return the text lines, or [] if the image fails twice while a test image succeeds."""
        data = read_image(self.data_root, sha256)
        with suppress(Exception):
            return recognize(decode(data))
        with _translate_engine_errors():
            self._recognize_lines(_draw_test_image())
        try:
            return recognize(decode(data))
        except Exception as error:
            logger.warning(
                "OCR fails on %s, which counts as unlabelled: %s", sha256, _describe_cause(error)
            )
            return []

    def _recognize_rotated_lines(self, image: Image.Image) -> list[TextBox]:
        lines = self._recognize_lines(image.transpose(Image.Transpose.ROTATE_270))
        return restore_rotated_lines(lines, image.height)

    def _recognize_lines(self, image: Image.Image) -> list[TextBox]:
        scale = np.clip(max(image.size), *SIDE_RANGE) / max(image.size)
        width, height = (max(round(side * scale), 1) for side in image.size)
        # The detector works in cells of 32 pixels, and would stretch the image to fit them.
        padding = (0, 0, -width % 32, -height % 32)
        output = self.engine(ImageOps.expand(image.resize((width, height)), padding, "white"))
        lines = zip(output.txts, output.scores, output.boxes, strict=True) if output else ()
        return [
            _build_text_box(text, score, (corners / scale).clip(0, image.size))
            for text, score, corners in lines
        ]


def _build_text_box(text: str, confidence: float, corners: np.ndarray) -> TextBox:
    (left, top), (right, bottom) = corners.min(axis=0), np.ceil(corners.max(axis=0))
    return TextBox(text.strip(), float(confidence), int(left), int(top), int(right), int(bottom))


def _draw_test_image() -> Image.Image:
    image = Image.new("RGB", (SIDE_RANGE[1],) * 2, "white")
    ImageDraw.Draw(image).text((40, 40), "Nucleus", "black", font_size=40)
    return image


@contextmanager
def _translate_engine_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise UserError(
            f"OCR does not work: {_describe_cause(error)}. Free some memory, or install rapidocr "
            "and onnxruntime again. The same command resumes."
        ) from error


def _describe_cause(error: BaseException) -> str:
    error = error.__cause__ or error  # RapidOCR's own message is a traceback
    return " ".join(f"{type(error).__name__}: {error}".split()).rstrip(".")
