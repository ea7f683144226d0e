import numpy as np
import pytest

from scigram.core.errors import UserError
from scigram.services.frequencies import BritishNationalCorpus, FrequencyTable, WordFreq
from scigram.text.tokenization import compute_phrase_frequencies

BNC = """<bncDoc><teiHeader><title>water water</title></teiHeader><wtext><p>
<s n="1"><w c5="AT0">The </w><w>water </w><w>table </w><w>rose</w><c>.</c></s>
<s n="2"><w>Ohm</w><w>'s </w><w>law </w><mw><w>of </w><w>water</w></mw></s>
</p></wtext></bncDoc>"""


def write_frequency_table(tmp_path, text, name="counts.csv"):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return FrequencyTable(data_root=tmp_path, path=tmp_path / name)


def test_ngram_frequencies_are_normalized_by_length_within_sentences():
    shares = compute_phrase_frequencies(
        ["A cell wall.", "Wall, cell", "wall"], ["wall", "cell wall", "x y z"]
    )
    assert shares == {"wall": 3 / 6, "cell wall": 1 / 3, "x y z": 0}


def test_phrase_of_common_words_can_have_high_weirdness(tmp_path):
    phrase, word, idiom = WordFreq(data_root=tmp_path).shares(["water table", "table", "long time"])
    ten_in_a_million = 1e-5
    assert ten_in_a_million / phrase > 2 > ten_in_a_million / idiom
    assert phrase < word / 10


def test_term_absent_from_general_language_has_infinite_weirdness(run_stage):
    terms = run_stage("# Of It\n\nThe zorblaxin is in the water.")["terms"].set_index("term")
    assert terms.loc["zorblaxin", "weirdness"] == np.inf
    assert np.isfinite(terms["score"]).all()
    assert terms["rejected"].isna().all()


@pytest.mark.parametrize(
    "text",
    [
        "word,count\nthe,6000\nnull,1000\nwater,3000\nthe water,500\nTotal,10500\n",
        "\ufeffCounts\r\n\r\nWord;Frequency\r\nThe;2.000\r\nthe;4.000\r\nnull;1.000\r\n"
        "water;3.000\r\nthe water;500\r\n",
        "word\tshare\nthe\t0,6\nnull\t0,1\nwater\t0,3\nthe water\t5e-2\n",
    ],
)
def test_frequency_table_returns_listed_values_and_estimates_others(tmp_path, text):
    shares = write_frequency_table(tmp_path, text).shares(
        ["null", "the water", "null water", "absent"]
    )
    assert shares == pytest.approx([0.1, 0.05, (0.1 * 0.1 * 0.3) ** 0.5, 0])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("word,count\nthe,9\nwater,many\n", "line 3: the count of 'water' is 'many'"),
        ("word,count\n", "no single words"),
        ("the,9\n", "needs the columns count, word"),
    ],
)
def test_invalid_frequency_table_raises_user_error(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        write_frequency_table(tmp_path, text).shares(["water"])


def test_bnc_counts_exclude_headers(tmp_path):
    (tmp_path / "Texts/A").mkdir(parents=True)
    (tmp_path / "Texts/A/A00.xml").write_text(BNC)
    corpus = BritishNationalCorpus(data_root=tmp_path, path=tmp_path / "Texts")
    shares = corpus.shares(["water", "water table", "ohm's law", "rose ohm's"])
    assert shares == pytest.approx([2 / 8, 1 / 6, 1 / 6, 0])


@pytest.mark.parametrize(
    ("xml", "message"), [(None, "not a folder of XML"), ("<a>", "broken"), ("<a/>", "no English")]
)
def test_invalid_bnc_directory_raises_user_error(tmp_path, xml, message):
    if xml:
        (tmp_path / "a.xml").write_text(xml)
    with pytest.raises(UserError, match=message):
        BritishNationalCorpus(data_root=tmp_path, path=tmp_path).shares(["water"])
