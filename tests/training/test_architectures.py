"""Invariants of training, for every supported architecture."""

import pytest
import torch
from trained import ARCHITECTURES, build_reference_inputs, load_weights, read_losses
from transformers import AutoModelForImageTextToText, AutoProcessor

from scigram.modeling import attention, onednn
from scigram.services.image_store import ImageStore
from scigram.services.local_chat import LocalChat
from scigram.trainer import loop
from scigram.trainer.batches import Row
from scigram.trainer.distributed import DistributedContext
from scigram.trainer.encoder import SplitEncoder
from scigram.trainer.examples import Examples
from scigram.trainer.trainable_parameters import TrainableParameters
from scigram.trainer.training_step import TrainingStep

each_architecture = pytest.mark.parametrize("name", ARCHITECTURES)


def compute_reference_loss(model, processor, record, store):
    """Return the summed loss of the response and its token count, without packing."""
    inputs = build_reference_inputs(processor, record, store)
    length = len(record.reply) + 2  # one token per byte, a leading space and the end token
    labels = inputs["input_ids"].clone()
    labels[:, :-length] = -100
    return model(**inputs, labels=labels).loss * length, length


def find_changed_components(before, after):
    def classify_weight(key):
        if any(name in key for name in ("connector", "multi_modal_projector", "merger")):
            return "projector"
        return (
            "layers" if "_model.layers." in key and "vision" not in key and "proj" in key else key
        )

    before, after = load_weights(before), load_weights(after)
    assert before.keys() == after.keys()
    return {classify_weight(key) for key in before if not before[key].equal(after[key])}


@each_architecture
@pytest.mark.filterwarnings("ignore:Detected call of `lr_scheduler")
def test_packed_loss_and_gradients_equal_unpacked(job_factory, name, tmp_path, monkeypatch):
    job, store = job_factory(name), ImageStore(data_root=tmp_path)
    model, processor = LocalChat(**job.model).load()
    parameters = TrainableParameters(model, job.settings)
    for weight in parameters.weights:  # a new LoRA is half zeros, which would hide the other half
        weight.data += 0.1 * torch.randn_like(weight)
    sums, lengths = zip(
        *(compute_reference_loss(model, processor, record, store) for record in job.records),
        strict=True,
    )
    reference_loss = sum(sums) / sum(lengths)
    expected = torch.autograd.grad(reference_loss, parameters.weights)

    examples = Examples(SplitEncoder(model, processor), store.open)
    measured = zip(job.records, examples.count_tokens(job.records), strict=True)
    training_step = TrainingStep(
        parameters, examples, job.settings, 1, DistributedContext("cpu", "float32")
    )
    monkeypatch.setattr(training_step, "_update_weights", lambda: None)
    step = training_step.step([Row(record, *length) for record, length in measured])

    assert step["loss"] == pytest.approx(reference_loss.item(), abs=1e-4)
    gradients = [weight.grad for weight in parameters.weights]
    torch.testing.assert_close(gradients, list(expected), atol=1e-4, rtol=1e-3)


@each_architecture
@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"lora": None, "tiling": False}, {"projector"}),
        ({"gradient_checkpointing": True}, {"projector", "layers"}),
        ({"projector_learning_rate": 0}, {"layers"}),
    ],
)
def test_frozen_weights_are_unchanged(job_factory, name, settings, expected):
    job = job_factory(name, epochs=1, batch_size=10, **settings)
    loop.train_stage(job)
    assert find_changed_components(job.model["model"], job.output) == expected


@each_architecture
def test_merged_and_reloaded_model_gives_the_same_logits(job_factory, name, tmp_path, monkeypatch):
    job, store, merge = (
        job_factory(name, epochs=1),
        ImageStore(data_root=tmp_path),
        TrainableParameters.merge_adapter,
    )

    @torch.no_grad()
    def compute_logits(model, directory):
        inputs = build_reference_inputs(
            AutoProcessor.from_pretrained(directory), job.records[1], store
        )
        return model.eval()(**inputs).logits

    def record_and_merge(parameters):
        unmerged.append(compute_logits(parameters.model, job.model["model"]))
        return merge(parameters)

    unmerged = []
    monkeypatch.setattr(TrainableParameters, "merge_adapter", record_and_merge)
    loop.train_stage(job)
    before, after = (
        compute_logits(AutoModelForImageTextToText.from_pretrained(directory), directory)
        for directory in (job.model["model"], job.output)
    )
    torch.testing.assert_close(after, unmerged[0], atol=1e-4, rtol=1e-4)
    assert (after - before).abs().max() > 0.1


@pytest.mark.parametrize("name", ["smolvlm", "qwen3_vl", "parts_anyres"])
def test_training_in_bfloat16_lowers_the_loss(job_factory, name):
    job = job_factory(name, dtype="bfloat16", epochs=6, batch_size=10)
    loop.train_stage(job)
    assert read_losses(job.output)[-1] < 0.8 * read_losses(job.output)[0]
    assert {weight.dtype for weight in load_weights(job.output).values()} == {torch.float32}


@each_architecture
@pytest.mark.parametrize("rows", [slice(1, 2), slice(None)])
@pytest.mark.skipif(not onednn.is_preferred(torch.ones(1)), reason="needs a CPU with AVX-512")
def test_onednn_kernels_match_torch_kernels(job_factory, name, rows, tmp_path, monkeypatch):
    job, store = job_factory(name), ImageStore(data_root=tmp_path)
    model, processor = LocalChat(**job.model).load()
    parameters = TrainableParameters(model, job.settings)
    examples = Examples(SplitEncoder(model, processor), store.open)
    training_step = TrainingStep(
        parameters, examples, job.settings, 1, DistributedContext("cpu", "float32")
    )

    def compute_loss_and_gradients():
        loss = sum(training_step.compute_losses(job.records[rows]))
        return loss, *torch.autograd.grad(loss, parameters.weights)

    expected, calls, attend = compute_loss_and_gradients(), set(), attention.compute_attention
    monkeypatch.setattr(attention, "MAX_BLOCK_SCORES", 2**7)
    monkeypatch.setattr(
        attention, "compute_attention", lambda m, *a, **k: calls.add(m) or attend(m, *a, **k)
    )
    attention.speed_up_attention(model)
    onednn.reroute_frozen_layers(model.get_encoder(modality="image"))
    torch.testing.assert_close(compute_loss_and_gradients(), expected, atol=2e-3, rtol=1e-3)
    assert {module.is_causal for module in calls} == {True, False}
