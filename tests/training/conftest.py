import pytest
import torch
import transformers
from accelerate.state import AcceleratorState
from tiny_models import VISION

from scigram.services.student import AssembledStudent
from scigram.trainer.job import Job

LORA = {"rank": 2, "alpha": 4, "learning_rate": 1e-2}
SETTINGS = {"epochs": 2, "batch_size": 4, "projector_learning_rate": 1e-2, "lora": LORA}
FROM_PARTS = {
    "parts": ("Siglip", {}),
    "parts_anyres": ("CLIP", {"image_grid_pinpoints": [[32, 64], [64, 32]]}),
}


@pytest.fixture(autouse=True)
def fresh_accelerator():
    yield
    AcceleratorState._reset_state(reset_partial_state=True)


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """A function that returns the directory of a tiny CLIP, Siglip (with text tower) or Dinov2."""
    root = tmp_path_factory.mktemp("encoders")

    def get_directory(family):
        if not (root / family).exists():
            torch.manual_seed(0)
            text = {**VISION, "vocab_size": 8, "bos_token_id": 0, "eos_token_id": 1}
            towers = {"vision_config": VISION, "text_config": text}
            config = getattr(transformers, f"{family}Config")
            config = config(**(VISION if family == "Dinov2" else towers))
            transformers.AutoModel.from_config(config).save_pretrained(root / family)
            transformers.CLIPImageProcessor().save_pretrained(root / family)
        return root / family

    return get_directory


@pytest.fixture(scope="session")
def student_directory(tmp_path_factory, tiny_model, tiny_encoder):
    root = tmp_path_factory.mktemp("assembled")

    def get_directory(name):
        if name not in FROM_PARTS:
            return str(tiny_model(name))
        family, options = FROM_PARTS[name]
        parts = {"model": str(tiny_model("llama")), "encoder": str(tiny_encoder(family))}
        student = AssembledStudent(data_root=root, **parts, image_options=options)
        return str(root / student.weights()["folder"])

    return get_directory


@pytest.fixture
def records(noise_images):
    """Records with zero, one and two images, and responses of different lengths."""
    return [
        {"prompt": f"Question {index}?", "reply": "Yes" + "!" * 3 * index, "image": image}
        for index in range(3)
        for image in [None, *noise_images]
    ] + [{"prompt": "Both?", "reply": "No", "image": tuple(noise_images)}]


@pytest.fixture
def job_factory(tmp_path, student_directory, records):
    def create_job(name="smolvlm", output="tuned", dtype="float32", records=records, **settings):
        model = {"model": student_directory(name), "dtype": dtype, "device": "cpu"}
        return Job(
            stage="vit",
            model={"data_root": tmp_path, **model},
            settings=SETTINGS | settings,
            records=records,
            output=tmp_path / output,
            checkpoint_seconds=0,
            feature_cache_gb=1,
        )

    return create_job
