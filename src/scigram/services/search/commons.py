"""Wikimedia Commons, through the MediaWiki API."""

import logging
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any, ClassVar, Literal

from pydantic import Field

from scigram.services.search.fallback import FALLBACK_WORDS, fetch_pages_with_fallback
from scigram.services.search.licenses import normalize_license
from scigram.services.search.online import Hit, OnlineSource, strip_markup
from scigram.services.web import (
    CONTACT_VARIABLE,
    UnavailableError,
    build_user_agent,
    get_contact,
    parse_retry_after,
)

logger = logging.getLogger(__name__)

PAGE_SIZE = 50  # the maximum number of thumbnails that a response holds
MAX_QUERY_LENGTH = 250  # the search refuses 300, filter included
PARAMETERS = {
    "action": "query",
    "format": "json",
    "maxlag": 5,
    "generator": "search",
    "gsrnamespace": 6,
    "prop": "imageinfo",
    "iiprop": "url|extmetadata",
    "iiextmetadatafilter": "License|LicenseShortName|LicenseUrl|Artist|NonFree",
}


class Commons(OnlineSource):
    name: ClassVar[str] = "commons"

    endpoint: str = "https://commons.wikimedia.org/w/api.php"
    width: Literal[500, 960, 1280, 1920, 3840] = 960  # Commons serves only some widths
    fallback_words: int = Field(FALLBACK_WORDS, ge=0)

    def get_rate_limit(self) -> float:
        return 200 if get_contact() else 10

    @cached_property
    def engine(self) -> Any:
        from scigram.services.http_session import TimeoutSession

        if not get_contact():
            logger.warning("Set %s to your email to search Commons faster.", CONTACT_VARIABLE)
        return TimeoutSession(build_user_agent(with_contact=True))

    def fetch_pages(self, query: str, limit: int) -> Iterator[list[Hit]]:
        return fetch_pages_with_fallback(self._fetch_query_pages, query, limit, self.fallback_words)

    def _fetch_query_pages(self, text: str, limit: int) -> Iterator[list[Hit]]:
        if len(text) > MAX_QUERY_LENGTH:
            text = text[:MAX_QUERY_LENGTH].rsplit(" ", 1)[0]
        params = PARAMETERS | {
            "gsrsearch": f"filetype:bitmap|drawing {text}",
            "gsrlimit": min(limit, PAGE_SIZE),
            "iiurlwidth": self.width,
        }
        continuation: dict[str, Any] | None = {}
        while continuation is not None:
            hits, continuation = self.call_with_retries(self._fetch_page, params | continuation)
            yield hits

    def _fetch_page(self, params: dict[str, Any]) -> tuple[list[Hit], dict[str, Any] | None]:
        response = self.send_request(self.engine, "GET", self.endpoint, params=params)
        payload = self.parse_response(response)
        if "error" in payload:  # such as maxlag, which comes with HTTP 200
            raise UnavailableError(
                f"error {payload['error']['code']}", parse_retry_after(response.headers)
            )
        if not payload.keys() & {"query", "batchcomplete"}:
            raise UnavailableError("the response is not a list of results")
        files = sorted(
            payload.get("query", {}).get("pages", {}).values(), key=lambda page: page["index"]
        )
        return [_parse_hit(file) for file in files if file.get("imageinfo")], payload.get(
            "continue"
        )


def _parse_hit(file: dict[str, Any]) -> Hit:
    info = file["imageinfo"][0]
    metadata = {key: item.get("value") for key, item in (info.get("extmetadata") or {}).items()}
    name = metadata.get("LicenseShortName") or metadata.get("License") or metadata.get("LicenseUrl")
    non_free = str(metadata.get("NonFree")).lower() in ("true", "1")
    return Hit(
        url=info.get("thumburl") or info.get("url"),
        page=info.get("descriptionurl"),
        title=re.sub(r"^File:|\.\w+$", "", file["title"]),
        license="non-free" if non_free else normalize_license(strip_markup(name)),
        author=strip_markup(metadata.get("Artist")),
    )
