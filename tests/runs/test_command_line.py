import yaml
from fake_training import train_model
from filelock import FileLock

from scigram.core.files import make_staging_suffix


def test_plan_lineage_and_prune_commands_work_on_the_registered_pipelines(rerun):
    before = {file: file.stat().st_mtime_ns for file in rerun.data.rglob("*.parquet")}
    options = ["--pipelines=dataset", "--params", "synthesis.captions.per_diagram=30"]
    log = rerun.run_module("scigram.cli", "plan", *options).stdout
    assert rerun.pop_request_counts() == {"caption": 27}, log
    assert [row.split()[:4] for row in log.splitlines() if " requests  " in row] == [
        ["synthesis", "Captioning", "requests", "81"]
    ]
    assert before == {file: file.stat().st_mtime_ns for file in rerun.data.rglob("*.parquet")}

    entries = yaml.safe_load(rerun.run_module("scigram.cli", "lineage", "export").stdout)
    (drafts,) = (entry for entry in entries if entry["name"] == "caption_drafts")
    assert drafts["options"]["synthesis.captions"]["per_diagram"] == 3
    assert "topics" in {entry["name"] for entry in entries}

    staging_file = rerun.data / f"03_primary/.export{make_staging_suffix()}"
    staging_file.write_text("half")
    model = train_model(rerun.data)
    (rerun.directory / "conf/gpu/catalog_mine.yml").write_text(f"_mine: {model}", "utf-16")
    output = rerun.run_module("scigram.cli", "prune", "--list").stdout
    assert "Dry run" in output and f"Kept {model}: conf/ refers to it" in output
    with FileLock(rerun.data / ".lock"):
        assert "Another run" in rerun.run_module("scigram.cli", "prune", "--delete").stdout
    assert staging_file.exists()
    assert (
        "Freed 4 bytes"
        in rerun.run_module("scigram.cli", "prune", "--delete", "--unfinished").stdout
    )
    assert model.exists() and not staging_file.exists()
