"""Property-based tests. The examples are the same in every run."""

import csv
import html
import io
import json
from collections import Counter

import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from scigram.core.errors import UserError
from scigram.modeling.packing import Tokens, pack_sequences
from scigram.protocols.models import normalize_images
from scigram.questions.shuffling import balance_answers, list_rotation_orders
from scigram.readers.curriculum import read_curriculum
from scigram.readers.questions import read_questions
from scigram.services.search.url_list import UrlList

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=50)

PLAIN = ["Leaf", "Root", "None", "007", "1.50", "nan", "true", "H₂O", 'a "cell", or; not', "x|y"]
REFERRING_OPTIONS = ["All of the above", "None of these", "Both a and b", "b or c"]
plain_options = st.lists(st.sampled_from(PLAIN), min_size=2, max_size=7, unique=True)
any_options = st.lists(
    st.sampled_from(PLAIN + REFERRING_OPTIONS), min_size=2, max_size=7, unique=True
)


def add_answer_index(options):
    return options.flatmap(
        lambda choices: st.tuples(st.just(choices), st.integers(0, len(choices) - 1))
    )


def balance_rows(rows, seed):
    table = pd.DataFrame(rows, columns=["options", "answer"]).reset_index(names="question_id")
    return list(balance_answers(table, seed)[["options", "answer"]].itertuples(index=False))


def list_rotations(options, answer):
    orders = list_rotation_orders(options)
    return [([options[old] for old in order], order.index(answer)) for order in orders]


def resolve_option(options, position):
    """Return the option's text, and the texts that it refers to from `position`."""
    named = {"All of the above": range(position), "Both a and b": [0, 1], "b or c": [1, 2]}
    indexes = named.get(options[position], [])
    is_valid = position not in indexes and max(indexes, default=0) < len(options)
    return options[position], is_valid and {options[other] for other in indexes}


@seeded
@given(st.lists(add_answer_index(any_options), min_size=1, max_size=5), st.integers())
def test_shuffling_preserves_the_correct_answer_and_option_references(rows, seed):
    for (options, answer), shuffled in zip(rows, balance_rows(rows, seed), strict=True):
        for order, correct_index in [shuffled, *list_rotations(options, answer)]:
            assert sorted(order) == sorted(options) and order[correct_index] == options[answer]
            for position, option in enumerate(options):
                resolved = resolve_option(options, position)
                if resolved[1]:
                    assert resolve_option(order, order.index(option)) == resolved


@seeded
@given(st.lists(add_answer_index(plain_options), min_size=1, max_size=30), st.integers())
def test_correct_answers_are_balanced_and_rotate_through_every_position(rows, seed):
    counts = Counter((len(options), answer) for options, answer in balance_rows(rows, seed))
    for options, answer in rows:
        indexes = range(len(options))
        spread = [counts[len(options), position] for position in indexes]
        assert max(spread) - min(spread) <= 1
        assert sorted(index for _, index in list_rotations(options, answer)) == list(indexes)


@st.composite
def draw_sequence(draw):
    image = draw(st.sampled_from([None, "a", "b", ("a", "b"), ("b", "a")]))
    text = draw(st.lists(st.integers(1, 2), min_size=1, max_size=6))
    return Tokens([0, 0] * len(normalize_images(image)) + text, image)  # two tokens per image


@seeded
@given(st.lists(draw_sequence(), max_size=12), st.integers(1, 30))
def test_packed_token_attends_only_to_its_own_prefix_and_images(given_sequences, limit):
    packs = list(pack_sequences(given_sequences, limit))
    assert sorted(m for packed in packs for m in packed.members) == [*range(len(given_sequences))]
    for packed in packs:
        mask = packed.build_mask().numpy()
        slots = [position for position, token in enumerate(packed.ids) if token == 0]
        images = dict(zip(slots[::2], packed.images, strict=True))
        for member, path in zip(packed.members, packed.paths, strict=True):
            own = given_sequences[member]
            assert [packed.ids[position] for position in path] == own.ids
            assert [packed.positions[position] for position in path] == list(own.positions)
            assert [images[p] for p in path if p in images] == list(normalize_images(own.image))
            assert all([*mask[p].nonzero()[0]] == path[: n + 1] for n, p in enumerate(path))


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    return tmp_path_factory.mktemp("properties")


def write_file(directory, name, text, encoding="utf-8", newline="\n"):
    (directory / name).write_text(text, encoding, newline=newline)
    return directory / name


encodings = st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])
line_ends = st.sampled_from(["\n", "\r\n", "\r"])
texts = st.text("aZ9 é“µ,;\t|\"'\\\n#=<&", max_size=12).map("Why {}?".format)


@seeded
@given(
    st.lists(st.tuples(texts, add_answer_index(plain_options)), min_size=1, max_size=4),
    st.sampled_from([",", ";", "\t", "jsonl"]),
    encodings,
    line_ends,
)
def test_questions_round_trip_in_every_format(directory, rows, file_format, encoding, newline):
    text = io.StringIO()
    records = [
        {"question": question, "options": options, "answer": "abcdefg"[answer]}
        for question, (options, answer) in rows
    ]
    if file_format == "jsonl":
        text.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    else:
        pd.DataFrame(records).to_csv(text, sep=file_format, index=False, quoting=csv.QUOTE_MINIMAL)
    name = "own.jsonl" if file_format == "jsonl" else "own.csv"
    read = read_questions(write_file(directory, name, text.getvalue(), encoding, newline))
    assert [(row.question, (row.options, row.answer)) for row in read.itertuples()] == rows


WORDS = ["cells", "naïve", "5 µm", "“wall”", "x < y", "R&D", "3.5%", "roots,", "(stems)"]
sentences = st.lists(st.sampled_from(WORDS), min_size=1, max_size=5).map(
    lambda words: f"We see that {' '.join(words)} may grow."
)
BOOKS = {
    "book.md": ("# Plants\n\n{}", "{}\n\n", str),
    "book.txt": ("Plants\n\n{}", "{}\n\n", str),
    "book.html": ("<h1>Plants</h1>{}", "<p>{}</p>\n", html.escape),
    "book.cnxml": ("<document><content>{}</content></document>", "<para>{}</para>", html.escape),
}


@seeded
@given(st.lists(sentences, min_size=1, max_size=4), st.sampled_from([*BOOKS]), encodings, line_ends)
def test_prose_round_trips_in_every_format(directory, paragraphs, name, encoding, newline):
    page, paragraph, escape = BOOKS[name]
    text = page.format("".join(paragraph.format(escape(one)) for one in paragraphs))
    topics = read_curriculum(write_file(directory, name, text, encoding, newline)).topics
    assert topics["text"].tolist() == ["\n\n".join(paragraphs)]


TAGS = "p li dt dd tr td h1 title section figure figcaption math mfrac sup a b term".split()  # noqa: SIM905
markup = st.recursive(
    st.sampled_from(["", "Cells grow.", "Glossary", "$x^{$", "<br/>", '<img src="a.png"/>']),
    lambda inner: st.builds(
        lambda tag, parts: f"<{tag}>{''.join(parts)}</{tag}>",
        st.sampled_from(TAGS),
        st.lists(inner, max_size=3),
    ),
    max_leaves=12,
)
FRAGMENTS = [
    *"\n\n\n,;\t\"'[]{}:#*>|-$\\",
    *("text", "url", "question,answer,a,b\n", "Cells grow.", "null", "1", "---\n", "![x](", ")"),
    *('{"text": ', '{"lessonName": ', '{"question": "Q", "answer": "a", "options": ', "http://"),
]


@settings(seeded, max_examples=100)
@given(markup | st.lists(st.sampled_from(FRAGMENTS), max_size=14).map("".join))
@example('<figure><img src="a.png"/><figcaption>A <img src="b.png"/></figcaption></figure>')
def test_any_text_is_parsed_or_raises_a_user_error(directory, text):
    readings = [
        *((read_curriculum, f"any.{kind}") for kind in ("md", "txt", "html", "csv", "json")),
        *((read_questions, f"any.{kind}") for kind in ("csv", "jsonl")),
        (lambda path: UrlList(data_root=directory, path=path).search([], 1), "any.txt"),
    ]
    for read, name in [*readings, (read_curriculum, "any.cnxml")]:
        content = BOOKS["book.cnxml"][0].format(text) if name.endswith("cnxml") else text
        try:
            read(write_file(directory, name, content))
        except UserError as error:
            assert name in error.message and "levels deep" not in error.message
