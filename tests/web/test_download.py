import asyncio
import gc
import gzip
import hashlib
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from ipaddress import ip_address

import pytest
from PIL import Image

from scigram.core.errors import UserError
from scigram.images.decoding import encode_png
from scigram.images.inspection import inspect_image
from scigram.services.download import validation_pool
from scigram.services.download.downloader import Downloader
from scigram.services.download.opt_outs import has_opt_out
from scigram.services.download.outcome import Outcome
from scigram.services.download.ssrf_resolver import is_public
from scigram.storage.images import get_image_path

PNG = encode_png(Image.radial_gradient("L").crop((0, 0, 200, 150)))
SHA = hashlib.sha256(PNG).hexdigest()


def make_redirect(url):
    return 302, {"Location": url}, b""


@pytest.fixture(autouse=True)
def thread_executor(monkeypatch, request):
    """Replace the worker processes, which take half a second to start, with threads."""
    if "processes" not in request.fixturenames:
        monkeypatch.setattr(
            validation_pool.ValidationPool, "_get_executor", lambda _: ThreadPoolExecutor(1)
        )


@pytest.fixture
def processes():
    """Selects the real worker processes."""


@pytest.fixture
def downloader(tmp_path):
    settings = {"host_interval": 0, "backoff": 0, "max_unavailable": 1}
    return Downloader(data_root=tmp_path, allowed_hosts=["127.0.0.1"], **settings)


def download_reasons(downloader, *urls):
    return downloader.download(urls)["rejected"].fillna("kept").tolist()


def test_download_returns_one_row_per_url(downloader, server, tmp_path, processes):
    server.routes |= {
        "/a.png": PNG,
        "/moved": make_redirect("a.png"),
        "/loop": make_redirect("/loop"),
        "/to-file": make_redirect("file:///pictures/a.png"),
        "/error.png": b"<!DOCTYPE html><html>Not found</html>",
        "/half.png": PNG[: len(PNG) // 2],
        "/dropped.png": (200, {"Content-Length": str(len(PNG))}, PNG[:100]),
        "/noai.png": (200, {"X-Robots-Tag": "noai"}, PNG),
    }
    expected = {
        "/a.png": "kept",
        "/moved": "kept",
        "/loop": "too_many_redirects",
        "/to-file": "bad_url",
        "/error.png": "html_page",
        "/half.png": "damaged",
        "/dropped.png": "cut_off",
        "/noai.png": "opted_out",
        "/gone.png": "http_404",
    }
    urls = [server.url + path for path in [*expected, "/a.png"]]
    rows = downloader.download(urls)
    assert rows["url"].tolist() == urls
    assert rows["rejected"].fillna("kept").tolist() == [*expected.values(), "kept"]
    assert rows.iloc[0, 1:5].tolist() == [SHA, 200, 150, inspect_image(PNG).phash]
    assert rows["phash"].dtype == "uint64"
    assert rows["sha256"].isna().equals(rows["rejected"].notna())
    assert get_image_path(tmp_path, SHA).read_bytes() == PNG
    assert len(server.get_requests("/robots.txt")) == 1


def test_malformed_urls_are_rejected(downloader):
    urls = ["", "a.png", "/a.png", "ftp://a.test/a", "http://", "http://[", "http://a.test:x/"]
    urls += ["http://a..test/", f"http://{'a' * 70}.test/", "data:image/png;base64,AAAA"]
    assert set(download_reasons(downloader, *urls)) == {"bad_url"}


def test_percent_escapes_are_preserved(downloader, server):
    server.routes |= {"/a%2Cb%7E.png": PNG, "/c%20d%C3%A9.png": PNG}
    urls = [f"{server.url}/a%2Cb%7E.png", f"{server.url}/c dé.png"]
    assert download_reasons(downloader, *urls) == ["kept", "kept"]


def test_download_works_inside_a_running_event_loop(downloader, server):
    server.routes["/a.png"] = PNG

    async def run_notebook_cell():
        return download_reasons(downloader, f"{server.url}/a.png")

    assert asyncio.run(run_notebook_cell()) == ["kept"]


def test_only_missing_image_is_downloaded_again(downloader, server, tmp_path):
    server.routes["/a.png"] = PNG
    urls = [f"{server.url}/a.png", f"{server.url}/gone.png"]
    first = downloader.download(urls)
    assert downloader.download(urls).equals(first)
    assert len(server.requests) == 3
    get_image_path(tmp_path, SHA).unlink()
    assert downloader.download(urls).equals(first)
    assert get_image_path(tmp_path, SHA).exists()
    assert (len(server.get_requests("/a.png")), len(server.get_requests("/gone.png"))) == (2, 1)


def test_new_retry_round_retries_only_transient_failures(downloader, server):
    busy = (503, {}, b"")
    server.routes |= {"/a.png": [busy, PNG], "/b.png": [busy, busy, busy, PNG]}
    urls = [f"{server.url}/a.png", f"{server.url}/b.png"]
    assert download_reasons(downloader, *urls) == ["kept", "http_503"]
    later = downloader.model_copy(update={"retry_round": 2})
    assert later.identity() != downloader.identity()
    assert download_reasons(later, *urls) == ["kept", "kept"]
    assert len(server.get_requests("/a.png")) == 2


def test_outage_stops_the_run(downloader):
    downloader.max_unavailable = 0.5
    with pytest.raises(UserError, match=r"2 of 2 images .* unreachable"):
        downloader.download(["http://a.test/1.png", "http://b.test/2.png"])


def test_byte_and_pixel_limits_reject_images(downloader, server):
    def stream_forever():
        while True:
            yield bytes(65536)

    server.routes |= {
        "/declared": (200, {"Content-Length": "999999999"}, b""),
        "/endless": (200, {}, stream_forever()),
        "/packed": (200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(10**7))),
        "/a.png": PNG,
    }
    small = downloader.model_copy(update={"max_bytes": 100_000, "max_pixels": 1000})
    urls = [server.url + path for path in server.routes]
    assert download_reasons(small, *urls) == ["too_many_bytes"] * 3 + ["too_many_pixels"]
    assert download_reasons(downloader, urls[-1]) == ["kept"]


def test_decoder_crash_rejects_only_one_image(downloader, server, monkeypatch, processes):
    def crash_on_marker(images, *_):
        if b"crash" in images:
            os._exit(1)
        return [Outcome(rejected="seen") for _ in images]

    monkeypatch.setattr(validation_pool, "validate_and_store_images", crash_on_marker)
    server.routes |= {"/a.png": PNG, "/b.png": b"crash"}
    urls = [server.url + path for path in ("/a.png", "/b.png", "/a.png?2")]
    assert download_reasons(downloader, *urls) == ["seen", "decoder_crashed", "seen"]


def test_full_disk_raises_a_single_error(downloader, server, monkeypatch, caplog):
    def raise_disk_full(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr(validation_pool, "validate_and_store_images", raise_disk_full)
    server.routes["/a.png"] = PNG
    with pytest.raises(OSError, match="No space"):
        downloader.download([f"{server.url}/a.png?{n}" for n in range(20)])
    gc.collect()
    assert "never retrieved" not in caplog.text


def test_deadline_aborts_endless_response(downloader, server, endless_route):
    server.routes["/slow"] = endless_route
    short_deadline_downloader = downloader.model_copy(update={"deadline": 0.3, "attempts": 1})
    assert download_reasons(short_deadline_downloader, f"{server.url}/slow") == ["timeout"]


def test_robots_txt_applies_to_redirects(downloader, serve):
    site, other = serve(), serve()
    site.routes |= {
        "/robots.txt": b"User-agent: scigram\nDisallow: /*.gif$\n\nUser-agent: *\nDisallow: /",
        "/a.png": PNG,
    }
    other.routes["/b"] = make_redirect(f"{site.url}/b.gif")
    urls = [f"{site.url}/a.png", f"{site.url}/a.gif", f"{other.url}/b"]
    assert download_reasons(downloader, *urls) == ["kept", "robots_txt", "robots_txt"]
    assert [request.path for request in site.requests] == ["/robots.txt", "/a.png"]


def test_nothing_is_fetched_while_robots_txt_fails(downloader, server):
    server.routes |= {"/robots.txt": (500, {}, b""), "/a.png": PNG}
    assert download_reasons(downloader, f"{server.url}/a.png") == ["http_500"]
    assert not server.get_requests("/a.png")
    server.routes["/robots.txt"] = [(500, {}, b""), b""]
    assert download_reasons(downloader, f"{server.url}/a.png") == ["kept"]


@pytest.mark.parametrize(
    ("headers", "refused"),
    [
        (["NoAI"], True),
        (["noai, max-image-preview:large"], True),
        (["max-image-preview:large, noimageai"], True),
        (["unavailable_after: Friday, 25-Jun-2010 15:00:00 GMT, noindex"], True),
        (["scigram: nofollow, noimageindex"], True),
        (["googlebot: nofollow", "none"], True),
        (["googlebot: nofollow, noindex"], False),
        (["max-image-preview:none", "nofollow"], False),
    ],
)
def test_x_robots_tag_opt_outs_are_detected(headers, refused):
    assert has_opt_out(headers) == refused


def test_per_host_connection_limit_is_enforced(downloader, server):
    slots, over_limit = threading.Semaphore(downloader.per_host), []

    def serve_image(_):
        over_limit.append(not slots.acquire(blocking=False))
        time.sleep(0.02)
        slots.release()
        return PNG

    server.routes["/a.png"] = serve_image
    downloader.download([f"{server.url}/a.png?{n}" for n in range(12)])
    assert over_limit == [False] * 12


@pytest.mark.parametrize(
    ("settings", "routes"),
    [
        ({"host_interval": 0.2}, {"/a.png": PNG}),
        ({"host_megabits": len(PNG) * 8 / 0.2e6}, {"/a.png": PNG}),
        ({}, {"/a.png": PNG, "/robots.txt": b"User-agent: *\nCrawl-delay: 0.2"}),
        ({}, {"/a.png": [(429, {"Retry-After": "0.2"}, b""), PNG]}),
    ],
)
def test_host_rate_limits_delay_requests(downloader, server, settings, routes):
    server.routes |= routes
    limited_downloader = downloader.model_copy(update=settings | {"per_host": 1})
    start = time.monotonic()
    assert download_reasons(limited_downloader, *(f"{server.url}/a.png?{n}" for n in range(2))) == [
        "kept",
        "kept",
    ]
    assert server.get_requests("/a.png")[1].time >= start + 0.2


@pytest.mark.parametrize(("headers", "requests"), [({"Retry-After": "9999"}, 1), ({}, 3 * 8)])
def test_requests_to_failing_host_are_suspended(downloader, server, headers, requests):
    server.routes["/a.png"] = (429, headers, b"")
    downloader.per_host = 1
    rows = downloader.download([f"{server.url}/a.png?{n}" for n in range(50)])
    assert set(rows["rejected"]) <= {"http_429", "host_unavailable"}
    assert len(server.get_requests("/a.png")) == requests


@pytest.fixture
def private_server(serve, server):
    """A second local server on the same port, at an IP address that is not allowed."""
    private_server = serve("127.0.0.2", server.server_port)
    private_server.routes["/a.png"] = server.routes["/a.png"] = PNG
    return private_server


def test_loopback_is_refused_by_default(tmp_path, private_server, dns):
    dns["inside.test"] = dns["0x7f.0.0.2"] = [["127.0.0.2"]]
    hosts = ["127.0.0.2", "inside.test", "0x7f.0.0.2", "[::ffff:127.0.0.2]", "a@127.0.0.2"]
    urls = [f"http://{host}:{private_server.server_port}/a.png" for host in [*hosts, "2130706434"]]
    actual = download_reasons(
        Downloader(data_root=tmp_path, host_interval=0, max_unavailable=1), *urls
    )
    assert actual == ["private_address"] * 5 + ["bad_url"]
    assert not private_server.requests


def test_redirects_and_mixed_dns_results_to_private_addresses_are_refused(
    downloader, server, private_server, dns
):
    dns |= {"inside.test": [["127.0.0.2"]], "mixed.test": [["127.0.0.1", "127.0.0.2"]]}
    server.routes |= {
        "/by-address": make_redirect(f"{private_server.url}/a.png"),
        "/by-name": make_redirect(f"http://inside.test:{private_server.server_port}/a.png"),
    }
    urls = [f"{server.url}/by-address", f"{server.url}/by-name"]
    urls.append(f"http://mixed.test:{server.server_port}/a.png")
    assert download_reasons(downloader, *urls) == ["private_address"] * 3
    assert not private_server.requests


def test_robots_txt_cannot_redirect_to_private_address(downloader, server, private_server):
    server.routes["/robots.txt"] = make_redirect(f"{private_server.url}/a.png")
    assert download_reasons(downloader, f"{server.url}/a.png") == ["private_address"]
    assert not private_server.requests


def test_dns_rebinding_is_refused(downloader, server, private_server, dns, monkeypatch):
    monkeypatch.setattr("aiohttp.connector._DNSCacheTable.expired", lambda *_: True)
    dns["rebound.test"] = [["127.0.0.1"], ["127.0.0.2"]]
    url = f"http://rebound.test:{server.server_port}/a.png"
    assert download_reasons(downloader, url) == ["private_address"]
    assert server.get_requests("/robots.txt") and not private_server.requests


@pytest.mark.parametrize("allowed", ["Inside.test", "127.0.0.2", "127.0.0.0/24"])
def test_allowed_hosts_permits_private_address(downloader, private_server, dns, allowed):
    dns["inside.test"] = [["127.0.0.2"]]
    url = f"http://inside.test:{private_server.server_port}/a.png"
    assert download_reasons(downloader, url) == ["private_address"]
    assert download_reasons(downloader.model_copy(update={"allowed_hosts": [allowed]}), url) == [
        "kept"
    ]


def test_is_public_classifies_ip_addresses():
    """Only computes on addresses: nothing is sent."""
    private_server = (
        "10.1.2.3 172.16.0.9 192.168.1.9 169.254.7.7 100.64.0.9 0.0.0.0 224.0.0.9 ::1 fe80::9"
    )
    private_server += " fd12::9 fec0::9 ::ffff:10.1.2.3 64:ff9b::a01:203 2002:a01:203::1 ::a01:203"
    assert not any(is_public(ip_address(text)) for text in private_server.split())
    assert all(is_public(ip_address(text)) for text in ("1.2.3.4", "2a00::1", "64:ff9b::102:304"))
