import pytest

from scigram.readers.curriculum import read_curriculum

LESSON = """\
---
title: "Cells: a tour"
subject: biology
---

By the end of this section, you will be able to:
* Name the parts of a cell

The **nucleus**{: data-type="term"} is 5 µm wide ([\\[link\\]](#fig-1)**a**).

![A round cell](img/cell.png "The cell’s parts"){: #fig-1}

## Energy

Mitochondria use O<sub>2</sub>, as [\\[link\\]](#fig-1) shows.

- They have two membranes.
- They make ATP.

> **Teacher note:** Bring a model.
>
> Let the class hold it.

## Review questions

1. What holds DNA?
   1. the nucleus
   2. the wall

Answer: the first

<div data-type="glossary" markdown="1">
### Glossary

mitochondrion
: a powerhouse
^

ribosome
: a builder of proteins
</div>
"""


def test_kramdown_lesson_yields_topics_terms_figures_and_questions(read_book, tmp_path):
    book = read_book("cells.md", LESSON)
    assert book.topics[["lesson", "title", "subject", "source"]].values.tolist() == [
        ["Cells: a tour", "Cells: a tour", "biology", "cells.md"],
        ["Cells: a tour", "Energy", "biology", "cells.md"],
    ]
    assert book.topics.text.tolist() == [
        "The nucleus is 5 µm wide.",
        "Mitochondria use O2, as the figure shows.\n\nThey have two membranes.\n\nThey make ATP.",
    ]
    assert book.key_terms.values.tolist() == [
        [0, "nucleus", "marked"],
        [1, "mitochondrion", "glossary"],
    ]
    assert book.figures.drop(columns=["citations", "drawing"]).values.tolist() == [
        [0, str(tmp_path / "img/cell.png"), "The cell’s parts", "A round cell", None]
    ]
    assert book.questions.values.tolist() == [
        ["cells.md", "Cells: a tour", "What holds DNA?\nthe nucleus\nthe wall", "train"]
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_windows_encodings_and_line_endings_give_identical_topics(write_file, encoding):
    expected = read_curriculum(write_file("a/cells.md", LESSON))
    actual = read_curriculum(write_file("b/cells.MD", LESSON.replace("\n", "\r\n"), encoding))
    assert actual.topics.drop(columns="source").equals(expected.topics.drop(columns="source"))


def test_bold_text_is_a_term_unless_it_is_a_heading_or_emphasis(read_book):
    text = "**Safety first.** Heat is **not** the same as **temperature**.\n\n**Lava** is hot."
    assert read_book("heat.md", text).key_terms.term.tolist() == ["temperature", "Lava"]


def test_caption_line_after_an_image_is_attached_to_it(read_book):
    book = read_book(
        "a.md", "![](a.png)\n*Figure 1.1: A leaf.*\n\n![](b.png)\n\nFigure 1.2 is a root."
    )
    assert book.figures.caption.tolist() == ["Figure 1.1: A leaf.", ""]
    assert book.topics.text.tolist() == ["Figure 1.2 is a root."]


def test_tex_is_converted_to_text_and_dollar_amounts_are_preserved(read_book):
    book = read_book("a.md", r"Use $E = mc^2$ and $\Delta T$. It costs $5 or $10.")
    assert book.topics.text[0] == "Use E = mc^2 and ΔT. It costs $5 or $10."


def test_top_level_headings_start_lessons_that_share_one_glossary(read_book):
    book = read_book(
        "book.md",
        "# Rocks\n## Lava\nLava cools.\n# Air\nOzone is a gas.\n"
        "# Glossary\n- **lava**: molten rock\n- ozone – a gas\n",
    )
    assert book.topics[["lesson", "title"]].values.tolist() == [["Rocks", "Lava"], ["Air", "Air"]]
    assert book.key_terms.values.tolist() == [[0, "lava", "glossary"], [1, "ozone", "glossary"]]


def test_prose_after_the_objectives_is_kept(read_book):
    book = read_book("a.md", "# Tides\n## Learning objectives\n- Explain tides\n\nThe Moon pulls.")
    assert book.topics[["title", "text"]].values.tolist() == [["Tides", "The Moon pulls."]]


def test_ambiguous_headings_are_classified_by_context(read_book):
    book = read_book(
        "a.md",
        "# Mixtures\n## Solutions\nSalt dissolves.\n## Review\nSand does not.\n"
        "## Practice\nDoes sugar?\n## Solutions\nIt does.",
    )
    assert book.topics.text.tolist() == ["Salt dissolves.", "Sand does not."]
    assert book.questions.text.tolist() == ["Does sugar?"]


def test_plain_text_reader_detects_headings_wrapped_lines_and_lists(read_book):
    book = read_book(
        "cells.txt",
        "Cells\n=====\n\nThe nucleus\n\n"
        "The nucleus is the largest part of the cell, and it holds nearly all\nDNA.\n\n"
        "* It has pores.\n\nThe wall\nA wall is stiff.\n\n"
        "Key terms\nnucleus\nwall\n\nQuestions\n1. What is stiff?\na) the wall\nb) a pore\n",
    )
    assert book.topics[["lesson", "title"]].values.tolist() == [
        ["Cells", "The nucleus"],
        ["Cells", "The wall"],
    ]
    assert book.topics.text[0].endswith("holds nearly all DNA.\n\nIt has pores.")
    assert book.key_terms.term.tolist() == ["nucleus", "wall"]
    assert book.questions.text.tolist() == ["What is stiff?\na) the wall\nb) a pore"]


@pytest.mark.parametrize("name", ["notes.txt", "notes.md", "notes.html"])
def test_file_without_headings_yields_one_topic(read_book, name):
    book = read_book(name, "Ice floats on water.")
    assert book.topics[["title", "text"]].values.tolist() == [["notes", "Ice floats on water."]]
    assert list(book.key_terms) == ["topic_id", "term", "origin"]
    assert list(book.figures) == [
        "topic_id",
        "url",
        "caption",
        "alt",
        "data",
        "citations",
        "drawing",
    ]
    assert list(book.questions) == ["source", "lesson", "text", "split"]


@pytest.mark.parametrize(
    "text",
    [
        '% Cells\n% Ann\n\nThe [nucleus]{.term} holds H~2~O [@ann].\n\n![](a.png){width="5in"}',
        '+++\ntitle = "Cells"\n+++\nThe **nucleus **holds H2O.\n{{< figure src="a.png" >}}',
        "(top)=\n# Cells {-}\nThe {term}`nucleus` holds H2O ({numref}`a`).\n```{image} a.png\n```",
        "# Cells\nThe **[[nucleus]]** ==holds== [[Water|H2O]]. %%Check%%\n\n![[a.png|300]]",
    ],
    ids=["Pandoc", "Hugo", "MyST", "Obsidian"],
)
def test_markdown_dialects_yield_identical_tables(read_book, tmp_path, text):
    book = read_book("a.md", text)
    assert book.topics[["title", "text"]].values.tolist() == [["Cells", "The nucleus holds H2O."]]
    assert book.figures.url.tolist() == [str(tmp_path / "a.png")]
    assert book.key_terms.term.tolist() == ["nucleus"]


def test_prose_between_horizontal_rules_is_not_parsed_as_front_matter(read_book):
    book = read_book("a.md", "---\nNote: ice floats.\n\nSo does oil.\n\n---\nIron sinks.")
    assert book.topics.text[0] == "Note: ice floats.\n\nSo does oil.\n\nIron sinks."


def test_plain_text_reader_dehyphenates_words_at_line_breaks(read_book):
    text = "A cell has many different organ-\nelles, and most of them are membrane-\nbound."
    assert read_book("a.txt", text).topics.text[0] == (
        "A cell has many different organelles, and most of them are membrane-bound."
    )
