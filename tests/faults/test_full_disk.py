import shutil
import subprocess

import pytest
from faults.checks import (
    assert_same_tables,
    compute_file_digests,
    get_error_message,
    read_newest_tables,
    start_with_fault,
)
from faults.fault_injector import BALLAST_FILE

SAVED_FILE_PATTERNS = [
    "0*/*.parquet/*/*",
    "02_intermediate/image_store/*/*",
    "03_primary/export/**/*",
]
FAULT_EVENTS = [
    ("open .*/image_store/", 1),
    (r"mkdir .*/images\.parquet/\.", 1),
    ("compute Captioning", 5),
    (r"open .*/\.export\..*/images/", 3),
]


@pytest.fixture
def small_disk_project(rerun):
    """A project on a small tmpfs. If none can be mounted, the injector limits file sizes."""
    saved = rerun.data.rename(rerun.directory / "saved")
    rerun.data.mkdir()
    command = ["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", rerun.data]
    mounted = subprocess.run(command, capture_output=True).returncode == 0
    try:
        shutil.copytree(saved, rerun.data, dirs_exist_ok=True)
        yield rerun
    finally:
        if mounted:
            subprocess.run(["umount", rerun.data], check=True)


def test_full_disk_is_reported_and_the_run_resumes(built, small_disk_project):
    project = small_disk_project
    # Work for the store, the tables, the journal and the export, which ends in the same results.
    figure = built.read_table("diagrams")["sha256"][0]
    next(project.data.glob(f"02_intermediate/image_store/*/{figure}")).unlink()
    prompt = project.directory / "conf/base/prompts/caption.txt"
    prompt.write_text(prompt.read_text() + "Be brief.")

    for pattern, count in FAULT_EVENTS:
        before = compute_file_digests(project, *SAVED_FILE_PATTERNS)
        result = start_with_fault(project, "FILL", pattern, count, "--pipelines=dataset").finish()
        assert f"There is no room to write in {project.data}" in get_error_message(result), pattern
        assert before.items() <= compute_file_digests(project, *SAVED_FILE_PATTERNS).items()
        assert not list(project.data.rglob("*.partial"))
        (project.directory / BALLAST_FILE).unlink(missing_ok=True)

    project.run("--pipelines=dataset")
    assert project.pop_request_counts() == {"caption": built.cost["caption"] + 1}
    assert_same_tables(read_newest_tables(project), read_newest_tables(built))
    exported = ["03_primary/export/llava/*", "03_primary/export/images/*"]
    assert compute_file_digests(project, *exported) == compute_file_digests(built, *exported)
