"""Parses each paper once: the journal stores its text, and the image store its crops."""

from collections.abc import Iterator, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, PositiveInt

from scigram.core.errors import UserError
from scigram.core.hashing import compute_digest, compute_file_digest
from scigram.protocols.papers import PaperElement, ParsedPaper
from scigram.readers.papers.files import is_mineru_output, list_mineru_images
from scigram.services.base import Service
from scigram.services.image_store import ImageStore
from scigram.storage.images import is_stored

PARSER_VERSION = 4  # increment it when a change to readers/papers or readers/pdf changes results


class _PaperRequest(BaseModel):
    """A request that is keyed by content, so that a moved paper is not parsed again."""

    sha256: str
    path: Path = Field(exclude=True)


class LayoutParser(Service):
    max_pages: PositiveInt = 1000
    max_megabytes: PositiveInt = 500

    def identity(self) -> dict[str, Any]:
        return {**super().identity(), "revision": [PARSER_VERSION, version("pypdfium2")]}

    def parse(self, paths: Sequence[Path]) -> list[ParsedPaper]:
        requests = [self._build_request(path) for path in paths]
        files = [file for file in requests if isinstance(file, _PaperRequest)]
        results = iter(
            self.journalled(
                files, self._parse_files, "Parsing papers", "papers", namespace="_parse"
            )
        )
        return [
            self._restore_paper(file, next(results)) if isinstance(file, _PaperRequest) else file
            for file in requests
        ]

    def _build_request(self, path: Path) -> _PaperRequest | ParsedPaper:
        """Return the request for `path`, or a rejection, which is cheap and not journalled."""
        try:
            megabytes = path.stat().st_size / 1e6
            if megabytes > self.max_megabytes:
                problem = f"has {megabytes:,.1f} MB, over the limit of {self.max_megabytes:,}."
                fix = "Compress it, or raise `max_megabytes` of `paper_parser` in the catalog."
                return ParsedPaper(rejected="too large", problem=f"{problem} {fix}")
            sha256 = compute_file_digest(path)
            if image_paths := list_mineru_images(path):
                sha256 = compute_digest(
                    sha256, [(file.name, file.stat().st_size) for file in image_paths]
                )
            return _PaperRequest(sha256=sha256, path=path)
        except OSError as error:
            problem = f"cannot be read ({error.strerror}). Check the file and its permissions."
            return ParsedPaper(rejected="unreadable", problem=problem)

    def _restore_paper(self, file: _PaperRequest, result: bytes) -> ParsedPaper:
        """Return the journalled paper, or parse it again if a crop is missing from the store."""
        paper = ParsedPaper.model_validate_json(result)
        stored = (
            is_stored(self.data_root, element.sha256)
            for element in paper.elements
            if element.sha256
        )
        return paper if all(stored) else self._parse_file(file)

    def _parse_files(self, files: dict[str, _PaperRequest]) -> Iterator[dict[str, bytes]]:
        for key, file in files.items():
            yield {key: self._parse_file(file).model_dump_json().encode()}

    def _parse_file(self, file: _PaperRequest) -> ParsedPaper:
        from scigram.readers.papers.mineru import read_mineru
        from scigram.readers.papers.pdf import read_pdf
        from scigram.readers.pdf.files import UnreadableFile

        try:
            paper = (read_mineru if is_mineru_output(file.path) else read_pdf)(
                file.path, self.max_pages
            )
        except UnreadableFile as error:
            return ParsedPaper(sha256=file.sha256, rejected=error.cause, problem=error.problem)
        except (UserError, ArithmeticError, LookupError, RuntimeError, ValueError) as error:
            # One malformed file among thousands must not stop the run.
            problem = f"could not be parsed ({error!r}). Export it again, or give MinerU's output."
            return ParsedPaper(sha256=file.sha256, rejected="not understood", problem=problem)
        store = ImageStore(data_root=self.data_root)
        elements = [
            PaperElement(
                **vars(element), sha256=store.put(element.image) if element.image else None
            )
            for element in paper.elements
        ]
        return ParsedPaper(
            sha256=file.sha256, title=paper.title, pages=paper.pages, elements=elements
        )
