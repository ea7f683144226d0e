import json
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from transformers import SiglipConfig, SiglipImageProcessor, SiglipModel

from scigram.core.errors import UserError
from scigram.services.diagram_classifier import DiagramClassifier
from scigram.services.image_encoder import SiglipEncoder


@pytest.fixture
def encoder(services, tmp_path):
    """Return an encoder with a tiny random SigLIP and one token per character."""
    size = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1}
    size |= {"num_attention_heads": 1}
    config = SiglipConfig(text_config=size, vision_config=size | {"image_size": 32})
    config.save_pretrained(tmp_path / "model")
    resize = SiglipImageProcessor(size={"height": 32, "width": 32})

    def process_inputs(images=None, text=(), max_length=0, **_):
        if images:
            return resize(images, return_tensors="pt")
        return SimpleNamespace(
            input_ids=torch.tensor([[*t.ljust(max_length).encode()] for t in text])
        )

    root, model = services.store.data_root, str(tmp_path / "model")
    encoder = SiglipEncoder(data_root=root, model=model, batch_size=2)
    encoder.__dict__["engine"] = (SiglipModel(config).eval(), process_inputs)
    return encoder


def test_embeddings_have_unit_length_and_are_cached(encoder, services, draw_image, encode_image):
    sha256s = [services.store.put(encode_image(draw_image(seed))) for seed in range(3)]
    images, texts = encoder.embed_images(sha256s), encoder.embed_texts(["a", "b", "a"])
    assert np.linalg.norm([*images, *texts], axis=1) == pytest.approx(1, abs=1e-2)
    assert len(np.unique([*images, *texts], axis=0)) == 5
    encoder.release()  # its directory has no weights, so loading it again would fail
    assert (encoder.embed_images(sha256s[::-1]) == images[::-1]).all()
    assert len(encoder.embed_images([])) == 0


def test_classifier_reuses_cached_embeddings(encoder, services, draw_image, encode_image, tmp_path):
    sha256 = services.store.put(encode_image(draw_image(1)))
    vector = encoder.embed_images([sha256])[0]
    rows = {"kinds": ["a", "b", "a"], "bias": [0, 0, 0], "weights": [vector.tolist()] * 3}
    weights = tmp_path / "weights.json"
    weights.write_text(json.dumps({"credit": "", "encoder": encoder.model, **rows}))
    classifier = DiagramClassifier(data_root=encoder.data_root, weights=weights)
    assert classifier.classify([sha256]).iloc[0].to_dict() == pytest.approx(
        {"a": 2 / 3, "b": 1 / 3}
    )
    assert classifier.classify([]).shape == (0, 2)


def test_bundled_weights_have_documented_kinds(tmp_path):
    probe = DiagramClassifier(data_root=tmp_path).probe
    kinds = probe.predict_probabilities(np.zeros((1, 768))).columns
    assert list(kinds) == ["diagram", "chart", "photograph", "map", "artwork", "text"]


def test_missing_weights_file_raises_user_error(tmp_path):
    with pytest.raises(UserError, match=r"absent\.json holds no classifier weights"):
        DiagramClassifier(data_root=tmp_path, weights=tmp_path / "absent.json").identity()
