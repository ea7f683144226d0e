"""Openverse's API of openly licensed images."""

import os
import time
from collections import deque
from collections.abc import Iterator
from functools import cached_property
from typing import Any, ClassVar, Literal

from pydantic import PrivateAttr

from scigram.core.errors import UserError
from scigram.services.search.fallback import fetch_pages_with_fallback
from scigram.services.search.licenses import normalize_license
from scigram.services.search.online import Hit, OnlineSource, strip_markup
from scigram.services.web import RESUME_HINT, UnavailableError, build_user_agent

KEY_VARIABLES = {"client_id": "OPENVERSE_CLIENT_ID", "client_secret": "OPENVERSE_CLIENT_SECRET"}
# Above either of these, an anonymous request gets HTTP 401.
PAGE_SIZE = 20
MAX_RESULTS = 240
MAX_QUERY_LENGTH = 200
SECONDS_PER_DAY = 24 * 3600


class Openverse(OnlineSource):
    name: ClassVar[str] = "openverse"

    endpoint: str = "https://api.openverse.org/v1"
    category: Literal["illustration", "photograph", "digitized_artwork"] | None = None
    license_type: Literal["commercial", "modification", "commercial,modification"] | None = None

    _token_expires: float = PrivateAttr(0)
    _request_times: deque[float] = PrivateAttr(default_factory=deque)

    def get_rate_limit(self) -> float:
        return 100 if _get_credentials() else 20

    @cached_property
    def engine(self) -> Any:
        from scigram.services.http_session import TimeoutSession

        self._token_expires = 0
        return TimeoutSession(build_user_agent(with_contact=True))

    def fetch_pages(self, query: str, limit: int) -> Iterator[list[Hit]]:
        return fetch_pages_with_fallback(self._fetch_query_pages, query, limit)

    def _fetch_query_pages(self, query: str, limit: int) -> Iterator[list[Hit]]:
        size = min(limit, PAGE_SIZE)
        params = self.model_dump(include={"category", "license_type"}, exclude_none=True)
        params |= {"q": query[:MAX_QUERY_LENGTH], "page_size": size}
        for page_number in range(1, MAX_RESULTS // size + 1):
            hits, page_count = self.call_with_retries(
                self._fetch_page, params | {"page": page_number}
            )
            yield hits
            if page_number >= page_count:
                return

    def _fetch_page(self, params: dict[str, Any]) -> tuple[list[Hit], int]:
        self._consume_quota()
        fresh_token = self._refresh_token()
        response = self.send_request(self.engine, "GET", f"{self.endpoint}/images/", params=params)
        if response.status_code == 401 and _get_credentials() and not fresh_token:
            self._token_expires = 0
            raise UnavailableError("the access token has expired")
        payload = self.parse_response(response)
        return [_parse_hit(result) for result in payload["results"]], int(payload["page_count"])

    def _refresh_token(self) -> bool:
        """Request a token if there are credentials and no valid token. Return True if it did."""
        session = self.engine
        if not _get_credentials() or time.monotonic() < self._token_expires:
            return False
        session.headers.pop("Authorization", None)
        form = {**_get_credentials(), "grant_type": "client_credentials"}
        url = f"{self.endpoint}/auth_tokens/token/"
        payload = self.parse_response(
            self.send_request(session, "POST", url, data=form, allow_redirects=False)
        )
        session.headers["Authorization"] = f"Bearer {payload['access_token']}"
        self._token_expires = time.monotonic() + 0.9 * payload["expires_in"]
        return True

    def _consume_quota(self) -> None:
        """Count one request against the daily quota. Earlier runs' requests are not counted."""
        quota = 10_000 if _get_credentials() else 200
        while self._request_times and self._request_times[0] < time.monotonic() - SECONDS_PER_DAY:
            self._request_times.popleft()
        if len(self._request_times) >= quota:
            hint = (
                ""
                if _get_credentials()
                else f", or set {' and '.join(KEY_VARIABLES.values())} for more"
            )
            raise UserError(
                f"openverse allows {quota:,} requests a day, and they are spent. "
                f"Run again tomorrow{hint}. {RESUME_HINT}"
            )
        self._request_times.append(time.monotonic())


def _get_credentials() -> dict[str, str]:
    """Return the client credentials, which are empty for anonymous use."""
    credentials = {field: os.environ.get(name, "").strip() for field, name in KEY_VARIABLES.items()}
    if any(credentials.values()) and not all(credentials.values()):
        raise UserError(f"Set both of {' and '.join(KEY_VARIABLES.values())}, or neither.")
    return credentials if all(credentials.values()) else {}


def _parse_hit(result: dict[str, Any]) -> Hit:
    name = result.get("license")
    return Hit(
        url=result["url"],
        page=result.get("foreign_landing_url"),
        title=strip_markup(result.get("title")),
        license=name and normalize_license(f"{name} {result.get('license_version') or ''}"),
        author=strip_markup(result.get("creator")),
    )
