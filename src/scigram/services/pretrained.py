"""Services that run a transformers model from the Hugging Face Hub or a local directory."""

import logging
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from scigram.core.hashing import compute_digest, compute_file_digest, compute_stat_digest
from scigram.modeling.model_source import ModelSource
from scigram.services.base import Service
from scigram.storage.identities import compute_model_digest, list_model_files
from scigram.storage.layout import is_working_copy
from scigram.storage.model_manifest import require_undamaged_model

logger = logging.getLogger(__name__)


class PretrainedService(Service):
    model: str  # a Hub name or a directory
    revision: str = Field("main", exclude=True)  # the commit that it names is in the identity
    dtype: Literal["auto", "float32", "bfloat16", "float16"] = "auto"
    device: str = Field("auto", exclude=True)

    def identity(self) -> dict[str, Any]:
        model = self.bucket_prefix or self.model
        return {**super().identity(), "model": model, "revision": self.commit}

    def get_content_identity(self) -> dict[str, Any]:
        identity = super().get_content_identity()
        if self.bucket_prefix or not Path(self.model).is_dir():
            return identity
        revision = compute_model_digest(self.data_root, Path(self.model))
        return identity | {"model": None, "revision": revision}

    def get_worker_settings(self) -> dict[str, Any]:
        settings = super().get_worker_settings()
        return settings if Path(self.model).is_dir() else settings | {"revision": self.commit}

    @property
    def bucket_prefix(self) -> str | None:
        """The model's path relative to a `data_root` on S3, or None.

        The absolute path and timestamps of such a model differ on each machine.
        """
        if Path(self.model).is_relative_to(self.data_root) and is_working_copy(self.data_root):
            return Path(self.model).relative_to(self.data_root).as_posix()
        return None

    @cached_property
    def commit(self) -> str:
        """The revision that pins the weights. A downloaded model needs no network access."""
        if Path(self.model).is_dir():
            if not Path(self.model, "config.json").is_file():
                raise self.source.build_error("the directory has no config.json")
            if self.bucket_prefix:
                files = list_model_files(Path(self.model))
                return compute_digest([(file.name, compute_file_digest(file)) for file in files])
            return compute_stat_digest(Path(self.model).iterdir())
        return self.source.snapshot_directory.name

    @cached_property
    def source(self) -> ModelSource:
        return ModelSource(self.model, self.revision)

    def load_network(self, auto_class: Any, **arguments: Any) -> Any:
        """Return the model in evaluation mode, on the selected device and in the selected dtype."""
        from scigram.modeling.hardware import select_device, select_dtype

        logger.info("Loading %s", self.model)
        # Hashing costs little next to loading, and finds damage that left the timestamps alone.
        require_undamaged_model(self.data_root, Path(self.model), use_cache=False)
        device = select_device(self.device)
        network = self.load_part(auto_class, dtype=select_dtype(self.dtype, device), **arguments)
        return network.to(device).eval()

    def load_part(self, auto_class: Any, **arguments: Any) -> Any:
        """Return a configuration, tokenizer, processor or model of the pinned commit."""
        return self.source.load_part(auto_class, **arguments)
