"""A synchronous TensorBoard writer.

Torch's writer uses a thread, so it shows a step minutes late and a full disk as a traceback.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.summary.writer.record_writer import RecordWriter


@contextmanager
def open_tensorboard_writer(directory: Path, first_step: int) -> Iterator[Callable[..., None]]:
    """Yield a function that writes a step's scalars. Old events from `first_step` are purged."""

    def write_event(**fields: Any) -> None:
        RecordWriter(file).write(Event(wall_time=time.time(), **fields).SerializeToString())
        file.flush()

    def write_scalars(step: int, **scalars: float) -> None:
        values = [{"tag": name, "simple_value": value} for name, value in scalars.items()]
        write_event(step=step, summary={"value": values})

    directory.mkdir(parents=True, exist_ok=True)
    with (directory / f"events.out.tfevents.{time.time():.6f}").open("wb") as file:
        write_event(file_version="brain.Event:2")
        write_event(step=first_step, session_log={"status": "START"})
        yield write_scalars
