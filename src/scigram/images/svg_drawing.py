"""Extraction of an SVG's vector drawing, through a PDF.

svg2pdf resolves styles, markers and text layout with usvg, as the renderer does.
"""

import re

import pypdfium2 as pdfium
from lxml import etree

from scigram.images.bounding_box import BoundingBox
from scigram.images.drawing import VectorDrawing
from scigram.images.pdf_drawing import extract_drawing
from scigram.images.svg import get_font_options, parse_without_links, run_converter

MAX_PDF_BYTES = 20_000_000  # uncompressed; pdfium reads it without a memory limit

_CONVERTER = """
import svg2pdf_py
fonts = svg2pdf_py.FontDatabase.system()
for directory in options["font_dirs"]:
    fonts.load_fonts_dir(directory)
result = svg2pdf_py.svg_to_pdf(svg, fonts, svg2pdf_py.ConversionOptions(compress=False))
"""
_FONT_DECLARATION = re.compile(r"(?<![\w-])(font(?:-family)?\s*:)([^;}!]*)")
_GENERIC_FAMILY = re.compile(r"(?<![\w'\"-])(sans-serif|serif|monospace)(?=\s*(,|$))")


def extract_svg_drawing(data: bytes, size: tuple[int, int]) -> VectorDrawing | None:
    """Return the drawing in `data` for an image of `size` pixels, or None if conversion fails."""
    try:
        root = parse_without_links(data)
        _set_font_fallbacks(root)
        pdf = run_converter(_CONVERTER, root, get_font_options())
        if len(pdf) > MAX_PDF_BYTES:
            return None
        with pdfium.PdfDocument(pdf) as document:
            page = document[0]
            return extract_drawing(page, BoundingBox(0, 0, *page.get_size()), size)
    except ValueError, etree.XMLSyntaxError, pdfium.PdfiumError:
        return None


def _set_font_fallbacks(root: etree._Element) -> None:
    """Write the renderer's font fallbacks into `root`, since svg2pdf has no option for them."""

    def rewrite_css(css: str) -> str:
        return _FONT_DECLARATION.sub(lambda match: match[1] + _resolve_families(match[2]), css)

    root.set("font-family", root.get("font-family", "serif"))
    for element in root.iter(etree.Element):
        if families := element.get("font-family"):
            element.set("font-family", _resolve_families(families))
        if style := element.get("style"):
            element.set("style", rewrite_css(style))
        if element.tag.rpartition("}")[2] == "style":
            element.text = rewrite_css(element.text or "")


def _resolve_families(families: str) -> str:
    """Return `families`, followed by serif, with each generic family replaced by its font."""
    if families.strip() == "inherit":
        return families
    options = get_font_options()
    return _GENERIC_FAMILY.sub(
        lambda match: options[f"{match[1].replace('-', '_')}_family"], f"{families}, serif"
    )
