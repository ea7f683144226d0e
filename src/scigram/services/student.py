"""The model that is fine-tuned, with its original or its tuned weights."""

import logging
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from pydantic import Field

from scigram.core.errors import UserError
from scigram.core.files import write_atomically
from scigram.core.hashing import compute_digest
from scigram.core.memory import release_freed_memory
from scigram.services.local_chat import LocalChat
from scigram.services.pretrained import PretrainedService
from scigram.storage.images import open_image
from scigram.storage.model_manifest import write_manifest

logger = logging.getLogger(__name__)


class Student(LocalChat):
    """Holds one model in memory at a time: its own, or the last that `with_weights` returned."""

    _tuned: LocalChat | None = None

    def is_vision_required(self) -> bool:
        return True

    def weights(self) -> dict[str, Any]:
        model = str(Path(self.model).resolve()) if Path(self.model).is_dir() else self.model
        return {**self.model_dump(), "model": model, "revision": self.commit}

    def with_weights(self, directory: str) -> LocalChat:
        self.release()
        self._tuned = LocalChat(**self._build_settings(self.data_root / directory))
        return self._tuned

    def release(self) -> None:
        super().release()
        self._release_tuned_model()

    def context_tokens(self) -> int:
        """Return the model's context length in tokens."""
        from transformers import AutoConfig

        return int(self.load_part(AutoConfig).get_text_config().max_position_embeddings)

    def count_tokens(self, turns: Sequence[tuple[str, tuple[str, ...], str]]) -> list[int]:
        """Return the training sequence length of each (prompt, images, response)."""
        from scigram.modeling.chat_format import ChatFormat

        chat = ChatFormat(self._class_and_processor[1])
        image_tokens = cache(lambda image: chat.prepare_image(open_image(self.data_root, image))[0])
        return [
            len(
                chat.tokenize_turns(
                    prompt, images, [*map(image_tokens, images)], response, closed=True
                ).ids
            )
            for prompt, images, response in turns
        ]

    def _get_engine(self, requests: dict[str, Any]) -> Any:
        self._release_tuned_model()
        return super()._get_engine(requests)

    def _release_tuned_model(self) -> None:
        if self._tuned:
            self._tuned.release()

    def _build_settings(self, directory: Path) -> dict[str, Any]:
        settings = {name: getattr(self, name) for name in LocalChat.model_fields}
        return {**settings, "model": str(directory)}


class AssembledStudent(Student):
    """A student from parts: `encoder`, a new projector, and the chat model `model`."""

    encoder: str  # a Hub name or a directory
    encoder_revision: str = Field("main", exclude=True)
    vision_layer: int = -2
    seed: int = 0  # of the projector

    def identity(self) -> dict[str, Any]:
        return {**super().identity(), "encoder_revision": self._encoder.commit}

    def get_content_identity(self) -> dict[str, Any]:
        encoder = self._encoder.get_content_identity()
        parts = {"encoder": encoder["model"], "encoder_revision": encoder["revision"]}
        return super().get_content_identity() | parts

    def check_available(self) -> None:
        from transformers import AutoConfig

        self._build_component(LocalChat, self.model, self.revision).check_available()
        if hasattr(self.load_part(AutoConfig), "vision_config"):
            raise UserError(f"{self.model} has an encoder already. Make `model` a text-only model.")
        config = self._encoder.load_part(AutoConfig)
        vision = getattr(config, "vision_config", config)
        if not all(
            isinstance(getattr(vision, name, None), int) for name in ("image_size", "patch_size")
        ):
            raise UserError(
                f"{self.encoder} is not a vision transformer with a fixed image size. "
                "Make `encoder` a model such as CLIP, SigLIP or DINOv2."
            )
        if abs(self.vision_layer) > vision.num_hidden_layers:
            raise UserError(
                f"{self.encoder} has {vision.num_hidden_layers} layers, so `vision_layer` cannot "
                f"be {self.vision_layer}. The usual one is -2."
            )

    def weights(self) -> dict[str, Any]:
        """Return the settings. `folder` is relative to `data_root`, which varies by machine."""
        settings = self.model_dump(include=set(LocalChat.model_fields))
        return {**settings, "folder": f"06_models/{Path(self._get_assembled_student().model).name}"}

    def load(self) -> tuple[Any, Any]:
        return self._get_assembled_student().load()

    @cached_property
    def _class_and_processor(self) -> tuple[Any, Any]:
        return self._get_assembled_student()._class_and_processor

    @cached_property
    def _encoder(self) -> PretrainedService:
        return self._build_component(PretrainedService, self.encoder, self.encoder_revision)

    def _build_component(self, service: Any, model: str, revision: str) -> PretrainedService:
        return service(data_root=self.data_root, model=model, revision=revision)

    def _get_assembled_student(self) -> Student:
        """Return the assembled student, which is built and saved on first use."""
        directory = self.data_root / f"06_models/assembled-{compute_digest(self.identity())[:12]}"
        if not directory.exists():
            logger.info("Joining %s and %s with a new projector", self.encoder, self.model)
            with write_atomically(directory) as staging_path:
                self._save_assembled_model(staging_path)
                write_manifest(staging_path, directory.name, stage=None)
            release_freed_memory()
        return Student(**self._build_settings(directory))

    def _save_assembled_model(self, directory: Path) -> None:
        from transformers import AutoImageProcessor, AutoModel, AutoModelForCausalLM, AutoTokenizer

        from scigram.trainer.assembly import ModelPart, assemble_model

        encoder = ModelPart(*map(self._encoder.load_part, (AutoModel, AutoImageProcessor)))
        chat = ModelPart(*map(self.load_part, (AutoModelForCausalLM, AutoTokenizer)))
        grids = self.image_options.get("image_grid_pinpoints")
        for part in assemble_model(encoder, chat, self.vision_layer, grids, self.seed):
            part.save_pretrained(directory)
