"""The URL list, the combination of sources, and licence ids."""

import os
from pathlib import Path

import pandas as pd
import pytest
import yaml

from scigram.core.errors import UserError
from scigram.datasets.services import ServiceDataset
from scigram.services.search import hits, online
from scigram.services.search.combined import SearchSources
from scigram.services.search.licenses import normalize_license
from scigram.services.search.url_list import UrlList

URLS = ["https://a.example/1,2.png", "https://b.example/2.png"]
TABLE = pd.DataFrame(
    {
        "Image URL": URLS,
        "SHA256": ["AB" * 32, None],
        "Licence": ["CC BY 4.0", None],
        "creator": ["Zoë", None],
        "page_url": ["https://a.example/", None],
    }
)
WRITERS = {
    "csv": lambda path: TABLE.to_csv(path, index=False),
    "tsv": lambda path: TABLE.to_csv(path, index=False, sep="\t"),
    "jsonl": lambda path: TABLE.to_json(path, orient="records", lines=True),
    "parquet": TABLE.to_parquet,
}
LIST = "scigram.services.search.url_list.UrlList"


def read_url_list(path):
    return UrlList(data_root=path.parent, path=path).search(["ignored"], 1)


@pytest.mark.parametrize("suffix", WRITERS)
def test_url_list_reads_table_formats(tmp_path, suffix):
    WRITERS[suffix](path := tmp_path / f"list.{suffix}")
    rows = read_url_list(path)
    credits = ["expected_sha256", "license", "author", "page"]
    assert rows["url"].tolist() == URLS
    assert rows["query"].tolist() == [-1, -1]
    assert rows.loc[0, credits].tolist() == ["ab" * 32, "cc-by-4.0", "Zoë", "https://a.example/"]
    assert rows.loc[1, credits].isna().all()


@pytest.mark.parametrize("header", ["", "\ufeff", "# cells\r\n\r\n", "url\n", "My pictures\n"])
def test_url_list_reads_one_url_per_line(tmp_path, header):
    (path := tmp_path / "list.txt").write_text(header + " \r\n\r\n".join(URLS), encoding="utf-8")
    assert read_url_list(path)["url"].tolist() == URLS


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", f"url,sha256\n{URLS[1]},abc\n", "line 2: 'abc' is not a SHA-256"),
        ("a.csv", "file,title\na.png,A\n", "needs the columns url"),
        ("a.csv", "url\na.png\n", "no http or https URL"),
        ("a.tsv", f"{URLS[1]}\tA cell\n", "no header"),
        ("a.parquet", "url\n", "not a valid Parquet file"),
    ],
)
def test_invalid_url_list_is_rejected(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(UserError, match=message):
        read_url_list(tmp_path / name)


def test_url_list_identity_depends_on_content(tmp_path):
    path = tmp_path / "list.txt"
    sources = SearchSources(data_root=tmp_path, sources=[{"service": LIST, "path": path}])
    with pytest.raises(UserError, match="is not a file"):
        sources.identity()
    path.write_text(URLS[0])
    before = sources.identity()
    os.utime(path, (0, 0))
    assert sources.identity() == before
    path.write_text(URLS[1])
    assert sources.identity() != before


def test_default_catalog_has_no_source(tmp_path):
    catalog = yaml.safe_load((Path(__file__).parents[2] / "conf/base/catalog_web.yml").read_text())
    entry = catalog["image_search"]
    search = ServiceDataset(entry["service"], data_root=tmp_path, sources=entry["sources"]).load()
    assert not search.enabled
    assert search.search(["cell"], 5).columns.tolist() == hits.SCHEMA.names


def test_sources_combine_across_chunks(tmp_path, server, sleeps, monkeypatch):
    monkeypatch.setattr(online, "QUERIES_PER_CHUNK", 2)
    monkeypatch.setattr(hits, "_ROWS_PER_MERGE", 3)
    server.routes["/images/"] = lambda request: {
        "page_count": 1,
        "results": [{"url": f"https://a.example/{name}"} for name in (request.params["q"], "same")],
    }
    (tmp_path / "list.txt").write_text(URLS[1])
    entries = [
        {"service": "scigram.services.search.openverse.Openverse", "endpoint": server.url},
        {"service": LIST, "path": tmp_path / "list.txt"},
    ]
    rows = SearchSources(data_root=tmp_path, sources=entries).search(["a", "b", "c"], 2)
    names = [url.rpartition("/")[2] for url in rows["url"]]
    assert names == ["a", "same", "b", "same", "c", "same", "2.png"]
    assert rows["query"].tolist() == [0, 0, 1, 1, 2, 2, -1]
    assert rows["source"].tolist() == ["openverse"] * 6 + ["url_list"]


@pytest.mark.parametrize(
    ("sources", "message"),
    [
        ({"service": LIST}, "must be a list"),
        (["commons"], "names no source"),
        ([{"service": "scigram.services.search.nothing.Here"}], "names no source"),
        ([{"service": LIST, "paht": "a.txt"}], "Did you mean `path`"),
    ],
)
def test_invalid_source_entries_are_rejected(tmp_path, sources, message):
    with pytest.raises(UserError, match=message):
        SearchSources(data_root=tmp_path, sources=sources)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("CC BY 4.0", "cc-by-4.0"),
        ("CC-BY", "cc-by"),
        ("cc by-sa 3.0 de", "cc-by-sa-3.0"),
        ("CC BY-SA-NC 4", "cc-by-nc-sa-4.0"),
        ("CC BY 4.0 NC", "cc-by-nc-4.0"),
        ("https://creativecommons.org/licenses/by-nc-nd/2.5/deed.en", "cc-by-nc-nd-2.5"),
        ("Creative Commons Attribution-ShareAlike 4.0 International", "cc-by-sa-4.0"),
        ("Creative Commons Attribution-No Derivative Works 3.0", "cc-by-nd-3.0"),
        ("http://creativecommons.org/publicdomain/zero/1.0/", "cc0"),
        ("http://creativecommons.org/publicdomain/mark/1.0/", "public-domain"),
        ("CC0 1.0", "cc0"),
        ("Public domain", "public-domain"),
        ("PD-USGov", "public-domain"),
        ("by permission only", "by-permission-only"),
        ("Attribution", "attribution"),
        ("GFDL", "gfdl"),
        ("unknown", None),
        (None, None),
    ],
)
def test_license_names_are_normalized(name, expected):
    assert normalize_license(name) == expected
