"""Fact writing against a plain `generate` loop: same model, dtype, prompts and sampling."""

import time
from dataclasses import replace

import torch
from common import build_argument_parser, build_tables, create_temp_directory
from results import report
from transformers import AutoModelForCausalLM, AutoTokenizer

from scigram.pipelines.facts.writing import build_fact_requests

BATCH = 8
TARGET = 2


def time_writer(writer, requests):
    """Return the seconds and output tokens, with an empty journal and the model already loaded."""
    writer.data_root = create_temp_directory()
    assert writer.engine
    start = time.perf_counter()
    responses = writer.generate(requests, "Writing facts")
    return time.perf_counter() - start, sum(response.tokens for response in responses)


def time_generate_loop(writer, requests):
    tokenizer = writer.load_part(AutoTokenizer, padding_side="left")
    model = writer.load_network(AutoModelForCausalLM)
    sampling = requests[0].sampling
    torch.manual_seed(0)
    start, tokens = time.perf_counter(), 0
    for offset in range(0, len(requests), BATCH):
        chats = [[{"role": "user", "content": r.prompt}] for r in requests[offset : offset + BATCH]]
        inputs = tokenizer.apply_chat_template(
            chats, add_generation_prompt=True, padding=True, return_tensors="pt", return_dict=True
        ).to(model.device)
        output = model.generate(
            **inputs,
            do_sample=True,
            temperature=sampling.temperature,
            top_p=sampling.top_p,
            top_k=0,
            max_new_tokens=sampling.max_tokens,
        )[:, inputs["input_ids"].shape[1] :]
        tokens += int(
            torch.isin(output, torch.tensor(tokenizer.all_special_ids), invert=True).sum()
        )
    return time.perf_counter() - start, tokens


def main():
    parser = build_argument_parser(__doc__)
    parser.add_argument("--requests", type=int, default=64)
    args = parser.parse_args()
    catalog = build_tables(args, "biology", "combinations")
    options = catalog.load("params:facts.writing")
    combinations = catalog.load("combinations").sample(args.requests, random_state=0).sort_index()
    requests = list(build_fact_requests(combinations, catalog.load("fact_prompt"), options))
    writer = catalog.load("fact_writer")
    results = {
        "Writing facts": time_writer(writer, requests),
        "With no grammar": time_writer(
            writer, [replace(request, regex=None) for request in requests]
        ),
    }
    writer.release()
    base_seconds, base_tokens = time_generate_loop(writer, requests)
    print(f"{len(requests)} requests to {writer.model}")
    for name, (seconds, tokens) in results.items():
        times = f"{seconds:.1f} s", f"{base_seconds:.1f} s", f"{base_seconds / seconds:.2f}x"
        report(f"{name}, against a plain loop", *times, f">= {TARGET}x")
        rate, base_rate = tokens / seconds, base_tokens / base_seconds
        report(f"{name}, tokens a second", rate, base_rate, f"{rate / base_rate:.2f}x")


if __name__ == "__main__":
    main()
