"""Build the trainer's command: a single process, or `accelerate launch` with a config."""

import os
import sys
from pathlib import Path
from typing import Literal

import psutil
import yaml
from pydantic import BaseModel, Field, ValidationError

from scigram.core.errors import UserError, format_validation_error

# While a stage on several machines runs, this file under `data_root` holds its `Launch`.
LAUNCH_FILE = "06_models/invitation.json"


class AccelerateConfig(BaseModel):
    """The fields of an Accelerate config that scigram reads. The launcher reads the rest."""

    distributed_type: Literal["NO", "MULTI_CPU", "MULTI_GPU", "FSDP", False]  # YAML's bare NO
    num_processes: int = Field(default=1, gt=0)
    num_machines: int = Field(default=1, gt=0)
    use_cpu: bool = False

    @property
    def on_cpus(self) -> bool:
        return self.use_cpu or self.distributed_type == "MULTI_CPU"


class Launch(BaseModel):
    job_file: Path
    config: Path | None
    attempt: str = ""  # distinguishes a resumed stage from the killed one

    def build_command(self, machine_rank: int = 0) -> list[str]:
        program = ["-m", "scigram.trainer", str(self.job_file)]
        # Given no config, the launcher would follow the user's default one.
        return [
            sys.executable,
            *(self._build_launcher_arguments(machine_rank) if self.config else ()),
            *program,
        ]

    def _build_launcher_arguments(self, machine_rank: int) -> list[str]:
        import torch

        settings = read_accelerate_config(self.config)
        thread_count = max(
            1, torch.get_num_threads() * settings.num_machines // settings.num_processes
        )
        return [
            *("-m", "accelerate.commands.launch", "--quiet", f"--config_file={self.config}"),
            # Without this flag, only MPI would start several processes on CPUs.
            *(["--multi_gpu"] if settings.distributed_type == "MULTI_CPU" else []),
            f"--num_cpu_threads_per_process={thread_count}",
            f"--num_processes={settings.num_processes}",
            *(f"--num_machines={settings.num_machines}", f"--machine_rank={machine_rank}"),
            *("--mixed_precision=no", "--dynamo_backend=no"),  # the student's dtype decides
        ]


def build_environment() -> dict[str, str]:
    """Return the trainer's environment, in which OpenMP threads spin if the CPU is idle.

    A step is thousands of short operations, so waking a thread for each is slow. On busy cores,
    spinning is far slower.
    """
    is_idle = psutil.cpu_percent(interval=0.2) < 25
    return {**({"GOMP_SPINCOUNT": "20000"} if is_idle else {}), **os.environ}


def read_accelerate_config(config: Path | None) -> AccelerateConfig:
    if config is None:
        return AccelerateConfig(distributed_type="NO")
    try:
        return AccelerateConfig.model_validate(yaml.safe_load(config.read_bytes()))
    except (OSError, yaml.YAMLError) as error:
        problem = f"{error}."
    except ValidationError as error:
        problem = format_validation_error(error, AccelerateConfig)
    raise UserError(
        f"The trainer's `accelerate_config`, {config}, cannot be used: {problem} "
        f"`accelerate config --config_file {config}` writes one."
    )
