"""Open and validate a PDF."""

import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from scigram.core.errors import UserError
from scigram.readers.files import read_bytes
from scigram.readers.pdf.lines import Line

_COMPRESSED_STREAM = re.compile(rb"/Filter\s*/FlateDecode[^>]{0,200}>>\s*stream\r?\n")
_MAX_STREAM_BYTES = 10_000_000  # upper bound on a page's content stream


class UnreadableFile(UserError):
    """A file that is rejected. `cause` is the short reason; `problem` explains it and the fix."""

    def __init__(self, path: Path, cause: str, problem: str) -> None:
        super().__init__(f"{path}: {problem}")
        self.cause, self.problem = cause, problem


@contextmanager
def open_pdf(path: Path) -> Iterator[pdfium.PdfDocument]:
    try:
        with pdfium.PdfDocument(read_bytes(path)) as document:
            yield document
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            cause, problem = "encrypted", "is encrypted. Save a copy without the password."
        else:
            cause, problem = "damaged", "is damaged or not a PDF. Download or export it again."
        raise UnreadableFile(path, cause, problem) from error


def build_scanned_error(path: Path) -> UnreadableFile:
    fix = "Add a text layer with an OCR program such as ocrmypdf."
    return UnreadableFile(path, "scanned", f"has no text, so it is probably scanned. {fix}")


def check_text_encoding(path: Path, lines: Iterable[Line]) -> None:
    """Raise UnreadableFile if less than half of the characters in `lines` are alphanumeric."""
    text = re.sub("[ ._…]", "", "".join(line.text for line in lines))  # ignores blanks to fill in
    if sum(map(str.isalnum, text)) < len(text) / 2:
        problem = "has fonts without a Unicode mapping."
        fix = "Replace its text with `ocrmypdf --force-ocr`."
        raise UnreadableFile(path, "garbled text", f"{problem} {fix}")


def check_streams(path: Path) -> None:
    """Raise UnreadableFile if a compressed stream is corrupt.

    pdfium renders the part of a corrupt page that it can decompress, and reports no error.
    """
    data = path.read_bytes()
    if b"/Encrypt" in data:  # the password is empty, since the file was opened
        return
    try:
        for match in _COMPRESSED_STREAM.finditer(data):
            stream = data[match.end() : data.find(b"endstream", match.end())]
            if stream.strip():
                zlib.decompressobj().decompress(stream, _MAX_STREAM_BYTES)
    except zlib.error as error:
        problem = "is damaged: a compressed stream is corrupt. Download or export it again."
        raise UnreadableFile(path, "damaged", problem) from error
