"""A pack's long first sequence is computed without mask rows."""

import pytest
import torch
from trained import ARCHITECTURES

from scigram.modeling import attention, forward_pass
from scigram.services.image_store import ImageStore
from scigram.services.local_chat import LocalChat
from scigram.trainer.distributed import DistributedContext
from scigram.trainer.encoder import SplitEncoder
from scigram.trainer.examples import Examples
from scigram.trainer.trainable_parameters import TrainableParameters
from scigram.trainer.training_step import TrainingStep


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_a_partial_mask_gives_the_gradients_of_the_dense_mask(
    job_factory, name, tmp_path, monkeypatch
):
    job = job_factory(name)
    model, processor = LocalChat(**job.model).load()
    attention.speed_up_attention(model)
    parameters = TrainableParameters(model, job.settings)
    examples = Examples(SplitEncoder(model, processor), ImageStore(data_root=tmp_path).open)
    training_step = TrainingStep(
        parameters, examples, job.settings, 1, DistributedContext("cpu", "float32")
    )
    mask_shapes = []

    def record_mask_shape(_module, _args, kwargs):
        mask_shapes.append(kwargs["attention_mask"].shape[2:])

    def compute_loss_and_gradients():
        (loss,) = training_step.compute_losses(job.records[1::3])
        return loss, *torch.autograd.grad(loss, parameters.weights)

    model.register_forward_pre_hook(record_mask_shape, with_kwargs=True)
    expected = compute_loss_and_gradients()
    monkeypatch.setattr(forward_pass, "LONG_SEQUENCE_TOKENS", 8)
    torch.testing.assert_close(compute_loss_and_gradients(), expected, atol=2e-3, rtol=1e-3)
    assert [row_count < column_count for row_count, column_count in mask_shapes] == [False, True]
