from scigram.datasets import FigureFilesDataset


def test_fingerprint_depends_only_on_referenced_figure_files(tmp_path):
    lessons = tmp_path / "book/lessons"
    lessons.mkdir(parents=True)
    text = "# Cells\n\nA cell is the smallest unit of life.\n\n![A cell](../../cell.png)\n"
    (lessons / "cells.md").write_text(text)
    dataset = FigureFilesDataset(str(lessons), str(tmp_path / "data"))
    fingerprints = [dataset.compute_fingerprint()]
    assert dataset.load().empty
    for name, content in (("cell.png", b"added"), ("cell.png", b"edited!"), ("other.png", b"x")):
        (tmp_path / name).write_bytes(content)
        fingerprints.append(dataset.compute_fingerprint())
    assert len(set(fingerprints)) == 3
    assert fingerprints[-1] == fingerprints[-2]
    assert dataset.load()["url"].tolist() == [str(tmp_path / "cell.png")]
