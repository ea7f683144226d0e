"""LLaVA-OneVision 7B with random weights and the paper's settings: packed against unpacked.

`PYTHONPATH=src python benchmarks/training_gpu.py`, on one GPU of 40 GB or more. It downloads
nothing.

Packed is the trainer's own step, with the preparing of its images. Unpacked is transformers' own
forward pass in the paper's batches, with the same trained weights, and its inputs made beforehand.
"""

import argparse
import gc
import random
import time
from pathlib import Path

import torch
import transformers
import yaml
from PIL import Image
from results import report
from tokenizers import Tokenizer, models, pre_tokenizers

from scigram.core.options import StageSettings
from scigram.modeling.attention import speed_up_attention
from scigram.trainer.batches import Row, group_indexes_by_image, plan_batches
from scigram.trainer.distributed import DistributedContext
from scigram.trainer.encoder import SplitEncoder
from scigram.trainer.examples import Examples
from scigram.trainer.job import Record
from scigram.trainer.trainable_parameters import TrainableParameters
from scigram.trainer.training_step import TrainingStep

PAPER = Path(__file__).resolve().parents[1] / "conf/paper"
INSTRUCTIONS = {"align": 582_213, "vit": 737_887, "m3": 47_506}
ROWS_A_PASS = {"align": 4, "vit": 1, "m3": 1}
# Assumed, as the paper gives no lengths: (rows, with a picture, prompt tokens, reply tokens).
# M3 has TQA's and AI2D's diagrams, ScienceQA's pictures, TQA's lessons, and short questions.
SHAPES = {
    "align": [(3, True, 10, 150)],
    "vit": [(4, True, 60, 7)],
    "m3": [(4, True, 60, 7), (1, True, 100, 7), (1, False, 1000, 7), *[(1, False, 70, 7)] * 3],
}
PICTURE_SIZES = [(800, 600), (640, 480), (1200, 500), (500, 700), (900, 900)]
QWEN2_7B = {
    "hidden_size": 3584,
    "intermediate_size": 18944,
    "num_hidden_layers": 28,
    "num_attention_heads": 28,
    "num_key_value_heads": 4,
    "vocab_size": 152128,
}
TINY = {
    "hidden_size": 16,
    "intermediate_size": 16,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
}
WORDS = [f"w{number}" for number in range(500)]
TEMPLATE = (
    "{% for turn in messages %}{{ turn.role }} {% for part in turn.content %}"
    "{{ '<image>' if part.type == 'image' else part.text }} {% endfor %}<end> {% endfor %}"
    "{% if add_generation_prompt %}assistant{% endif %}"
)


def make_processor(grids, patch):
    vocabulary = {word: index for index, word in enumerate(["user", "assistant", *WORDS])}
    core = Tokenizer(models.WordLevel(vocabulary))
    core.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    core.add_special_tokens(["<end>", "<image>", "<video>"])
    return transformers.LlavaOnevisionProcessor(
        transformers.LlavaOnevisionImageProcessor(image_grid_pinpoints=grids),
        transformers.PreTrainedTokenizerFast(tokenizer_object=core, pad_token="<end>"),
        transformers.LlavaOnevisionVideoProcessor(),
        num_image_tokens=(384 // patch) ** 2,
        vision_feature_select_strategy="full",
        chat_template=TEMPLATE,
    )


def make_student(tiny, team):
    catalog = yaml.safe_load((PAPER / "catalog_training.yml").read_bytes())
    grids = catalog["student"]["image_options"]["image_grid_pinpoints"]
    vision = transformers.LlavaOnevisionConfig().vision_config  # SigLIP so400m-patch14-384
    text = transformers.Qwen2Config(**QWEN2_7B)
    if tiny:
        vision.update({**TINY, "patch_size": 96})
        text = transformers.Qwen2Config(**TINY, num_key_value_heads=2, vocab_size=512)
    processor = make_processor(grids, vision.patch_size)
    config = transformers.LlavaOnevisionConfig(
        vision_config=vision,
        text_config=text,
        image_token_index=processor.image_token_id,
        image_grid_pinpoints=grids,
    )
    with team.device:
        model = transformers.AutoModelForImageTextToText.from_config(config, dtype=team.dtype)
    speed_up_attention(model)
    return model.eval(), processor


def make_records(stage, count):
    draw, records = random.Random(0), []
    while len(records) < count:
        for rows, has_picture, *lengths in SHAPES[stage]:
            image = str(len(records)) if has_picture else None
            for _ in range(rows):
                prompt, reply = (" ".join(draw.choices(WORDS, k=length)) for length in lengths)
                records.append(Record(prompt=prompt, reply=reply, image=image))
    return records[:count]


def generate_image(name):
    return (
        Image.linear_gradient("L").resize(random.Random(name).choice(PICTURE_SIZES)).convert("RGB")
    )


def prepare_packed_run(learner, settings, records):
    """Return a function that trains on `records` with packing."""

    def train_packed():
        rows = []
        for group in group_indexes_by_image([record.image for record in records]):
            alike = [records[index] for index in group]
            lengths = zip(alike, learner.examples.count_tokens(alike), strict=True)
            rows += [Row(record, *length) for record, length in lengths]
        for batch in plan_batches(rows, settings):
            learner.step(batch)

    return train_packed


def build_padded_batch(encoder, records):
    """Return one padded batch, with labels for the responses."""
    prepared = [
        encoder.prepare_image(generate_image(r.image)) if r.image else None for r in records
    ]
    rows = [
        encoder.chat.tokenize_turns(r.prompt, r.image, [image[0]] if image else [], r.reply, True)
        for r, image in zip(records, prepared, strict=True)
    ]
    inputs = encoder.chat.tokenizer.pad({"input_ids": [r.ids for r in rows]}, return_tensors="pt")
    inputs["labels"] = torch.full_like(inputs["input_ids"], -100)
    for labels, row in zip(inputs["labels"], rows, strict=True):
        labels[row.reply_start : len(row.ids)] = torch.tensor(row.ids[row.reply_start :])
    if images := [image[1] for image in prepared if image]:
        inputs["pixel_values"] = torch.cat([image["pixel_values"][0] for image in images])
        inputs["image_sizes"] = torch.cat([image["image_sizes"] for image in images])
        # OneVision takes one tile for each image of a row that has several.
        inputs["batch_num_images"] = torch.tensor([1 if encoder.tiling else len(images)])
    return inputs


def prepare_unpacked_run(learner, settings, records, rows_a_pass):
    """Return a function that trains on `records` without packing."""
    model, accelerator = learner.parameters.model, learner.distributed.accelerator
    passes = [
        build_padded_batch(learner.examples.encoder, records[start : start + rows_a_pass])
        for start in range(0, len(records), rows_a_pass)
    ]

    def train_unpacked():
        for number, inputs in enumerate(passes, 1):
            moved = {name: value.to(model.device) for name, value in inputs.items()}
            with accelerator.autocast():
                loss = model(**moved, use_cache=False).loss
            accelerator.backward(loss)
            if number * rows_a_pass % settings.batch_size == 0:
                accelerator.clip_grad_norm_(learner.parameters.weights, 1.0)
                learner.optimizer.step()
                learner.optimizer.zero_grad()

    return train_unpacked


def measure_call(work, on_gpu):
    """Return the seconds of `work()`, and the GPU's peak memory in GB."""
    if on_gpu:
        torch.cuda.synchronize()
        torch.cuda.reset_peak_memory_stats()
    start = time.perf_counter()
    work()
    if on_gpu:
        torch.cuda.synchronize()
    return time.perf_counter() - start, torch.cuda.max_memory_allocated() / 1e9 if on_gpu else None


def compare_packing(stage, team, args):
    """The hours that the paper's data would take, packed and unpacked."""
    block = yaml.safe_load((PAPER / "parameters_training.yml").read_bytes())["training"][stage]
    settings = StageSettings(**block | {"epochs": 1})
    model, processor = make_student(args.tiny, team)
    examples = Examples(SplitEncoder(model, processor, settings.tiling), generate_image)
    learner = TrainingStep(TrainableParameters(model, settings), examples, settings, 10**6, team)
    records, on_gpu = (
        make_records(stage, args.steps * settings.batch_size),
        model.device.type == "cuda",
    )
    prepare_packed_run(learner, settings, records[:4])()  # to warm up
    prepare_unpacked_run(learner, settings, records[:4], ROWS_A_PASS[stage])()
    ours, our_gb = measure_call(prepare_packed_run(learner, settings, records), on_gpu)
    plain, plain_gb = measure_call(
        prepare_unpacked_run(learner, settings, records, ROWS_A_PASS[stage]), on_gpu
    )
    rates = len(records) / ours, len(records) / plain
    report(
        f"{stage}, instructions a second, packed against unpacked", *rates, f"{plain / ours:.2f}x"
    )
    if on_gpu:
        report(f"{stage}, peak GB", our_gb, plain_gb, f"{our_gb / plain_gb:.2f}x")
    return [INSTRUCTIONS[stage] * block["epochs"] / rate / 3600 for rate in rates]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", help="not used")
    parser.add_argument("--steps", type=int, default=2, help="of each stage and side")
    parser.add_argument("--tiny", action="store_true", help="a toy model, to try this script")
    args, team, hours = parser.parse_args(), DistributedContext(), []
    if team.device.type != "cuda" and not args.tiny:
        return print("Skipped: there is no GPU. `--tiny` tries the script on a CPU.")
    print("A toy model: its figures mean nothing" if args.tiny else torch.cuda.get_device_name())
    for stage in INSTRUCTIONS:
        hours.append(compare_packing(stage, team, args))
        team.accelerator.free_memory()
        gc.collect()
    ours, plain = map(sum, zip(*hours, strict=True))
    measure_name = "Hours for the paper's data (it took 450 A100-hours)"
    report(measure_name, ours, plain, f"{ours / plain:.2f}x")


if __name__ == "__main__":
    main()
