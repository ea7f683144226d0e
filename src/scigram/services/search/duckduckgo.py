"""DuckDuckGo's image search, through ddgs."""

import os
from collections.abc import Iterator
from functools import cached_property
from itertools import count
from types import SimpleNamespace
from typing import Any, ClassVar, Literal

from scigram.services.search.online import Hit, OnlineSource, strip_markup
from scigram.services.web import UnavailableError

SITE_URL = "https://duckduckgo.com"
PROBE_QUERY = "water cycle"  # has no results only if this client is blocked


class DuckDuckGo(OnlineSource):
    """Calls ddgs's engine directly, because `DDGS.images` reports a block as "No results found",
    may query Bing instead, reorders the hits, and corrupts URLs by unquoting them.
    """

    name: ClassVar[str] = "duckduckgo"

    endpoint: str = SITE_URL
    region: str = "us-en"
    safesearch: Literal["on", "moderate", "off"] = "on"
    size: Literal["Small", "Medium", "Large", "Wallpaper"] | None = None
    type_image: Literal["photo", "clipart", "gif", "transparent", "line"] | None = None
    license_image: (
        Literal["any", "Public", "Share", "ShareCommercially", "Modify", "ModifyCommercially"]
        | None
    ) = None

    def get_rate_limit(self) -> float:
        return 30  # none is published; a page takes two requests

    @cached_property
    def engine(self) -> Any:
        from ddgs.engines.duckduckgo_images import DuckduckgoImages

        engine = DuckduckgoImages(proxy=os.environ.get("DDGS_PROXY"), timeout=None)
        client = engine.http_client.client

        def send_request(method: str, url: str, **options: Any) -> Any:
            url = self.endpoint + url.removeprefix(SITE_URL)
            return self.check_status(self.send_request(client, method, url, **options))

        engine.http_client = SimpleNamespace(request=send_request)  # type: ignore[assignment]
        return engine

    def fetch_pages(self, query: str, limit: int) -> Iterator[list[Hit]]:
        for page_number in count(1):
            hits, has_more = self.call_with_retries(self._fetch_verified_page, query, page_number)
            yield hits
            if not has_more:
                return

    def _fetch_verified_page(self, query: str, page_number: int) -> tuple[list[Hit], bool]:
        """Return a page's hits, and whether more pages follow.

        An empty page is accepted only if it is empty again after PROBE_QUERY has returned hits.
        """
        hits, has_more = self._fetch_page(query, page_number)
        if hits:
            return hits, has_more
        if not self._fetch_page(PROBE_QUERY, 1)[0]:
            raise UnavailableError("no results for any query, as when blocked")
        return self._fetch_page(query, page_number)

    def _fetch_page(self, query: str, page_number: int) -> tuple[list[Hit], bool]:
        from ddgs.exceptions import DDGSException

        filters = self.model_dump(include={"size", "type_image", "license_image"})
        try:
            params = self.engine.build_payload(
                query, self.region, self.safesearch, timelimit=None, page=page_number, **filters
            )
        except DDGSException:
            raise UnavailableError("a challenge page instead of a search page") from None
        payload = self.parse_response(
            self.engine.http_client.request("GET", f"{SITE_URL}/i.js", params=params)
        )
        hits = [
            Hit(result["image"], result.get("url"), strip_markup(result.get("title")))
            for result in payload["results"]
        ]
        return hits, "next" in payload
