"""The embedding step against one RoBERTa pass per occurrence.

Both use the same weights, dtype and threads. The baseline runs transformers' own network on the
sentence of an occurrence, and only for terms that passed the weirdness filter.
"""

import time

import numpy as np
import pandas as pd
import torch
from common import (
    BOOKS,
    StageRunner,
    build_argument_parser,
    create_temp_directory,
    drop_key_terms,
    read_book,
)
from results import report
from transformers import AutoModel, AutoTokenizer

from scigram.gates import kept
from scigram.pipelines.terminology.filters import TERM_COLUMNS, measure_distances, reject_outliers


def sample_topics(book: dict, stage: StageRunner, size: int) -> list[pd.DataFrame]:
    """Return the screened terms of `size` random topics, with the sentences and mentions."""
    data = stage.run_nodes({"curriculum": drop_key_terms(book)}, "screened_terms")
    topics = data["topics"]["topic_id"].sample(size, random_state=0)
    screened = data["screened_terms"]
    screened = screened[screened["topic_id"].isin(topics)].reset_index(drop=True)
    return [screened, data["sentences"], data["mentions"]]


@torch.inference_mode()
def embed_occurrence(engine: tuple, sentence: str, start: int, end: int) -> np.ndarray:
    tokenizer, model = engine
    inputs = tokenizer(sentence, return_offsets_mapping=True, return_tensors="pt", truncation=True)
    starts, ends = inputs.pop("offset_mapping")[0].T
    states = model(**inputs.to(model.device)).last_hidden_state[0].float().cpu()
    return states[(starts < end) & (ends > start)].mean(dim=0).numpy()


def compute_baseline_distances(
    screened: pd.DataFrame, sentences: pd.DataFrame, mentions: pd.DataFrame, engine: tuple
) -> pd.DataFrame:
    rows = mentions.merge(kept(screened)[TERM_COLUMNS]).merge(sentences[["sentence_id", "text"]])
    vectors = [embed_occurrence(engine, row.text, row.start, row.end) for row in rows.itertuples()]
    means = pd.DataFrame(vectors).groupby([rows["topic_id"], rows["term"]]).mean()
    offsets = means - means.groupby("topic_id").transform("mean")
    return screened.join((offsets**2).sum(axis=1).pow(0.5).rename("distance"), on=TERM_COLUMNS)


def compare_encoders(
    tables: list[pd.DataFrame], stage: StageRunner, baseline_engine: tuple
) -> dict[str, float]:
    encoder, options = stage.services.term_encoder, stage.options.centroid
    started = time.perf_counter()
    ours = measure_distances(*tables, encoder, options)
    midpoint = time.perf_counter()
    theirs = compute_baseline_distances(*tables, baseline_engine)
    ended = time.perf_counter()
    ours, theirs = (set(kept(reject_outliers(t, options)).index) for t in (ours, theirs))
    return {
        "occurrences": kept(tables[0])["count"].sum(),
        "ours s": midpoint - started,
        "baseline s": ended - midpoint,
        "kept by both": len(ours & theirs),
        "kept by either": len(ours | theirs),
    }


def main() -> None:
    parser = build_argument_parser(__doc__)
    parser.add_argument("topics", type=int, nargs="?", default=4, help="of each book")
    args = parser.parse_args()
    stage = StageRunner("terminology", create_temp_directory())  # an empty journal
    samples = [sample_topics(read_book(args.data, name), stage, args.topics) for name in BOOKS]
    encoder = stage.services.term_encoder
    baseline_engine = encoder.load_part(AutoTokenizer), encoder.load_network(AutoModel)
    for engine in (encoder.engine, baseline_engine):
        embed_occurrence(engine, "Warm the model up.", 0, 4)
    result = compare_encoders(concatenate_books(samples), stage, baseline_engine)
    print(f"{args.topics * len(BOOKS)} topics, {baseline_engine[1].dtype}")
    print(pd.Series(result).round(2).to_string())
    ours, theirs = result["ours s"], result["baseline s"]
    times = f"{ours:.1f} s", f"{theirs:.1f} s", f"{theirs / ours:.1f}x"
    report("Embedding terms, against a pass an occurrence", *times, ">= 10x")
    agreement = result["kept by both"] / result["kept by either"]
    report("The same terms kept", f"{agreement:.2%}", target=">= 99%")


def concatenate_books(samples: list[list[pd.DataFrame]]) -> list[pd.DataFrame]:
    """Return the books' tables as those of one curriculum."""
    for number, tables in enumerate(samples):
        for table in tables:
            table[table.columns.intersection(["topic_id", "sentence_id"])] += number * 10**6
    return [pd.concat(tables, ignore_index=True) for tables in zip(*samples, strict=True)]


if __name__ == "__main__":
    main()
