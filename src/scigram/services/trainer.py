"""Training as a service: a subprocess for each stage, keyed by its settings and data."""

import json
import logging
import shutil
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import Field

from scigram.core.errors import UserError
from scigram.core.files import write_atomically
from scigram.core.hashing import compute_digest
from scigram.core.supervised_process import start_supervised_process
from scigram.services.base import Service
from scigram.services.meter import METER
from scigram.storage.identities import compute_model_digest, resolve_digest
from scigram.storage.model_manifest import MANIFEST_FILE, require_undamaged_model, write_manifest
from scigram.trainer.job import (
    COST_FILE,
    ERROR_FILE,
    EXCLUDED_ROWS_FILE,
    JOB_FILE,
    LOG_FILE,
    OUT_OF_MEMORY_ADVICE,
    TENSORBOARD_DIRECTORY,
    Job,
    get_workspace,
)
from scigram.trainer.launch import LAUNCH_FILE, Launch, build_environment, read_accelerate_config

logger = logging.getLogger(__name__)

KILLED_MESSAGE = (
    "It left no message, and its output is above. If the system killed it for lack of memory: "
    + OUT_OF_MEMORY_ADVICE
)


class AccelerateTrainer(Service):
    device: str = Field("auto", exclude=True)
    accelerate_config: Path | None = Field(None, exclude=True)  # None: one process
    checkpoint_seconds: float = Field(60, ge=0, exclude=True)
    feature_cache_gb: float = Field(10, ge=0, exclude=True)  # of disk

    def check_available(self) -> None:
        read_accelerate_config(self.accelerate_config)

    def train(
        self,
        student: Mapping[str, Any],
        after: str | None,
        stage: str,
        records: Sequence[Mapping[str, Any]],
        settings: Mapping[str, Any],
    ) -> tuple[str, list[dict[str, float]]]:
        relative_directory = self._resolve_directory(stage, (student, after, records), settings)
        output = self.data_root / relative_directory
        if output.exists():
            require_undamaged_model(self.data_root, output)
            logger.info("Training %s: already done on this data with these settings", stage)
        else:
            model = self._get_initial_model(student, after)
            task = {"stage": stage, "model": model, "settings": settings, "records": records}
            limits = {
                name: getattr(self, name) for name in ("checkpoint_seconds", "feature_cache_gb")
            }
            self._launch_job(Job.model_validate({**task, **limits, "output": output}))
            METER.get().record_training_tokens(int(self.read_cost(relative_directory)["tokens"]))
        # The workspace outlives the rename, so a kill just before this line loses no manifest.
        if get_workspace(output).exists() and not (output / MANIFEST_FILE).exists():
            log_files = (self.data_root / TENSORBOARD_DIRECTORY / output.name).glob("events.out.*")
            write_manifest(output, output.name, stage, log_files)
        shutil.rmtree(get_workspace(output), ignore_errors=True)
        return relative_directory, json.loads((output / LOG_FILE).read_bytes())

    def left_out(self, relative_directory: str) -> list[dict[str, Any]]:
        report = self.data_root / relative_directory / EXCLUDED_ROWS_FILE
        return json.loads(report.read_bytes()) if report.exists() else []

    def is_trained(
        self,
        student: Mapping[str, Any],
        after: str | None,
        stage: str,
        records: Sequence[Mapping[str, Any]],
        settings: Mapping[str, Any],
    ) -> bool:
        """Return True if the stage's model exists, so that `train` would not train."""
        return (
            self.data_root / self._resolve_directory(stage, (student, after, records), settings)
        ).exists()

    def read_cost(self, relative_directory: str) -> dict[str, float]:
        """Return `preparing_seconds`, and the `seconds` and `tokens` since the last start."""
        return json.loads((self.data_root / relative_directory / COST_FILE).read_bytes())

    def _get_initial_model(self, student: Mapping[str, Any], after: str | None) -> dict[str, Any]:
        device = "cpu" if read_accelerate_config(self.accelerate_config).on_cpus else self.device
        model = {**student, "data_root": self.data_root, "device": device}
        assembled = model.pop("folder", None)
        if relative_directory := after or assembled:
            model["model"] = str(self.data_root / relative_directory)
        return model

    def _resolve_directory(
        self, stage: str, inputs: tuple[Any, ...], settings: Mapping[str, Any]
    ) -> str:
        """Return the stage's model directory, relative to `data_root`.

        Gradient checkpointing changes no result, so a stage started with the other setting is
        reused.
        """
        toggled = not settings.get("gradient_checkpointing")
        requested, alternative = (
            f"06_models/{stage}-{self._compute_stage_digest(*inputs, variant)[:12]}"
            for variant in (settings, {**settings, "gradient_checkpointing": toggled})
        )
        return (
            alternative
            if self._is_started(alternative) and not self._is_started(requested)
            else requested
        )

    def _compute_stage_digest(self, student: Mapping[str, Any], *inputs: Any) -> str:
        """Return a digest of a stage's inputs that a move of a local `student` does not change."""
        stage_digest = compute_digest(student, *inputs)
        assembled = student.get("folder")
        directory = self.data_root / assembled if assembled else Path(student["model"])
        if not directory.is_dir():
            return stage_digest
        revision = compute_model_digest(self.data_root, directory)
        content_identity = {**student, "model": None, "folder": None, "revision": revision}
        return resolve_digest(
            self.data_root, stage_digest, compute_digest(content_identity, *inputs)
        )

    def _is_started(self, relative_directory: str) -> bool:
        directory = self.data_root / relative_directory
        return directory.exists() or get_workspace(directory).exists()

    def _launch_job(self, job: Job) -> None:
        require_undamaged_model(self.data_root, Path(job.model["model"]), use_cache=False)
        job_file, report = job.workspace / JOB_FILE, job.workspace / ERROR_FILE
        job.workspace.mkdir(parents=True, exist_ok=True)
        report.unlink(missing_ok=True)
        job_file.write_text(job.model_dump_json(), encoding="utf-8")
        logger.info("Training %s on %d instructions", job.stage, len(job.records))
        launch = Launch(job_file=job_file, config=self.accelerate_config)
        with (
            self._publish_invitation(launch),
            start_supervised_process(launch.build_command(), env=build_environment()) as process,
        ):
            process.wait()
        if job.output.exists():
            return
        if not report.exists():  # if the disk is full, this write raises that error
            report.write_text(KILLED_MESSAGE, encoding="utf-8")
        raise UserError(f"Training {job.stage} stopped. {report.read_text(encoding='utf-8')}")

    @contextmanager
    def _publish_invitation(self, launch: Launch) -> Iterator[None]:
        """Publish the launch for the other machines, which share only `data_root` with this one."""
        invitation = self.data_root / LAUNCH_FILE
        remote_machine_count = read_accelerate_config(launch.config).num_machines - 1
        if launch.config and remote_machine_count:
            config = Path(shutil.copy(launch.config, launch.job_file.parent))
            shared = Launch(job_file=launch.job_file, config=config, attempt=uuid.uuid4().hex)
            with write_atomically(invitation) as staging_path:
                staging_path.write_text(shared.model_dump_json(), encoding="utf-8")
            logger.info(
                "Waiting for `python -m scigram.trainer.join %s RANK` on %d more machines",
                *(self.data_root, remote_machine_count),
            )
        try:
            yield
        finally:
            invitation.unlink(missing_ok=True)
