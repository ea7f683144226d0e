import json
import random

import pytest

from scigram.core.errors import UserError
from scigram.readers.questions import read_questions


@pytest.fixture
def read_csv_rows(write_file):
    return lambda rows: read_questions(write_file("q.csv", f"question,options,answer\n{rows}"))


def test_all_question_fields_are_read(write_file):
    image = write_file("img/cell.png", "")
    rows = [
        {
            "id": 7,
            "question": "Which?",
            "options": ["wall", "pore"],
            "answer": "b",
            "image": "img\\cell.png",
            "context": "A cell.",
            "category": "biology",
        },
        {"id": "x", "question": "True?", "options": [True, False], "answer": False},
    ]
    questions = read_questions(write_file("q.jsonl", "\n".join(map(json.dumps, rows))))
    assert questions.loc[:, :"split"].values.tolist() == [
        ["7", "Which?", ["wall", "pore"], 1, str(image), "A cell.", "biology", None],
        ["x", "True?", ["true", "false"], 1, None, None, None, None],
    ]


@pytest.mark.parametrize(
    "table",
    [
        "question,options,answer\nWhich?,None|007|1.50|NA,007",
        'question,options,answer\nWhich?,"[""None"", ""007"", 1.50, ""NA""]",B',
        "question,choices,answer\nWhich?,\"[None, 007, 1.50, 'NA']\",(b)",
        "Quiz 1\r\n\r\nQuestion;A;B;C;D;E;Answer\r\nWhich?;None;007;1.50;NA;;b\r\n;;;;;;",
        "question,Option A,Option B,Option C,Option D,Correct answer\nWhich?,None,007,1.50,NA,B.",
        "question\toption1\toption2\toption3\toption4\tanswer\nWhich?\tNone\t007\t1.50\tNA\t007",
        "question,options,answer\nWhich?,A) None | B) 007 | C) 1.50 | D) NA,B) 007",
    ],
)
def test_options_keep_their_spelling_in_every_table_format(write_file, table):
    (row,) = read_questions(write_file("q.csv", table, "utf-16")).itertuples()
    assert (row.options, row.answer) == (["None", "007", "1.50", "NA"], 1)


def test_options_preserve_brackets_and_letter_case(read_csv_rows):
    questions = read_csv_rows('Range?,"[0, 1]|[1, 2]",B\nGenotype?,TT|Tt|tt,tt')
    assert questions.options[0] == ["[0, 1]", "[1, 2]"]
    assert questions.answer.tolist() == [1, 2]


@pytest.mark.parametrize(
    ("rows", "expected_index"),
    [
        ("Which?,A|B|C,B", 1),
        ("Which?,W|X|Y,X", 1),
        ("Which?,W|X|Y,C", 2),
        ("Which?,C|A|B,option A", 0),
        ("Which?,C|A|B,A\nWet?,yes|no,A", 0),
        ("Which?,C|A|B,A\nWet?,yes|no,yes", 1),
    ],
)
def test_answer_is_resolved_when_option_texts_are_letters(read_csv_rows, rows, expected_index):
    assert read_csv_rows(rows).answer[0] == expected_index


def test_question_ids_are_unique_and_independent_of_row_order(read_csv_rows):
    original_ids = read_csv_rows("Wet?,yes|no,A\nDry?,yes|no,A\nDry?,yes|no,A").question_id
    assert original_ids.is_unique
    assert read_csv_rows("Dry?,yes|no,A\nWet?,yes|no,A").question_id.tolist() == [
        original_ids[1],
        original_ids[0],
    ]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("Which?,C|A|B,A", "line 2: the answer 'A' may be.*'option A'.*'option B'"),
        ("Wet?,yes|no,A\n\nWet?,yes|no,C", "line 4: the answer 'C' is none.*from A to B"),
        ("Wet?,yes|no,1", "line 2: the answer '1' is none"),
        ("Wet?,yes|yes,yes", "line 2: the answer 'yes' matches several"),
        ("Wet?,yes,A", "line 2: has 1 options"),
        ("Wet?,1|2|3|4|5|6|7|8,A", "line 2: has 8 options"),
        ("Wet?,yes||no,A", "line 2: has an empty option"),
        (",yes|no,A", "line 2: the question is empty"),
        ("Wet, or dry?,yes|no,A", "line 2: has more cells than the header"),
        ('"Wet?,yes|no,A\nDry?,yes|no,A', "line 2: a quote is never closed"),
        ("", "contains no questions"),
    ],
)
def test_invalid_row_raises_error_with_line_number(read_csv_rows, rows, message):
    with pytest.raises(UserError, match=rf"q\.csv.*{message}"):
        read_csv_rows(rows)


def test_missing_files_and_duplicate_ids_raise_user_error(write_file, tmp_path):
    with pytest.raises(UserError, match=r"line 2: the image 'a\.png' is not there"):
        read_questions(write_file("q.csv", "question,options,answer,image\nWet?,yes|no,A,a.png"))
    with pytest.raises(UserError, match="line 2: the image 'iVBOR"):  # too long for a file's name
        read_questions(
            write_file("q.csv", f"question,a,b,answer,image\nWet?,y,n,A,{'iVBOR' * 999}")
        )
    with pytest.raises(UserError, match=r"CSV file\. Save it as q\.csv"):
        read_questions(write_file("q.xlsx", "PK"))
    with pytest.raises(UserError, match="line 3: the id '1' is used"):
        read_questions(write_file("q.csv", "id,question,a,b,answer\n1,X?,x,y,A\n1,Y?,x,y,B"))
    with pytest.raises(UserError, match=r"absent\.csv: cannot be read"):
        read_questions(tmp_path / "absent.csv")


@pytest.fixture
def read_record(write_file):
    def read_record(**fields):
        record = {"question": "Which?", "answer": "A"} | fields
        return read_questions(write_file("q.jsonl", json.dumps(record))).iloc[0]

    return read_record


@pytest.mark.parametrize(
    "fields",
    [
        *({name: "cell.png"} for name in ("file_name", "photo", "Image URL", "Figure file", "x")),
        {"images": ["cell.png"]},
        {"images": "['cell.png']"},
        {"image": {"bytes": None, "path": "cell.png"}},
        {"image_id": 17, "file_name": "cell.png"},
        {"image": "cell.png", "solution_image": "other.png", "thumbnail": "other.png"},
    ],
)
def test_image_is_read_from_any_column(write_file, read_record, fields):
    write_file("other.png", "")
    expected = str(write_file("cell.png", ""))
    assert read_record(options="x|y", **fields)["image"] == expected


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"image_id": "17"}, "'17' is not there .column `image_id`"),
        ({"link": "https://example.org/a.png?size=2"}, "column `link`"),
        ({"images": ["a.png", "b.png"]}, r"has 2 images \(in images\)"),
        ({"image_1": "a.png", "image_2": "b.png"}, "in image_1, image_2"),
        ({"question": "What is ![](a.png)?"}, "an image inside `question`"),
    ],
)
def test_unusable_image_reference_raises_user_error(write_file, read_record, fields, message):
    write_file("a.png", "")
    write_file("b.png", "")
    with pytest.raises(UserError, match=message):
        read_record(options="x|y", **fields)


def test_columns_without_an_image_leave_a_question_text_only(read_record):
    fields = {"has_image": False, "images": [], "photo": "none", "filename": "quiz.docx"}
    assert read_record(a="x.png", b="y.png", **fields)["image"] is None


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"choices": {"text": ["3", "2", "1"], "label": ["1", "2", "3"]}, "answer": "1"}, "3"),
        ({"choices": {"text": ["x", "y"], "label": ["B", "A"]}}, "y"),
        ({"options": {"A": "ice", "C": "steam", "D": "rock"}, "answer": "C"}, "steam"),
        ({"options": {"F": "ice", "G": "steam", "H": "rock"}, "answer": "H"}, "rock"),
        ({"a": "ice", "c": "steam", "d": "rock", "answer": "C"}, "steam"),
        ({"options": "B) ice|A) steam"}, "steam"),
        ({"options": "1) ice|2) steam", "answer": "2"}, "steam"),
        ({"options": "1) ice|2) steam", "answer": "B"}, "steam"),
        ({"options": "E. coli|C. elegans"}, "E. coli"),
        ({"options": "C. elegans|E. coli|B. subtilis", "answer": "B. subtilis"}, "B. subtilis"),
        ({"options": "1: 2|2: 1"}, "1: 2"),
        ({"options": "1.5|2.5"}, "1.5"),
        ({"options": "A - B|B - C"}, "A - B"),
    ],
)
def test_answer_is_resolved_by_explicit_option_labels(read_record, fields, expected):
    question = read_record(**fields)
    assert question["options"][question["answer"]] == expected


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"options": {"A": "x", "C": "y"}, "answer": "B"}, "one of the labels A, C"),
        ({"options": "1) 2|2) 1", "answer": "1"}, "'option 1' for the position, or 'option 2'"),
        ({"options": "A. ice|C. steam|D. rock", "answer": "C"}, "whole text"),
        ({"choices": {"text": ["x", "y"], "label": ["A"]}}, "for 2 options"),
        ({"options": ["x", float("nan"), "y"]}, "an empty option"),
    ],
)
def test_ambiguous_labels_and_empty_options_raise_user_error(read_record, fields, message):
    with pytest.raises(UserError, match=message):
        read_record(**fields)


def test_labels_of_any_style_are_removed(read_record):
    generator = random.Random(0)
    for _ in range(100):
        labels = generator.choice(["ABCD", "abcd", "1234", ["i", "ii", "iii", "iv"]])
        style = generator.choice(["{}) ", "{})", "({}) ", "{}. ", "{}: ", "[{}] ", "Option {}: "])
        texts = generator.sample(["ice", "E. coli", "x: y", "pH 7", "None"], 4)
        index = generator.randrange(4)
        options = [style.format(label) + text for label, text in zip(labels, texts, strict=True)]
        answer = generator.choice([labels[index], options[index], texts[index]])
        question = read_record(options=options, answer=answer)
        assert (question["options"], question["answer"]) == (texts, index)


@pytest.mark.parametrize(
    "fields",
    [
        {"A": "x", "B": "NaN", "C": float("nan")},
        {"options": ["x", "NaN", float("nan")]},
        {"options": "['x', 'NaN', nan, nan]"},
        {"options": '["x", "NaN", null]'},
    ],
)
def test_nan_is_read_as_an_empty_cell(read_record, fields):
    question = read_record(hint=float("nan"), image=float("nan"), **fields)
    assert question[["options", "context", "image"]].tolist() == [["x", "NaN"], None, None]
