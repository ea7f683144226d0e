"""The teacher's captions, and the table of all captions: the Align subset."""

import re
from collections import Counter
from typing import Any

import pandas as pd

from scigram.core.cost_drivers import CostDrivers
from scigram.core.tables import build_table, iterate_records
from scigram.gates import kept, reject
from scigram.pipelines.synthesis.options import CaptionGateOptions, CaptionOptions
from scigram.protocols.models import ChatModel, ChatRequest, FactChecker, Prompt
from scigram.text.stems import extract_content_stems, split_words

SENTENCE = r"[A-Z][^\n.*#]{15,300}\."
SENTENCE_END = re.compile(r"(?<=[.?!])\s+(?=[A-Z])")
MIN_SENTENCES = 2
NGRAM_SIZE, MIN_NGRAM_COUNT = 5, 3
DRAFT_COLUMNS = {"sha256": "str", "sample": "int64", "caption": "str", "finished": "bool"}


@CostDrivers(context_column="facts")
def write_captions(
    contexts: pd.DataFrame, teacher: ChatModel | None, prompt: Prompt, options: CaptionOptions
) -> pd.DataFrame:
    """Return the teacher's caption drafts, `options.per_diagram` for each diagram."""
    if teacher is None or not options.per_diagram:
        return build_table([], DRAFT_COLUMNS)
    max_extra_sentences = options.max_sentences and options.max_sentences - 1
    regex = f"{SENTENCE}(?: {SENTENCE}){{1,{max_extra_sentences}}}" if max_extra_sentences else None
    requests = [
        ChatRequest(text, options.sampling, sha256, regex, sample=sample)
        for sha256, text in (
            (context["sha256"], prompt.fill(**context)) for context in iterate_records(contexts)
        )
        for sample in range(options.per_diagram)
    ]
    rows = (
        (request.image, request.sample, " ".join(response.text.split()), response.finished)
        for request, response in zip(
            requests, teacher.generate(requests, "Captioning"), strict=True
        )
    )
    return build_table(rows, DRAFT_COLUMNS)


@CostDrivers(context_column="facts")
def screen_captions(
    drafts: pd.DataFrame, contexts: pd.DataFrame, checker: FactChecker, options: CaptionGateOptions
) -> pd.DataFrame:
    """Return `drafts` with a `rejected` reason, each truncated to its entailed sentences."""
    captions = reject(
        drafts,
        {
            "cut_off": ~drafts["finished"],
            "looping": drafts["caption"].map(has_repetition),
            "too_short": drafts["caption"].map(lambda text: len(text.split()) < options.min_words),
        },
    ).drop(columns="finished")
    if options.min_support is None or drafts.empty:
        captions["support"] = float("nan")
    else:
        captions = _truncate_captions(
            captions, _score_sentences(kept(captions), contexts, checker), options
        )
    is_duplicate = kept(captions).duplicated(["sha256", "caption"])
    return reject(captions, {"duplicate": is_duplicate.reindex(captions.index, fill_value=False)})


def merge_captions(teacher_captions: pd.DataFrame, *others: pd.DataFrame) -> pd.DataFrame:
    """Return the captions of all origins in one table. `sample` numbers those of one image.

    Each of `others` has `sha256`, `caption` and `origin`, and optionally `rejected`.
    """
    captions = pd.concat([teacher_captions.assign(origin="teacher"), *others], ignore_index=True)
    captions = captions.astype(dict.fromkeys(["sha256", "caption", "origin", "rejected"], "str"))
    return captions.assign(sample=captions.groupby("sha256").cumcount())


def has_repetition(caption: str) -> bool:
    """Return True if `caption` has a duplicate sentence, or an n-gram of NGRAM_SIZE words that
    occurs at least MIN_NGRAM_COUNT times.
    """
    sentences = [extract_content_stems(sentence) for sentence in SENTENCE_END.split(caption)]
    words = split_words(caption)
    ngram_counts = Counter(zip(*(words[start:] for start in range(NGRAM_SIZE)), strict=False))
    return (
        len(set(sentences)) < len(sentences)
        or max(ngram_counts.values(), default=0) >= MIN_NGRAM_COUNT
    )


def _score_sentences(
    captions: pd.DataFrame, contexts: pd.DataFrame, checker: FactChecker
) -> pd.DataFrame:
    """Return a row per sentence, indexed by caption, with its entailment score in `support`."""
    evidence = {
        context["sha256"]: _build_evidence(context) for context in iterate_records(contexts)
    }
    sentences = captions.assign(
        evidence=captions["sha256"].map(evidence), text=captions["caption"].map(SENTENCE_END.split)
    ).explode("text")
    pairs = list(zip(sentences["evidence"], sentences["text"], strict=True))
    return sentences.assign(support=pd.array(checker.support(pairs), "float64"))


def _truncate_captions(
    captions: pd.DataFrame, sentences: pd.DataFrame, options: CaptionGateOptions
) -> pd.DataFrame:
    """Return `captions`, each truncated before its first sentence under `options.min_support`.

    A small teacher hallucinates more as it goes on. `support` is the lowest remaining score.
    """
    running_min = sentences["support"].groupby(level=0).cummin()
    entailed = sentences[running_min >= options.min_support].groupby(level=0)
    texts = entailed["text"].agg(" ".join)[entailed.size() >= MIN_SENTENCES]
    texts = texts[texts.map(lambda text: len(text.split()) >= options.min_words).astype(bool)]
    scores = (
        entailed["support"].min()[texts.index].combine_first(running_min.groupby(level=0).min())
    )
    captions = captions.assign(support=scores)
    captions.loc[texts.index, "caption"] = texts
    return reject(captions, {"unsupported": ~captions.index.isin(texts.index)})


def _build_evidence(context: dict[str, Any]) -> str:
    labels = f"The diagram shows {', '.join(context['labels'])}." if len(context["labels"]) else ""
    return " ".join(
        [labels, context["book_text"], *context["sentences"], *context["facts"]]
    ).strip()
