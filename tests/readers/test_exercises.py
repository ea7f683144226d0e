import pytest

from scigram.readers.curriculum import read_curriculum

PROSE = "Cells are the units of life."
KRAMDOWN = """# Cells

{prose} [[link]](#fig-cell) shows a plant cell. Walls are rigid.

![A cell.](cell.png "A plant cell (green).")
{{: #fig-cell}}

![A leaf.](leaf.png)

<div data-type="exercise">
<div data-type="problem" markdown="1">
[[link]](#fig-cell) Which part is outermost?

1.  The nucleus
2.  The wall
{{: type="a"}}

</div>
<div data-type="solution" markdown="1">
[[link]](#fig-cell) {answer}

</div>
</div>
"""
CNXML = """<document xmlns="http://cnx.rice.edu/cnxml"><title>Circuits</title><content>{}
<exercise><problem><para>How many resistors are in the circuit?</para>
<media alt="A loop."><image src="loop.png"/></media>{}</problem>
{}</exercise></content></document>"""
SOLUTION = "<solution><para>3</para></solution>"


def list_exercises(book):
    return [
        (row.url.rpartition("/")[2], row.question, row.options, row.answer_text)
        for row in book.exercises.itertuples()
    ]


def build_entry(problem, solution):
    return f'<div><div class="problem">{problem}</div><div class="solution">{solution}</div></div>'


@pytest.mark.parametrize("answer", ["B", "B. It surrounds the cell.", "The wall."])
def test_linked_figure_gets_its_choice_exercise_and_citation(read_book, answer):
    book = read_book("cells.md", KRAMDOWN.format(prose=PROSE, answer=answer))
    assert list_exercises(book) == [
        ("cell.png", "Which part is outermost?", ["The nucleus", "The wall"], "The wall")
    ]
    assert book.figures["citations"].tolist() == [["The figure shows a plant cell."], []]
    assert book.topics["text"].item() == f"{PROSE} The figure shows a plant cell. Walls are rigid."


def test_letter_outside_the_options_gives_no_exercise(read_book):
    assert read_book("cells.md", KRAMDOWN.format(prose=PROSE, answer="D")).exercises.empty


@pytest.mark.parametrize(
    ("extra", "solution", "expected_count"),
    [
        ("", SOLUTION, 1),
        ("", "", 0),
        ('<media><image src="other.png"/></media>', SOLUTION, 0),
        ("", f"<solution><para>{'The current divides. ' * 9}</para></solution>", 0),
    ],
    ids=["answered", "no answer", "two figures", "long answer"],
)
def test_exercise_needs_one_figure_and_a_short_answer(read_book, extra, solution, expected_count):
    book = read_book("index.cnxml", CNXML.format(f"<para>{PROSE}</para>", extra, solution))
    assert len(book.exercises) == expected_count


def test_figure_on_a_page_of_exercises_joins_the_previous_topic(write_file):
    write_file("book/1.md", f"# Cells\n\n{PROSE}")
    book = read_curriculum(write_file("book/2.cnxml", CNXML.format("", "", SOLUTION)).parent)
    assert book.figures[["topic_id", "alt"]].to_numpy().tolist() == [[0, "A loop."]]
    assert book.exercises["answer_text"].tolist() == ["3"]


def test_shared_figure_gets_only_the_questions_that_refer_to_it(read_book):
    entries = [
        build_entry("Which gas is in jar B? Explain. [2 marks]", "Oxygen. It relights a splint."),
        build_entry("What is a gas?", "A state of matter."),
        build_entry("What do the jars in the diagram hold?", "Learner-dependent answer."),
        build_entry(
            '<img src="core.png"><ol><li>What is layer C?</li><li>What is magma?</li></ol>',
            "<ol><li>The core.</li><li>Molten rock.</li></ol>",
        ),
    ]
    page = f'<p>{PROSE}</p><figure><img src="jars.png"></figure><p><b>QUESTIONS:</b></p>'
    book = read_book("gases.html", f'{page}<div class="exercises">{"".join(entries)}</div>')
    assert list_exercises(book) == [
        ("jars.png", "Which gas is in jar B?", [], "Oxygen."),
        ("core.png", "What is layer C?", [], "The core."),
    ]


def test_text_of_a_table_cell_is_the_caption_of_its_figure(read_book):
    row = '<tr><td><p>Solid</p><img src="a.png"></td><td><img src="b.png"></td></tr>'
    book = read_book("states.html", f"<p>{PROSE}</p><table>{row}</table>")
    assert book.figures["caption"].tolist() == ["Solid.", ""]


def test_plain_markdown_gives_exercises_and_numbered_citations(read_book):
    book = read_book(
        "rocks.md",
        "# Rocks\n\nFigure 2 shows the rock cycle.\n\n![](cycle.png)\n\nFigure 2: Rocks.\n\n"
        "## Review questions\n\n![](layers.png)\n\nWhich layer is oldest?\n\n"
        "a) The top\n\nb) The bottom\n\nAnswer: b\n",
    )
    assert list_exercises(book) == [
        ("layers.png", "Which layer is oldest?", ["The top", "The bottom"], "The bottom")
    ]
    assert book.figures["citations"][0] == ["Figure 2 shows the rock cycle."]
