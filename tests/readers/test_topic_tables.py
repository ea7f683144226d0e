import json

import pytest

from scigram.core.errors import UserError

TOPICS = [["Cells", "Wall", "biology", "It is stiff, and thin."], ["Heat", "Ice", "physics", "NA"]]


def build_text_field(text):
    return {"processedText": text}


TQA_LESSON = {
    "lessonName": "rocks",
    "topics": {
        "T_1": {
            "topicName": "Lava",
            "content": {
                "text": "Lava cools.",
                "figures": [{"caption": "A flow.", "imagePath": "textbook_images/a.png"}],
            },
        }
    },
    "adjunctTopics": {
        "Vocabulary": {"lava": ""},
        "Lesson Objectives": {"content": {"text": "Describe lava."}},
        "Recall": {"content": {"text": "1. What is lava? 2. Is it hot?"}},
    },
    "questions": {
        "nonDiagramQuestions": {
            "Q_1": {
                "beingAsked": build_text_field("Lava is"),
                "answerChoices": {"a": build_text_field("hot"), "b": build_text_field("cold")},
            }
        }
    },
}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "t.csv",
            'lesson,title,subject,text\nCells,Wall,biology,"It is stiff, and thin."\n'
            "Heat,Ice,physics,NA",
        ),
        (
            "t.CSV",
            "\ufeffMy topics;;;\r\n\r\nChapter; Topic ;SUBJECT;Content\r\n"
            "Cells;Wall;biology;It is stiff, and thin.\r\n;;;\r\nHeat;Ice;physics;NA\r\n",
        ),
        (
            "t.tsv",
            "lesson\ttitle\tsubject\ttext\n" + "\n".join("\t".join(row) for row in TOPICS),
        ),
        (
            "t.jsonl",
            "\n\n".join(
                json.dumps(dict(zip(["lesson", "Title", "subject", "text"], row, strict=True)))
                for row in TOPICS
            ),
        ),
    ],
)
def test_topic_table_is_read_in_every_format(read_book, name, text):
    topics = read_book(name, text).topics
    assert topics[["lesson", "title", "subject", "text"]].values.tolist() == TOPICS


def test_table_without_text_column_raises_missing_column_error(read_book):
    with pytest.raises(UserError, match=r"t\.csv: needs the columns text, but has 'title,pages'"):
        read_book("t.csv", "title,pages\nCells,3")


def test_tqa_lesson_yields_topics_terms_figures_and_questions(read_book, tmp_path):
    book = read_book("tqa_v1_val.json", json.dumps([TQA_LESSON]))
    assert book.topics[["lesson", "title", "text"]].values.tolist() == [
        ["rocks", "Lava", "Lava cools."]
    ]
    assert book.key_terms.values.tolist() == [[0, "lava", "glossary"]]
    assert book.figures.url.tolist() == [str(tmp_path / "textbook_images/a.png")]
    assert book.questions[["text", "split"]].values.tolist() == [
        ["Lava is\nhot\ncold", "val"],
        ["What is lava?", "val"],
        ["Is it hot?", "val"],
    ]


@pytest.mark.parametrize("name", ["tqa_v2_test.json", "Test/lessons.json"])
def test_questions_of_the_test_split_are_omitted(read_book, name):
    book = read_book(name, json.dumps([TQA_LESSON]))
    assert book.topics.text.tolist() == ["Lava cools."]
    assert book.questions.empty


@pytest.mark.parametrize(
    "header", ["question,options,answer", "stem,a,b", "query,label,id", "choices,key,id"]
)
def test_question_table_with_passages_is_not_a_lesson(read_book, header):
    with pytest.raises(UserError, match="is a table of questions"):
        read_book("t.csv", f"{header},passage,topic\nx,y,z,Argon is inert.,Gases")
