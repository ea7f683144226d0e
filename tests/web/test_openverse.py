import pytest

from scigram.core.errors import UserError
from scigram.services.search.openverse import Openverse

IMAGES, TOKEN = "/v1/images/", "/v1/auth_tokens/token/"


def respond_to_search(request):
    page, size = int(request.params["page"]), int(request.params["page_size"])
    assert len(request.params["q"]) <= 200
    if size > 20 or page * size > 240:
        return 401, {}, {"detail": "pagination depth may not exceed 240 for anonymous requests"}
    total = 0 if "none" in request.params["q"] else 25 if request.params["q"] == "rare" else 10_000
    results = [
        {
            "url": f"https://img.example/{n}.jpg" if n != 21 else "file:///pictures/mine.jpg",
            "foreign_landing_url": f"https://site.example/{n}",
            "title": "A <i>cell</i>",
            "creator": None if n else "Ada",
            "license": ["by-nc-sa", "cc0", "pdm"][n % 3],
            "license_version": ["2.0", "1.0", "1.0"][n % 3],
        }
        for n in range((page - 1) * size, min(page * size, total))
    ]
    return {"result_count": total, "page_count": -(-total // size), "results": results}


@pytest.fixture
def source(server, tmp_path, sleeps):
    server.routes |= {
        IMAGES: respond_to_search,
        TOKEN: {"access_token": "t0ken", "expires_in": 36000},
    }
    return Openverse(data_root=tmp_path, endpoint=f"{server.url}/v1")


@pytest.fixture
def credentials(monkeypatch):
    monkeypatch.setenv("OPENVERSE_CLIENT_ID", "me")
    monkeypatch.setenv("OPENVERSE_CLIENT_SECRET", "s3cret")


def test_hits_have_attribution(source, sleeps):
    hits = source.search(["none", "cell " * 80], 3)
    assert hits["query"].tolist() == [1, 1, 1]
    assert hits["license"].tolist() == ["cc-by-nc-sa-2.0", "cc0", "public-domain"]
    assert hits.loc[0, ["title", "author"]].tolist() == ["A cell", "Ada"]
    assert sleeps == [3]


def test_query_without_hits_falls_back_to_its_rarest_words(source, server):
    assert len(source.search(["none -chloroplast stroma thylakoid"], 2)) == 2
    first, second = (request.params["q"].split() for request in server.requests)
    assert first == ["none", "chloroplast", "stroma", "thylakoid"]
    assert set(second) == set(first[1:])


@pytest.mark.parametrize(("query", "hit_count", "pages"), [("rare", 24, 2), ("cell", 239, 12)])
def test_pagination_stays_within_limits_and_returns_only_http_urls(
    source, server, query, hit_count, pages
):
    hits = source.search([query], 1000)
    assert (len(hits), len(server.requests)) == (hit_count, pages)
    assert hits["url"].str.startswith("https://").all()


def test_exhausted_daily_quota_stops_the_run(source, server):
    with pytest.raises(UserError, match=r"200 requests a day.*OPENVERSE_CLIENT_ID"):
        source.search([f"cell {n}" for n in range(201)], 1)
    assert len(server.requests) == 200


def test_retry_after_above_max_wait_stops_the_run(source, server):
    server.routes[IMAGES] = (429, {"Retry-After": "7200"}, {"detail": "Request was throttled."})
    with pytest.raises(UserError, match="120 minutes"):
        source.search(["cell"], 1)
    assert len(server.requests) == 1


def test_access_token_is_sent_refreshed_and_not_stored(source, server, credentials, caplog):
    server.routes[IMAGES] = [respond_to_search, (401, {}, {"detail": "expired"}), respond_to_search]
    assert len(source.search(["cell", "atom"], 1)) == 2
    assert [request.params["client_secret"] for request in server.get_requests(TOKEN)] == [
        "s3cret"
    ] * 2
    assert server.get_requests(IMAGES)[0].headers["Authorization"] == "Bearer t0ken"
    saved = b"".join(file.read_bytes() for file in source.data_root.rglob("journal*"))
    seen = saved.decode("latin-1") + caplog.text + repr(source) + str(source.identity())
    assert "s3cret" not in seen and "t0ken" not in seen


def test_invalid_credentials_are_reported(source, server, credentials):
    server.routes[TOKEN] = (401, {}, {"error": "invalid_client"})
    with pytest.raises(UserError, match="key in the environment"):
        source.search(["cell"], 1)
