"""The downloader service, which fetches the URLs that have no journalled outcome."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing

import pandas as pd
from pydantic_core import from_json, to_json

from scigram.core.errors import UserError
from scigram.core.hashing import compute_digest
from scigram.services.circuit_breaker import CircuitBreaker
from scigram.services.download.outcome import Outcome
from scigram.services.download.settings import DownloadSettings
from scigram.services.meter import RequestBatch, compute_missing_results
from scigram.storage.images import is_stored
from scigram.storage.journal import JOURNAL_FILE, Journal

logger = logging.getLogger(__name__)

DTYPES = {
    "sha256": "str",
    "width": "int64",
    "height": "int64",
    "phash": "uint64",
    "rejected": "str",
}
MIN_OUTAGE_FAILURES = 20  # fewer stop a run only if every URL failed
OUTAGE_ADVICE = (
    "Check the network and the URLs; the same command resumes. To go on without them, "
    "set the downloader's `max_unavailable` to 1 in the catalog."
)


class Downloader(DownloadSettings):
    def download(self, urls: Sequence[str]) -> pd.DataFrame:
        urls = list(urls)
        keys = {
            url: compute_digest("download", url) for url in urls
        }  # no setting alters a final outcome
        with closing(Journal(self.data_root / JOURNAL_FILE)) as journal:
            results = self._read_journalled_outcomes(list(keys.values()), journal)
            request_batch = RequestBatch(
                self, "Downloading", "images", {keys[url]: url for url in keys}, results
            )
            for batch in compute_missing_results(request_batch, self._fetch_urls):
                journal.write_results(
                    {key: data for key, data in batch.items() if _parse_outcome(data).is_final}
                )
                results.update(batch)
        outcomes = {url: _parse_outcome(results[key]) for url, key in keys.items()}
        self._report_failures(list(outcomes.values()))
        columns = {
            name: pd.Series([getattr(outcomes[url], name) for url in urls], dtype=dtype)
            for name, dtype in DTYPES.items()
        }
        return pd.DataFrame({"url": pd.Series(urls, dtype="str"), **columns})

    def get_circuit_breaker(self) -> CircuitBreaker | None:
        """Return a circuit breaker, as a proxy or a login page may respond for every host."""
        breaker = CircuitBreaker(lambda result: _parse_outcome(result).rejected, OUTAGE_ADVICE)
        return breaker if self.max_unavailable < 1 else None

    def _read_journalled_outcomes(self, keys: list[str], journal: Journal) -> dict[str, bytes]:
        """Return the journalled outcomes, except those whose image is missing from the store."""
        results = {}
        for key, result in journal.read_results(keys).items():
            sha256 = _parse_outcome(result).sha256
            if not sha256 or is_stored(self.data_root, sha256):
                results[key] = result
        return results

    def _fetch_urls(self, urls: dict[str, str]) -> Iterator[dict[str, bytes]]:
        from scigram.services.download.crawl import crawl_urls
        from scigram.services.download.distributed import crawl_on_ray

        keys = {url: key for key, url in urls.items()}
        with closing((crawl_on_ray if self.ray else crawl_urls)(list(keys), self)) as batches:
            for batch in batches:
                yield {keys[url]: to_json(outcome) for url, outcome in batch.items()}

    def _report_failures(self, outcomes: list[Outcome]) -> None:
        """Log transient failures, or raise UserError if there are too many.

        An outage must stop the run, as a saved table of failures would count as up to date.
        """
        reasons = Counter(outcome.rejected for outcome in outcomes if outcome.transient)
        failure_count = reasons.total()
        if not failure_count:
            return
        causes = ", ".join(f"{count:,} {reason}" for reason, count in reasons.most_common(3))
        summary = f"{failure_count:,} of {len(outcomes):,} images are unavailable ({causes})."
        min_failures = min(MIN_OUTAGE_FAILURES, len(outcomes))
        if failure_count > self.max_unavailable * len(outcomes) and failure_count >= min_failures:
            raise UserError(f"{summary} {OUTAGE_ADVICE}")
        logger.warning("%s To try them again, raise the downloader's `retry_round`.", summary)


def _parse_outcome(result: bytes) -> Outcome:
    return Outcome(*from_json(result))
