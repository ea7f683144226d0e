import random
import re
import shutil
import signal
from collections import Counter

from faults.checks import (
    assert_same_tables,
    compute_file_digests,
    read_newest_tables,
    start_with_fault,
)
from faults.fault_injector import EVENTS_FILE
from project import SAMPLE

# By pattern, how many of the uninterrupted run's events are sampled.
KILLS = {
    r"\w+ .*/0[23]_\w+/\w+\.parquet/": 4,
    "rename .*/image_store/": 1,
    "compute Writing facts": 2,
    "compute Reading labels": 1,
    "compute Captioning": 1,
    "compute Writing questions": 1,
    "compute Checking keys": 1,
    r"open .*/\.export\.": 1,
    "rename .*/export$": 1,
    "compute Training": 1,
    r"rename .*/checkpoint\.pt": 1,
    r"rename .*/06_models/\w+-\w+$": 1,
    r"compute Answering \(base": 1,  # a model that is trained again has other journal keys
    r"\w+ .*/scores\.parquet/": 1,
    r"open .*/report/\.index": 1,
    r"rename .*/report/index": 1,
}
FILES = ["03_primary/export/llava/*", "03_primary/export/images/*", "06_models/*/*.safetensors"]
PAPER_KILLS = {
    "rename .*/image_store/": 1,
    "compute Checking claims against visuals": 1,
    r"\w+ .*/paper_samples\.parquet/": 1,
    "rename .*/paper_export$": 1,
    r"rename .*/report/index": 1,
}
PAPER_FILES = ["03_primary/paper_export/llava/*", "03_primary/paper_export/images/*"]


def read_events(project):
    return list(dict.fromkeys((project.directory / EVENTS_FILE).read_text().splitlines()))


def sample_events(reached, kills):
    generator = random.Random(0)
    kinds = {kind: [event for event in reached if re.match(kind, event)] for kind in kills}
    chosen = {
        event for kind, events in kinds.items() for event in generator.sample(events, kills[kind])
    }
    return sorted(chosen, key=reached.index)


def assert_kills_change_nothing(project, kills, patterns, *arguments):
    """Return the requests that were made in addition to the uninterrupted run's."""
    uninterrupted = start_with_fault(project, "SIGKILL", "never", 1, *arguments).finish()
    assert uninterrupted.returncode == 0, uninterrupted.stdout
    tables = read_newest_tables(project)
    files = compute_file_digests(project, *patterns)
    cost = project.pop_request_counts()
    chosen = sample_events(read_events(project), kills)
    assert files and len(chosen) == sum(kills.values())
    shutil.rmtree(project.data)

    saved = set()
    for event in chosen:
        killed = start_with_fault(
            project, "SIGKILL", f"{re.escape(event)}$", 1, *arguments
        ).finish()
        assert killed.returncode == -signal.SIGKILL, f"{event}\n{killed.stdout}"
        batches = [
            line.split(": ")[1].split()
            for line in read_events(project)
            if line.startswith("compute")
        ]
        assert not saved & set().union(*batches), f"Computed again, before {event}"
        saved.update(*batches[:-1] if re.match("compute|.*/checkpoint", event) else batches)

    assert "to run" not in project.run(*arguments)
    assert_same_tables(read_newest_tables(project), tables)
    assert compute_file_digests(project, *patterns) == files
    assert "</html>" in (project.data / "08_reporting/report/index.html").read_text()
    return project.pop_request_counts() - cost


def test_twenty_kills_give_the_results_of_an_uninterrupted_run(project):
    project.catalog["student"]["dtype"] = "float32"
    project.catalog["trainer"]["checkpoint_seconds"] = 0
    project.configure("catalog", project.catalog)
    assert sum(KILLS.values()) == 20
    repeated_requests = assert_kills_change_nothing(project, KILLS, FILES)
    assert repeated_requests == Counter(fact=2, caption=1, question=1, choice=1)


def test_kills_in_the_documents_pipeline_give_the_samples_of_an_uninterrupted_run(
    project, tiny_model
):
    tiny = {**project.catalog["student"], "dtype": "float32"}
    teacher = {**tiny, "service": "scigram.services.local_chat.LocalChat"}
    project.configure("catalog", project.catalog | {"teacher": teacher, "paper_student": tiny})
    documents = {
        "studies": {"min_probability": 0},
        "routing": {"max_contradiction": 1},
        "reasoning": {"sampling": {"max_tokens": 8}},
        "context": {"reply_tokens": 48, "max_tokens": 1600},  # a token is a byte
    }
    project.configure("parameters", {"documents": documents})
    arguments = "--pipelines=documents", f"--params=papers={SAMPLE / 'papers'}"
    assert_kills_change_nothing(project, PAPER_KILLS, PAPER_FILES, *arguments)
