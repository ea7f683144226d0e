"""Search the web, and download the results whose licence is allowed."""

import numpy as np
import pandas as pd

from scigram.core.cost_drivers import CostDrivers
from scigram.gates import kept, reject
from scigram.pipelines.retrieval.candidates import to_candidate_table
from scigram.pipelines.retrieval.licensing import gate_licenses
from scigram.pipelines.retrieval.options import DownloadOptions, QueryOptions
from scigram.protocols.web import NO_QUERY, Downloader, ImageSearch

QUERIES_PER_BATCH = 200_000  # millions of hits fit in memory only as pairs of integers
RESULT_COLUMNS = ["url", "page", "title", "license", "author", "expected_sha256"]


def search_web(
    queries: pd.DataFrame, search: ImageSearch, options: QueryOptions
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return a result row for each distinct URL, and the hits as (query_id, result_id) pairs."""
    results, hits = None, []
    for start in range(0, max(len(queries), 1), QUERIES_PER_BATCH):
        texts = queries["text"].iloc[start : start + QUERIES_PER_BATCH]
        batch_hits = search.search(texts.tolist(), options.results)
        listed = (batch_hits["query"] == NO_QUERY).to_numpy()
        new, rows = _deduplicate_urls(batch_hits[RESULT_COLUMNS].assign(listed=listed))
        new = new.astype(dict.fromkeys(RESULT_COLUMNS, "str"))
        # The ids of earlier batches do not change.
        results, ids = _deduplicate_urls(pd.concat([results, new], ignore_index=True))
        query_rows = batch_hits["query"].to_numpy(int)[~listed] + start
        query_ids = queries["query_id"].to_numpy()[query_rows]
        result_ids = ids[len(ids) - len(new) :][rows[~listed]]
        hits.append(pd.DataFrame({"query_id": query_ids, "result_id": result_ids}))
    return results, pd.concat(hits, ignore_index=True)


def _deduplicate_urls(results: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
    """Return one row for each URL, and each input row's index among them.

    A row from the user's list is preferred, then one with a licence.
    """
    ids, _ = pd.factorize(results["url"])
    order = np.lexsort((results["license"].isna(), ~results["listed"]))
    _, first = np.unique(ids[order], return_index=True)
    return results.iloc[order[first]].reset_index(drop=True), ids


@CostDrivers(image_column="sha256")
def download_results(
    results: pd.DataFrame, downloader: Downloader, options: DownloadOptions
) -> pd.DataFrame:
    """Download the results with an allowed licence, and return a candidate row for every result."""
    results = gate_licenses(results, options)
    files = downloader.download(kept(results)["url"].tolist())
    file_columns = ["sha256", "width", "height", "phash", "rejected"]
    files = to_candidate_table(files).set_index("url")[file_columns]
    table = results.join(files.rename(columns={"rejected": "download_error"}), on="url")
    table["rejected"] = table["rejected"].fillna(table["download_error"])
    expected = table["expected_sha256"].fillna("").str.lower()
    table = reject(table, {"hash_mismatch": (expected != "") & (expected != table["sha256"])})
    return to_candidate_table(table.assign(origin=np.where(table["listed"], "list", "search")))
