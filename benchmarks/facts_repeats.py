"""De-duplication at the paper's size: the whole `select_facts` node, from Parquet to Parquet.

Facts are short sentences of the four books with two key terms replaced at random. A known fraction
are exact copies, copies with an added word, and negations, which must stay.
"""

import multiprocessing
import re
import resource
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd
from common import BOOKS, build_argument_parser, build_tables, create_temp_directory
from results import report

from scigram.datasets import TableDataset
from scigram.pipelines.facts.schemas import Facts
from scigram.pipelines.facts.selection import select_facts

TARGET_SECONDS, TARGET_GB = 120, 4
DUPLICATE_KINDS = {
    "copy": (0.15, ""),
    "added word": (0.10, "typically "),
    "negation": (0.05, "not "),
}
FACTS_PER_REQUEST = 50
TABLES = ("drafts", "support", "combinations", "terms")


def extract_templates(sentences, terms):
    """Return the three parts of each short sentence around its first two key terms."""
    slot = re.compile(rf"\b(?:{'|'.join(map(re.escape, sorted(terms, key=len)[::-1]))})s?\b")
    short = sentences[sentences.str.count(" ").between(5, 15)]
    splits = (slot.split(sentence, maxsplit=2) for sentence in short)
    return pd.DataFrame([parts for parts in splits if len(parts) == 3])


def make_facts(parts, terms, size):
    random = np.random.default_rng(0)
    fractions = {"fresh": 1 - sum(fraction for fraction, _ in DUPLICATE_KINDS.values())}
    fractions |= {kind: fraction for kind, (fraction, _) in DUPLICATE_KINDS.items()}
    kind = pd.Series(random.choice(len(fractions), size, p=list(fractions.values())))
    kind = kind.map(dict(enumerate(fractions)))
    is_fresh = kind == "fresh"
    earlier = kind.index[is_fresh][(random.random(size) * is_fresh.cumsum()).astype(int)]
    source_indexes = np.where(is_fresh, kind.index, earlier)

    def sample_rows(table):
        return table.iloc[random.integers(len(table), size=size)[source_indexes]].reset_index(
            drop=True
        )

    frame = sample_rows(parts)
    added = kind.map({"fresh": ""} | {kind: word for kind, (_, word) in DUPLICATE_KINDS.items()})
    return frame[0] + sample_rows(terms) + frame[1] + added + sample_rows(terms) + frame[2], kind


def write_inputs(directory, parts, terms, size):
    text, kind = make_facts(parts, terms, size)
    ids, requests = np.arange(size), np.arange(size // FACTS_PER_REQUEST + 1)
    nulls = pd.Series(None, ids, "str")
    pairs = [list(pair) for pair in np.resize(terms.to_numpy(), (len(requests), 2))]
    tables = {
        "drafts": {"fact_id": ids, "combination_id": ids // FACTS_PER_REQUEST, "text": text},
        "support": {"fact_id": ids, "support": 1.0},
        "combinations": dict.fromkeys(["combination_id", "topic_id", "sentence_id"], requests),
        "terms": {"term": terms, "rejected": None},
        "kinds": {"kind": kind},
    }
    tables["drafts"]["rejected"] = nulls
    tables["combinations"]["terms"] = pairs
    for name, columns in tables.items():
        pd.DataFrame(columns).to_parquet(directory / name)
    print(f"{size:,} facts of {text.str.len().mean():.0f} characters, such as: {text[0]}")


def run_select_facts(directory, options):
    facts = select_facts(*(pd.read_parquet(directory / name) for name in TABLES), options)
    TableDataset(str(directory / "facts")).write_file(Facts.validate(facts), directory / "facts")


def drop_exact_duplicates(directory, _):
    drafts = pd.read_parquet(directory / "drafts")
    drafts[~drafts["text"].str.lower().duplicated()].to_parquet(directory / "exact")


def measure_call(work, *inputs):
    start = time.perf_counter()
    work(*inputs)
    return time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def measure_in_subprocess(work, *inputs):
    """Return the seconds and peak memory in GB of `work(*inputs)`."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        return pool.submit(measure_call, work, *inputs).result()


def main():
    parser = build_argument_parser(__doc__)
    parser.add_argument("--facts", type=int, default=5_500_000)
    args = parser.parse_args()
    catalogs = [build_tables(args, book, "sentences") for book in BOOKS]
    sentences = pd.concat([catalog.load("sentences")["text"] for catalog in catalogs])
    terms = pd.concat([catalog.load("key_terms")["term"] for catalog in catalogs])
    terms = terms.str.lower().drop_duplicates().reset_index(drop=True)
    options = catalogs[0].load("params:facts.selection")
    directory = create_temp_directory()
    measure_in_subprocess(
        write_inputs, directory, extract_templates(sentences, terms), terms, args.facts
    )
    our_cost, peer_cost = (
        measure_in_subprocess(work, directory, options)
        for work in (run_select_facts, drop_exact_duplicates)
    )
    report(
        f"Repeats among {args.facts:,} facts",
        "{:.1f} s, {:.2f} GB".format(*our_cost),
        "{:.1f} s, {:.2f} GB by pandas, for exact ones only".format(*peer_cost),
        target=f"<= {TARGET_SECONDS} s, {TARGET_GB} GB for 5,500,000",
    )
    reasons = pd.read_parquet(directory / "facts", columns=["rejected"])["rejected"].fillna("kept")
    print(pd.crosstab(pd.read_parquet(directory / "kinds")["kind"], reasons))


if __name__ == "__main__":
    main()
