import json

import numpy as np
import pandas as pd
import pytest
from PIL import ImageDraw

from scigram.images.bounding_box import BoundingBox
from scigram.images.decoding import encode_png
from scigram.pipelines.synthesis.labels import RelatedLabels, paint

PARTS = ("Stigma", "Anther", "Petal", "Sepal", "Ovary", "Filament")


def map_letters_to_texts(diagram, question):
    """Return the text under each letter, determined from the masks alone."""
    return {
        mask["letter"]: line.text
        for mask in json.loads(question.masks)
        for line in diagram.lines
        if BoundingBox.from_object(line).compute_distance(*BoundingBox(*mask["wipe"]).centre) == 0
    }


def test_correct_answer_is_the_masked_label(diagram):
    questions = diagram.draw_labels(*PARTS).generate_questions()
    assert len(questions) == 12
    assert questions["question_id"].is_unique
    for question in questions.itertuples():
        masked, answer = map_letters_to_texts(diagram, question), question.options[question.answer]
        if answer in masked:
            assert sorted(question.options) == sorted(masked)
            assert masked[answer] in question.question
        else:
            assert sorted(question.options) == sorted(masked.values())
            words = question.question.rstrip("?.").split()
            assert [masked[word] for word in words if word in masked] == [answer]


def collect_masked_texts(diagram, **overrides):
    questions = diagram.generate_questions(**overrides)
    return {
        text for q in questions.itertuples() for text in map_letters_to_texts(diagram, q).values()
    }


def list_masked_groups(diagram, **overrides):
    return [
        set(map_letters_to_texts(diagram, q).values())
        for q in diagram.generate_questions(**overrides).itertuples()
    ]


def test_masking_erases_labels_and_preserves_other_pixels(diagram):
    question = next(diagram.draw_labels(*PARTS).generate_questions().itertuples())
    expected = diagram.image.copy()
    painted = diagram.store.open(question.image)
    masked = map_letters_to_texts(diagram, question).values()
    for line in (line for line in diagram.lines if line.text in masked):
        expected.paste("white", BoundingBox.from_object(line))
    for image in (expected, painted):
        for mask in json.loads(question.masks):
            leader = mask["leader"]
            ends = (leader["x"] - 3, leader["y"], *BoundingBox(*mask["badge"]).centre)
            ImageDraw.Draw(image).line(ends, "red", 8)
            image.paste("red", mask["badge"])
    assert np.array_equal(expected, painted)


def test_stored_masks_reproduce_the_masked_image(diagram):
    question = diagram.draw_labels(*PARTS).generate_questions().iloc[0]
    repainted = paint(diagram.image, json.loads(question.masks))
    assert diagram.store.put(encode_png(repainted)) == question.image


def test_marker_size_and_position_are_independent_of_label(diagram):
    masks = [
        m
        for text in diagram.draw_labels(*PARTS).generate_questions()["masks"]
        for m in json.loads(text)
    ]
    markers = [BoundingBox(*mask["badge"]) for mask in masks]
    assert len({(marker.width, marker.height) for marker in markers}) == 1
    assert np.ptp([marker.left for marker in markers]) <= 2


def test_leader_lines_are_extended_to_aligned_markers(diagram):
    for row, text in enumerate(("Bud", "Flower", "Root hair")):
        diagram.draw_text(text, 10, 100 + 100 * row)
        diagram.draw.line(
            (diagram.lines[-1].right + 3, 100 + 100 * row, 350, 100 + 100 * row), 0, 2
        )
    question = diagram.generate_questions().iloc[0]
    markers = [BoundingBox(*mask["badge"]) for mask in json.loads(question.masks)]
    assert np.ptp([marker.left for marker in markers]) <= 2
    grey = np.asarray(diagram.store.open(question.image).convert("L"))
    for marker in markers:
        assert grey[marker.top : marker.bottom, marker.right : 350].min(axis=0).max() < 100


def test_marker_letters_exclude_option_letters_and_diagram_letters(diagram):
    diagram.draw_labels(*PARTS).draw_text("H J K L M N P R", 20, 20)
    letters = {
        m["letter"] for text in diagram.generate_questions()["masks"] for m in json.loads(text)
    }
    assert letters and not letters & set("ABCDEFGHJKLMNPR")


def test_letter_order_is_independent_of_position(diagram):
    labels = diagram.draw_labels(*PARTS[:4]).find_labels()
    first_rows = {
        json.loads(diagram.generate_questions(labels, seed=seed, pictures_per_diagram=1).masks[0])[
            0
        ]["wipe"][1]
        for seed in range(12)
    }
    assert len(first_rows) >= 3


@pytest.mark.parametrize("copy", ["Petal", "petals", "A flower with five petals."])
def test_label_repeated_in_diagram_is_not_masked(diagram, copy):
    diagram.draw_labels(*PARTS).draw_text(copy, 20, 20)
    assert collect_masked_texts(diagram) == set(PARTS) - {"Petal"}


def test_text_without_leader_is_not_masked_among_labels_with_leaders(diagram):
    diagram.draw_labels(*PARTS[:3]).draw_text("Pollen", 100, 100)
    diagram.draw_text("Nectar", 100, 200)
    diagram.draw.line((95, 214, 170, 214), "black", 2)  # underlined
    assert collect_masked_texts(diagram) == set(PARTS[:3])


def draw_labels_without_leaders(diagram, *texts):
    """Draw `texts` next to the shape, with a title above them and a distant annotation."""
    diagram.draw_text("Garden plant", 340, 40)
    diagram.draw_text("Nectar", 20, 500)
    for row, text in enumerate(texts):
        diagram.draw_text(text, 515, 120 + 90 * row)
    return diagram


def test_labels_without_leaders_are_masked_if_adjacent_to_drawing(diagram):
    assert collect_masked_texts(draw_labels_without_leaders(diagram, *PARTS[:4], "SCALE")) == set(
        PARTS[:4]
    )
    question = diagram.generate_questions().iloc[0]
    masks = json.loads(question.masks)
    assert np.ptp([mask["badge"][0] for mask in masks]) <= 3  # whatever the label's length
    assert diagram.store.put(encode_png(paint(diagram.image, masks))) == question.image
    blank = diagram.store.open(question.image).crop((545, 100, 800, 420))
    assert blank.getextrema() == ((255, 255),) * 3


def test_flow_chart_yields_no_questions(diagram):
    for row, text in enumerate(PARTS):
        y = 80 + 80 * row
        diagram.draw_text(text, 130, y, "mm")
        diagram.draw.rectangle((60, y - 20, 200, y + 20), outline="black", width=2)
        diagram.draw.line((130, y + 20, 130, y + 60), "black", 2)
    assert diagram.generate_questions().empty


def test_tree_without_shapes_yields_no_questions(diagram):
    diagram.image.paste("white", (0, 0, 800, 600))
    diagram.draw_labels(*PARTS).draw.line((450, 100, 450, 470), "black", 2)
    assert diagram.generate_questions().empty


def test_label_crossed_by_line_is_not_masked(diagram):
    diagram.draw_labels(*PARTS).draw.line((645, 70, 645, 130), "blue", 2)
    assert collect_masked_texts(diagram) == set(PARTS[1:])


def test_synonyms_are_not_masked_together(diagram):
    diagram.draw_labels("Trachea", "Windpipe", "Larynx", "Diaphragm", "Pharynx")
    label_groups = list_masked_groups(diagram)
    assert label_groups and not any({"Trachea", "Windpipe"} <= group for group in label_groups)


def test_related_labels_parameter_determines_which_labels_are_synonyms(diagram):
    diagram.draw_labels("Magma", "Melt", "Crater")
    assert not diagram.generate_questions(related=RelatedLabels()).empty
    assert diagram.generate_questions(related=RelatedLabels(synonyms=[["magma", "melt"]])).empty


def test_label_exceeding_max_width_ratio_is_not_masked(diagram):
    diagram.draw_labels("Bud", "Leaf", "Stem", "Root", "Vascular cambium")
    assert collect_masked_texts(diagram, max_width_ratio=2) == {"Bud", "Leaf", "Stem", "Root"}


def test_questions_are_independent_of_other_diagrams(diagram_factory):
    flower = diagram_factory().draw_labels(*PARTS)
    cell = diagram_factory().draw_labels("Nucleus", "Vacuole", "Ribosome", "Lysosome")
    alone = flower.generate_questions()
    both = flower.generate_questions(
        pd.concat([cell.find_labels(), flower.find_labels()], ignore_index=True)
    )
    assert len(both) > len(alone)
    assert both.tail(len(alone)).reset_index(drop=True).equals(alone)


def test_empty_question_table_keeps_dtypes(diagram):
    empty = diagram.generate_questions()
    diagram.draw_labels(*PARTS)
    assert empty.empty and diagram.generate_questions(enabled=False).empty
    assert empty.dtypes.equals(diagram.generate_questions().dtypes)


def test_min_hidden_above_max_hidden_raises(diagram):
    with pytest.raises(ValueError, match="min_hidden must not exceed"):
        diagram.generate_questions(min_hidden=5)


@pytest.mark.parametrize("max_count", [1, 2, 4])
def test_each_label_is_masked_at_most_the_configured_count(diagram, max_count):
    questions = diagram.draw_labels(*PARTS[:4]).generate_questions(
        pictures_per_diagram=9, pictures_per_label=max_count
    )
    assert questions["image"].nunique() == max_count
    assert len(questions) == 4 * max_count
