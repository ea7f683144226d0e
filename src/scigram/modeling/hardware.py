"""Select the device and the dtype of a model."""

import torch
import transformers

from scigram.core.errors import UserError


def select_device(name: str = "auto") -> torch.device:
    """Return the device `name`, ready for use. `auto` is CUDA if a GPU is visible, else the CPU."""
    if name == "auto":
        # Unlike `is_available`, this asks NVML, which lists a GPU even if CUDA cannot start.
        name = "cuda" if torch.cuda.device_count() else "cpu"
    device = torch.device(name)
    if device.type == "cuda":
        _initialize_cuda()
    return device


def _initialize_cuda() -> None:
    try:
        torch.cuda.init()
    except (RuntimeError, AssertionError) as error:  # the latter from a build without CUDA
        raise UserError(
            f"Cannot initialize CUDA: {str(error).rstrip('.')}. Install a driver and a torch build "
            "that match. To run on the CPU, leave `device` at auto and set CUDA_VISIBLE_DEVICES=''."
        ) from error
    # cuDNN builds an execution plan for each sequence length, and nearly every length is new.
    torch.backends.cuda.enable_cudnn_sdp(False)


def select_dtype(name: str, device: torch.device) -> torch.dtype:
    """Return the dtype `name`. `auto` is bfloat16 if `device` has it natively, else float32."""
    if name != "auto":
        return getattr(torch, name)
    if device.type == "cuda":
        has_bfloat16 = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        has_bfloat16 = device.type == "cpu" and torch.cpu.get_capabilities().get(
            "avx512_bf16", False
        )
    return torch.bfloat16 if has_bfloat16 else torch.float32


def silence_transformers() -> None:
    """Disable the weight-loading progress bars and warnings. Download progress bars remain."""
    transformers.logging.set_verbosity_error()
    transformers.logging.set_tqdm_hook(
        lambda factory, args, kwargs: factory(*args, **{**kwargs, "disable": True})
    )
