"""The specification of a training job. The parent process imports this, so it imports no torch."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel

from scigram.core.options import StageSettings
from scigram.protocols.models import Images

JOB_FILE = "job.json"
ERROR_FILE = "error.txt"
LOG_FILE = "training_log.json"
EXCLUDED_ROWS_FILE = "left_out.json"
VALIDATION_FILE = "validation.json"
COST_FILE = "cost.json"
CHECKPOINT_FILE = "checkpoint.pt"
LENGTHS_FILE = "lengths.json"
FEATURES_DIRECTORY = "02_intermediate/features"
TENSORBOARD_DIRECTORY = "08_reporting/tensorboard"
OUT_OF_MEMORY_ADVICE = (
    "Set `gradient_checkpointing: true` for this stage, or use FSDP on several GPUs: the same "
    "command then resumes from the last checkpoint. A lower `max_tokens` or LoRA `rank`, or fewer "
    "tiles in the student's `image_options`, also save memory, but start the stage again."
)


class Record(BaseModel):
    prompt: str
    reply: str
    image: Images
    task: str | None = None
    group: str | None = None  # shared by an image and its counterfactuals


class Job(BaseModel):
    stage: str
    model: dict[str, Any]  # the settings of a LocalChat
    settings: StageSettings
    records: list[Record]
    output: Path
    checkpoint_seconds: float
    feature_cache_gb: float = 0

    @property
    def data_root(self) -> Path:
        return Path(self.model["data_root"])

    @property
    def workspace(self) -> Path:
        return get_workspace(self.output)


def get_workspace(output: Path) -> Path:
    """Return the directory that holds the job and its checkpoint until `output` is complete."""
    return output.with_name(f"{output.name}.unfinished")
