import gc
import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from scigram.images.decoding import encode_png
from scigram.services.image_store import ImageStore

os.environ.setdefault("KEDRO_DISABLE_TELEMETRY", "1")

# They start first, so that no worker ends alone on one of them.
SLOWEST_FILES = [
    "test_real_models.py",
    "faults/test_kills.py",
    "runs/test_notebooks.py",
    "runs/test_whole_runs.py",
    "scale/test_ray.py",
    "training/test_processes.py",
    "runs/test_installed.py",
    "documents/test_scimdr_run.py",
]


def pytest_collection_modifyitems(items):
    ranks = {Path(__file__).parent / name: rank for rank, name in enumerate(SLOWEST_FILES)}
    items.sort(key=lambda item: ranks.get(item.path, len(ranks)))


def pytest_collection_finish():
    gc.freeze()  # or each release of a service would traverse every imported library


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """A function that returns the directory of a tiny random model: llama, smolvlm, onevision,
    qwen2_vl, qwen2_5_vl or qwen3_vl.
    """
    import tiny_models

    root = tmp_path_factory.mktemp("tiny_models")

    def get_model_directory(name) -> Path:
        if not (root / name).exists():
            getattr(tiny_models, f"save_{name}")(root / name)
        return root / name

    return get_model_directory


@pytest.fixture
def noise_images(tmp_path):
    """Two images in the image store under `tmp_path`."""
    store, noise = ImageStore(data_root=tmp_path), np.random.default_rng(0)
    shapes = [(40, 60, 3), (70, 30, 3)]
    images = [Image.fromarray(noise.integers(0, 255, shape, np.uint8)) for shape in shapes]
    return [store.put(encode_png(image)) for image in images]
