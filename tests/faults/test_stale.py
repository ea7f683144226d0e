import shutil

from faults.checks import compute_file_digests
from project import SAMPLE

LESSON = """# Water

Evaporation lifts vapour from the ocean into the atmosphere, where condensation forms clouds.

![The water cycle](../../images/water.png)
"""
RESULTS = ["03_primary/export/llava/*", "03_primary/export/images/*"]


def test_removed_lesson_is_absent_from_the_export_and_the_report(built, rerun):
    (lesson := rerun.lesson.with_name("water.md")).write_text(LESSON)
    shutil.copy(SAMPLE / "images/water-cycle.png", rerun.directory / "book/images/water.png")
    rerun.run("--pipelines=dataset")
    assert b"ondensation" in read_published_bytes(rerun)
    (figure,) = rerun.read_table("diagrams").query("url.str.endswith('water.png')")["sha256"]
    rerun.pop_request_counts()

    lesson.unlink()
    rerun.run("--pipelines=dataset")
    assert b"ondensation" not in read_published_bytes(
        rerun
    ) and figure.encode() not in read_published_bytes(rerun)
    assert compute_file_digests(rerun, *RESULTS) == compute_file_digests(built, *RESULTS)
    assert rerun.pop_request_counts() == {}


def read_published_bytes(project):
    files = [*project.data.glob("03_primary/export/**/*"), *project.data.glob("08_*/report/*")]
    return b"".join(file.read_bytes() for file in files if file.is_file())
