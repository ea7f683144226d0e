"""`python -m scigram.trainer JOB.json`, or the same under `accelerate launch`."""

import logging
import sys
import traceback
from contextlib import suppress
from pathlib import Path

import torch

from scigram.core.errors import UserError
from scigram.core.files import write_atomically
from scigram.core.full_disk import translate_disk_full_errors
from scigram.trainer.job import ERROR_FILE, OUT_OF_MEMORY_ADVICE, Job
from scigram.trainer.loop import train_stage


def main(job_file: Path) -> int:
    """Train the job in `job_file`, and return the exit status."""
    job = Job.model_validate_json(job_file.read_bytes())
    try:
        with translate_disk_full_errors(job.data_root):
            train_stage(job)
    except Exception as error:
        # The parent reports the first failure. Those of other ranks are consequences.
        error_path = job.workspace / ERROR_FILE
        if not error_path.exists():
            with suppress(OSError), write_atomically(error_path) as staging_path:
                staging_path.write_text(_format_error(error), encoding="utf-8")
        return 1
    return 0


def _format_error(error: Exception) -> str:
    """Return the message that the parent process shows for `error`."""
    if isinstance(error, UserError):
        return error.message
    # Torch's CPU allocator raises a plain RuntimeError.
    if isinstance(error, torch.OutOfMemoryError | MemoryError) or "allocate memory" in str(error):
        return f"Memory ran out. {OUT_OF_MEMORY_ADVICE}"
    traceback.print_exc()
    return f"{type(error).__name__}: {error}\nThe same command resumes from the last checkpoint."


if __name__ == "__main__":
    logging.basicConfig(format="%(message)s")
    logging.getLogger("scigram.trainer").setLevel(logging.INFO)
    sys.exit(main(Path(sys.argv[1])))
