"""Assemble a vision-language model from an image encoder, a random projector and a chat model.

It is transformers' own LLaVA (LLaVA-NeXT with anyres grids), so it loads without this package.
"""

from typing import Any, NamedTuple

import torch
import transformers
from PIL.Image import Resampling

from scigram.core.errors import UserError

IMAGE_TOKEN = "<image>"
# Prepended to the chat model's template, which accepts only a string as a turn's content.
IMAGES_AS_TEXT = """\
{%- set plain = namespace(turns=[], text='') -%}
{%- for turn in messages -%}
  {%- set plain.text = turn.content if turn.content is string else '' -%}
  {%- for part in turn.content if turn.content is not string -%}
    {%- set plain.text = plain.text + ('<image>\\n' if part.type == 'image' else part.text) -%}
  {%- endfor -%}
  {%- set plain.turns = plain.turns + [dict(turn, content=plain.text)] -%}
{%- endfor -%}
{%- set messages = plain.turns -%}
"""


class ModelPart(NamedTuple):
    model: Any
    processor: Any  # the encoder's image processor, or the chat model's tokenizer


def assemble_model(
    encoder: ModelPart, chat: ModelPart, layer: int, grids: list[list[int]] | None, seed: int
) -> tuple[Any, Any]:
    """Return the model and its processor. The projector reads the encoder's layer `layer`."""
    tower = encoder.model
    tower = (tower.vision_model if hasattr(tower.config, "vision_config") else tower).eval()
    _add_image_token(chat)
    processor = _build_processor(ModelPart(tower, encoder.processor), chat.processor, grids)
    family = "LlavaNext" if grids else "Llava"
    config = getattr(transformers, f"{family}Config")(
        vision_config=tower.config,
        text_config=chat.model.config,
        image_token_index=processor.image_token_id,
        projector_hidden_act="gelu",
        vision_feature_layer=layer,
        vision_feature_select_strategy=processor.vision_feature_select_strategy,
        **({"image_grid_pinpoints": grids} if grids else {}),
    )
    with torch.device("meta"):
        model = getattr(transformers, f"{family}ForConditionalGeneration")(config)
    model.model.vision_tower, model.model.language_model = tower, chat.model.base_model
    model.lm_head = chat.model.get_output_embeddings()
    model.generation_config = chat.model.generation_config
    _initialize_new_weights(model.model, seed)
    _require_same_logits(model.to(chat.model.dtype).eval(), chat.model)
    return model, processor


def _add_image_token(chat: ModelPart) -> None:
    """Add IMAGE_TOKEN with the mean embedding, so that it never has the highest logit."""
    chat.processor.add_tokens([IMAGE_TOKEN], special_tokens=True)
    embedding_count = chat.model.get_input_embeddings().num_embeddings
    if len(chat.processor) > embedding_count:
        chat.model.resize_token_embeddings(len(chat.processor), mean_resizing=False)
        for layer in (chat.model.get_input_embeddings(), chat.model.get_output_embeddings()):
            layer.weight.data[embedding_count:] = layer.weight.data[:embedding_count].mean(0)


@torch.no_grad()
def _build_processor(encoder: ModelPart, tokenizer: Any, grids: list[list[int]] | None) -> Any:
    """Return a processor that pads images to a square. CLIP's center crop would cut off labels."""
    image_size, patch_size = encoder.model.config.image_size, encoder.model.config.patch_size
    output = encoder.model(torch.zeros(1, 3, image_size, image_size, dtype=encoder.model.dtype))
    class_token_count = output.last_hidden_state.shape[1] - (image_size // patch_size) ** 2
    square = {"height": image_size, "width": image_size}
    image_settings = {
        name: getattr(encoder.processor, name) for name in ("image_mean", "image_std")
    }
    image_settings |= {"size": square, "crop_size": square, "resample": Resampling.BICUBIC}
    if grids:
        image_processor = transformers.LlavaNextImageProcessor(
            **image_settings, image_grid_pinpoints=grids
        )
    else:
        image_processor = transformers.LlavaImageProcessor(**image_settings, do_pad=True)
    return (transformers.LlavaNextProcessor if grids else transformers.LlavaProcessor)(
        image_processor,
        tokenizer,
        patch_size=patch_size,
        num_additional_image_tokens=class_token_count,
        vision_feature_select_strategy="default" if class_token_count else "full",
        chat_template=IMAGES_AS_TEXT + tokenizer.get_chat_template(),
        image_token=IMAGE_TOKEN,
    )


def _initialize_new_weights(base_model: Any, seed: int) -> None:
    with torch.random.fork_rng([]):
        torch.manual_seed(seed)
        base_model.multi_modal_projector = type(base_model.multi_modal_projector)(base_model.config)
        if hasattr(base_model, "image_newline"):
            width = len(base_model.image_newline)
            base_model.image_newline = torch.nn.Parameter(torch.randn(width) / width**0.5)


@torch.no_grad()
def _require_same_logits(model: Any, chat_model: Any) -> None:
    """Raise UserError if `chat_model` scales its logits, which LLaVA's head does not do."""
    ids = torch.arange(4)[None]
    if not torch.allclose(model(input_ids=ids).logits, chat_model(input_ids=ids).logits):
        raise UserError(
            f"{chat_model.name_or_path} changes its logits in a way that a LLaVA model cannot. "
            "Choose another chat model, such as SmolLM2, Llama or Qwen."
        )
