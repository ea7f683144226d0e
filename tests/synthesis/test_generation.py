import json

import pandas as pd
import pytest

from scigram.core.errors import UserError
from scigram.core.options import Sampling
from scigram.pipelines.synthesis.generation import write_questions
from scigram.pipelines.synthesis.options import QuestionOptions

CONTEXTS = pd.DataFrame({"sha256": ["flower"], "topic_id": 0, "labels": [[]], "book_text": ""})
CONTEXTS = CONTEXTS.assign(sentences=[[]], facts=[[]])
OPTIONS = QuestionOptions(per_diagram=2, sampling=Sampling(max_tokens=99))


@pytest.mark.parametrize("key", ["style", "match_captions", "attempts"])
def test_removed_parameter_names_its_replacement(key):
    with pytest.raises(UserError, match=rf"questions\.{key}` was removed.*per_diagram"):
        QuestionOptions.model_validate(OPTIONS.model_dump() | {key: "free"})


def test_free_questions_are_parsed_and_invalid_response_is_rejected_row(teacher, prompt):
    item = {"question": "Which is on top?", "options": ["None", "007", "c", "d"], "answer": "b"}
    valid_response = f"```json\n{json.dumps({'questions': [item, item]})}\n```"
    fake_teacher = teacher(
        valid_response, valid_response.replace('"b"}', '"e"}'), valid_response[:50] + "..."
    )
    contexts = pd.concat([CONTEXTS.assign(sha256=name) for name in "xyz"])
    drafts = write_questions(contexts, fake_teacher, prompt("question_free"), OPTIONS)
    assert drafts["rejected"].fillna("").tolist() == ["", "", "malformed", "cut_off"]
    assert (drafts["options"][0], drafts["answer"][0]) == (item["options"], 1)
    assert drafts["question_id"].is_unique
    assert fake_teacher.requests[0].schema["properties"]["questions"]["minItems"] == 2
