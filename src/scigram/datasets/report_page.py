"""The report's catalog entry. The run saves it after its last node; no node outputs it."""

from pathlib import Path
from typing import Any

from kedro.io import AbstractDataset
from pydantic import ConfigDict, Field, ValidationError

from scigram.core.errors import UserError, format_validation_error
from scigram.core.files import write_atomically
from scigram.core.options import Options


class ReportOptions(Options):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    path: Path
    data_root: Path
    max_diagrams: int = Field(500, ge=0)
    max_generated: int = Field(120, ge=0)
    max_rejected: int = Field(3000, ge=0)
    include: list[str] = Field(default_factory=list)


class ReportDataset(AbstractDataset[str, str]):
    def __init__(self, metadata: dict[str, Any] | None = None, **options: Any) -> None:
        self.metadata = metadata
        try:
            self.options = ReportOptions(**options)
        except ValidationError as error:
            problems = format_validation_error(error, ReportOptions)
            raise UserError(f"Fix the catalog entry `report`: {problems}") from error

    def load(self) -> str:
        return self.options.path.read_text(encoding="utf-8")

    def save(self, data: str) -> None:
        with write_atomically(self.options.path) as staging_path:
            staging_path.write_text(data, encoding="utf-8")

    def has_fingerprint(self, fingerprint: str) -> bool:
        """Return True if the first 512 bytes of the saved page contain `fingerprint`."""
        if not self.options.path.is_file():
            return False
        with self.options.path.open("rb") as page:
            return fingerprint.encode() in page.read(512)

    def _describe(self) -> dict[str, Any]:
        return {"filepath": self.options.path}
