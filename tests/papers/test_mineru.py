import json
from types import SimpleNamespace

import pandas as pd
import pytest
from PIL import Image

from scigram.core.errors import UserError
from scigram.pipelines.documents.parsing import parse_papers
from scigram.protocols.papers import PaperElement, ParsedPaper
from scigram.storage.images import open_image

HTML = "<table><tr><td>Salt</td><td>Share</td></tr><tr><td>50</td><td>0.9</td></tr></table>"
MARKDOWN = "| Salt | Share |\n| --- | --- |\n| 50 | 0.9 |"


def build_content_list(image_path="images/a.jpg"):
    blocks = [
        {"type": "text", "text": "Seeds in Salt", "text_level": 1},
        {"type": "text", "text": "Abstract", "text_level": 1},
        {"type": "text", "text": "Of $1 0 ^ { 3 }$ seeds, $9 6 \\%$"},
        {"type": "header", "text": "Journal of Seeds"},
        {"type": "image", "img_path": image_path, "image_caption": ["(a)"]},
        {"type": "chart", "img_path": image_path, "chart_caption": ["(b)", "Fig. 1. Roots."]},
        {"type": "text", "text": "grew."},
        {"type": "table", "img_path": image_path, "table_caption": ["Table 2 Shares"],
         "table_body": HTML},
        {"type": "text", "text": "References", "text_level": 1},
        {"type": "list", "sub_type": "ref_text", "list_items": ["A book."]},
    ]  # fmt: skip
    return [{**block, "page_idx": 0} for block in blocks]


def build_structured_content():
    def build_visual(kind, caption, content=""):
        notes = {"captions": [{"content": caption}], "footnotes": []}
        return {"type": kind, "content": content, "image_source": "images/a.jpg", **notes}

    blocks = [
        {"type": "doc_title", "content": "Seeds in Salt"},
        {"type": "paragraph_title", "content": "Abstract"},
        {"type": "text", "content": "Of 10<sup>3</sup> **seeds**, 96 %"},
        build_visual("image", "(a)"),
        build_visual("chart", "**Fig. 1.** Roots."),
        {"type": "text", "content": "grew."},
        build_visual("table", "Table 2 Shares", MARKDOWN),
        {"type": "ref_text", "content": "A book."},
    ]
    return {"pages": [{"page_idx": 0, "blocks": blocks}]}


def write_mineru_output(directory, name, output, encoding="utf-8"):
    (directory / "images").mkdir(parents=True)
    Image.new("RGB", (40, 30), "green").save(directory / "images/a.jpg")
    (directory / name).write_text(json.dumps(output), encoding=encoding)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("name", "output"),
    [
        ("seeds_content_list.json", build_content_list()),
        ("structured_content.json", build_structured_content()),
    ],
)
def test_mineru_output_replaces_its_pdf(
    parse_paper_files, papers_directory, tmp_path, name, output, encoding
):
    write_mineru_output(papers_directory / "seeds", name, output, encoding)
    for pdf in ("seeds.pdf", "seeds/seeds_origin.pdf", "seeds/seeds_layout.pdf"):
        (papers_directory / pdf).touch()
    files, elements = parse_paper_files(papers_directory)
    assert files[["source", "title"]].values.tolist() == [[f"seeds/{name}", "Seeds in Salt"]]
    assert elements[["kind", "number", "text", "content"]].fillna("").values.tolist() == [
        ["text", "", "Of 10^3 seeds, 96 % grew.", ""],
        ["figure", "1", "Fig. 1. Roots.", ""],
        ["table", "2", "Table 2 Shares", "Salt | Share\n50 | 0.9"],
    ]
    assert open_image(tmp_path, elements["sha256"][1]).size == (40, 60)  # both panels


@pytest.mark.parametrize("image_path", ["images/missing.jpg", "../outside.jpg"])
def test_image_missing_from_the_output_directory_raises_user_error(
    parse_paper_files, papers_directory, image_path
):
    Image.new("RGB", (40, 30)).save(papers_directory / "outside.jpg")
    write_mineru_output(
        papers_directory / "seeds", "seeds_content_list.json", build_content_list(image_path)
    )
    with pytest.raises(UserError, match="damaged or not in its directory"):
        parse_paper_files(papers_directory)


def test_json_in_another_format_raises_user_error(parse_paper_files, papers_directory):
    write_mineru_output(papers_directory, "a_content_list.json", [{"title": "Seeds"}])
    with pytest.raises(UserError, match=r"a_content_list\.json is truncated or not MinerU's"):
        parse_paper_files(papers_directory)


def test_pdf_in_another_directory_is_a_duplicate_of_its_mineru_output():
    def build_paper(sha256, seed_counts):
        fields = {"page": 1, "kind": "text", "number": None, "content": None, "sha256": None}
        texts = [f"Of {count} seeds in salt water, half had grown." for count in seed_counts]
        elements = [PaperElement(section="Results", text=text, **fields) for text in texts]
        return ParsedPaper(sha256=sha256, elements=elements)

    parsed = [build_paper("a", [1, 2, 9]), build_paper("b", [1, 7, 8]), build_paper("c", [1, 2, 3])]
    sources = ["pdfs/copy.pdf", "pdfs/other.pdf", "seeds/seeds_content_list.json"]
    papers = pd.DataFrame({"source": sources, "path": sources})
    files, _ = parse_papers(papers, SimpleNamespace(parse=lambda paths: parsed))
    assert files["rejected"].fillna("").tolist() == ["duplicate", "", ""]
