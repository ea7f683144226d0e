"""Load the parts of a model from a directory or the Hugging Face Hub. Torch is imported lazily."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import huggingface_hub as hub
from huggingface_hub.errors import GatedRepoError

from scigram.core.errors import UserError


@dataclass(frozen=True)
class ModelSource:
    model: str  # a Hub name or a directory
    revision: str = "main"

    @cached_property
    def snapshot_directory(self) -> Path:
        """The directory in the Hub's cache, named after the commit that `revision` resolves to."""
        try:
            config = hub.try_to_load_from_cache(self.model, "config.json", revision=self.revision)
            if not isinstance(config, str):
                config = hub.hf_hub_download(self.model, "config.json", revision=self.revision)
        except GatedRepoError as error:
            raise self.build_error("it is gated; accept its terms and set HF_TOKEN") from error
        except (OSError, ValueError) as error:
            raise self.build_error("it is no directory, and the Hub did not serve it") from error
        return Path(config).parent

    def load_part(self, auto_class: Any, **arguments: Any) -> Any:
        """Return the configuration, tokenizer, processor or model that `auto_class` loads."""
        from scigram.modeling.hardware import silence_transformers

        silence_transformers()
        try:
            if Path(self.model).is_dir():
                return auto_class.from_pretrained(self.model, **arguments)
            return self._load_from_hub(auto_class, **arguments)
        except (OSError, ValueError) as error:
            raise self.build_error(str(error).splitlines()[0].rstrip(".")) from error

    def build_error(self, cause: str) -> UserError:
        """Return the error for a model that is unavailable because of `cause`."""
        return UserError(
            f"Cannot get the model {self.model!r} (revision {self.revision}): {cause}. "
            "Check `model` in its catalog entry (conf/base/catalog_*.yml) and your connection "
            "to huggingface.co, or set it to a directory that holds the model."
        )

    def _load_from_hub(self, auto_class: Any, **arguments: Any) -> Any:
        """Return the part, without a network request if it has been loaded before.

        Transformers queries the Hub at every load, and for minutes when offline. It cannot detect
        a partial download, so a marker file records each complete one.
        """
        marker_path = self.snapshot_directory / f".scigram-{auto_class.__name__}"
        if marker_path.exists():
            return auto_class.from_pretrained(self.snapshot_directory, **arguments)
        commit = self.snapshot_directory.name
        part = auto_class.from_pretrained(self.model, revision=commit, **arguments)
        with suppress(OSError):  # a shared cache may be read-only
            marker_path.touch()
        return part
