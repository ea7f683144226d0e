"""The four books as one curriculum, and their figures as a search engine with a downloader."""

from pathlib import Path

import bm25s
import pandas as pd
from common import BOOKS, StageRunner, read_book
from Stemmer import Stemmer

from scigram.gates import kept
from scigram.images.inspection import inspect_image

MAX_RESULTS = 20


def pool_books(data, work):
    """Return `topics`, `terms`, `figures` and `facts`. A book's sentences are used as its facts."""
    stage = StageRunner("terminology", work)
    centroid = stage.options.centroid.model_copy(update={"max_deviations": None})
    books = []
    for number, name in enumerate(BOOKS):
        book = stage.run_nodes({"curriculum": read_book(data, name)}, "terms", centroid=centroid)
        book["facts"] = _convert_sentences_to_facts(book)
        tables = {key: book[key] for key in ("topics", "terms", "figures", "facts")}
        books.append(
            {
                k: t.assign(topic_id=t["topic_id"] + 1000 * number, book=name)
                for k, t in tables.items()
            }
        )
    pool = {key: pd.concat([book[key] for book in books], ignore_index=True) for key in books[0]}
    pool["facts"] = pool["facts"].reset_index(names="fact_id")
    return pool


def _convert_sentences_to_facts(book):
    mentions = book["mentions"].merge(kept(book["terms"])).drop_duplicates(["sentence_id", "term"])
    best = mentions.sort_values("score", ascending=False).groupby("sentence_id").head(3)
    sentences = book["sentences"].query("not is_title and not text.str.endswith('?')")
    facts = sentences.join(best.groupby("sentence_id")["term"].agg(list), "sentence_id", "inner")
    facts = facts[facts["text"].str.split().str.len().between(5, 40)]
    return facts[["topic_id", "text"]].assign(terms=facts["term"], rejected=None)


class PoolSearch:
    """bm25s over each figure's caption, alt text and section title.

    A hit's title is the first `shown_words` of that text, or all of it for None.
    """

    def __init__(self, figures, topics, title_word_count):
        figures = figures.drop_duplicates("url").merge(topics[["topic_id", "title"]])
        figures = figures[[Path(url).is_file() for url in figures["url"]]]
        texts = (figures["caption"] + " " + figures["alt"] + " " + figures["title"]).str.strip()
        titles = texts.str.split().str[:title_word_count].str.join(" ")
        self.pages = pd.DataFrame({"url": figures["url"], "title": titles}).reset_index(drop=True)
        self.index = bm25s.BM25()
        self.index.index(_tokenize_texts(texts), show_progress=False)

    def search(self, queries, limit):
        count = min(limit, MAX_RESULTS)
        found, scores = self.index.retrieve(_tokenize_texts(queries), k=count, show_progress=False)
        query, rank = (scores > 0).nonzero()
        hits = self.pages.iloc[found[query, rank]].assign(query=query, rank=rank)
        return hits.assign(page=None, license="cc0", author=None, expected_sha256=None)


def _tokenize_texts(texts):
    return bm25s.tokenize(
        list(texts), stopwords="en_plus", stemmer=Stemmer("english"), show_progress=False
    )


class PoolDownloader:
    def __init__(self, store):
        self.store = store

    def download(self, urls):
        files = {url: Path(url).read_bytes() for url in urls}
        rows = [
            {"url": url, "sha256": self.store.put(data), **inspect_image(data)._asdict()}
            for url, data in files.items()
        ]
        return pd.DataFrame(rows, dtype=object)
