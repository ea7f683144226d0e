"""Three captions and five questions a diagram, against four batched `generate` passes.

Both sides get the same model, dtype, prompts and images. The baseline writes as many tokens as
we did, spread evenly over its rows, so it computes no padding, and it runs no grammar.
"""

import random
import time

import pandas as pd
import torch
from common import (
    build_argument_parser,
    get_book_directory,
    load_default_catalog,
    read_book_figures,
)
from results import report

from scigram.core.options import Sampling
from scigram.pipelines.synthesis.captions import write_captions
from scigram.pipelines.synthesis.generation import write_questions
from scigram.pipelines.synthesis.labels import find_labels
from scigram.pipelines.synthesis.options import QuestionOptions
from scigram.pipelines.synthesis.prompt_context import gather_hints

FIVE_QUESTIONS = QuestionOptions(per_diagram=5, sampling=Sampling(max_tokens=1024))


class SpyTeacher:
    """Delegates requests to the teacher, and records them with their responses."""

    def __init__(self, teacher):
        self.teacher, self.calls = teacher, []

    def generate(self, requests, task):
        self.calls.append((requests, self.teacher.generate(requests, task)))
        return self.calls[-1][1]


def build_prompt_context(book, count, catalog):
    figures, store = read_book_figures(book), catalog.load("image_store")
    illustrations = figures[figures["alt"].str[:40].str.contains("illustration", case=False)]
    diagrams = illustrations.iloc[random.Random(0).sample(range(len(illustrations)), count)].assign(
        topic_id=0
    )
    diagrams["sha256"] = [store.put(path.read_bytes()) for path in diagrams["path"]]
    labels = find_labels(diagrams, catalog.load("ocr"), store)
    no_text = pd.DataFrame(columns=["topic_id", "text", "is_title"])
    no_text = no_text.astype({"text": "str", "is_title": bool})
    options = catalog.load("params:synthesis.hints")
    return gather_hints(diagrams, labels, None, None, no_text, options)


def run_generate_pass(model, processor, store, requests, tokens):
    texts = [
        processor.apply_chat_template(
            [{"role": "user", "content": [{"type": "image"}, {"type": "text", "text": r.prompt}]}],
            add_generation_prompt=True,
        )
        for r in requests
    ]
    images = [[store.open(request.image)] for request in requests]
    inputs = processor(
        text=texts, images=images, padding=True, padding_side="left", return_tensors="pt"
    )
    sampling = requests[0].sampling
    sampling_options = {
        "do_sample": True,
        "temperature": sampling.temperature,
        "top_p": sampling.top_p,
    }
    with torch.inference_mode():
        model.generate(
            **inputs.to(model.device, model.dtype),
            **(sampling_options if sampling.temperature else {}),
            min_new_tokens=tokens,
            max_new_tokens=tokens,
        )


def main():
    parser = build_argument_parser(__doc__)
    parser.add_argument("--diagrams", type=int, default=32)
    parser.add_argument("--batch", type=int, default=8, help="the baseline's")
    args = parser.parse_args()
    catalog = load_default_catalog()  # a fresh journal
    hints = build_prompt_context(get_book_directory(args.data, "biology"), args.diagrams, catalog)
    teacher, store = catalog.load("teacher"), catalog.load("image_store")
    spy, _ = SpyTeacher(teacher), teacher.engine

    start = time.perf_counter()
    options = catalog.load("params:synthesis.captions").model_copy(update={"per_diagram": 3})
    write_captions(hints, spy, catalog.load("caption_prompt"), options)
    prompt = catalog.load("free_question_prompt")
    questions = write_questions(hints, spy, prompt, FIVE_QUESTIONS)
    our_seconds = time.perf_counter() - start

    (captions, caption_responses), question_call = spy.calls
    passes = [(captions[sample::3], caption_responses[sample::3]) for sample in range(3)] + [
        question_call
    ]
    teacher.release()
    model, processor = teacher.load()  # as transformers gives it
    start = time.perf_counter()
    for requests, responses in passes:
        tokens = sum(response.tokens for response in responses) // len(responses)
        for offset in range(0, len(requests), args.batch):
            run_generate_pass(
                model, processor, store, requests[offset : offset + args.batch], tokens
            )
    baseline_seconds = time.perf_counter() - start

    tokens = sum(response.tokens for _, responses in passes for response in responses)
    parsed = len(hints) - questions["rejected"].notna().sum()
    print(f"{len(hints)} diagrams, {tokens:,} output tokens; {parsed} question responses parsed")
    times = f"{our_seconds:.1f} s", f"{baseline_seconds:.1f} s"
    report(
        "Synthesis, against four `generate` passes",
        *times,
        our_seconds / baseline_seconds,
        "<= 0.5",
    )


if __name__ == "__main__":
    main()
