import pandas as pd
import pytest
from PIL import ImageFont

from scigram.pipelines.synthesis.labels import find_labels
from scigram.pipelines.synthesis.labels.words import contains_label, is_confusable
from scigram.scene_graphs.parsing.naming import check_label_text


def list_texts_and_reasons(diagram):
    labels = diagram.find_labels().fillna({"rejected": "kept"})
    return list(zip(labels["text"], labels["rejected"], strict=True))


@pytest.mark.parametrize(
    ("lines", "text"),
    [
        (("Cell", "membrane"), "Cell membrane"),
        (("Mito-", "chondrion"), "Mitochondrion"),
        (("Thyroid-", "stimulating", "hormone"), "Thyroid-stimulating hormone"),
        (("- Neutron",), "Neutron"),
    ],
)
def test_multiline_label_is_joined(diagram, lines, text):
    for row, line in enumerate(lines):
        diagram.draw_text(line, 600, 100 + 23 * row)
    assert list_texts_and_reasons(diagram) == [(text, "kept")]


def test_adjacent_labels_with_separate_leaders_are_not_joined(diagram):
    diagram.draw_labels("stigma", "style", "ovary", step=24)
    assert list_texts_and_reasons(diagram) == [
        ("stigma", "kept"),
        ("style", "kept"),
        ("ovary", "kept"),
    ]


def test_find_labels_without_ocr_returns_empty_typed_table(diagram):
    labels_without_ocr = find_labels(pd.DataFrame({"sha256": ["a"]}), None, None)
    assert labels_without_ocr.empty and labels_without_ocr.dtypes.equals(
        diagram.draw_labels("Stigma").find_labels().dtypes
    )


def test_capitalized_lines_form_a_label_only_if_in_caption(diagram):
    diagram.draw_text("Golgi", 600, 100)
    diagram.draw_text("Apparatus", 600, 123)
    assert list_texts_and_reasons(diagram) == [("Golgi Apparatus", "unsure")]
    diagram.caption = "The Golgi apparatus packs proteins."
    assert list_texts_and_reasons(diagram) == [("Golgi Apparatus", "kept")]


def test_texts_are_in_reading_order_with_rejection_reasons(diagram):
    diagram.draw_text("Vacuole", 600, 198)
    diagram.draw_text("Nucleus", 100, 202)
    diagram.draw_text("Ribosome", 100, 300, confidence=0.6)
    diagram.draw_text("Animal cell", 20, 30, font=ImageFont.load_default(40))
    assert list_texts_and_reasons(diagram) == [
        ("Animal cell", "title"),
        ("Nucleus", "kept"),
        ("Vacuole", "kept"),
        ("Ribosome", "unsure"),
    ]


@pytest.mark.parametrize(
    ("text", "expected_reason"),
    [
        ("Node of Ranvier", None),
        ("Rough ER", None),
        ("Weathering", None),
        ("Cell body (soma)", None),
        ("(b)", "panel_letter"),
        ("Step 1", "number"),
        ("Time (s)", "number"),
        ("High", "annotation"),
        ("Closed", "annotation"),
        ("Parts of a flower", "title"),
        ("Dilates pupil", "sentence"),
        ("Water is absorbed", "sentence"),
        ("F = ma", "symbol"),
        ("I×R", "symbol"),
        ("Cell B", "symbol"),
        ("www.example.org", "credit"),
        ("Mitochondnon", "unsure"),
    ],
)
def test_check_label_text_returns_expected_reason(text, expected_reason):
    assert check_label_text(text, "") == expected_reason


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("Mitochondria", "Mitochondrion"),
        ("two nuclei", "Nucleus"),
        ("Stomata", "Stoma"),
        ("Leaves", "Leaf"),
        ("Gallbladder", "Gall bladder"),
        ("membrane of the cell", "Cell membrane"),
        ("Granum", "Granum (stack of thylakoids)"),
    ],
)
def test_contains_label_ignores_number_order_and_spacing(text, label):
    assert contains_label(text, label)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("Core", "Inner core", True),
        ("Plasma membrane", "Cell membrane", True),
        ("Large intestine", "Sigmoid colon", True),
        ("Inner core", "Outer core", False),
        ("Ovary", "Ovule", False),
        ("Proton", "Neutron", False),
    ],
)
def test_is_confusable_detects_synonyms_and_parts_symmetrically(
    related_labels, first, second, expected
):
    assert is_confusable(first, second, related_labels) == expected
    assert is_confusable(second, first, related_labels) == expected
