from scigram.runs.paths import resolve_catalog_paths


def test_relative_paths_in_catalog_entries_start_at_the_project(tmp_path):
    (tmp_path / "models/mine").mkdir(parents=True)
    entry = {
        "type": "scigram.datasets.ServiceDataset",
        "model": "models/mine",
        "encoder": "hub/name",
        "more": ["extra.jsonl"],
        "sources": ["arc", {"name": "tqa", "path": "tqa"}],
    }
    assert resolve_catalog_paths({"entry": entry}, tmp_path)["entry"] == entry | {
        "model": f"{tmp_path}/models/mine",
        "more": [f"{tmp_path}/extra.jsonl"],
        "sources": ["arc", {"name": "tqa", "path": f"{tmp_path}/tqa"}],
    }
