import pandas as pd
import pytest
from pydantic import ValidationError
from wordfreq import top_n_list

from scigram.pipelines.synthesis.relations.drafts import Draft, build_drafts_table
from scigram.pipelines.synthesis.relations.options import SyntheticDiagramOptions
from scigram.pipelines.synthesis.relations.planning import plan_diagram_specs
from scigram.pipelines.synthesis.relations.schemas import DiagramSpecs
from scigram.scene_graphs.content.book import list_texts
from scigram.scene_graphs.content.words import has_reserved_word
from scigram.scene_graphs.spec import DiagramSpec
from scigram.text.stems import extract_content_stems

TOPIC_COUNT = 12
WORDS = top_n_list("en", 1400)[1000:]


@pytest.fixture(scope="module")
def plan(diagram_options):
    """Plan 12 topics with text, of which the last has no terms, and one topic without text."""
    topics = pd.DataFrame({"text": ["Text."] * TOPIC_COUNT + [""], "source": "", "lesson": ""})
    topics = topics.reset_index(names="topic_id")
    terms = pd.DataFrame({"term": WORDS, "rejected": None})
    terms["topic_id"] = terms.index % (TOPIC_COUNT - 1)
    sentences = topics.assign(is_title=False)
    reserved = list(filter(has_reserved_word, WORDS))
    relations = build_drafts_table([Draft("causes", reserved[0], "causes", reserved[1])])
    diagrams = pd.DataFrame({"sha256": ["a", "b", "test"], "topic_id": [None, 0, 0]})
    tables = [topics, sentences, terms, terms[:0], relations.assign(relation_id=7)]

    def plan_specs(**changes):
        options = diagram_options.model_copy(update=changes)
        return DiagramSpecs.validate(plan_diagram_specs(*tables, diagrams, diagrams[2:], options))

    return plan_specs


def parse_specs(table):
    return list(map(DiagramSpec.model_validate_json, table["spec"]))


def test_default_budget_gives_every_topic_with_text_training_diagrams(plan):
    table = plan()
    assert set(table.loc[~table["held_out"], "topic_id"]) == set(range(TOPIC_COUNT))
    assert 360 < sum(2 if spec.edit else 1 for spec in parse_specs(table)) < 440
    arrow_types = ["chain", "cycle", "tree", "network", "flow_chart"]
    assert 0.4 < table["diagram_type"].isin(arrow_types).mean() < 0.6


def test_a_larger_budget_only_appends_rows(plan):
    small = plan(diagram_count=100)
    assert len(small) == 100
    pd.testing.assert_frame_equal(small, plan(diagrams_per_topic=30)[:100])
    assert set(small["spec"]) != set(plan(diagram_count=100, seed=1)["spec"])


@pytest.mark.parametrize(
    "changes", [{"enabled": False}, {"diagrams_per_topic": 0}, {"diagram_count": 0}]
)
def test_synthetic_diagrams_can_be_turned_off(plan, changes):
    assert plan(**changes).empty


def test_weights_select_the_types_of_practice_diagrams(plan, diagram_options):
    table = plan(weights={"venn": 1, "chain": 0}).query("content == 'practice'")
    assert set(table["diagram_type"]) == {"venn"}
    with pytest.raises(ValidationError, match="Did you mean `venn`"):
        SyntheticDiagramOptions(**diagram_options.model_dump() | {"weights": {"ven": 1}})


def test_held_out_labels_share_no_word_with_training_diagrams(plan):
    table = plan(diagrams_per_topic=100, max_held_out_images=80)
    held_out = parse_specs(table[table["held_out"]])
    assert 78 < sum(2 if spec.edit else 1 for spec in held_out) <= 80
    training = parse_specs(table[~table["held_out"]])
    training_text = " ".join(text for spec in training for text in list_texts(spec))
    labels = [label for spec in held_out for label in spec.labels if not label.isdigit()]
    assert not extract_content_stems(" ".join(labels)) & extract_content_stems(training_text)


def test_book_specs_have_an_edit_and_name_their_relations(plan):
    table = plan().query("content == 'book'")
    assert table["relation_ids"].tolist() == [[7]]
    assert parse_specs(table)[0].edit
    assert "book" not in set(plan(max_book_fraction=0)["content"])


def test_images_are_the_topics_own_first_and_never_test_figures(plan):
    table = plan(image_fraction=1).query("topic_id == 0")
    assert {spec.images for spec in parse_specs(table)} == {(), ("b", "a")}
