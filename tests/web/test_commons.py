import time
from email.utils import formatdate

import pytest

from scigram.core.errors import UserError
from scigram.services.search.commons import Commons

METADATA = {
    "License": {"value": "cc-by-sa-3.0"},
    "LicenseShortName": {"value": "CC BY-SA 3.0"},
    "Artist": {"value": '<a href="//w/User:A">Ada&nbsp;L.</a><span style="display: none">x</span>'},
}


def make_file_entry(number):
    info = {
        "url": f"https://upload.example/{number}.svg",
        "thumburl": f"https://thumb.example/960px-{number}.svg.png",
        "descriptionurl": f"https://commons.example/wiki/File:{number}.svg",
        "extmetadata": [METADATA, [], METADATA | {"NonFree": {"value": "true"}}][number % 3],
    }
    return {"title": f"File:Cell {number}.svg", "index": number + 1, "imageinfo": [info]}


def respond_to_search(request, total=70):
    start, size = int(request.params.get("gsroffset", 0)), int(request.params["gsrlimit"])
    assert size <= 50 and len(request.params["gsrsearch"]) < 300
    if len(request.params["gsrsearch"].split()) > 5:
        return {"batchcomplete": ""}
    end = min(start + size, total)
    pages = {str(900 - n): make_file_entry(n) for n in reversed(range(start, end))}
    more = {"continue": {"gsroffset": end, "continue": "gsroffset||"}} if end < total else {}
    return {"batchcomplete": "", "query": {"pages": pages}, **more}


@pytest.fixture
def source(server, tmp_path, sleeps):
    server.routes["/w/api.php"] = respond_to_search
    return Commons(data_root=tmp_path, endpoint=f"{server.url}/w/api.php", attempts=3)


def test_hits_are_sorted_and_have_attribution(source):
    hits = source.search(["cell"], 3)
    assert hits.loc[0, ["url", "page", "title", "license", "author"]].tolist() == [
        "https://thumb.example/960px-0.svg.png",
        "https://commons.example/wiki/File:0.svg",
        "Cell 0",
        "cc-by-sa-3.0",
        "Ada L.",
    ]
    assert hits.loc[1, ["license", "author"]].isna().all()
    assert hits.loc[2, "license"] == "non-free"


@pytest.mark.parametrize(("limit", "hit_count"), [(60, 60), (500, 70)])
def test_pagination_stops_at_limit_or_last_page(source, server, limit, hit_count):
    assert source.search(["cell"], limit)["title"].tolist() == [
        f"Cell {n}" for n in range(hit_count)
    ]
    assert len(server.requests) == 2


def test_long_query_falls_back_to_its_rarest_words(source, server):
    assert len(source.search(['The "chloroplast" is -where photosynthesis makes glucose?'], 2)) == 2
    first, second = (request.params["gsrsearch"].split()[1:] for request in server.requests)
    assert first == ["the", "chloroplast", "is", "where", "photosynthesis", "makes", "glucose"]
    assert set(second) == {"chloroplast", "photosynthesis", "glucose"}


def test_empty_result_is_journalled(source, server):
    source.fallback_words = 0
    for _ in range(2):
        assert source.search(["word " * 200, "", "?"], 5).empty
    assert len(server.requests) == 1


def test_maxlag_and_retry_after_date_delay_the_retry(source, server, sleeps):
    lag = (200, {"Retry-After": "25"}, {"error": {"code": "maxlag"}})
    busy = (429, {"Retry-After": formatdate(time.time() + 600, usegmt=True)}, b"")
    server.routes["/w/api.php"] = [lag, busy, respond_to_search]
    assert len(source.search(["cell"], 3)) == 3
    assert sleeps == [25, pytest.approx(600, abs=60)]


@pytest.mark.parametrize("failure", [(503, {}, b""), {}, {"error": {"code": "ratelimited"}}])
def test_failed_search_resumes_from_journal(source, server, sleeps, failure):
    server.routes["/w/api.php"] = [respond_to_search, failure]
    with pytest.raises(UserError, match="same command resumes"):
        source.search(["cell", "atom"], 3)
    assert sleeps == [6, 10, 20]
    server.routes["/w/api.php"] = respond_to_search
    server.requests.clear()
    assert len(source.search(["cell", "atom"], 3)) == 6
    assert len(server.requests) == 1


def test_endless_response_times_out(source, server, endless_route):
    server.routes["/w/api.php"] = endless_route
    with pytest.raises(UserError, match="Timeout"):
        source.model_copy(update={"timeout": 0.2, "attempts": 1}).search(["cell"], 3)


def test_connection_error_stops_the_run(source):
    source.endpoint = "http://nowhere.test/"
    with pytest.raises(UserError, match="ConnectionError"):
        source.search(["cell"], 3)


def test_contact_raises_rate_limit_and_is_not_stored(source, server, sleeps, monkeypatch, caplog):
    identity = source.identity()
    monkeypatch.setenv("SCIGRAM_CONTACT", "ada@school.example")
    source.search(["cell", "atom"], 3)
    assert "ada@school.example" in server.requests[0].headers["User-Agent"]
    assert sleeps == [0.3]
    assert source.identity() == identity
    saved = b"".join(path.read_bytes() for path in source.data_root.rglob("journal*"))
    assert b"ada@" not in saved and "ada@" not in caplog.text
