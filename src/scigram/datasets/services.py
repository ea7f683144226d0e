"""Catalog entries for services and prompts."""

from pathlib import Path
from typing import Any

from kedro.utils import load_obj
from kedro_datasets._typing import JSONPreview
from pydantic import ValidationError
from pydantic_core import to_json

from scigram.core.errors import UserError, format_validation_error
from scigram.core.hashing import compute_digest
from scigram.core.redaction import redact_secrets
from scigram.datasets.base import InputDataset
from scigram.readers.files import read_text
from scigram.services.base import Service
from scigram.services.cluster.options import RayOptions
from scigram.services.prompt import PromptTemplate


class ServiceDataset(InputDataset):
    """Loads as a lazy handle. `service` names its class; the other keys are its settings.

    `default_ray` is the global `ray`, which the entry's own overrides key by key.
    """

    def __init__(
        self,
        service: str,
        metadata: dict[str, Any] | None = None,
        default_ray: dict[str, Any] | None = None,
        **settings: Any,
    ) -> None:
        self.metadata = metadata
        try:
            service_class = load_obj(service)
            settings = _merge_ray_options(service_class, settings, default_ray)
            self.service: Service = service_class(**settings)
        except (ImportError, AttributeError) as error:
            raise UserError(f"The catalog names the service {service}, but: {error}.") from error
        except ValidationError as error:
            problems = format_validation_error(error, service_class)
            raise UserError(f"Fix the catalog entry that uses {service}: {problems}") from error

    def load(self) -> Service:
        return self.service

    def compute_fingerprint(self) -> str:
        return compute_digest(self.service.identity(), self.service.code_digest)

    def preview(self) -> JSONPreview:
        return JSONPreview(to_json(redact_secrets(self.service)).decode())

    def _release(self) -> None:
        self.service.release()

    def _describe(self) -> dict[str, Any]:
        return {"service": type(self.service).__name__}


def _merge_ray_options(
    service_class: type[Service], settings: dict[str, Any], default: Any
) -> dict[str, Any]:
    entry_options = settings.get("ray", {})
    if entry_options and not service_class.is_distributable:
        raise UserError(
            f"{service_class.__name__} does not run on Ray. Take `ray` out of its entry."
        )
    if default is None or not isinstance(entry_options, dict) or not service_class.is_distributable:
        return settings
    try:
        global_options = RayOptions.model_validate(default).model_dump()
    except ValidationError as error:
        raise UserError(format_validation_error(error, RayOptions, "ray")) from error
    if "model" not in service_class.model_fields:  # OCR, downloads and PDFs would leave a GPU idle
        global_options["gpus"] = 0
    return settings | {"ray": global_options | entry_options}


class PromptDataset(InputDataset):
    """A Jinja template. The node fills in `variables`; `values` are filled in every time."""

    def __init__(
        self,
        filepath: str,
        variables: list[str] | None = None,
        values: dict[str, Any] | None = None,
        metadata: dict[str, Any] | None = None,
    ) -> None:
        self._filepath = Path(filepath)
        self.variables = variables or []
        self.values = values or {}
        self.metadata = metadata

    def load(self) -> PromptTemplate:
        return PromptTemplate(self._filepath, self.variables, self.values)

    def read_template(self) -> str:
        return read_text(self._filepath)

    def compute_fingerprint(self) -> str:
        self.load()  # an invalid template stops the run before a model loads
        return compute_digest(self.read_template(), self.values)

    def preview(self) -> JSONPreview:
        return JSONPreview(to_json({"lines": self.read_template().splitlines()}).decode())

    def _describe(self) -> dict[str, Any]:
        return {"filepath": self._filepath}
