"""Tiny random models of the real architectures, built without a download."""

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

TEMPLATE = (
    "{% for turn in messages %}{{ turn.role }}:"
    "{% if turn.content is string %} {{ turn.content }}{% else %}{% for part in turn.content %}"
    "{{ '<image>' if part.type == 'image' else ' ' + part.text }}{% endfor %}{% endif %}"
    "<end_of_utterance>\n{% endfor %}{% if add_generation_prompt %}assistant:{% endif %}"
)
CONTROL_TOKENS = [
    "<end_of_utterance>",
    "<image>",
    "<fake_token_around_image>",
    "<global-img>",
    "<video>",
]
SIZES = {
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "initializer_range": 0.2,
}
VISION = {**SIZES, "image_size": 32, "patch_size": 8}


def build_byte_tokenizer(control_tokens=CONTROL_TOKENS, **named_tokens):
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    core = Tokenizer(models.BPE({byte: index for index, byte in enumerate(alphabet)}, []))
    core.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    core.decoder = decoders.ByteLevel()
    core.add_special_tokens(control_tokens)
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=core,
        eos_token=CONTROL_TOKENS[0],
        pad_token=CONTROL_TOKENS[0],
        chat_template=TEMPLATE,
        extra_special_tokens=named_tokens,
    )


def _build_text_config(tokenizer):
    ids = dict.fromkeys(["bos_token_id", "eos_token_id", "pad_token_id"], tokenizer.eos_token_id)
    return transformers.LlamaConfig(
        vocab_size=len(tokenizer), num_key_value_heads=2, **SIZES, **ids
    )


def _save_model(directory, model_class, config, processor):
    torch.manual_seed(0)
    model = model_class(config)
    model.generation_config.eos_token_id = config.get_text_config().eos_token_id
    model.save_pretrained(directory)
    processor.save_pretrained(directory)
    return directory


def save_llama(directory):
    tokenizer = build_byte_tokenizer()
    return _save_model(
        directory, transformers.LlamaForCausalLM, _build_text_config(tokenizer), tokenizer
    )


def save_smolvlm(directory):
    """Save a model with SmolVLM-256M's architecture, which tiles images. Return `directory`."""
    tokenizer = build_byte_tokenizer()
    images = transformers.Idefics3ImageProcessor(
        size={"longest_edge": 64}, max_image_size={"longest_edge": 32}
    )
    processor = transformers.Idefics3Processor(
        images, tokenizer, image_seq_len=4, chat_template=TEMPLATE
    )
    config = transformers.Idefics3Config(
        vision_config=VISION,
        text_config=_build_text_config(tokenizer),
        image_token_id=tokenizer.convert_tokens_to_ids("<image>"),
        pad_token_id=tokenizer.pad_token_id,
        scale_factor=2,
    )
    return _save_model(directory, transformers.Idefics3ForConditionalGeneration, config, processor)


def save_onevision(directory):
    """Save a model with LLaVA-OneVision's architecture and anyres grids. Return `directory`."""
    tokenizer, grids = build_byte_tokenizer(), [[32, 64], [64, 32], [64, 64]]
    processor = transformers.LlavaOnevisionProcessor(
        transformers.LlavaOnevisionImageProcessor(
            size={"height": 32, "width": 32}, image_grid_pinpoints=grids
        ),
        tokenizer,
        transformers.LlavaOnevisionVideoProcessor(),
        num_image_tokens=16,
        vision_feature_select_strategy="full",
        chat_template=TEMPLATE,
    )
    config = transformers.LlavaOnevisionConfig(
        vision_config=transformers.SiglipVisionConfig(**VISION, vision_use_head=False),
        text_config=_build_text_config(tokenizer),
        image_token_index=tokenizer.convert_tokens_to_ids("<image>"),
        video_token_index=tokenizer.convert_tokens_to_ids("<video>"),
        image_grid_pinpoints=grids,
    )
    return _save_model(
        directory, transformers.LlavaOnevisionForConditionalGeneration, config, processor
    )


def _save_qwen(directory, family, vision, text_overrides=None, **rope):
    """Save a Qwen-VL model, whose image tokens have grid positions. Return `directory`."""
    vision_tokens = ["<|vision_start|>", "<|image_pad|>", "<|vision_end|>", "<|video_pad|>"]
    tokenizer = build_byte_tokenizer([CONTROL_TOKENS[0], *vision_tokens])
    start, image, end, video = tokenizer.convert_tokens_to_ids(vision_tokens)
    videos = "Qwen3VL" if family.startswith("Qwen3") else "Qwen2VL"
    processor = getattr(transformers, f"{family.replace('Qwen3_5', 'Qwen3VL')}Processor")(
        transformers.Qwen2VLImageProcessor(
            patch_size=8, size={"shortest_edge": 32**2, "longest_edge": 64**2}
        ),
        tokenizer,
        getattr(transformers, f"{videos}VideoProcessor")(),
        chat_template=TEMPLATE.replace("<image>", "".join(vision_tokens[:3])),
    )
    text = {
        **SIZES,
        **dict.fromkeys(["bos_token_id", "eos_token_id", "pad_token_id"], tokenizer.eos_token_id),
        "vocab_size": len(tokenizer),
        "num_key_value_heads": 2,
        "head_dim": 8,
        "max_position_embeddings": 2048,
        "rope_parameters": {"rope_theta": 100.0, "mrope_section": [2, 1, 1], **rope},
    }
    config = getattr(transformers, f"{family}Config")(
        text_config=text | (text_overrides or {}),
        vision_config={"depth": 2, "num_heads": 4, "patch_size": 8, "hidden_size": 32}
        | {"initializer_range": 0.2, **vision},
        image_token_id=image,
        video_token_id=video,
        vision_start_token_id=start,
        vision_end_token_id=end,
    )
    model_class = getattr(transformers, f"{family}ForConditionalGeneration")
    return _save_model(directory, model_class, config, processor)


def save_qwen2_vl(directory):
    return _save_qwen(directory, "Qwen2VL", {"embed_dim": 32})


def save_qwen2_5_vl(directory):
    vision = {"out_hidden_size": 32, "intermediate_size": 64, "window_size": 32}
    return _save_qwen(directory, "Qwen2_5_VL", {**vision, "fullatt_block_indexes": [1]})


def save_qwen3_vl(directory):
    vision = {"out_hidden_size": 32, "intermediate_size": 64, "num_position_embeddings": 16}
    deepstack = {"deepstack_visual_indexes": [0]}
    return _save_qwen(directory, "Qwen3VL", vision | deepstack, mrope_interleaved=True)


def save_qwen3_5(directory):
    """Save a model with a linear attention layer. Return `directory`."""
    vision = {"out_hidden_size": 32, "intermediate_size": 64, "num_position_embeddings": 16}
    text = {
        "layer_types": ["linear_attention", "full_attention"],
        "vocab_size": 272,  # its tokenizer class adds a token
        **dict.fromkeys(["linear_key_head_dim", "linear_value_head_dim"], 8),
        **dict.fromkeys(["linear_num_key_heads", "linear_num_value_heads"], 2),
    }
    return _save_qwen(directory, "Qwen3_5", vision, text, partial_rotary_factor=1.0)


def _build_gemma_parts():
    """Return a Gemma tokenizer and a windowed text config."""
    names = ["image", "boi", "eoi", "audio", "boa", "eoa"]
    tokenizer = build_byte_tokenizer(**{f"{name}_token": f"<{name}>" for name in names})
    text = {
        **SIZES,
        **dict.fromkeys(["bos_token_id", "eos_token_id", "pad_token_id"], tokenizer.eos_token_id),
        "vocab_size": len(tokenizer) + 8,
        "num_key_value_heads": 2,
        "head_dim": 8,
        "sliding_window": 8,
        "layer_types": ["sliding_attention", "full_attention"],
    }
    return tokenizer, text


def save_gemma3(directory):
    """Save a model with windowed attention and bidirectional image tokens. Return `directory`."""
    tokenizer, text = _build_gemma_parts()
    processor = transformers.Gemma3Processor(
        transformers.Gemma3ImageProcessor(size={"height": 32, "width": 32}),
        tokenizer,
        chat_template=TEMPLATE.replace("<image>", "<boi>"),
        image_seq_length=4,
    )
    config = transformers.Gemma3Config(
        text_config=text,
        vision_config={**VISION, "vision_use_head": False},
        mm_tokens_per_image=4,
        image_token_index=tokenizer.image_token_id,
    )
    return _save_model(directory, transformers.Gemma3ForConditionalGeneration, config, processor)


def save_gemma4(directory):
    """Save a model that also has an embedding per layer. Return `directory`."""
    tokenizer, text = _build_gemma_parts()
    processor = transformers.Gemma4Processor(
        transformers.Gemma4AudioFeatureExtractor(),
        transformers.Gemma4ImageProcessor(patch_size=4, max_soft_tokens=70),
        tokenizer,
        transformers.Gemma4VideoProcessor(),
        chat_template=TEMPLATE,
    )
    per_layer = {"vocab_size_per_layer_input": text["vocab_size"], "hidden_size_per_layer_input": 8}
    config = transformers.Gemma4Config(
        text_config=text | per_layer | {"global_head_dim": 8},
        vision_config={**SIZES, "num_key_value_heads": 4, "head_dim": 8, "patch_size": 4}
        | {"position_embedding_size": 128},
        image_token_id=tokenizer.image_token_id,
    )
    return _save_model(directory, transformers.Gemma4ForConditionalGeneration, config, processor)
