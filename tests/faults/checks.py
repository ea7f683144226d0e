"""Helpers that start a run with a fault, and inspect the project afterwards."""

import time
from contextlib import suppress

import pandas as pd
import psutil

from scigram.core.hashing import compute_file_digest


def start_with_fault(project, action, pattern, count, *arguments):
    return project.start("faults.fault_injector", action, pattern, count, *arguments)


def get_error_message(result):
    assert result.returncode == 1, result.stdout
    assert "Traceback" not in result.stdout and result.stdout.count("Error: ") == 1, result.stdout
    return result.stdout.partition("Error: ")[2]


def read_newest_tables(project):
    names = (directory.stem for directory in project.data.glob("0*/*.parquet"))
    return {name: project.read_table(name) for name in names}


def assert_same_tables(found, expected):
    assert found.keys() == expected.keys()
    for name, table in expected.items():
        pd.testing.assert_frame_equal(found[name], table, check_exact=True, obj=name)


def compute_file_digests(project, *patterns):
    """Return the digest of each file that matches `patterns`, except hidden staging files."""
    files = (file for pattern in patterns for file in project.data.glob(pattern) if file.is_file())
    names = {file.relative_to(project.data).as_posix(): file for file in files}
    return {name: compute_file_digest(file) for name, file in names.items() if "/." not in name}


def list_running_commands(project):
    """Return the command line of each running process whose working directory is the project."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.cwd() == str(project.directory.resolve()):
                found.append(" ".join(process.cmdline()))
    return found


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "The condition did not hold before the timeout."
        time.sleep(0.05)
