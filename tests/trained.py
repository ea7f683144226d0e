"""Helpers of the training tests."""

import json

from transformers import AutoModelForImageTextToText

from scigram.trainer.job import LOG_FILE

ARCHITECTURES = [
    "smolvlm",
    "onevision",
    "qwen2_vl",
    "qwen2_5_vl",
    "qwen3_vl",
    "parts",
    "parts_anyres",
]


def load_weights(directory):
    return AutoModelForImageTextToText.from_pretrained(directory).state_dict()


def read_losses(directory):
    return [row["loss"] for row in json.loads((directory / LOG_FILE).read_text())]


def build_reference_inputs(processor, record, store):
    """Return the inputs of a conversation as the transformers processor alone prepares them."""
    names = [record.image] if isinstance(record.image, str) else record.image or []
    content = [{"type": "image"}] * len(names) + [{"type": "text", "text": record.prompt}]
    turns = [{"role": "user", "content": content}, {"role": "assistant", "content": record.reply}]
    images = [store.open(name) for name in names]
    # Given as one list, OneVision would leave several images untiled.
    nested = images if "Onevision" in type(processor).__name__ else [images]
    text = processor.apply_chat_template(turns).rstrip()
    return processor(text=[text], images=nested if names else None, return_tensors="pt")
