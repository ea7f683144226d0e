"""The baseline of training_speed.py: `python training_trl.py JOB.json ROWS_A_PASS [--helped]`.

TRL's SFTTrainer on the same model, images, trained weights and batch. Gradient checkpointing, which
it turns on by default, is off as it is for us; it saves nothing and supervises replies only.
On a CPU it computes logits for every token. `--helped` patches in its GPU's way: for replies only.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import datasets
import torch
import trl.trainer.utils
from peft import LoraConfig, get_peft_model
from transformers import AutoModelForImageTextToText, AutoProcessor
from trl import SFTConfig, SFTTrainer

DECODER_LINEARS = r".*text_model.*_proj"
ATTENTION = {"text_config": "eager", "vision_config": "sdpa"}  # the faster of the two for each


def load_model(job):
    student, lora = job["model"], job["settings"]["lora"]
    processor = AutoProcessor.from_pretrained(student["model"], **student["image_options"])
    model = AutoModelForImageTextToText.from_pretrained(
        student["model"], dtype=student["dtype"], attn_implementation=ATTENTION
    )
    projector = model.requires_grad_(False).model.connector
    if lora:
        size = {"r": lora["rank"], "lora_alpha": lora["alpha"]}
        model = get_peft_model(model, LoraConfig(**size, target_modules=DECODER_LINEARS))
    projector.float().requires_grad_(True)
    return model, processor


def build_dataset(job):
    store = Path(job["model"]["data_root"], "02_intermediate/image_store")
    rows = [
        {
            "prompt": [{"role": "user", "content": row["prompt"]}],
            "completion": [{"role": "assistant", "content": row["reply"]}],
            "images": [str(store / row["image"][:2] / row["image"])] if row["image"] else [],
        }
        for row in job["records"]
    ]
    return datasets.Dataset.from_list(rows).cast_column("images", datasets.List(datasets.Image()))


def main(job, rows_a_pass):
    model, processor = load_model(job)
    arguments = SFTConfig(
        output_dir=tempfile.mkdtemp(),
        per_device_train_batch_size=rows_a_pass,
        gradient_accumulation_steps=job["settings"]["batch_size"] // rows_a_pass,
        num_train_epochs=job["settings"]["epochs"],
        bf16=job["model"]["dtype"] == "bfloat16",
        use_cpu=not torch.cuda.is_available(),
        activation_checkpointing=False,
        optim="adamw_torch_fused",
        max_length=None,
        save_strategy="no",
        report_to=[],
        disable_tqdm=True,
    )
    trainer = SFTTrainer(
        model, arguments, train_dataset=build_dataset(job), processing_class=processor
    )
    trained = sum(weight.numel() for weight in model.parameters() if weight.requires_grad)
    start, cpu = time.perf_counter(), time.process_time()
    trainer.train()
    seconds = {"seconds": time.perf_counter() - start, "cpu": time.process_time() - cpu}
    print(json.dumps({**seconds, "trained": trained}))


if __name__ == "__main__":
    if "--helped" in sys.argv:
        trl.trainer.utils._use_triton = lambda device: True
    main(json.loads(Path(sys.argv[1]).read_bytes()), int(sys.argv[2]))
