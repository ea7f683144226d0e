"""A loopback site, and the configuration of a project that contacts only that site."""

import threading
import time

import pytest
from runs.conftest import make_service_entry
from web.conftest import Server


def _stream_slowly():
    while True:
        time.sleep(0.05)
        yield b"x"


def respond_slowly(_):
    return 200, {}, _stream_slowly()


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with Server("127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def configure_search(project, source, **downloads):
    quick = {"allowed_hosts": ["127.0.0.1"], "host_interval": 0, "attempts": 1, **downloads}
    entries = {
        "image_search": make_service_entry(
            "scigram.services.search.combined.SearchSources", sources=[source]
        ),
        "downloader": make_service_entry(
            "scigram.services.download.downloader.Downloader", **quick
        ),
    }
    project.configure("catalog", project.catalog | entries)


def configure_url_list(project, site, paths):
    file = project.directory / "urls.csv"
    file.write_text("url,license\n" + "".join(f"{site.url}{path},CC0\n" for path in paths))
    configure_search(
        project, {"service": "scigram.services.search.url_list.UrlList", "path": str(file)}
    )
