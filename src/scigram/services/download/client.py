"""Fetches one URL, subject to SSRF checks, rate limits, size limits and the site's opt-outs."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Container
from functools import lru_cache
from urllib.parse import quote, urljoin, urlsplit

import aiohttp
from protego import Protego
from yarl import URL

from scigram.services.download.hosts import HostLimiter
from scigram.services.download.opt_outs import has_opt_out
from scigram.services.download.settings import DownloadSettings
from scigram.services.download.ssrf_resolver import RefusedError, SsrfResolver
from scigram.services.web import (
    AGENT,
    UnavailableError,
    build_user_agent,
    is_transient,
    parse_retry_after,
)

MAX_REDIRECTS = 5
MAX_ROBOTS_BYTES = 512 * 1024  # RFC 9309 lets a crawler ignore the rest
ROBOTS_CACHE_SIZE = 4096
CONNECT_TIMEOUT = 15
FOREIGN_HOST = "not_our_host"
_SAFE_CHARACTERS = "%/?:@!$&'()*+,;=[]"

Hosts = Container[str | None] | None
Reader = Callable[[aiohttp.ClientResponse], Awaitable[bytes]]


class Client:
    """Create and close it inside the event loop. With `own_hosts`, it contacts no other host."""

    def __init__(self, settings: DownloadSettings, own_hosts: Hosts = None) -> None:
        self.settings = settings
        self._own_hosts = own_hosts
        self._resolver = SsrfResolver(settings.allowed_hosts)
        self._hosts: dict[str | None, HostLimiter] = defaultdict(lambda: HostLimiter(settings))
        self._robots: dict[tuple[str, str], asyncio.Task[Protego | None]] = {}
        self._session = aiohttp.ClientSession(
            # Most hosts get one request, and their idle sockets would exhaust file descriptors.
            connector=aiohttp.TCPConnector(resolver=self._resolver, limit=0, keepalive_timeout=2),
            # Sites that choose a format by `Accept` then send the file as it was published.
            headers={"User-Agent": build_user_agent(with_contact=True), "Accept": "*/*"},
            max_field_size=65536,  # Content-Security-Policy headers exceed the default
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(sock_connect=CONNECT_TIMEOUT),
        )

    async def aclose(self) -> None:
        await self._session.close()

    def reset_failures(self) -> None:
        """Reset each host's failure count, and discard the failed robots.txt requests."""
        for host in self._hosts.values():
            host.failures = 0
        self._robots = {site: task for site, task in self._robots.items() if not task.exception()}

    async def fetch_image(self, text: str) -> bytes:
        """Return the response body. Raise RefusedError or UnavailableError on failure."""
        return await self._follow_redirects(parse_url(text), self._read_image, check_robots=True)

    async def _follow_redirects(self, url: URL, read: Reader, check_robots: bool) -> bytes:
        """Return the body of `url`, checking and rate-limiting every redirect.

        The deadline excludes the time spent waiting for a host's rate limit.
        """
        seconds_left = self.settings.deadline
        for _ in range(MAX_REDIRECTS + 1):
            self._resolver.check_literal(url.raw_host or "")
            if self._own_hosts is not None and url.raw_host not in self._own_hosts:
                raise RefusedError(FOREIGN_HOST)
            if check_robots:
                await self._check_robots(url)
            host = self._hosts[url.raw_host]
            async with host:
                started = time.monotonic()
                result = await self._send_request(url, read, seconds_left)
            if isinstance(result, bytes):
                host.record_transfer(len(result), started)
                return result
            url, seconds_left = result, seconds_left - (time.monotonic() - started)
        raise RefusedError("too_many_redirects")

    async def _send_request(self, url: URL, read: Reader, seconds: float) -> bytes | URL:
        """Return the response body, or the URL that it redirects to."""
        try:
            async with (
                asyncio.timeout(seconds),
                self._session.get(url, allow_redirects=False) as response,
            ):
                status = response.status
                if status in (301, 302, 303, 307, 308) and "Location" in response.headers:
                    return parse_url(response.headers["Location"], base=str(url))
                if is_transient(status):
                    raise UnavailableError(f"http_{status}", parse_retry_after(response.headers))
                return await read(response)
        except TimeoutError:
            raise UnavailableError("timeout") from None
        except aiohttp.ClientPayloadError:
            raise UnavailableError("cut_off") from None
        except aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError, ValueError:
            raise UnavailableError("unreachable") from None

    async def _read_image(self, response: aiohttp.ClientResponse) -> bytes:
        if response.status not in (200, 203):
            await _read_body(response, 16_384)  # so that the connection can be used again
            raise RefusedError(f"http_{response.status}")
        if has_opt_out(response.headers.getall("X-Robots-Tag", ())):
            raise RefusedError("opted_out")
        max_bytes = self.settings.max_bytes
        if (response.content_length or 0) > max_bytes:
            raise RefusedError("too_many_bytes")
        body = await _read_body(response, max_bytes + 1)
        if len(body) > max_bytes:
            raise RefusedError("too_many_bytes")
        return body

    async def _check_robots(self, url: URL) -> None:
        site = (url.scheme, url.host_port_subcomponent or "")
        task = self._robots.pop(site, None) or asyncio.create_task(self._fetch_robots(url))
        self._robots[site] = task  # the most recently used is last
        if len(self._robots) > ROBOTS_CACHE_SIZE:
            del self._robots[next(iter(self._robots))]
        if not task.done():
            await asyncio.wait([task])
        if error := task.exception():
            raise error.with_traceback(None)
        rules = task.result()
        if rules and not rules.can_fetch(str(url), AGENT):
            raise RefusedError("robots_txt")

    async def _fetch_robots(self, url: URL) -> Protego | None:
        """Return the site's rules, or None if it has none. Raise if unreachable (RFC 9309)."""
        try:
            text = await self._follow_redirects(
                url.origin() / "robots.txt", _read_robots, check_robots=False
            )
        except RefusedError as refusal:
            if refusal.reason in ("private_address", FOREIGN_HOST):
                raise
            return None
        if not text:
            return None
        rules = Protego.parse(text.decode("utf-8-sig", errors="replace"))
        host = self._hosts[url.raw_host]
        host.interval = max(host.interval, rules.crawl_delay(AGENT) or 0)
        return rules


def parse_url(text: str, base: str = "") -> URL:
    """Return `text` as a URL. Percent-escapes are preserved, as a signed URL depends on them."""
    try:
        parts = urlsplit(urljoin(base, text.strip()))
        origin = _normalize_origin(parts.scheme, parts.netloc)
        target = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
        return URL(origin + quote(target, _SAFE_CHARACTERS, errors="surrogateescape"), encoded=True)
    except ValueError:
        raise RefusedError("bad_url") from None


@lru_cache(maxsize=4096)
def _normalize_origin(scheme: str, authority: str) -> str:
    """Return the origin in ASCII, without any user name or password."""
    origin = URL(f"{scheme}://{authority}").origin()
    if scheme not in ("http", "https") or not (origin.raw_host or "").encode("idna"):
        raise ValueError(f"{origin} is not an HTTP origin")
    return str(origin)


async def _read_robots(response: aiohttp.ClientResponse) -> bytes:
    text = await _read_body(response, MAX_ROBOTS_BYTES)
    return text if response.status == 200 else b""


async def _read_body(response: aiohttp.ClientResponse, size: int) -> bytes:
    """Return at most `size` bytes of the body, counted after decompression."""
    chunks = []
    while size > 0 and (chunk := await response.content.readany()):
        chunks.append(chunk[:size])
        size -= len(chunk)
    return b"".join(chunks)
