"""The real ddgs engine, against a local fake of DuckDuckGo's two endpoints."""

import pytest

from scigram.core.errors import UserError
from scigram.services.search.duckduckgo import DuckDuckGo


def respond_with_results(request, total=130):
    assert request.params["vqd"] == "4-123"
    start = int(request.params.get("s", 0))
    numbers = range(start, 0 if "qzx" in request.params["q"] else min(start + 100, total))
    return {
        "results": [
            {
                "image": f"https://img.example/a%20b%26{n}.png",
                "url": f"https://site.example/{n}",
                "title": f"<b>Cell</b> &amp; wall {n}",
                "width": 600,
                "height": "400",
                "source": "Bing",
            }
            for n in numbers
        ],
        **({"next": "i.js?s=100"} if start + 100 < total else {}),
    }


@pytest.fixture
def source(server, tmp_path, sleeps, monkeypatch):
    # ddgs's client is not Python's socket, so a proxy is what keeps it on this server.
    monkeypatch.setenv("DDGS_PROXY", server.url)
    monkeypatch.delenv("no_proxy")
    monkeypatch.delenv("NO_PROXY", raising=False)
    server.routes |= {"/": b'<script>vqd="4-123";</script>', "/i.js": respond_with_results}
    return DuckDuckGo(data_root=tmp_path, endpoint=server.url, attempts=3)


def test_hits_keep_their_order_and_exact_urls(source, server, sleeps):
    hits = source.search(["cell diagram", "atom diagram"], 5)
    assert hits["query"].tolist() == [0] * 5 + [1] * 5
    assert hits["rank"].tolist() == [0, 1, 2, 3, 4] * 2
    assert hits.loc[1, ["url", "page", "title", "source"]].tolist() == [
        "https://img.example/a%20b%261.png",
        "https://site.example/1",
        "Cell & wall 1",
        "duckduckgo",
    ]
    assert hits["license"].isna().all()
    assert sleeps == [2, 2, 2]
    assert source.search(["cell diagram", "atom diagram"], 5).equals(hits)
    assert len(server.requests) == 4


def test_pagination_stops_at_last_page(source, server):
    assert len(source.search(["cell"], 500)) == 130
    assert len(server.get_requests("/i.js")) == 2


def test_filters_are_sent(source, server):
    source.model_copy(update={"license_image": "Share"}).search(["cell"], 1)
    assert server.get_requests("/i.js")[0].params["f"].endswith("license:Share")


@pytest.mark.parametrize(
    ("path", "block"),
    [
        ("/i.js", (403, {}, b"")),
        ("/i.js", (429, {}, b"")),
        ("/i.js", (202, {}, b"")),
        ("/i.js", b""),
        ("/i.js", (200, {"Content-Length": "999"}, b'{"results": [')),
        ("/i.js", b"<html>Are you a robot?</html>"),
        ("/i.js", {"results": []}),
        ("/", b"<html>Are you a robot?</html>"),
    ],
)
def test_block_stops_the_run_and_is_not_journalled(source, server, path, block):
    working, server.routes[path] = server.routes[path], block
    with pytest.raises(UserError, match="duckduckgo failed 3 times"):
        source.search(["cell"], 5)
    server.routes[path] = working
    assert len(source.search(["cell"], 5)) == 5


def test_endless_response_times_out(source, server, endless_route):
    server.routes["/i.js"] = endless_route
    with pytest.raises(UserError, match="duckduckgo failed"):
        source.model_copy(update={"timeout": 0.1, "attempts": 1}).search(["cell"], 3)


def test_empty_page_from_transient_block_is_retried(source, server):
    server.routes["/i.js"] = [{"results": []}, respond_with_results]
    assert len(source.search(["cell"], 5)) == 5


def test_verified_empty_result_is_journalled(source, server):
    assert source.search(["qzx"], 5).empty
    server.requests.clear()
    assert source.search(["qzx"], 5).empty
    assert not server.requests


def test_retry_after_delays_the_retry(source, server, sleeps):
    server.routes["/i.js"] = [(429, {"Retry-After": "77"}, b""), respond_with_results]
    assert len(source.search(["cell"], 5)) == 5
    assert 77 in sleeps
