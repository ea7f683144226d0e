"""The protocol of paper parsers, which the documents pipeline uses."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from pydantic import BaseModel


class PaperElement(BaseModel):
    page: int  # from 1
    kind: str  # text, figure or table
    number: str | None
    section: str
    text: str  # a paragraph or a caption
    content: str | None  # the text inside a figure or a table
    sha256: str | None  # the crop, in the image store


class ParsedPaper(BaseModel):
    sha256: str | None = None  # of the file
    title: str | None = None
    pages: int = 0
    elements: list[PaperElement] = []
    rejected: str | None = None
    problem: str | None = None  # the cause in full, and its fix


class PaperParser(Protocol):
    def parse(self, paths: Sequence[Path]) -> list[ParsedPaper]: ...
