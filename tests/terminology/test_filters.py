import numpy as np
import pandas as pd
import pytest

from scigram.core.errors import UserError
from scigram.gates import kept
from scigram.pipelines.terminology.filters import reject_outliers
from scigram.pipelines.terminology.options import CentroidOptions
from scigram.protocols.terminology import Passage
from scigram.services.term_encoder import TransformerTermEncoder


def add_questions(curriculum, split):
    lesson = curriculum["topics"].query("title == 'The Animal Cell'")[["source", "lesson"]]
    questions = lesson.assign(text="Do ribosomes make a protein?", split=split)
    return {**curriculum, "questions": questions, "key_terms": curriculum["key_terms"][:0]}


def test_must_be_asked_keeps_only_terms_in_lesson_questions(run_stage, sample, caplog):
    data = run_stage(
        add_questions(sample, "train"),
        filters={"must_be_asked": True},
        centroid={"max_deviations": None},
    )
    terms = kept(data["terms"]).merge(data["topics"]).groupby("lesson")["term"].agg(set)
    assert terms.to_dict() == {"Cells and Plants": {"ribosome", "protein"}}
    assert "2 lessons have no questions outside a test split" in caplog.text


def test_must_be_asked_ignores_test_split_questions(run_stage, sample):
    with pytest.raises(UserError, match="outside a test split"):
        run_stage(add_questions(sample, "test"), filters={"must_be_asked": True})


def test_rejecting_every_term_raises_user_error(run_stage):
    with pytest.raises(UserError, match="min_weirdness"):
        run_stage("# Water\n\nWater is wet.", filters={"min_weirdness": 1e9})


def test_outlier_threshold_is_mean_plus_one_standard_deviation():
    measured = pd.DataFrame(
        {
            "topic_id": [0] * 6 + [1] * 2,
            "distance": [1, 1, 1, 3, 5, 5, 2, 2.0000001],
            "key": [False] * 5 + [True, False, False],
        }
    )
    rejected = reject_outliers(measured, CentroidOptions(max_deviations=1))["rejected"]
    assert rejected.dropna().to_dict() == {4: "far_from_topic"}


def test_distances_match_one_forward_pass_per_mention(run_stage, encoder, sample):
    import torch

    data = run_stage(sample)
    terms = data["terms"].query("topic_id == 5").dropna(subset="distance")
    tokenizer, model = encoder.engine
    vectors = {}
    for row in (
        data["mentions"].merge(terms[["topic_id", "term"]]).merge(data["sentences"]).itertuples()
    ):
        inputs = tokenizer(row.text, return_tensors="pt")
        first, last = inputs.char_to_token(row.start), inputs.char_to_token(row.end - 1)
        with torch.no_grad():
            states = model(**inputs).last_hidden_state[0, first : last + 1]
        vectors.setdefault(row.term, []).append(states.mean(dim=0).numpy())
    means = np.array([np.mean(vectors[term], axis=0) for term in terms["term"]])
    expected = np.linalg.norm(means - means.mean(axis=0), axis=1)
    np.testing.assert_allclose(terms["distance"], expected, rtol=2e-3)


def test_term_beyond_context_window_is_embedded(encoder):
    text = "so " * 100 + "cell"
    (vectors,) = encoder.compute_mean_vectors([Passage([text], [[(0, 0, 2)], [(0, 300, 304)]])])
    assert (np.linalg.norm(vectors, axis=1) > 1).all()


def test_only_changed_topic_is_recomputed(run_stage, sample, monkeypatch):
    first = run_stage(sample)["terms"]
    encoded = []
    embed = TransformerTermEncoder.compute_mean_vectors

    def record_passages(self, passages):
        encoded.extend(passages)
        return embed(self, passages)

    monkeypatch.setattr(TransformerTermEncoder, "compute_mean_vectors", record_passages)
    pd.testing.assert_frame_equal(run_stage(sample)["terms"], first)
    run_stage(sample, filters={"min_weirdness": 50})
    assert not encoded
    sample["topics"].loc[4, "text"] += " A centriole is a tube."
    run_stage(sample)
    assert [passage.sentences[-1] for passage in encoded] == ["A centriole is a tube."]
