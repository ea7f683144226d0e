import pandas as pd
import pytest

from scigram.core.options import Sampling
from scigram.pipelines.synthesis.captions import screen_captions, write_captions
from scigram.pipelines.synthesis.options import CaptionGateOptions, CaptionOptions, HintOptions
from scigram.pipelines.synthesis.prompt_context import gather_hints

VALID_CAPTION = "The diagram shows Earth's layers. The crust lies on the mantle."


@pytest.fixture
def contexts():
    caption = "Earth's layers (not to scale). (credit: modification of work by NASA (JPL))"
    diagrams = pd.DataFrame(
        {"sha256": ["earth"], "topic_id": [4], "caption": caption, "alt": "A globe"}
    )
    labels = pd.DataFrame(
        {"text": ["Crust", "w", "Mantle", "Mantel"], "confidence": [1, 1, 1, 0.6]}
    ).assign(sha256="earth", rejected=[None, "short", None, "unsure"])
    links = pd.DataFrame({"sha256": "earth", "fact_id": [0, 1], "relevance": [0.4, 0.9]})
    facts = pd.DataFrame({"fact_id": [0, 1], "text": ["Rock is hard.", "The core is hot."]})
    texts = ["Hot rock wells up under the crust.", "The crust is thin.", "The crust is bread."]
    sentences = pd.DataFrame({"topic_id": [4, 4, 5], "text": texts, "is_title": False})
    options = HintOptions(max_diagrams=None, labels=True, book_text=True, sentences=3, facts=1)
    return gather_hints(diagrams, labels, links, facts, sentences, options)


class FakeFactChecker:
    def support(self, pairs):
        return [0.1 if "cheese" in sentence else 0.9 for _, sentence in pairs]


def generate_and_filter_captions(contexts, teacher, prompt, min_support):
    sampling = Sampling(max_tokens=99)
    options = CaptionOptions(per_diagram=len(teacher.responses), max_sentences=3, sampling=sampling)
    drafts = write_captions(contexts, teacher, prompt("caption"), options)
    gates = CaptionGateOptions(min_words=6, min_support=min_support)
    return screen_captions(drafts, contexts, FakeFactChecker(), gates)


def test_caption_prompt_contains_labels_and_book_text(contexts, teacher, prompt):
    fake_teacher = teacher(VALID_CAPTION)
    generate_and_filter_captions(contexts, fake_teacher, prompt, None)
    (request,) = fake_teacher.requests
    assert request.image == "earth" and "graduate geology" in request.prompt
    assert request.prompt.splitlines()[1:] == [
        "Labels: Crust, Mantle",
        "Notes: Earth's layers (not to scale). A globe. The crust is thin. The core is hot.",
    ]


def test_invalid_captions_are_rejected_with_reason(contexts, teacher, prompt):
    expected_reasons = {
        VALID_CAPTION: "",
        VALID_CAPTION.replace(" The", "\nThe"): "duplicate",
        "The diagram shows the layers of the planet and...": "cut_off",
        "The crust is thin. It lies on top. The crust is thin.": "looping",
        "It shows " + "a layer of rock under " * 4 + "the sea.": "looping",
        "A planet.": "too_short",
    }
    filtered = generate_and_filter_captions(contexts, teacher(*expected_reasons), prompt, None)
    assert filtered["rejected"].fillna("").tolist() == list(expected_reasons.values())


def test_caption_is_truncated_before_first_unsupported_sentence(contexts, teacher, prompt):
    drafts = [
        f"{VALID_CAPTION} The core is cheese. It is hot.",
        f"The diagram shows cheese. {VALID_CAPTION}",
    ]
    filtered = generate_and_filter_captions(contexts, teacher(*drafts), prompt, 0.8)
    assert filtered["caption"].tolist() == [VALID_CAPTION, drafts[1]]
    assert filtered["support"].tolist() == [0.9, 0.1]
    assert filtered["rejected"].fillna("").tolist() == ["", "unsupported"]


@pytest.mark.parametrize(
    "texts", [(), ("A planet.",), ("It shows cheese. It is round and large.",)]
)
def test_all_captions_rejected_does_not_raise(contexts, teacher, prompt, texts):
    assert generate_and_filter_captions(contexts, teacher(*texts), prompt, 0.8)[
        "rejected"
    ].notna().sum() == len(texts)
