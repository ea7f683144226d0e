"""A chat or vision-language model run in process by transformers."""

from collections.abc import Iterator
from functools import cached_property, partial
from typing import Any, ClassVar

from pydantic import Field

from scigram.core.memory import trim_heap
from scigram.protocols.models import ChatRequest, ChatResponse, ChoiceRequest
from scigram.services.chat import ChatService
from scigram.services.pretrained import PretrainedService
from scigram.storage.images import open_image


class LocalChat(ChatService, PretrainedService):
    can_score_text: ClassVar[bool] = True  # choices may differ in more than their last letter

    image_options: dict[str, Any] = Field(default_factory=dict)  # for the image processor
    batch_size: int = Field(64, gt=0, exclude=True)  # the maximum of concurrent responses
    cache_gb: float = Field(1.0, gt=0, exclude=True)  # the maximum size of their KV cache

    @cached_property
    def engine(self) -> Any:
        from scigram.modeling.architectures import can_pack
        from scigram.modeling.engine import Engine
        from scigram.modeling.loading import unmap_weights
        from scigram.modeling.unpacked import UnpackedEngine

        model, processor = self.load()
        images = partial(open_image, self.data_root)
        if not can_pack(model.config):
            return UnpackedEngine(model, processor, images)
        if model.device.type == "cpu":
            unmap_weights(model)
        engine = Engine(model, processor, images, self.batch_size, self.cache_gb * 2**30)
        trim_heap()
        return engine

    def check_available(self) -> None:
        _ = self._class_and_processor

    def release(self) -> None:
        vars(self).pop("_class_and_processor", None)
        super().release()

    def load(self) -> tuple[Any, Any]:
        """Return the model, and its processor or tokenizer."""
        from scigram.modeling.loading import finish_loading

        model_class, processor = self._class_and_processor
        model = self.load_network(model_class, attn_implementation="sdpa")
        finish_loading(model, model_class, self.source, self.image_options)
        return model, processor

    def is_vision_required(self) -> bool:
        return bool(self.image_options)

    @cached_property
    def _class_and_processor(self) -> tuple[Any, Any]:
        """The model class and the processor, validated without loading the weights."""
        from scigram.modeling.loading import load_class_and_processor

        return load_class_and_processor(self.source, self.image_options, self.is_vision_required())

    def generate_responses(
        self, requests: dict[str, ChatRequest]
    ) -> Iterator[dict[str, ChatResponse]]:
        return self._get_engine(requests).generate(requests)

    def score_choices(self, requests: dict[str, ChoiceRequest]) -> Iterator[dict[str, list[float]]]:
        return self._get_engine(requests).choose(requests)

    def _get_engine(self, requests: dict[str, Any]) -> Any:
        from scigram.modeling.loading import build_text_only_error

        if not self.engine.format.supports_images and any(r.image for r in requests.values()):
            raise build_text_only_error(self.model)
        return self.engine
