from pathlib import Path

import pytest
from transformers import LlavaOnevisionConfig

from scigram.core.options import TrainingOptions
from scigram.runs.config import ConfigLoader
from scigram.settings import CONFIG_LOADER_ARGS


def create_config_loader(env):
    arguments = CONFIG_LOADER_ARGS | {"default_run_env": "base"}  # not the developer's conf/local
    return ConfigLoader(str(Path(__file__).parents[2] / "conf"), env, **arguments)


@pytest.mark.parametrize(
    ("stage", "epochs", "projector", "lora"),
    [("align", 1, 1e-3, False), ("vit", 1, 2e-5, True), ("m3", 3, 2e-5, True)],
)
def test_paper_environment_has_the_published_hyperparameters(stage, epochs, projector, lora):
    options = TrainingOptions(**create_config_loader("paper")["parameters"]["training"])
    settings = options.get_settings(stage)
    assert options.stages == ["align", "vit", "m3"]
    assert (settings.epochs, settings.projector_learning_rate) == (epochs, projector)
    assert (settings.batch_size, settings.warmup, settings.max_tokens) == (32, 0.03, 32768)
    assert settings.tiling == settings.grouped_batches == bool(settings.lora) == lora
    if lora:
        assert settings.lora.model_dump() == {"rank": 128, "alpha": 256, "learning_rate": 1e-5}


def test_onevision_feature_layer_is_siglips_penultimate_layer():
    config = LlavaOnevisionConfig()
    assert (config.vision_config.num_hidden_layers, config.vision_feature_layer) == (26, -1)


def test_parts_environment_uses_the_published_projector_learning_rate():
    parts = create_config_loader("parts")
    assert parts["catalog"]["student"]["service"].endswith("AssembledStudent")
    assert TrainingOptions(**parts["parameters"]["training"]).align.projector_learning_rate == 1e-3
