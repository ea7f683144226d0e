import hashlib

import pandas as pd

from scigram.pipelines.retrieval import web
from scigram.pipelines.retrieval.options import QueryOptions
from scigram.protocols.web import NO_QUERY

PER_FACT = {"mode": "per_fact"}


def test_links_are_counted_after_duplicates_are_merged(services, draw_image):
    services.add_web_image("large.png", draw_image(1), [0, 1, 2], license="CC0", author="Ada")
    services.add_web_image("small.png", draw_image(1).resize((200, 150)), [2, 3, 4])
    services.add_web_image("four.png", draw_image(2), [0, 1, 2, 3])
    services.add_web_image("four-again.png", draw_image(2), [0, 1])
    outputs = services.run_pipeline(use_directory=False, queries=PER_FACT)
    assert services.queries[0] == "Magma rises inside a volcano. diagram"
    assert outputs["reasons"] == {
        "large.png": "kept",
        "small.png": "duplicate",
        "four.png": "too_few_facts",
        "four-again.png": "duplicate",
    }
    assert outputs["links"]["fact_id"].tolist() == [0, 1, 2, 3, 4]
    assert outputs["diagrams"][["license", "author"]].to_numpy().tolist() == [["CC0", "Ada"]]


def test_grouped_query_results_are_linked_by_content(services, draw_image):
    services.add_web_image("off-topic.png", draw_image(1), [0, 1], title="Quarterly sales")
    services.add_web_image(
        "flower.png", draw_image(2), [0], title="Petals, stamen, anther and pollen of a flower"
    )
    outputs = services.run_pipeline(use_directory=False, queries={"facts_per_query": 6})
    assert services.queries == ["volcanoes diagram", "flowers diagram"]
    assert outputs["reasons"] == {"off-topic.png": "too_few_facts", "flower.png": "kept"}
    assert outputs["diagrams"]["topic_id"].tolist() == [1]


def test_image_from_both_web_and_directory_links_each_fact_once(services, draw_image):
    services.add_file("mine.png", draw_image(1), "volcano magma crater lava ash")
    services.add_web_image("theirs.png", draw_image(1), range(6))
    assert sorted(services.run_pipeline(queries=PER_FACT)["links"]["fact_id"]) == list(range(6))


def test_listed_urls_need_no_facts_but_must_match_their_hash(services, draw_image, encode_image):
    sha256 = hashlib.sha256(encode_image(draw_image(1))).hexdigest()
    services.add_web_image("same.png", draw_image(1), [0])
    services.add_web_image("same.png", draw_image(1), [NO_QUERY], expected_sha256=sha256.upper())
    services.add_web_image("changed.png", draw_image(2), [NO_QUERY], expected_sha256=sha256)
    services.add_web_image("unhashed.png", draw_image(3), [NO_QUERY])
    reasons = services.run_pipeline(use_directory=False)["reasons"]
    assert reasons == {"same.png": "kept", "changed.png": "hash_mismatch", "unhashed.png": "kept"}


def test_licence_allowlist_filters_downloads_but_not_local_files(services, draw_image):
    names = ["CC BY 4.0", "cc-by-2.5-de", "CC0", "CC BY-NC 4.0", "CC BY-SA 3.0", None]
    urls = [
        services.add_web_image(f"{i}.png", draw_image(i), [NO_QUERY], license=n)
        for i, n in enumerate(names)
    ]
    services.add_figure(services.add_file("mine.png", draw_image(9)))
    reasons = services.run_pipeline(download={"licenses": ["CC BY", "CC0"]})["reasons"]
    assert services.downloaded == urls[:3]
    assert list(reasons.values()) == ["kept"] * 4 + ["license_not_allowed"] * 3


def test_hits_keep_their_query_across_batches(services, monkeypatch):
    class EchoSearch:
        def search(self, queries, limit):
            rows = [(i, url) for i, text in enumerate(queries) for url in (text, "shared")]
            hits = pd.DataFrame([*rows, (NO_QUERY, "listed")], columns=["query", "url"])
            return hits.reindex(columns=["query", *web.RESULT_COLUMNS])

    monkeypatch.setattr(web, "QUERIES_PER_BATCH", 2)
    queries = pd.DataFrame({"query_id": range(3), "text": ["a", "b", "c"]})
    results, hits = web.search_web(queries, EchoSearch(), QueryOptions.model_construct(results=2))
    assert sorted(results["url"]) == ["a", "b", "c", "listed", "shared"]
    assert hits["query_id"].tolist() == [0, 0, 1, 1, 2, 2]
    assert " ".join(results["url"][hits["result_id"]]) == "a shared b shared c shared"
