import pytest
import torch
from transformers import AutoModelForSequenceClassification, BertTokenizer, DebertaV2Config

from scigram.core.errors import UserError
from scigram.services.entailment import EntailmentChecker

WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "ice", "rock", "melts", "is", "cold"]
PAIRS = [("ice is cold " * 5, "ice melts"), ("rock", "rock is cold"), ("ice", "rock")]


def build_checker(directory, labels=("neutral", "ENTAILMENT", "contradiction"), **settings):
    """Return an EntailmentChecker with a tiny random classifier."""
    torch.manual_seed(0)
    config = DebertaV2Config(
        vocab_size=len(WORDS),
        hidden_size=8,
        num_hidden_layers=1,
        num_attention_heads=1,
        intermediate_size=8,
        pooler_hidden_size=8,
        relative_attention=True,
        position_buckets=12,
        pos_att_type=["p2c", "c2p"],
        initializer_range=1.0,
        id2label=dict(enumerate(labels)),
    )
    AutoModelForSequenceClassification.from_config(config).save_pretrained(directory / "model")
    BertTokenizer({word: i for i, word in enumerate(WORDS)}).save_pretrained(directory / "model")
    return EntailmentChecker(
        data_root=directory, model=str(directory / "model"), dtype="float32", **settings
    )


def test_batched_scores_match_unbatched_scores_in_request_order(tmp_path):
    service = build_checker(tmp_path, batch_size=2)
    tokenizer = service.engine[0]
    model = AutoModelForSequenceClassification.from_pretrained(service.model)
    unbatched = [model(**tokenizer(*pair, return_tensors="pt")).logits[0] for pair in PAIRS]
    expected = [logits.softmax(0)[1].item() for logits in unbatched]
    assert len(set(expected)) == len(PAIRS)
    assert service.support(PAIRS) == pytest.approx(expected, rel=1e-3)


def test_journalled_scores_do_not_load_model(tmp_path):
    service = build_checker(tmp_path)
    scores = service.support(PAIRS)
    service.release()
    assert service.support(PAIRS) == scores
    assert "engine" not in vars(service)


def test_long_passage_is_truncated_from_the_left(tmp_path):
    service = build_checker(tmp_path, max_tokens=8)
    long, end = service.support(
        [("rock " * 900 + "ice is cold", "ice melts"), ("ice is cold", "ice melts")]
    )
    assert long == pytest.approx(end)


def test_classifier_without_entailment_label_raises_user_error(tmp_path):
    with pytest.raises(UserError, match="no `entailment` label"):
        build_checker(tmp_path, labels=("negative", "positive")).support(PAIRS)
