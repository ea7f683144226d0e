import pytest
from PIL import Image, ImageOps

from scigram.core.errors import UserError
from scigram.pipelines.retrieval import schemas

VOLCANO_LABELS = "volcano magma crater lava ash"


def test_every_file_has_a_row_with_its_rejection_reason(services, draw_image, encode_image):
    services.add_file("a-small.jpg", encode_image(draw_image(1).resize((200, 150)), "JPEG"))
    services.add_file("b-large.png", draw_image(1), VOLCANO_LABELS)
    services.add_file("tax-return.png", draw_image(2), "income deductions")
    services.add_file("volcano-lava-crater.png", draw_image(3), photograph=True)
    services.add_file("cut-off.png", encode_image(draw_image(4))[:900])
    services.add_file("blank.png", Image.new("RGB", (99, 99), "white"))
    outputs = services.run_pipeline()
    assert outputs["reasons"] == {
        "a-small.jpg": "duplicate",
        "b-large.png": "kept",
        "tax-return.png": "too_few_facts",
        "volcano-lava-crater.png": "not_a_diagram",
        "cut-off.png": "damaged",
        "blank.png": "blank",
    }
    assert outputs["diagrams"][["topic_id", "caption", "width"]].to_numpy().tolist() == [
        [0, "", 400]
    ]
    assert set(outputs["links"]["fact_id"]) == set(range(6))
    schemas.Images.validate(outputs["images"])
    schemas.Diagrams.validate(outputs["diagrams"])
    schemas.Links.validate(outputs["links"])


def test_duplicate_file_name_is_indexed_for_its_original(services, draw_image):
    services.add_file("IMG_0001.png", draw_image(1))
    services.add_file("FlowerPetals_anther-pollen-stamen.png", draw_image(1).resize((200, 150)))
    diagrams = services.run_pipeline()["diagrams"]
    assert diagrams[["width", "topic_id"]].to_numpy().tolist() == [[400, 1]]


def test_curriculum_figure_needs_no_facts_and_is_preferred_to_larger_copy(
    services, draw_image, encode_image
):
    services.add_file("larger.png", draw_image(1).resize((800, 600), Image.LANCZOS))
    services.add_file("renamed.png", draw_image(1))
    services.add_figure("lesson.html#1", 1, "Unrelated words.", encode_image(draw_image(1)))
    outputs = services.run_pipeline()
    assert outputs["reasons"] == {"larger.png": "duplicate", "renamed.png": "kept"}
    assert outputs["diagrams"][["topic_id", "caption"]].to_numpy().tolist() == [
        [1, "Unrelated words."]
    ]
    assert outputs["links"].empty


def test_curriculum_figures_are_used_without_image_directory(services, draw_image, encode_image):
    services.add_figure(services.add_file("shown.png", draw_image(1)))
    services.add_figure(services.files[0], 1, "Captioned here.")
    services.add_file("not-shown.png", draw_image(2), VOLCANO_LABELS)
    services.add_figure("lesson.html#1", data=encode_image(draw_image(3)))
    services.add_figure("https://example.org/remote.png")
    services.add_figure(str(services.directory / "absent.png"))
    outputs = services.run_pipeline(use_directory=False)
    assert outputs["reasons"] == {
        "shown.png": "kept",
        "lesson.html#1": "kept",
        "remote.png": "remote_figure",
        "absent.png": "missing_file",
    }
    assert outputs["diagrams"]["caption"].tolist() == ["Captioned here.", ""]
    assert services.downloaded == []


def test_curriculum_figure_matching_test_image_is_rejected_and_reported(
    services, draw_image, encode_image
):
    test_image = services.directory / "test.png"
    test_image.write_bytes(encode_image(draw_image(1)))
    services.test_images.append(str(test_image))
    leak = services.add_file("leak.png", ImageOps.expand(draw_image(1), 50, "black"))
    services.add_figure(leak)
    services.add_figure(services.add_file("other.png", draw_image(2)))
    outputs = services.run_pipeline()
    assert outputs["reasons"] == {"leak.png": "contaminated", "other.png": "kept"}
    assert outputs["images"]["contaminated"].tolist() == [True, False]
    assert outputs["test_copies"][["url", "question_id"]].to_numpy().tolist() == [[leak, "q1"]]
    assert len(outputs["test_copies_figure"].axes) == 2
    assert (
        services.run_pipeline(decontamination={"enabled": False})["reasons"]["leak.png"] == "kept"
    )


def test_paraphrases_of_one_fact_count_once(services, draw_image, caplog):
    services.facts = {"Volcanoes": [f"Lava leaves the volcano's crater {n}." for n in range(9)]}
    services.add_file("a.png", draw_image(1), VOLCANO_LABELS)
    assert services.run_pipeline()["diagrams"].empty
    assert "too_few_facts 1" in caplog.text and "min_facts" in caplog.text
    assert len(services.run_pipeline(support={"max_fact_similarity": 1})["diagrams"]) == 1


def test_curriculum_without_figures_logs_a_warning(services, caplog):
    assert services.run_pipeline(use_directory=False)["diagrams"].empty
    assert "no figures" in caplog.text and "`images`" in caplog.text


def test_kept_kinds_are_configurable_and_unknown_kind_raises_error(services, draw_image):
    services.add_file("a.png", draw_image(1), VOLCANO_LABELS, photograph=True)
    assert services.run_pipeline(kinds={"keep": ["photograph"]})["reasons"] == {"a.png": "kept"}
    with pytest.raises(UserError, match="Did you mean `photograph`"):
        services.run_pipeline(kinds={"keep": ["photographs"]})
