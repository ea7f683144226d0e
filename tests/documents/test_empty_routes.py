import pandas as pd

from scigram.pipelines.documents.release import log_empty_routes


def test_empty_route_is_logged_with_its_cause(caplog):
    questions = pd.DataFrame({"route": ["tqa", "vqa"], "rejected": [None, "answer_given_away"]})
    log_empty_routes(questions, questions.head(1).assign(split="train"))
    vqa, mqa = caplog.messages
    assert "1 of its 1 questions were rejected as `answer_given_away`" in vqa
    assert "documents.style" in mqa
