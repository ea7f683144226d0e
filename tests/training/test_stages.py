"""The trainer calls that `train_stages` makes for a table and its options."""

import numpy as np
import pandas as pd
import pytest

from scigram.core.errors import UserError
from scigram.core.options import StageSettings, TrainingOptions
from scigram.pipelines.common.tuning import train_stages

STAGE_SETTINGS = {"epochs": 1, "batch_size": 2, "projector_learning_rate": 1e-3}


class SpyTrainer:
    """A fake student and trainer that records the calls of `train`."""

    def __init__(self, left_out=()):
        self.calls, self.left_out = [], lambda directory: list(left_out)

    def weights(self):
        return {}

    def train(self, student, after, stage, records, settings):
        self.calls.append((after, stage, records))
        return f"{stage}-folder", [{"step": 1, "loss": 1.0, "learning_rate": 0.1}]


def build_instructions(subsets, **columns):
    rows = {"subset": subsets, "split": "train", "prompt": "Why?", "reply": "So.", "image": None}
    return pd.DataFrame(rows | columns)


def test_custom_stages_each_start_from_the_previous_model():
    blocks = {
        "short": {**STAGE_SETTINGS, "subsets": ["vqa", "tqa"]},
        "empty": STAGE_SETTINGS,
        "mqa": STAGE_SETTINGS,
    }
    options, spy = TrainingOptions(stages=list(blocks), **blocks), SpyTrainer()
    rows = build_instructions(
        ["vqa", "tqa", "mqa", "mqa"], split=["train", "train", "train", "test"]
    )
    models, log = train_stages(rows, spy, spy, options)
    assert [(after, stage, len(data)) for after, stage, data in spy.calls] == [
        (None, "short", 2),
        ("short-folder", "mqa", 1),
    ]
    assert models["stage"].tolist() == log["stage"].tolist() == ["short", "mqa"]


def test_list_column_gives_a_record_several_images():
    options, spy = TrainingOptions(stages=["vit"], vit=STAGE_SETTINGS), SpyTrainer()
    lists = [np.array(["a", "b"], object), np.array(["a"], object), np.array([], object), None]
    train_stages(build_instructions(["vit"] * 4, image=lists), spy, spy, options)
    assert [record["image"] for record in spy.calls[0][2]] == [("a", "b"), "a", None, None]


def test_excluded_rows_are_counted_and_logged(caplog):
    spy = SpyTrainer([{"reason": "too_long"}] * 2 + [{"reason": "no_reply"}])
    options = TrainingOptions(stages=["vit"], vit=STAGE_SETTINGS)
    models, _ = train_stages(build_instructions(["vit"] * 7), spy, spy, options)
    assert models[["instructions", "too_long", "no_reply"]].values.tolist() == [[4, 2, 1]]
    assert "2 of 7 instructions were left out, as they do not fit the context" in caplog.text


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"vitt": {"epochs": 2}}, "Did you mean `vit`?"),
        ({"stage": ["vit"]}, "Did you mean `stages`?"),
        ({"stages": ["vitt"]}, "`vitt` has no settings. Did you mean `vit`?"),
        ({"stages": ["own"], "own": {**STAGE_SETTINGS, "epoch": 1}}, "Did you mean `epochs`?"),
        ({"vit": {**STAGE_SETTINGS, "projector_learning_rate": 0}}, "would train nothing"),
    ],
)
def test_invalid_training_options_are_reported(values, message):
    with pytest.raises(UserError) as caught:
        TrainingOptions.model_validate({"stages": ["vit"], "vit": STAGE_SETTINGS} | values)
    assert message in caught.value.message


def test_default_stage_settings_serialize_only_the_original_fields():
    assert list(StageSettings(**STAGE_SETTINGS).model_dump()) == [
        *("epochs", "batch_size", "projector_learning_rate", "lora"),
        *("warmup", "gradient_checkpointing", "seed"),
    ]
