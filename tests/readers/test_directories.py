import pytest

from scigram.core.errors import UserError
from scigram.readers.curriculum import read_curriculum
from scigram.readers.directories import list_curriculum_files

PROSE = "Ice floats because it is less dense than water."
LICENSE = "This work is licensed under a Creative Commons Attribution License."


def test_only_lesson_files_are_read_in_natural_sort_order(write_file, tmp_path, caplog):
    caplog.set_level("INFO", "scigram")
    for name in ("ch10.md", "ch2.txt", "index.html", ".git/a.md"):
        write_file(name, PROSE)
    write_file("README.md", "This repository has the lessons.")
    write_file("LICENSE.txt", LICENSE)
    write_file("SUMMARY.md", "# Summary\n- Part one\n  - [Ice](ch2.txt)\n  - [More](ch10.md)")
    write_file("collections/book.xml", "<collection><title>Ice</title></collection>")
    write_file("sections.jsonl", '{"file": "ch2.txt", "title": "Ice"}')
    write_file("exam.csv", "question,options,answer\nDoes ice float?,yes|no,A")
    write_file("package.json", '{"name": "site",\n"version": "1"}')
    topics = read_curriculum(tmp_path).topics
    assert topics.source.tolist() == ["ch2.txt", "ch10.md", "index.html"]
    assert topics.topic_id.tolist() == [0, 1, 2]
    assert f"Skipped a file without lessons: {tmp_path / 'sections.jsonl'}" in caplog.text
    assert set(topics.source) <= {file.name for file in list_curriculum_files(tmp_path)}


def test_unsupported_document_logs_warning_unless_it_has_a_supported_copy(
    write_file, tmp_path, caplog
):
    for name in ("ice.html", "ice.docx", "steam.docx", "~$steam.docx"):
        write_file(name, PROSE)
    read_curriculum(tmp_path)
    (warning,) = caplog.messages
    assert f"{tmp_path / 'steam.docx'}. Save it as" in warning


def test_readme_is_read_when_its_path_is_explicit(read_book):
    assert read_book("README.md", PROSE).topics.text.tolist() == [PROSE]


@pytest.mark.parametrize(
    ("names", "expected_subjects"),
    [
        (["biology/cells.md", "physics/heat.md"], ["biology", "physics"]),
        (["cells/index.md", "heat/index.md"], ["book", "book"]),
        (["chapter1/cells.md", "chapter2/heat.md"], ["book", "book"]),
        (["contents/cells.md", "contents/heat.md"], ["book", "book"]),
    ],
)
def test_subject_is_inferred_from_directory_names(write_file, tmp_path, names, expected_subjects):
    for name in names:
        write_file(f"book/{name}", PROSE)
    assert read_curriculum(tmp_path / "book").topics.subject.tolist() == expected_subjects


def test_glossary_file_applies_only_to_its_directory(write_file, tmp_path):
    write_file("a/ice.md", PROSE)
    write_file("a/glossary.md", "- ice: frozen water")
    write_file("b/ice.md", PROSE)
    book = read_curriculum(tmp_path)
    assert book.topics.source.tolist() == ["a/ice.md", "b/ice.md"]
    assert book.key_terms.values.tolist() == [[0, "ice", "glossary"]]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.cnxml", "<document><content>", r"a\.cnxml: broken XML"),
        ("a.json", '[{"lessonName": ', r"a\.json, line 1: invalid JSON"),
        ("a.json", '[{"lessonName": "x"}]', r"a\.json: a lesson is not in TQA's layout"),
        ("a.pdf", "%PDF-1.4 cut off", r"a\.pdf: is damaged"),
        ("a.txt", "PK\x03\x04\x00\x00x", r"a\.txt: is not a text file"),
        ("a.md", "", "contains no lesson text"),
        ("LICENSE.md", LICENSE, "contains no lesson text"),
    ],
)
def test_unreadable_file_raises_user_error(write_file, tmp_path, name, text, message):
    write_file(name, text)
    with pytest.raises(UserError, match=message):
        read_curriculum(tmp_path)


def test_empty_missing_or_unsupported_path_raises_user_error(write_file, tmp_path):
    with pytest.raises(UserError, match="contains no lesson text"):
        read_curriculum(tmp_path)
    with pytest.raises(UserError, match="absent: no such file or directory"):
        read_curriculum(tmp_path / "absent")
    with pytest.raises(UserError, match=r"a\.docx: unsupported file type"):
        read_curriculum(write_file("a.docx", PROSE))


@pytest.mark.parametrize(
    "name",
    [
        *("sources.md", "figures.md", "requirements.txt", "collection.html", "benchmark.md"),
        *("licenses/driving.md", "heat/README.md"),
    ],
)
def test_lesson_with_an_auxiliary_name_is_read(write_file, tmp_path, name):
    write_file("ice.md", PROSE)
    write_file(name, f"{PROSE} " * 15 + "\n\nCopyright 2020.")
    assert set(read_curriculum(tmp_path).topics.source) == {"ice.md", name}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("sources.md", "Smith, J. (2010). The physics of ice. Pearson."),
        ("figures.md", "- Figure 1: Ice in a glass.\n- Figure 2: An iceberg."),
        ("requirements.txt", "numpy==2.0\npandas>=3"),
        ("LICENSES/CC-BY.txt", LICENSE),
        ("questions.md", "# Ice\n\n1. Why does ice float?\n2. Name a gas."),
        ("Answer key.md", f"# Ice\n\n{PROSE}"),
    ],
)
def test_auxiliary_file_is_skipped_and_logged(write_file, tmp_path, caplog, name, text):
    caplog.set_level("INFO", "scigram")
    write_file("ice.md", PROSE)
    skipped = write_file(name, text)
    assert read_curriculum(tmp_path).topics.source.tolist() == ["ice.md"]
    assert f"{skipped}. Rename it" in caplog.text
