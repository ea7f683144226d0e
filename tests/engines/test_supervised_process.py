import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from scigram.core.supervised_process import POLL_INTERVAL_SECONDS, start_supervised_process

# Starts one worker in its own group and one outside it, as torchrun does, and prints the PIDs.
LAUNCHER = """
import os, subprocess, time
workers = [subprocess.Popen(["sleep", "60"], start_new_session=apart) for apart in (False, True)]
print(os.getpid(), *(worker.pid for worker in workers), flush=True)
time.sleep(60)
"""
PARENT = f"""
import sys
from scigram.core.supervised_process import start_supervised_process
with start_supervised_process([sys.executable, "-c", {LAUNCHER!r}]) as child:
    child.wait()
"""


def read_process_tree(process):
    return [psutil.Process(int(pid)) for pid in process.stdout.readline().split()]


def find_survivors(processes, timeout=0):
    def is_alive(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    deadline = time.monotonic() + timeout
    while any(map(is_alive, processes)) and time.monotonic() < deadline:
        time.sleep(0.02)
    return list(filter(is_alive, processes))


def test_process_tree_is_terminated_on_context_exit():
    with start_supervised_process(
        [sys.executable, "-c", LAUNCHER], stdout=subprocess.PIPE
    ) as child:
        processes = read_process_tree(child)
        assert len(find_survivors(processes)) == 3
    assert not find_survivors(processes)


def test_finished_subprocess_keeps_its_exit_code():
    with start_supervised_process([sys.executable, "-c", "raise SystemExit(3)"]) as child:
        child.wait()
    assert child.returncode == 3


def test_workers_of_crashed_subprocess_are_terminated():
    with start_supervised_process(
        [sys.executable, "-c", LAUNCHER], stdout=subprocess.PIPE
    ) as child:
        processes = read_process_tree(child)
        time.sleep(4 * POLL_INTERVAL_SECONDS)
        child.kill()
        child.wait()
    assert not find_survivors(processes)


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
def test_process_tree_is_terminated_when_parent_is_killed(number):
    with subprocess.Popen(
        [sys.executable, "-c", PARENT],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as parent:
        processes = read_process_tree(parent)
        os.killpg(parent.pid, number)
    assert len(processes) == 3
    assert not find_survivors(processes, timeout=20)
