"""Read MinerU's output for a paper."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import dropwhile
from pathlib import Path

from pydantic import ValidationError

from scigram.core.limits import read_limited_bytes
from scigram.images.decoding import DECODING_ERRORS, decode
from scigram.readers.files import read_text
from scigram.readers.papers.body import CITED_SENTENCE_END
from scigram.readers.papers.checks import check_page_count
from scigram.readers.papers.elements import Element, ElementKind, Paper
from scigram.readers.papers.labels import parse_caption_label
from scigram.readers.papers.mineru_blocks import Block, convert_markdown_to_text, parse_blocks
from scigram.readers.papers.sections import assign_sections
from scigram.readers.papers.visuals import stack_images
from scigram.readers.pdf.files import UnreadableFile
from scigram.readers.pdf.images import encode_jpeg

_VISUAL_TYPES = ("image", "chart", "table")
_TEXT_TYPES = ("text", "doc_title", "paragraph_title", "equation", "list", "code")


def read_mineru(path: Path, max_pages: int) -> Paper:
    try:
        blocks = parse_blocks(read_text(path))
    except ValidationError as error:
        problem = f"is truncated or not MinerU's output ({error.errors()[0]['msg']})."
        raise UnreadableFile(path, "damaged", f"{problem} Run MinerU again.") from error
    page_count = max((block.page_idx + 1 for block in blocks), default=0)
    check_page_count(path, page_count, max_pages)
    elements = _merge_split_paragraphs(list(_iter_elements(blocks, path)))
    title = next((element.text for element in elements if element.kind == "heading"), "")
    return Paper(title, page_count, assign_sections(elements))


def _iter_elements(blocks: list[Block], path: Path) -> Iterator[Element]:
    """Yield the elements. MinerU may split a figure into panels; only the last has the caption."""
    panels: list[Block] = []
    for block in blocks:
        if block.type in _VISUAL_TYPES:
            panels = [
                panel
                for panel in panels
                if panel.page_idx == block.page_idx and panel.type != "table"
            ]
            panels = [*panels, block] if block.type != "table" else [block]
            if visual := _build_visual_element(panels, path):
                yield visual
                panels = []
        elif block.type in _TEXT_TYPES and block.sub_type != "ref_text":
            panels = []
            kind: ElementKind = "heading" if block.is_heading else "text"
            yield from (
                Element(kind, block.page_idx + 1, text) for text in block.extract_paragraphs()
            )


def _build_visual_element(panels: list[Block], path: Path) -> Element | None:
    lines = list(
        dropwhile(
            lambda line: not parse_caption_label(line),
            map(convert_markdown_to_text, panels[-1].captions),
        )
    )
    image_paths = [panel.image_path for panel in panels if panel.image_path]
    label = parse_caption_label(lines[0]) if lines else None
    if not (label and image_paths):
        return None
    content = "\n".join(row for panel in panels for row in panel.extract_rows()) or None
    page, caption = panels[-1].page_idx + 1, " ".join(lines)
    return Element(label.kind, page, caption, label.number, content, _load_image(image_paths, path))


def _load_image(image_paths: list[str], path: Path) -> bytes:
    directory = path.parent.resolve()
    try:
        files = [
            directory / (directory / image_path).resolve().relative_to(directory)
            for image_path in image_paths
        ]
        images = [decode(read_limited_bytes(file)) for file in files]
    except DECODING_ERRORS as error:
        problem = f"needs {', '.join(image_paths)}, which is damaged or not in its directory."
        fix = "Copy all of MinerU's output, with its images."
        raise UnreadableFile(path, "missing picture", f"{problem} {fix}") from error
    return encode_jpeg(stack_images(images)) if len(files) > 1 else files[0].read_bytes()


def _merge_split_paragraphs(elements: list[Element]) -> list[Element]:
    """Return `elements` with the paragraphs merged that a figure or a page break splits."""
    merged: list[Element] = []
    open_index = None  # of the paragraph whose last sentence is unfinished
    for element in elements:
        if element.kind == "text" and open_index is not None and element.text[0].islower():
            start = merged[open_index]
            separator = "" if start.text[-1] == "-" else " "
            merged[open_index] = replace(start, text=start.text + separator + element.text)
        else:
            merged.append(element)
            if element.kind == "text":
                open_index = len(merged) - 1
            elif element.kind == "heading":
                open_index = None
        if open_index is not None and CITED_SENTENCE_END.search(merged[open_index].text):
            open_index = None
    return merged
