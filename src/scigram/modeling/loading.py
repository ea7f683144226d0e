"""Load a chat or vision-language model and its processor, for inference or for training."""

from collections.abc import Mapping
from typing import Any

import transformers

from scigram.core.errors import UserError, suggest_name
from scigram.modeling.model_source import ModelSource
from scigram.modeling.rounding import copy_tuned_weights, has_float32_update


def load_class_and_processor(
    source: ModelSource, image_options: Mapping[str, Any], needs_vision: bool
) -> tuple[Any, Any]:
    """Return the model's auto class and its processor or tokenizer, without reading weights."""
    config = source.load_part(transformers.AutoConfig)
    model_class: Any
    if hasattr(config, "vision_config"):
        model_class = transformers.AutoModelForImageTextToText
        processor = source.load_part(transformers.AutoProcessor)
    elif needs_vision:
        raise build_text_only_error(source.model)
    else:
        model_class = transformers.AutoModelForCausalLM
        processor = source.load_part(transformers.AutoTokenizer)
    set_image_options(processor, image_options)
    if not processor.chat_template:
        raise UserError(f"{source.model} has no chat template. Choose an instruct model.")
    return model_class, processor


def build_text_only_error(model_name: str) -> UserError:
    return UserError(f"{model_name} cannot see images. Choose a vision-language model.")


def finish_loading(
    model: Any, model_class: Any, source: ModelSource, image_options: Mapping[str, Any]
) -> None:
    """Restore the float32 update of a tuned `model`, and apply `image_options` to its config."""
    if has_float32_update(model):
        copy_tuned_weights(model, source.load_part(model_class, dtype="float32"))
    if grids := image_options.get("image_grid_pinpoints"):
        model.config.image_grid_pinpoints = grids  # tiles are joined on the processor's grids


def unmap_weights(model: Any) -> None:
    """Copy the weights out of the memory-mapped file, which would stay resident after prepacking.

    `disable_mmap=True` would instead hold several unreclaimable copies of the file while it loads.
    """
    for tensor in (*model.parameters(), *model.buffers()):
        tensor.data = tensor.data.clone()


def set_image_options(processor: Any, options: Mapping[str, Any]) -> Any:
    """Return `processor` with `options` set in place, so that they are saved with the model."""
    if options:
        image_processor = processor.image_processor
        settings = image_processor.to_dict()
        for name in options.keys() - settings.keys():
            raise UserError(f"There is no image option `{name}`. {suggest_name(name, settings)}")
        processor.image_processor = type(image_processor).from_dict({**settings, **options})
    return processor
