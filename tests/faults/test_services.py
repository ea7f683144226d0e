"""Services that fail, from the start or halfway."""

import pytest
from engines.chat_server import ChatServer, make_choice, make_response
from faults.checks import get_error_message
from faults.web import configure_search, configure_url_list, respond_slowly
from project import SAMPLE
from runs.conftest import make_service_entry

from scigram.core.errors import UserError
from scigram.services.circuit_breaker import CircuitBreaker
from scigram.services.ocr import RapidOcr

IMAGE = (SAMPLE / "images/water-cycle.png").read_bytes()


def test_blocked_search_resumes_and_a_slow_download_rejects_one_image(rerun, site):
    metadata = {"extmetadata": {"LicenseShortName": {"value": "CC BY-SA 4.0"}}}
    pages = {
        name: {"title": name, "index": 1, "imageinfo": [{"url": f"{site.url}/{name}", **metadata}]}
        for name in ("good.png", "slow.png")
    }
    hits = {"query": {"pages": pages}}
    site.routes = {"/api": [hits, (403, {}, b"Blocked")], "/good.png": IMAGE}
    site.routes["/slow.png"] = respond_slowly
    commons = {"service": "scigram.services.search.commons.Commons", "endpoint": f"{site.url}/api"}
    configure_search(rerun, commons | {"requests_per_minute": 1e6, "backoff": 0}, deadline=2)

    message = get_error_message(rerun.run_kedro("run", "--to-outputs=web_images"))
    assert "commons failed 6 times in a row (HTTP 403)" in message
    answered = site.requests[0].params["gsrsearch"]

    site.routes["/api"], site.requests = hits, []
    assert "1 of 2 images are unavailable" in rerun.run("--to-outputs=web_images")
    queries = [request.params["gsrsearch"] for request in site.get_requests("/api")]
    assert len(queries) == len(rerun.read_table("queries")) - 1 and answered not in queries
    assert rerun.read_table("web_images")["rejected"].fillna("kept").tolist() == ["kept", "timeout"]


def test_login_page_for_every_image_stops_the_run_and_is_not_journalled(rerun, site):
    paths = ["/a.png", "/b.png"]
    site.routes = dict.fromkeys(paths, b"<html>Sign in to this network</html>")
    configure_url_list(rerun, site, paths)
    message = get_error_message(rerun.run_kedro("run", "--to-outputs=web_images"))
    assert "Downloading: 2 of 2 images failed (2 html_page)" in message

    site.routes["/a.png"] = IMAGE
    rerun.run("--to-outputs=web_images")
    assert rerun.read_table("web_images")["rejected"].fillna("kept").tolist() == [
        "kept",
        "html_page",
    ]


def test_chat_errors_and_empty_responses_stop_the_run_and_are_not_journalled(rerun):
    failures = {
        "the GPU is gone": lambda _: (400, {"error": "the GPU is gone"}),
        "failed 8 times in a row (empty responses)": lambda _: make_response(make_choice("")),
    }
    with ChatServer() as server:
        served = make_service_entry(
            "scigram.services.served_chat.ServedChat", base_url=server.url, model="m"
        )
        served["retries"] = {"backoff": 0}
        rerun.configure("catalog", rerun.catalog | {"teacher": served})
        for cause, server.respond in failures.items():
            assert cause in get_error_message(rerun.run_kedro("run", "--to-outputs=caption_drafts"))
            assert len(rerun.list_table_versions("caption_drafts")) == 1
        server.respond = lambda _: make_response(make_choice("A cell."))
        rerun.run("--to-outputs=caption_drafts")
    assert set(rerun.read_table("caption_drafts")["caption"]) == {"A cell."}


def test_ocr_failure_raises_instead_of_returning_no_text(tmp_path, noise_images, monkeypatch):
    def raise_error(*_):
        raise RuntimeError("the device is gone")

    monkeypatch.setattr("onnxruntime.InferenceSession.run", raise_error)
    with pytest.raises(Exception, match="the device is gone"):
        RapidOcr(data_root=tmp_path).read(noise_images)


@pytest.mark.parametrize(
    ("results", "known", "saved"),
    [
        ("--+-", "", [3, 1]),  # held back until one works
        ("---", "+", [1, 1, 1]),  # a resumed run knows that the service can work
        ("--", "", [2]),  # too few to tell
        ("---", "-", None),
        ("-----+", "", None),  # the rest is not sent
    ],
)
def test_circuit_breaker_distinguishes_failures_from_an_outage(results, known, saved):
    rule = CircuitBreaker(lambda got: None if got == "+" else "blank", "Fix it.", 3, max_failures=5)
    batches = [{str(key): result} for key, result in enumerate(results)]
    watched = rule.monitor_batches(lambda: batches, dict(enumerate(known)), "Asking", "requests")
    if saved is None:
        with pytest.raises(UserError, match=r"Asking: \d of \d requests failed \(\d blank\)"):
            next(watched)
    else:
        assert list(map(len, watched)) == saved
