"""The choice of device, with CUDA mocked."""

import pytest
import torch

from scigram.core.errors import UserError
from scigram.modeling.hardware import select_device


@pytest.fixture(autouse=True)
def failing_cuda(monkeypatch):
    def raise_driver_error():
        raise RuntimeError("The NVIDIA driver on your system is too old")

    monkeypatch.setattr(torch.cuda, "init", raise_driver_error)


@pytest.mark.parametrize(("name", "gpu_count"), [("auto", 1), ("cuda:0", 0)])
def test_a_cuda_failure_is_reported(monkeypatch, name, gpu_count):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: gpu_count)
    with pytest.raises(UserError, match=r"driver on your system is too old.*CUDA_VISIBLE_DEVICES"):
        select_device(name)


@pytest.mark.parametrize(("name", "gpu_count"), [("auto", 0), ("cpu", 1)])
def test_the_cpu_is_used_on_request_or_without_a_gpu(monkeypatch, name, gpu_count):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: gpu_count)
    assert select_device(name).type == "cpu"
