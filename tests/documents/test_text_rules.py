from decimal import Decimal

import pytest

from scigram.core.options import Sampling
from scigram.pipelines.documents.cells import Cell, read_cells
from scigram.pipelines.documents.cloze import find_clozes
from scigram.pipelines.documents.quoting import contains_span, extract_numbers
from scigram.pipelines.documents.references import find_cited_labels
from scigram.pipelines.documents.statements import find_statements
from scigram.pipelines.documents.wording import phrase_clozes


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("see Fig. 2b and Table S1", ["Figure 2", "Table S1"]),
        ("Figs. 1 and 3–5", ["Figure 1", "Figure 3", "Figure 4", "Figure 5"]),
        ("In Table 2, 37 papers", ["Table 2"]),
        ("Supplementary Fig. 2", ["Supplementary Figure 2"]),
        ("TABLE IV and Figure 3.1.", ["Table IV", "Figure 3.1"]),
        ("a stable 3 mM, and the table is long", []),
    ],
)
def test_cited_labels_are_parsed(text, labels):
    assert find_cited_labels(text) == labels


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("1,200 cells, .50 and −3", "1200 0.5 -3"),
        ("4–6 h", "4 6"),
        ("Arg381, recall@3, IL-6 and a note^7", ""),
        ("In Table 2, 37 papers gave 12.5%", "37 12.5"),
    ],
)
def test_numbers_are_read_by_value(text, numbers):
    assert extract_numbers(text) == set(map(Decimal, numbers.split()))


def test_quote_matching_ignores_typography_but_requires_whole_words():
    passage = "The eﬀect was “insignificant”\nat 12.5 mM."
    assert contains_span(passage, 'the effect was "insignificant" at')
    assert not any(
        contains_span(passage, span) for span in ("significant", "at 12", "", "effect at")
    )


def test_extracted_statements_are_self_contained():
    passage = (
        "However, we kept the seeds in the dark (Fig. 2), while the roots grew in bright light for "
        "days. This made them much longer than before. Lee et al. (2020) found the same in peas."
    )
    assert [claim for claim, _ in find_statements(passage)] == [
        "The authors kept the seeds in the dark.",
        "The roots grew in bright light for days.",
    ]


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ("The new model achieves a MAP score of 83.8 on clicks.", ("what MAP score", "83.8")),
        (
            "The authors explored 1440 stimulation patterns during slow scanning.",
            ("how many stimulation patterns", "1440"),
        ),
        (
            "Raw muscle signals were band filtered in order to remove artifacts.",
            ("why", "in order to remove artifacts"),
        ),
        (
            "PAL2, a weakly supervised linking algorithm, performs best.",
            ("which weakly supervised linking algorithm", "PAL2"),
        ),
        ("Young radish roots grew for 10 to 20 days in wet sand.", None),
        ("Roots reached 24 mm and young shoots reached 24 mm in wet sand.", None),
        ("Young radish roots were not longer than shoots in wet sand.", None),
    ],
)
def test_first_cloze_has_expected_interrogative_and_answer(claim, expected):
    assert (
        next(((cloze.interrogative, cloze.answer) for cloze in find_clozes(claim)), None)
        == expected
    )


@pytest.mark.parametrize(
    ("response", "is_accepted"),
    [
        ("For how many hours were coated seeds stored in sealed bottles?", True),
        ("For how many hours were seeds stored in sealed bottles?", False),
        ("For how many hours were sealed seeds stored in coated bottles?", False),
        ("For how many hours did coated seeds were stored in sealed bottles?", False),
    ],
)
def test_teacher_phrasing_is_accepted_only_if_words_are_unchanged(
    teacher, prompts, response, is_accepted
):
    teacher.respond = lambda request: response
    clozes = find_clozes("Coated seeds were stored for 48 h in sealed bottles.")
    questions = phrase_clozes(
        clozes, teacher, prompts["grounded_reasoning_prompt"], Sampling(max_tokens=9)
    )
    fallback = "Coated seeds were stored for how many hours in sealed bottles?"
    assert questions == [response if is_accepted else fallback]


def test_cells_with_ambiguous_column_are_skipped():
    assert read_cells("A | B\nx (2019) | 1.5 | n.d.\ny | 2.5") == [Cell("x", "A", "1.5", "")]
    assert not read_cells("Hints | Acc. | Time\n(2-way) | All | First\nNone | 93% | 41 | 115")
