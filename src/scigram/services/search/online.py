"""The base class of online sources: rate limiting, retries and journalling."""

import html
import logging
import re
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json
from pydantic import Field, PrivateAttr
from pydantic_core import from_json, to_json

from scigram.core.errors import UserError
from scigram.services.search.hits import build_hits_table
from scigram.services.search.source import Source, is_http_url
from scigram.services.web import RESUME_HINT, UnavailableError, is_transient, parse_retry_after

logger = logging.getLogger(__name__)

QUERIES_PER_CHUNK = 50_000


class Hit(NamedTuple):
    url: str | None
    page: str | None
    title: str | None
    license: str | None = None
    author: str | None = None


_RESULT_SCHEMA = pa.schema({"hits": pa.list_(pa.struct(dict.fromkeys(Hit._fields, pa.string())))})


class OnlineSource(Source):
    """Sends one query at a time. Subclasses implement `fetch_pages` and `get_rate_limit`."""

    name: ClassVar[str]

    endpoint: str
    requests_per_minute: float | None = Field(None, gt=0, exclude=True)  # None: the service's limit
    timeout: float = Field(30, gt=0, exclude=True)  # seconds for a whole request
    attempts: int = Field(6, ge=1, exclude=True)
    backoff: float = Field(10, ge=0, exclude=True)  # seconds; doubles with each failure
    max_wait: float = Field(900, ge=0, exclude=True)  # a longer Retry-After stops the run

    _next_request: float = PrivateAttr(0)

    def fetch_pages(self, query: str, limit: int) -> Iterator[list[Hit]]:
        """Yield each page of hits, requested through `call_with_retries`."""
        raise NotImplementedError

    def get_rate_limit(self) -> float:
        """Return the number of requests per minute that the service allows."""
        raise NotImplementedError

    def fetch_tables(self, queries: Sequence[str], limit: int) -> Iterator[pa.Table]:
        queries = list(queries)
        for start in range(0, len(queries), QUERIES_PER_CHUNK):
            requests = [(query, limit) for query in queries[start : start + QUERIES_PER_CHUNK]]
            results = self.journalled(
                requests,
                self._search_queries,
                f"Searching {self.name}",
                "queries",
                namespace="_ask",
            )
            yield _parse_results(results, start, self.name)

    def _search_queries(self, requests: dict[str, tuple[str, int]]) -> Iterator[dict[str, bytes]]:
        for key, (query, limit) in requests.items():
            yield {
                key: to_json({"hits": [hit._asdict() for hit in self._collect_hits(query, limit)]})
            }

    def _collect_hits(self, query: str, limit: int) -> list[Hit]:
        hits_by_url: dict[str | None, Hit] = {}
        for page in self.fetch_pages(query, limit) if query.strip() else ():
            new_hits = {
                hit.url: hit for hit in page if is_http_url(hit.url) and hit.url not in hits_by_url
            }
            hits_by_url |= new_hits
            if not new_hits or len(hits_by_url) >= limit:
                break
        return list(hits_by_url.values())[:limit]

    def call_with_retries[Result](self, function: Callable[..., Result], *arguments: Any) -> Result:
        """Return `function(*arguments)`, retrying after UnavailableError up to `attempts` calls."""
        for failure_count in range(1, self.attempts + 1):
            try:
                return _call_with_parse_check(function, *arguments)
            except UnavailableError as failure:
                self._sleep_before_retry(failure, failure_count)
        raise AssertionError("the last failure stops the run")

    def _sleep_before_retry(self, failure: UnavailableError, failure_count: int) -> None:
        if failure.wait > self.max_wait:
            raise UserError(
                f"{self.name} asks for a pause of {failure.wait / 60:.0f} minutes "
                f"({failure.reason}). Run again after that. {RESUME_HINT}"
            ) from None
        if failure_count == self.attempts:
            raise UserError(
                f"{self.name} failed {failure_count} times in a row ({failure.reason}). Check the "
                f"network, or wait and lower its `requests_per_minute` in the catalog. "
                f"{RESUME_HINT}"
            ) from None
        wait = max(failure.wait, min(self.backoff * 2 ** (failure_count - 1), self.max_wait))
        logger.warning("%s: %s; retrying in %.0f s", self.name, failure.reason, wait)
        time.sleep(wait)

    def send_request(self, client: Any, method: str, url: str, **options: Any) -> Any:
        """Return the response to one rate-limited request.

        `client` is a TimeoutSession or primp's client, so `timeout` applies to the whole request.
        """
        time.sleep(max(0.0, self._next_request - time.monotonic()))
        interval = 60 / (self.requests_per_minute or self.get_rate_limit())
        self._next_request = time.monotonic() + interval
        try:
            response = client.request(method, url, timeout=self.timeout, **options)
            _ = response.content  # primp reads the body only now
        except Exception as error:  # its text may quote a header, so only its type is shown
            raise UnavailableError(type(error).__name__) from None
        return response

    def check_status(self, response: Any) -> Any:
        """Return `response` if its status is 200. A block is HTTP 202, 403, 418 or 429."""
        status = response.status_code
        if is_transient(status) or status in (403, 418):
            raise UnavailableError(f"HTTP {status}", parse_retry_after(response.headers))
        if status != 200:
            raise UserError(
                f"{self.name} refuses the request (HTTP {status}). Check its settings in the "
                f"catalog and any key in the environment. {RESUME_HINT}"
            )
        return response

    def parse_response(self, response: Any) -> Any:
        return from_json(self.check_status(response).text)


def _call_with_parse_check[Result](function: Callable[..., Result], *arguments: Any) -> Result:
    """Return `function(*arguments)`. Raise UnavailableError if it cannot parse the response.

    A challenge page or an unexpected structure is a failure, not an empty result.
    """
    try:
        return function(*arguments)
    except ValueError, LookupError, TypeError, AttributeError:
        raise UnavailableError("the response is not a list of results") from None


def strip_markup(markup: Any) -> str | None:
    text = "" if markup is None else str(markup)
    text = re.sub(r"(?is)<(style|script)\b.*?</\1>|<(\w+)[^<>]*display: ?none.*?</\2>", "", text)
    text = re.sub(r"(?i)</?(br|p|div|li|td|dd)\b[^<>]*>", " ", text)
    return " ".join(html.unescape(re.sub(r"</?[A-Za-z][^<>]*>", "", text)).split()) or None


def _parse_results(results: list[bytes], first_query: int, source: str) -> pa.Table:
    lines = b"\n".join(results)
    lists = pyarrow.json.read_json(
        pa.BufferReader(lines),
        pyarrow.json.ReadOptions(block_size=max(2**24, 2 * max(map(len, results)))),
        pyarrow.json.ParseOptions(explicit_schema=_RESULT_SCHEMA),
    )["hits"].combine_chunks()
    hits, query = lists.flatten(), pc.list_parent_indices(lists).to_numpy()
    return build_hits_table(
        {
            "query": query + first_query,
            "rank": np.arange(len(hits)) - lists.offsets.to_numpy()[query],
            "source": pa.repeat(source, len(hits)),
            **{name: hits.field(name) for name in Hit._fields},
        }
    )
