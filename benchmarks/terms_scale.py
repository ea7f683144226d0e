"""Whether the stage's time is linear in the text.

The reader and every node run on the four books once and ten times over. RoBERTa would take too
long for that, so a tiny random network with its tokenizer replaces it; the real one is then timed
on two smaller sizes. Each copy has long words of its own, so it finds nothing in the journal
and as little in the word caches as a new book would.
"""

import re
import resource
import string
import time
from pathlib import Path

import pandas as pd
from common import BOOKS, StageRunner, build_argument_parser, create_temp_directory, read_book
from results import report
from transformers import AutoModel, AutoTokenizer, RobertaConfig

from scigram.pipelines.terminology.filters import measure_distances
from scigram.readers.curriculum import read_curriculum

PREFIXES = (f"{letter}u" for letter in string.ascii_lowercase)


def write_copies(topics: pd.DataFrame, copies: int, path: Path) -> Path:
    def add_prefix(prefix: str) -> pd.DataFrame:
        text = topics["text"].map(lambda text: re.sub(r"\b(?=[a-z]{8})", prefix, text))
        return topics.assign(text=text, lesson=prefix + topics["lesson"])

    table = pd.concat(add_prefix(next(PREFIXES)) for _ in range(copies))
    table[["lesson", "title", "subject", "text"]].to_json(path, orient="records", lines=True)
    return path


def save_tiny_encoder(model: str, directory: Path) -> str:
    tokenizer = AutoTokenizer.from_pretrained(model)
    config = RobertaConfig(
        vocab_size=len(tokenizer), hidden_size=32, intermediate_size=32, num_hidden_layers=1,
        num_attention_heads=1, max_position_embeddings=514,
    )  # fmt: skip
    tokenizer.save_pretrained(directory)
    AutoModel.from_config(config).save_pretrained(directory)
    return str(directory)


def time_stage(path: Path, stage: StageRunner, encoder) -> dict[str, float]:
    started = time.perf_counter()
    data = stage.run_nodes({"curriculum": vars(read_curriculum(path)), "term_encoder": encoder})
    return compute_throughput(data["topics"], time.perf_counter() - started)


def time_embedding(topics: pd.DataFrame, book: dict, stage: StageRunner) -> dict[str, float]:
    data = stage.run_nodes({"curriculum": {**book, "topics": topics}}, "screened_terms")
    names = ("screened_terms", "sentences", "mentions", "term_encoder")
    started = time.perf_counter()
    measure_distances(*(data[name] for name in names), stage.options.centroid)
    return compute_throughput(topics, time.perf_counter() - started)


def compute_throughput(topics: pd.DataFrame, seconds: float) -> dict[str, float]:
    words = topics["text"].str.count(r"\S+").sum()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    return {"words": words, "seconds": seconds, "words/s": words / seconds, "peak GB": peak}


def report_scaling(title: str, small: dict[str, float], large: dict[str, float]) -> None:
    print(f"{title}\n{pd.DataFrame([small, large]).round(2).to_string(index=False)}")
    growth = small["words/s"] / large["words/s"]
    report(f"{title}: time a word, large over small", f"{growth:.2f}", target="about 1")


def main() -> None:
    data, directory = build_argument_parser(__doc__).parse_args().data, create_temp_directory()
    books = [read_book(data, name) for name in BOOKS]
    topics = pd.concat(book["topics"] for book in books)
    stage = StageRunner("terminology", directory)
    encoder = stage.services.term_encoder
    tiny = type(encoder)(
        data_root=directory, model=save_tiny_encoder(encoder.model, directory / "tiny")
    )
    time_stage(write_copies(topics[:10], 1, directory / "warm-up.jsonl"), stage, tiny)
    sizes = [
        time_stage(write_copies(topics, n, directory / f"{n}.jsonl"), stage, tiny) for n in (1, 10)
    ]
    report_scaling("The whole stage, with a tiny encoder", *sizes)
    first = books[0]["topics"]
    _, *sizes = [
        time_embedding(part, books[0], stage) for part in (first[:2], first[2:18], first[18:82])
    ]
    report_scaling(f"The embedding step, with {encoder.model}", *sizes)


if __name__ == "__main__":
    main()
