import shutil
from pathlib import Path

import pandas as pd
import pytest
from pdf_files import ENCRYPTION_TRAILER, build_pdf, draw_text
from PIL import Image

from scigram.core.errors import UserError
from scigram.datasets.papers import PapersDataset
from scigram.readers.papers import pdf as reader
from scigram.storage.images import get_image_path

PROJECT = Path(__file__).parents[2]
SAMPLE = PROJECT / "data/01_raw/sample/papers/salt-and-radish-seeds.pdf"
REAL_PAPERS = PROJECT.parent / "shared/data/papers"


def test_sample_paper_yields_expected_sections_and_elements(parse_paper_files):
    files, elements = parse_paper_files(SAMPLE)
    title = "Salt Delays Radish Germination More Often Than It Prevents It"
    assert files[["source", "title", "pages"]].values.tolist() == [[SAMPLE.name, title, 2]]
    assert elements[["section", "kind", "number"]].fillna("").values.tolist() == [
        ["Abstract", "text", ""],
        ["1 Introduction", "text", ""],
        ["2 Methods", "text", ""],
        ["3.1 Germination", "text", ""],
        ["3.1 Germination", "figure", "1"],
        ["3.2 Root growth", "text", ""],
        ["3.2 Root growth", "figure", "2"],
        ["3.3 Recovery after rinsing", "text", ""],
        ["3.3 Recovery after rinsing", "table", "1"],
        ["4 Discussion", "text", ""],
    ]
    assert elements["content"][8].endswith("150 | 60 | 42 | 70%\n200 | 88 | 44 | 50%")
    assert elements["content"][4].startswith("Germinated (%)")


def test_invalid_files_are_rejected_and_valid_files_are_parsed(
    parse_paper_files, papers_directory, caplog
):
    (papers_directory / "more").mkdir()
    shutil.copy(SAMPLE, papers_directory / "Good.PDF")
    shutil.copy(SAMPLE, papers_directory / "more/copy.pdf")
    Image.new("RGB", (60, 80)).save(papers_directory / "scan.pdf")
    (papers_directory / "locked.pdf").write_text(
        build_pdf(draw_text(50, 690, "Hidden words."), trailer=ENCRYPTION_TRAILER)
    )
    (papers_directory / "truncated.pdf").write_bytes(SAMPLE.read_bytes()[:30_000])
    corrupt = bytearray(SAMPLE.read_bytes())
    corrupt[1500:6000] = bytes(4500)  # the first page's text
    (papers_directory / "corrupt.pdf").write_bytes(corrupt)
    (papers_directory / "empty.pdf").touch()
    (papers_directory / "long.pdf").write_text(build_pdf(*[""] * 4))
    (papers_directory / "large.pdf").write_bytes(bytes(1_100_000))
    (papers_directory / "dangling.pdf").symlink_to(papers_directory / "nowhere")
    (papers_directory / "._Good.pdf").touch()
    files, elements = parse_paper_files(papers_directory, max_pages=3, max_megabytes=1)
    assert files.set_index("source")["rejected"].dropna().to_dict() == {
        "truncated.pdf": "damaged",
        "empty.pdf": "damaged",
        "dangling.pdf": "unreadable",
        "corrupt.pdf": "damaged",
        "large.pdf": "too large",
        "locked.pdf": "encrypted",
        "long.pdf": "too many pages",
        "more/copy.pdf": "duplicate",
        "scan.pdf": "scanned",
    }
    assert set(elements["source"]) == {"Good.PDF"}
    assert "scan.pdf has no text, so it is probably scanned" in caplog.text


def test_directory_without_readable_papers_raises_user_error(parse_paper_files, papers_directory):
    with pytest.raises(UserError, match="no paper found"):
        PapersDataset(str(papers_directory)).compute_fingerprint()
    with pytest.raises(UserError, match="no such file or directory"):
        PapersDataset(str(papers_directory / "typo")).compute_fingerprint()
    (papers_directory / "a.pdf").write_text("<html>Sign in to read this paper</html>")
    with pytest.raises(UserError, match=r"No paper could be read.\na\.pdf is damaged"):
        parse_paper_files(papers_directory)


def test_unset_papers_path_gives_empty_tables(parse_paper_files):
    files, elements = parse_paper_files(None)
    assert files.empty and elements.empty


def test_paper_is_reparsed_only_if_a_stored_crop_is_invalid(
    parse_paper_files, papers_directory, tmp_path, monkeypatch
):
    expected = parse_paper_files(SAMPLE)[1]
    shutil.copy(SAMPLE, papers_directory / SAMPLE.name)
    with monkeypatch.context() as patch:
        patch.setattr(reader, "read_pdf", lambda *_: pytest.fail("parsed twice"))
        pd.testing.assert_frame_equal(parse_paper_files(papers_directory)[1], expected)
    crop = get_image_path(tmp_path, expected["sha256"].dropna().iloc[0])
    crop.write_bytes(b"")  # simulates truncation by a power failure
    parse_paper_files(papers_directory)
    assert crop.stat().st_size


@pytest.mark.skipif(not REAL_PAPERS.is_dir(), reason="needs ../shared/data/papers")
def test_real_papers_match_labelled_figures_and_tables(parse_paper_files):
    _, elements = parse_paper_files(REAL_PAPERS)
    columns = ["paper", "kind", "number", "page"]
    labels = pd.read_csv(PROJECT / "benchmarks/papers_labels.csv")[columns]
    visuals = elements.assign(paper=elements["source"].str.removesuffix(".pdf")).dropna(
        subset="sha256"
    )
    assert sorted(visuals[columns].values.tolist()) == sorted(labels.values.tolist())
    assert set(elements.groupby("source")["section"].first()) == {"Abstract"}
    boilerplate = (
        r"Page \d of 9|PeerJ Comput\. Sci|Proceedings of the|Molecular Biology and Evolution"
    )
    assert not elements["text"].str.contains(boilerplate).any()
