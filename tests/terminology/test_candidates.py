import pytest

from scigram.core.errors import UserError
from scigram.gates import kept
from scigram.pipelines.terminology import schemas
from scigram.services.language import TrainedLanguage


@pytest.fixture
def extract_terms(run_stage):
    def find_terms(text, **overrides):
        data = run_stage(f"# Of It\n\n{text}", centroid={"max_deviations": None}, **overrides)
        return set(data["terms"]["term"])

    return find_terms


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("DNA is in the nucleus. Nuclei are large.", {"DNA", "nucleus"}),
        ("Proteins reach the Golgi apparatus.", {"protein", "Golgi apparatus"}),
        ("Earth has gases. A gas surrounds Earth.", {"Earth", "gas"}),
        ("Photosynthesis is slow in some species.", {"photosynthesis", "species"}),
        ("A lens is used in physics. Lenses are curved.", {"lens", "physics"}),
        ("Mitochondria are in cells.", {"mitochondria", "cell"}),
        ("A mitochondrion is small. Mitochondria are common.", {"mitochondrion"}),
        ("The leaves are green.", {"leaves"}),
        ("The leaves are green. A leaf is thin.", {"leaf"}),
        ("Diabetes and rabies are diseases.", {"diabetes", "rabies", "disease"}),
        (
            "A state has aid for AIDS in the United States.",
            {"state", "aid", "AIDS", "United States"},
        ),
        ("The aluminum is in alumina.", {"aluminum", "alumina"}),
        ("We apply Ohm’s law to Earth’s core.", {"Ohm's law", "Earth", "core"}),
        ("The pH of the mRNA is measured with X-rays.", {"pH", "mRNA", "X-ray"}),
    ],
)
def test_terms_are_lemmatized_and_truecased(extract_terms, text, expected):
    assert extract_terms(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The cell membrane controls the traffic.", {"cell membrane", "traffic"}),
        ("The taproot stores food.", {"taproot", "food"}),
        ("Sound waves are vibrations.", {"sound wave", "vibration"}),
        ("A solid is broken by the weathering.", {"solid", "weathering"}),
        ("The tiny pore is for cellular respiration.", {"pore", "cellular respiration"}),
        ("This organ is called the small intestine.", {"organ", "small intestine"}),
        ("In this example, 25 kg of iron is at x = 3.", {"iron"}),
        ("The T cell has a resistance R.", {"T cell", "resistance"}),
        ("It is the plant cell wall protein.", {"cell wall protein"}),
    ],
)
def test_candidates_are_noun_phrases(extract_terms, text, expected):
    assert extract_terms(text) == expected


def test_output_tables_are_valid_and_consistent(run_stage, sample):
    data = run_stage(sample)
    for name in ("topics", "sentences", "mentions", "terms"):
        getattr(schemas, name.title()).validate(data[name])
    counts = data["mentions"].groupby(["topic_id", "term"]).size()
    assert counts.to_dict() == data["terms"].set_index(["topic_id", "term"])["count"].to_dict()
    first = data["sentences"].groupby("topic_id").first()
    assert first["is_title"].all()
    assert list(first["text"]) == list(data["topics"]["title"])
    row = data["mentions"].merge(data["sentences"]).query("term == 'guard cell'").iloc[0]
    assert row["text"][row["start"] : row["end"]] == "guard cells"


LESSON_WITH_KEY_TERMS = """# Energy

The **law of conservation of energy** holds for a **cell**. Each muscle cell has a **cell wall**.
Enzymes catalyse reactions, and it takes **time**.
"""


def test_key_terms_are_kept_and_rank_first(run_stage):
    data = run_stage(LESSON_WITH_KEY_TERMS, filters={"min_weirdness": 1e9})
    keys = {"law of conservation of energy", "cell", "cell wall", "time"}
    assert set(data["terms"]["term"][:4]) == keys
    assert keys <= set(kept(data["terms"])["term"])
    assert "muscle cell" in set(data["terms"]["term"])
    assert (data["mentions"]["term"] == "cell").sum() == 1  # not again inside longer terms


def test_key_terms_can_be_ignored(run_stage):
    terms = run_stage(LESSON_WITH_KEY_TERMS, candidates={"use_key_terms": False})["terms"]
    assert not terms["key"].any()
    assert terms["score"].max() < 1


def test_defined_term_outranks_undefined_term(run_stage):
    text = "# Of It\n\nWe see a vacuole. We see what is called a lysosome."
    assert list(run_stage(text)["terms"]["term"]) == ["lysosome", "vacuole"]


def test_text_without_nouns_raises_user_error(extract_terms):
    with pytest.raises(UserError, match="no noun phrases"):
        extract_terms("It is so. They were there.")


def test_missing_spacy_pipeline_error_has_download_command(tmp_path):
    with pytest.raises(UserError, match="spacy download en_absent"):
        TrainedLanguage(data_root=tmp_path, model="en_absent").identity()
