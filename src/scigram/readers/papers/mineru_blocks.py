"""Parse MinerU's two formats, the content list and version 4's pages, into blocks."""

import re
from typing import Annotated, Any

from bs4 import BeautifulSoup
from markdown_it import MarkdownIt
from pydantic import AliasChoices, BaseModel, BeforeValidator, Field, TypeAdapter

from scigram.readers.formulas import replace_tex_formulas
from scigram.readers.papers.elements import normalize_text

_MARKDOWN = MarkdownIt("commonmark").enable("table")
_EXPONENT = re.compile(r"(?=<sup>[-−–]?\d)")
_FORMULA = re.compile(r"\$\$.+?\$\$|\$[^$]+\$(?!\d)", re.DOTALL)
_SPURIOUS_SPACE = re.compile(r"(?<=[\d.^{-]) (?=[\d.{}-])| (?=\^)")
_FIELD_PREFIXES = ("image", "img", "chart", "table")  # versions before 2 wrote img_caption


def _unwrap_content(note: Any) -> Any:
    return note.get("content") if isinstance(note, dict) else note


_Notes = list[Annotated[str, BeforeValidator(_unwrap_content)]]


class Block(BaseModel):
    type: str
    page_idx: int = Field(0, ge=0)
    sub_type: str | None = None
    text: str | None = Field(
        None, validation_alias=AliasChoices("text", "table_body", "code_body", "content")
    )
    text_level: int | None = None
    list_items: list[str] = []
    image_path: str | None = Field(None, validation_alias=AliasChoices("img_path", "image_source"))
    captions: _Notes = Field(
        [],
        validation_alias=AliasChoices("captions", *(f"{noun}_caption" for noun in _FIELD_PREFIXES)),
    )
    notes: _Notes = Field(
        [],
        validation_alias=AliasChoices(
            "footnotes", *(f"{noun}_footnote" for noun in _FIELD_PREFIXES)
        ),
    )

    @property
    def is_heading(self) -> bool:
        return bool(self.text_level) or self.type.endswith("_title")

    def extract_paragraphs(self) -> list[str]:
        items = (self.text or "").splitlines() if self.type == "list" else [self.text or ""]
        return list(filter(None, map(convert_markdown_to_text, [*items, *self.list_items])))

    def extract_rows(self) -> list[str]:
        """Return the rows of text in a figure or table, from HTML, Markdown or plain text."""
        soup = _parse_html(_MARKDOWN.render(_convert_formulas(self.text or "")))
        table = [row.find_all(["td", "th"]) for row in soup.find_all("tr")]
        rows = [[cell.get_text() for cell in row] for row in table]
        rows = rows or [re.split(r"\s{2,}", line.strip()) for line in soup.get_text().splitlines()]
        lines = [" | ".join(map(normalize_text, row)) for row in rows] + list(
            map(convert_markdown_to_text, self.notes)
        )
        return list(filter(None, lines))


class _Page(BaseModel):
    page_idx: int = Field(ge=0)
    blocks: list[Block]


class _Document(BaseModel):
    pages: list[_Page]


def parse_blocks(text: str) -> list[Block]:
    if text.lstrip().startswith("["):
        return TypeAdapter(list[Block]).validate_json(text)
    pages = _Document.model_validate_json(text).pages
    return [
        block.model_copy(update={"page_idx": page.page_idx})
        for page in pages
        for block in page.blocks
    ]


def convert_markdown_to_text(markdown: str) -> str:
    return normalize_text(
        _parse_html(_MARKDOWN.renderInline(_convert_formulas(markdown))).get_text()
    )


def _convert_formulas(text: str) -> str:
    """Return `text` with TeX as plain text, without the spaces that MinerU puts between digits."""
    return replace_tex_formulas(
        _FORMULA.sub(lambda formula: _SPURIOUS_SPACE.sub("", formula[0]), text)
    )


def _parse_html(html: str) -> BeautifulSoup:
    """Return the parsed `html` with "^" before exponents, so that 10^3 is not read as 103."""
    return BeautifulSoup(f"<div>{_EXPONENT.sub('^', html)}</div>", "lxml")
