"""A supervised subprocess, which is terminated with its descendants when its parent exits.

A killed parent cannot clean up, so a supervisor process does: this file, run as a script.
"""

import os
import select
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import psutil

GRACE_SECONDS = 10  # between SIGTERM and SIGKILL
POLL_INTERVAL_SECONDS = 0.5


@contextmanager
def start_supervised_process(
    command: Sequence[str], **popen_arguments: Any
) -> Iterator[subprocess.Popen]:
    """Start `command`. It is terminated when the block ends, or this process exits or is killed."""
    # Separate sessions shield both from Ctrl-C and from signals to this process group.
    with (
        subprocess.Popen(command, start_new_session=True, **popen_arguments) as child,
        subprocess.Popen(
            [sys.executable, "-P", __file__, str(os.getpid()), str(child.pid)],
            stdin=subprocess.PIPE,
            start_new_session=True,
        ) as supervisor,
    ):
        try:
            yield child
        finally:
            supervisor.communicate(b"stop")


def _track_descendants(parent_pid: int, child: int) -> set[psutil.Process]:
    """Wait until the parent requests a stop or exits. Return the child and its descendants.

    They are recorded as they appear, since torchrun's workers leave the child's process group and
    cannot be traced once the child has crashed.
    """
    processes: set[psutil.Process] = set()
    with suppress(psutil.NoSuchProcess):
        leader = psutil.Process(child)
        processes.add(leader)
        is_stopping = False
        while not is_stopping:
            readable, _, _ = select.select([sys.stdin], [], [], POLL_INTERVAL_SECONDS)
            is_stopping = bool(readable) or os.getppid() != parent_pid
            with suppress(psutil.NoSuchProcess):
                processes = {*filter(_is_alive, processes), *leader.children(recursive=True)}
    return processes


def _terminate_processes(process_group: int, processes: set[psutil.Process]) -> None:
    for signal_number in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process_group, signal_number)
        for process in processes:
            with suppress(psutil.NoSuchProcess, ProcessLookupError):
                if os.getpgid(process.pid) != process_group:
                    process.send_signal(signal_number)
        deadline = time.monotonic() + GRACE_SECONDS
        while any(map(_is_alive, processes)) and time.monotonic() < deadline:
            time.sleep(0.02)


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


if __name__ == "__main__":
    parent_id, child_id = map(int, sys.argv[1:])
    _terminate_processes(child_id, _track_descendants(parent_id, child_id))
