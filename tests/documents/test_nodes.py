import json

import pandas as pd
import pyarrow.parquet as pq
import pytest

from scigram.core.errors import UserError
from scigram.datasets.export import PaperExportDataset
from scigram.gates import kept
from scigram.pipelines.documents.question_generation import generate_question
from scigram.storage.images import get_image_path

QUOTE = "stored for 48 h in sealed glass bottles"
VALID_CLAIM = {"quote": QUOTE, "claim": "Samples were stored for 48 h."}
VALID_SAMPLE = {
    "question": "How long were the samples stored?",
    "reasoning": "The methods say that they were stored in sealed glass bottles for 48 h.",
    "answer": "For 48 h.",
}


def test_each_route_cites_its_evidence(run_pipeline):
    samples = run_pipeline().paper_samples
    assert samples[["route", "where_to_look", "answer"]].to_numpy().tolist() == [
        ["tqa", 'Section "1 Methods"', "48 h"],
        ["vqa", "Table 1", "94.1"],
        ["mqa", 'Section "2 Results"; Table 1', "Woven, with 81.3"],
        ["vqa", "Figure 1", "higher"],
    ]
    assert "woven" not in samples["question"][2].lower()
    assert not samples["truncated"].any()


def test_prompt_has_whole_paper_and_response_has_three_parts(run_pipeline, noise_images):
    tables = run_pipeline()
    first = tables.paper_instructions.iloc[0]
    assert list(first["image"]) == noise_images
    assert all(text in first["prompt"] for text in tables.paper_elements["text"])
    assert "[Image 2] Fig. 1" in first["prompt"]
    assert first["reply"].startswith('Where to look: Section "1 Methods"\nReasoning: ')
    assert first["reply"].endswith("\nAnswer: 48 h")


def test_images_are_sent_for_grounding_but_not_for_extraction(run_pipeline, teacher):
    tables = run_pipeline()
    assert "Figure 9" not in set(tables.context_units["visuals"].explode())
    image_requests = [request for request in teacher.requests if request.image]
    assert len(image_requests) == len(tables.claim_views) == 3
    assert all("bear on the claim" in request.prompt for request in image_requests)


def test_teacher_gets_only_requests_that_can_affect_a_sample(run_pipeline, teacher):
    table = run_pipeline().paper_elements
    askable = "Each dried filter was weighed for 20 min on a steel balance."
    unaskable = "The long summer trials went rather well on the whole (Table 1)."
    table.loc[1, "text"] += f" {unaskable} {askable}"
    teacher.requests, teacher.probabilities = [], {"says: Each water": [0.2, 0.8, 0]}
    claims = run_pipeline("claims.per_unit=1", paper_elements=table).claims.query("position == 1")
    assert claims["claim"].iloc[0] == askable
    assert claims["rejected"].fillna("kept").tolist() == ["kept", "over_cap", "nothing_to_ask"]
    prompts = [request.prompt for request in teacher.requests]
    assert sum("What does this sentence report" in prompt for prompt in prompts) == 2
    assert not any("rather well" in prompt for prompt in prompts)


def test_visual_without_caption_produces_no_empty_quotes(run_pipeline):
    table = run_pipeline().paper_elements
    table["text"] = table["text"].replace("Table 1. Filters compared.", "Table 1.")
    samples = run_pipeline(paper_elements=table).paper_samples
    assert (
        len(samples) and not (samples["question"] + samples["reasoning"]).str.contains("“”").any()
    )


def test_a_claim_that_its_visual_contradicts_is_rejected(run_pipeline, teacher):
    teacher.probabilities = {"Caption: Fig. 1": [0, 0, 0.1, 0.9]}
    assert run_pipeline().paper_statistics["steps"]["claims"]["rejected"]["contradicted"] == 1


def test_figure_without_labels_produces_no_visual_question(run_pipeline):
    class EmptyOcr:
        def read(self, images):
            return [[] for _ in images]

    assert run_pipeline(ocr=EmptyOcr()).paper_samples.iloc[-1]["route"] == "tqa"


def test_claim_uses_only_the_visual_that_its_sentence_cites():
    visual = {"kind": "figure", "caption": "Mean flow through membranes", "content": "FX1 | FX2"}
    claim = "Mean flow through membrane FX1 was higher than through membrane FX2"
    claim = {"claim": f"{claim}.", "quote": f"{claim} (Fig. 4).", "passage": ""}
    assert generate_question(claim, visual | {"visual": "Figure 3"}) is None
    assert generate_question(claim, visual | {"visual": "Figure 4"}).route == "vqa"


def test_truncation_keeps_evidence_and_lists_dropped_sections(run_pipeline, noise_images):
    tables = run_pipeline("context.max_tokens=380", "context.reply_tokens=20")
    samples, on_figure = tables.paper_samples, tables.paper_instructions.iloc[-1]
    assert samples["truncated"].all() and samples["tokens"].max() <= 380
    assert list(samples["dropped_sections"][0]) == ["4 Outlook"]
    assert "4 Outlook (in part)" in samples["dropped_sections"][3]
    assert noise_images[1] in on_figure["image"] and on_figure["kind"] == "shortened_paper"
    assert "Many further trials" not in on_figure["prompt"]


def test_evidence_is_never_truncated(run_pipeline):
    samples = run_pipeline("context.max_tokens=150", "context.reply_tokens=20").paper_samples
    assert samples.set_index("route")["rejected"]["mqa"] == "too_long"
    assert kept(samples)["tokens"].max() <= 150


def test_surveys_are_rejected_and_splits_are_assigned_by_title(run_pipeline, teacher):
    teacher.probabilities = {"Title: Review": [0.1, 0.9, 0, 0, 0]}
    tables = run_pipeline(
        "studies.held_out_share=0.5", titles=("Review", "Draft", "draft.", "Other")
    )
    assert tables.studies["rejected"][0] == "survey"
    splits = tables.paper_samples.groupby("source")["split"].unique().map(tuple)
    assert splits["1.pdf"] == splits["2.pdf"] != splits["3.pdf"] and "0.pdf" not in splits
    with pytest.raises(UserError, match=r"0\.pdf: survey.*min_probability"):
        run_pipeline(titles=("Review",))


def test_per_paper_limit_prefers_units_with_visuals(run_pipeline):
    units = kept(run_pipeline("units.per_paper=3").context_units)
    assert sorted(units["visuals"].map(len)) == [0, 1, 1]


def run_free_style(run_pipeline, teacher, claim, sample):
    """Run with a teacher that returns a valid claim and sample, plus `claim` and `sample`."""

    def build_response(request):
        if "claims" in request.schema["properties"]:
            return {"claims": [VALID_CLAIM, claim] if QUOTE in request.prompt else []}
        return VALID_SAMPLE if f"true: {VALID_CLAIM['claim']}" in request.prompt else sample

    teacher.respond = build_response
    return run_pipeline("style=free")


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ({"quote": "kept for 48 h", "claim": "Samples were kept."}, "quote_not_found"),
        ({"quote": QUOTE, "claim": "Samples were stored for 72 h."}, "number_not_in_quote"),
        ({"quote": QUOTE, "claim": "Samples were never stored."}, "unsupported"),
    ],
)
def test_a_claim_needs_a_quote_that_supports_it(run_pipeline, teacher, claim, reason):
    claims = run_free_style(run_pipeline, teacher, claim, VALID_SAMPLE).claims
    assert claims["rejected"].fillna("kept").tolist() == ["kept", reason]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"answer": "For 4.8 h."}, "number_not_in_evidence"),
        ({"reasoning": "Figure 7 shows the sealed glass bottles."}, "wrong_reference"),
        ({"question": "By Table 1, how long were they stored?"}, "location_given_away"),
        ({"question": "How long, at 48 h, were they stored?"}, "answer_given_away"),
        ({"reasoning": "Let us think step by step."}, "empty_reasoning"),
        ({"answer": "They were never stored."}, "unsupported"),
        ({"answer": ""}, "malformed"),
        ({}, "duplicate"),
    ],
)
def test_each_question_gate_sets_its_rejection_reason(run_pipeline, teacher, change, reason):
    claim = {"quote": QUOTE, "claim": "Storage took 48 h."}
    questions = run_free_style(run_pipeline, teacher, claim, VALID_SAMPLE | change).paper_questions
    assert questions["rejected"].fillna("kept").tolist() == ["kept", reason]


@pytest.mark.parametrize(
    ("verdict", "route"), [([1, 0, 0, 0], "vqa"), ([0, 1, 0, 0], "mqa"), ([0, 0, 1, 0], "tqa")]
)
def test_free_style_routes_by_teacher_verdict(run_pipeline, teacher, verdict, route):
    claim = {"quote": "reaches a yield of 94.1", "claim": "The yield is 94.1."}
    sample = {
        "question": "What does the coated filter yield?",
        "reasoning": "The coated filter reaches a yield of 94.1.",
        "answer": "It is 94.1.",
    }
    teacher.probabilities = {"bear on the claim": verdict}
    teacher.respond = lambda request: (
        {"claims": [claim] * ("94.1" in request.prompt)}
        if "List up to" in request.prompt
        else sample
    )
    assert run_pipeline("style=free").paper_samples["route"].tolist() == [route]
    assert bool(teacher.requests[-1].image) == (route != "tqa")


def test_records_are_annotated_without_papers(run_pipeline, tmp_path, noise_images, teacher):
    record = {
        "image": str(get_image_path(tmp_path, noise_images[0])),
        "caption": "Flow through each membrane.",
        "text": "Mean flow through membrane FX1 was higher than flow through membrane FX2.",
        **{"paper": None, "kind": "figure", "number": None},
    }
    tables = run_pipeline(titles=(), figure_records=pd.DataFrame([record], dtype="str"))
    sample = tables.paper_samples.iloc[0]
    assert (sample["route"], sample["where_to_look"], sample["answer"]) == (
        "vqa",
        "Figure 1",
        "higher",
    )
    assert "[Image 1] Figure 1: Flow" in tables.paper_instructions["prompt"][0]


def test_no_papers_or_no_questions_raises_user_error(run_pipeline):
    with pytest.raises(UserError, match="papers=DIR"):
        run_pipeline(titles=())
    with pytest.raises(UserError, match="gave no question"):
        run_pipeline("units.min_words=700")


def test_export_has_a_placeholder_for_each_image(run_pipeline, tmp_path):
    dataset = PaperExportDataset(str(tmp_path / "export"), str(tmp_path))
    dataset.save(run_pipeline(titles=("A <b>|", "B")).paper_export)
    directory = dataset.get_location()
    (llava,) = dataset.load()["mqa"]
    (factory,) = json.loads((directory / "llamafactory/test/mqa.json").read_text())
    (trl,) = pq.read_table(directory / "huggingface/mqa/train-00000.parquet").to_pylist()
    assert llava["conversations"][0]["value"].count("<image>") == len(llava["image"]) == 2
    assert all((directory / "llamafactory" / image).is_file() for image in factory["images"])
    assert [part["type"] for part in trl["prompt"][0]["content"]] == ["image", "image", "text"]
    assert [image["bytes"] for image in trl["images"]] == [
        (directory / i).read_bytes() for i in llava["image"]
    ]
    assert r"| A \<b\>\| | 0.pdf |" in (directory / "README.md").read_text()
    assert "0.pdf,A <b>|,Table 1" in (directory / "attribution.csv").read_text()
