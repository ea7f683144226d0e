import json
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

from scigram.gates import kept
from scigram.pipelines.synthesis.relations.checking import check_relations
from scigram.pipelines.synthesis.relations.drafts import build_drafts_table
from scigram.pipelines.synthesis.relations.extraction import extract_relations
from scigram.pipelines.synthesis.relations.materials import collect_book_specs
from scigram.pipelines.synthesis.relations.proposals import propose_relations
from scigram.pipelines.synthesis.relations.schemas import Relations
from scigram.protocols.models import ChatResponse
from scigram.services.language import BundledLanguage
from scigram.services.prompt import PromptTemplate

TOPICS = pd.DataFrame({"topic_id": [0], "source": "a.md", "lesson": "Life", "title": "Cells"})
TERMS = pd.DataFrame({"term": ["cell"], "rejected": None})
PROMPT_PATH = Path(__file__).parents[2] / "conf/base/prompts/relations.txt"


def build_sentences(texts):
    table = pd.DataFrame({"text": list(texts), "topic_id": 0, "is_title": False})
    return table.astype({"text": "str"}).reset_index(names="sentence_id")


def score_pairs(pairs):
    return [0.1 if "unicorn" in statement.lower() else 0.99 for _, statement in pairs]


@pytest.fixture(scope="module")
def check(relation_options):
    def check_drafts(drafts):
        checker, empty = SimpleNamespace(support=score_pairs), build_drafts_table([])
        relations = check_relations(drafts, empty, TERMS, TERMS, checker, relation_options)
        return Relations.validate(relations)

    return check_drafts


@pytest.fixture(scope="module")
def extract(check, relation_options, diagram_options, tmp_path_factory):
    language = BundledLanguage(data_root=tmp_path_factory.mktemp("data"))

    def extract_checked_relations(*texts, rows=(), facts=None):
        tables = pd.DataFrame({"topic_id": [0], "caption": "", "rows": [list(rows)]})
        options = relation_options, diagram_options
        return check(extract_relations(build_sentences(texts), facts, tables, language, *options))

    return extract_checked_relations


def list_triples(relations):
    return [f"{row.source}|{row.predicate}|{row.target}" for row in kept(relations).itertuples()]


def index_specs_by_type(relations):
    return {spec.diagram_type: spec for spec, _ in collect_book_specs(TOPICS, kept(relations))[0]}


def list_arrows(spec):
    return {(spec.labels[link.source], spec.labels[link.target]) for link in spec.links}


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Slate is a type of rock.", "Slate|example of|rock"),
        ("The skull consists of cranial and facial bones.", "facial bones|part of|skull"),
        ("The leaf contains a green pigment called chlorophyll.", "leaf|contains|chlorophyll"),
        ("The myelin sheath is produced by glial cells.", "glial cells|produce|myelin sheath"),
        ("The pancreas (a gland) secretes the hormone insulin.", "pancreas|secretes|insulin"),
        ("Tides are caused by gravity.", "gravity|causes|Tides"),
        ("Blood flows from the atrium into the ventricle.", "atrium|Blood|ventricle"),
        ("In 1665, Robert Hooke observed cork.", "Robert Hooke||"),
    ],
)
def test_patterns_find_relations(extract, sentence, expected):
    relations = extract(sentence)
    assert expected in list_triples(relations)
    assert set(relations["sentence"]) == {sentence}


@pytest.mark.parametrize(
    ("sentence", "reason"),
    [
        ("The liver does not produce insulin, but the pancreas produces bile.", "not_asserted"),
        ("Some bacteria produce methane.", "not_self_contained"),
        ("The gas has a lower density.", "not_self_contained"),
        ("These glands secrete sweat.", "not_self_contained"),
        ("The soil contains plant and animal cells.", "ambiguous_list"),
        ("The process releases heat.", "vague_label"),
        ("A unicorn produces milk.", "unsupported"),
    ],
)
def test_doubtful_relations_are_rejected_and_not_deleted(extract, sentence, reason):
    assert set(extract(sentence)["rejected"]) == {reason}


def test_a_relation_from_a_fact_keeps_the_sentence_of_the_book(extract):
    facts = pd.DataFrame({"topic_id": 0, "sentence_id": [0], "rejected": None})
    relations = extract("It stores bile.", facts=facts.assign(text="The gallbladder stores bile."))
    assert relations[["origin", "sentence"]].to_numpy().tolist() == [["fact", "It stores bile."]]


def test_a_book_without_relations_gives_an_empty_table(extract):
    assert extract("Look closely.").empty


def test_relations_join_into_cycles_layers_trees_and_charts(extract):
    specs = index_specs_by_type(
        extract(
            "Magma becomes basalt.",
            "Basalt becomes sediment.",
            "Sediment becomes magma.",
            "The crust lies above the mantle.",
            "The core lies below the mantle.",
            "The stamen consists of the anther and the filament.",
            "The air contains:",
            "nitrogen (78%)",
            "oxygen (21%)",
            "argon (1%)",
        )
    )
    expected = {("Magma", "Basalt"), ("Basalt", "Sediment"), ("Sediment", "Magma")}
    assert list_arrows(specs["cycle"]) == expected
    assert specs["layers"].labels == ("Crust", "Mantle", "Core")
    assert list_arrows(specs["tree"]) == {("Stamen", "Anther"), ("Stamen", "Filament")}
    assert specs["tree"].title == "Stamen: parts"
    shares = dict(zip(specs["pie_chart"].labels, specs["pie_chart"].values, strict=True))
    assert shares == {"Nitrogen": (78,), "Oxygen": (21,), "Argon": (1,)}


def test_listed_stages_become_a_chain(extract):
    specs = index_specs_by_type(
        extract("Growth has three stages: the egg, the larva and the pupa.")
    )
    assert list_arrows(specs["chain"]) == {("Egg", "Larva"), ("Larva", "Pupa")}


def test_tables_become_tables_charts_and_venn_diagrams(extract):
    rows = [["Metal", "Mass (g)"], ["Solids", "in air"], ["Tin", "232"], ["Iron", "1,538"]]
    specs = index_specs_by_type(extract("Look.", rows=rows))
    assert specs["table"].cells == (("232",), ("1,538",))
    assert specs["bar_chart"].values == ((232,), (1538,))
    rows = [["", "Plants", "Animals"], ["Wall", "Yes", "No"], ["DNA", "Yes", "Yes"]]
    venn = index_specs_by_type(extract("Look.", rows=[*rows, ["Centriole", "No", "Yes"]]))["venn"]
    members = {group.text: [venn.labels[index] for index in group.members] for group in venn.groups}
    assert members == {"Plants": ["Wall", "DNA"], "Animals": ["DNA", "Centriole"]}


def test_the_gates_confirm_what_a_teacher_proposes(check, relation_options, diagram_options):
    texts = ["Sweet nectar is what bees are after.", "A unicorn has no use for nectar."]
    proposals = [
        (texts[0].lower(), "bees", "nectar"),
        (texts[0], "wasps", "nectar"),
        ("Bees seek pollen.", "bees", "pollen"),
        (texts[1], "unicorn", "nectar"),
    ]
    common = {"kind": "acts_on", "predicate": "seek", "value": None}
    rows = [
        dict(zip(("quote", "source", "target"), row, strict=True)) | common for row in proposals
    ]
    responses = [
        ChatResponse(json.dumps({"relations": rows}), True, 1),
        ChatResponse("{", False, 1),
    ]

    def generate_responses(requests, task):
        assert texts[0] in requests[0].prompt
        assert requests[0].schema["properties"]["relations"]["maxItems"] == 20
        return responses

    settings = relation_options.proposals.model_copy(update={"enabled": True, "max_words": 15})
    drafts = propose_relations(
        TOPICS,
        build_sentences([*texts, "This sentence is in a second passage."]),
        SimpleNamespace(generate=generate_responses),
        PromptTemplate(PROMPT_PATH, ["title", "passage", "count"], {"level": "", "field": ""}),
        relation_options.model_copy(update={"proposals": settings}),
        diagram_options,
    )
    relations = check(drafts)
    assert list_triples(relations) == ["bees|seek|nectar"]
    assert relations["sentence"][0] == texts[0]
    expected = ["label_not_in_quote", "quote_not_in_book", "unsupported", "cut_off"]
    assert relations["rejected"].dropna().tolist() == expected
