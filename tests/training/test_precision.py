"""A small update survives the merge, the next stage and a load in 16 bits."""

import pytest
import torch
from trained import load_weights

from scigram.modeling.rounding import round_tensor_stochastically
from scigram.services.local_chat import LocalChat
from scigram.trainer import loop
from scigram.trainer.trainable_parameters import TrainableParameters

SMALL_UPDATE = {
    "epochs": 1,
    "projector_learning_rate": 1e-5,
    "lora": {"rank": 2, "alpha": 4, "learning_rate": 1e-4},
}


@pytest.fixture
def bfloat16_job(job_factory, tmp_path):
    """A job whose starting weights are stored in bfloat16, as published models are."""
    job = job_factory(dtype="bfloat16", **SMALL_UPDATE)
    for part in LocalChat(**job.model).load():
        part.save_pretrained(tmp_path / "start")
    job.model["model"] = str(tmp_path / "start")
    return job


def compute_retained_fraction(start, expected, actual):
    """Return the projection of `actual - start` on `expected - start`, as a fraction of it."""
    expected_update, actual_update = expected - start, actual - start
    return ((actual_update * expected_update).sum() / expected_update.square().sum()).item()


def flatten_decoder_weights(model):
    return torch.nn.utils.parameters_to_vector(model.get_decoder().parameters()).float()


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_stochastic_rounding_is_unbiased_and_keeps_exact_values(dtype):
    generator, gap = torch.Generator().manual_seed(0), torch.finfo(dtype).eps
    values = torch.tensor([0, 1.5, 1 + gap / 10, 1 - gap / 10, -1.5 - 0.7 * gap])
    rounded = round_tensor_stochastically(values.repeat(20_000, 1), dtype, generator).double()
    assert (rounded[:, :2] == values[:2]).all() and (rounded - values).abs().max() < gap
    assert rounded.mean(0).tolist() == pytest.approx(values.tolist(), abs=gap / 100)


def test_saved_model_matches_the_adapters_logits(bfloat16_job, tmp_path, monkeypatch):
    """Scores are computed in float32, so that only the weights' precision affects them."""
    job, trained_weights, fit = bfloat16_job, [], loop.fit_model

    def fit_and_record(*args):
        parts, reports = fit(*args)
        trained_weights.extend(weight.detach().clone() for weight in parts.weights)
        return parts, reports

    def load_model(directory, dtype):
        return LocalChat(**job.model | {"model": str(directory), "dtype": dtype}).load()[0]

    monkeypatch.setattr(loop, "fit_model", fit_and_record)
    loop.train_stage(job)
    start, adapter = (load_model(job.model["model"], "float32") for _ in range(2))
    TrainableParameters(adapter, job.settings).set_weights(trained_weights)
    saved = load_model(job.output, "float32")
    token_ids = torch.tensor([range(200)])
    start_logits, expected, actual = (model(token_ids).logits for model in (start, adapter, saved))
    assert (actual - expected).norm() < 0.02 * (expected - start_logits).norm()

    loaded = load_model(job.output, "bfloat16")
    assert loaded.dtype == torch.bfloat16
    start_vector, saved_vector, loaded_vector = map(flatten_decoder_weights, (start, saved, loaded))
    assert compute_retained_fraction(start_vector, saved_vector, saved_vector.bfloat16()) < 0.5
    retained_fraction = compute_retained_fraction(start_vector, saved_vector, loaded_vector)
    assert retained_fraction == pytest.approx(1, abs=0.15)


def test_the_next_stage_starts_from_the_float32_weights(bfloat16_job, job_factory):
    loop.train_stage(bfloat16_job)
    lora = SMALL_UPDATE["lora"] | {"learning_rate": 1e-12}
    second = job_factory(
        output="second", dtype="bfloat16", projector_learning_rate=1e-12, lora=lora
    )
    second.model["model"] = str(bfloat16_job.output)
    loop.train_stage(second)
    expected = load_weights(bfloat16_job.output)
    torch.testing.assert_close(load_weights(second.output), expected, atol=1e-7, rtol=0)
