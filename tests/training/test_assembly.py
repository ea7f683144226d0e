"""Assembly of a student from an image encoder and a chat model."""

import subprocess
import sys

import pytest
import torch
import transformers
from tiny_models import SIZES, build_byte_tokenizer
from trained import build_reference_inputs

from scigram.core.errors import UserError
from scigram.protocols.models import ChoiceRequest
from scigram.services.image_store import ImageStore
from scigram.services.student import AssembledStudent
from scigram.storage.images import get_image_path
from scigram.trainer import loop

CHATML = (
    "{% for m in messages %}{{ '<s>' + m['role'] + '\n' + m['content'] + '<end>' + '\n' }}"
    "{% endfor %}{% if add_generation_prompt %}{{ '<s>assistant\n' }}{% endif %}"
)
WITHOUT_SCIGRAM = """
import sys
sys.modules["scigram"] = None
from transformers import AutoModelForImageTextToText, AutoProcessor
folder, image = sys.argv[1:]
content = [{"type": "image", "path": image}, {"type": "text", "text": "Question 0?"}]
turns = [{"role": "user", "content": content}, {"role": "assistant", "content": "Yes"}]
inputs = AutoProcessor.from_pretrained(folder).apply_chat_template(
    turns, tokenize=True, return_dict=True, return_tensors="pt")
print(AutoModelForImageTextToText.from_pretrained(folder)(**inputs).logits[0, -2].max().item())
"""


def save_chat_model(directory, family="Qwen2", **config):
    """Save a model with tied embeddings, no image token and a string-only chat template."""
    tokenizer = build_byte_tokenizer(["<end_of_utterance>", "<s>", "<end>"])
    tokenizer.chat_template = CHATML
    config |= {"vocab_size": len(tokenizer), "num_key_value_heads": 2, "tie_word_embeddings": True}
    torch.manual_seed(0)
    config = getattr(transformers, f"{family}Config")(**SIZES, **config)
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(directory)
    tokenizer.save_pretrained(directory)
    return str(directory)


@pytest.fixture
def student_factory(tmp_path, tiny_encoder):
    def create_student(family="CLIP", **settings):
        parts = {"model": save_chat_model(tmp_path / "chat"), "encoder": str(tiny_encoder(family))}
        return AssembledStudent(data_root=tmp_path, dtype="float32", **parts | settings)

    return create_student


@pytest.mark.parametrize("family", ["CLIP", "Siglip", "Dinov2"])
def test_assembled_model_matches_its_encoder_projector_and_chat_model(
    student_factory, family, noise_images
):
    student = student_factory(family)
    student.check_available()
    model, _ = student.load()
    chat = transformers.AutoModelForCausalLM.from_pretrained(student.model)
    ids = torch.arange(9)[None]
    torch.testing.assert_close(model(input_ids=ids).logits[..., :259], chat(input_ids=ids).logits)

    encoder, pixels = (
        transformers.AutoModel.from_pretrained(student.encoder),
        torch.rand(1, 3, 32, 32),
    )
    states = getattr(encoder, "vision_model", encoder)(pixels, output_hidden_states=True)
    projector, patches = model.model.multi_modal_projector, states.hidden_states[-2][0, -16:]
    expected = projector.linear_2(torch.nn.functional.gelu(projector.linear_1(patches)))
    torch.testing.assert_close(model.get_image_features(pixels).pooler_output[0], expected)

    (probabilities,) = student.choose([ChoiceRequest("Which?", ("a", "b"), noise_images[0])], "")
    assert sum(probabilities) == pytest.approx(1)


def test_chat_template_is_preserved(student_factory):
    content = [{"type": "image"}, {"type": "image"}, {"type": "text", "text": "Why {{ so }}?"}]
    turns = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": content}]
    assert student_factory().load()[1].apply_chat_template(turns, add_generation_prompt=True) == (
        "<s>system\nBe brief.<end>\n<s>user\n<image>\n<image>\nWhy {{ so }}?<end>\n<s>assistant\n"
    )


def test_trained_model_loads_without_scigram(student_factory, job_factory, tmp_path):
    job, store = job_factory(epochs=1), ImageStore(data_root=tmp_path)
    job.model["model"] = str(tmp_path / student_factory().weights()["folder"])
    loop.train_stage(job)
    model = transformers.AutoModelForImageTextToText.from_pretrained(job.output)
    processor, record = transformers.AutoProcessor.from_pretrained(job.output), job.records[1]
    expected = model(**build_reference_inputs(processor, record, store)).logits[0, -1].max().item()
    command = [
        sys.executable,
        "-c",
        WITHOUT_SCIGRAM,
        job.output,
        get_image_path(tmp_path, record.image),
    ]
    assert float(subprocess.check_output(command)) == pytest.approx(expected, abs=1e-4)


def test_incompatible_encoder_or_chat_model_is_rejected(student_factory, tiny_model, tmp_path):
    scaling = save_chat_model(tmp_path / "granite", "Granite", logits_scaling=4.0)
    for settings, message in [
        ({"encoder": str(tiny_model("llama"))}, "is not a vision transformer"),
        ({"model": str(tiny_model("smolvlm"))}, "has an encoder already"),
        ({"vision_layer": -5}, "has 2 layers"),
        ({"model": scaling}, "changes its logits"),
    ]:
        student = student_factory(**settings)
        with pytest.raises(UserError, match=message):
            student.check_available()
            student.weights()
