"""`kedro run` in a process of its own, with the time, CPU time and peak memory of each step.

A step includes loading its inputs and saving its outputs. Memory is that of the process and its
children together.
"""

import json
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil
from common import PROJECT

SAMPLE_SECONDS = 0.2
KEDRO = Path(__file__).with_name("kedro_marks.py")


def measure_run(data_root, params, *arguments):
    """Return a row for each step: `stage`, `step`, `seconds`, `cpu` (in seconds) and `gb`.

    Each of `params` is a "KEY=VALUE".
    """
    pairs = ",".join([f"data_root={data_root}", *params])
    with tempfile.NamedTemporaryFile() as sample_records:
        command = [sys.executable, KEDRO, sample_records.name, "run", "--params", pairs, *arguments]
        start, samples = time.time(), []
        process = psutil.Popen(command, cwd=PROJECT)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                processes = [process, *process.children(recursive=True)]
                samples.append((time.time(), sum(member.memory_info().rss for member in processes)))
            time.sleep(SAMPLE_SECONDS)
        if process.returncode:
            sys.exit(f"kedro run {' '.join(arguments)} ended with status {process.returncode}")
        return _build_node_costs([json.loads(line) for line in sample_records], start, samples)


def aggregate_costs(steps):
    return steps.agg({"seconds": "sum", "cpu": "sum", "gb": "max"})


def format_cost(cost):
    return f"{cost.seconds:,.0f} s ({cost.cpu:,.0f} s of CPU), {cost.gb:.1f} GB"


def _build_node_costs(sample_records, start, samples):
    rows, previous = [], {"time": start, "cpu": 0, "peak": 0}
    for sample_record in sample_records:
        sampled_sizes = [
            size
            for timestamp, size in samples
            if previous["time"] < timestamp <= sample_record["time"]
        ]
        record = (
            sample_record["peak"] if sample_record["peak"] > previous["peak"] else 0
        )  # samples may miss it
        durations = sample_record["time"] - previous["time"], sample_record["cpu"] - previous["cpu"]
        rows.append(
            (
                sample_record["stage"],
                sample_record["step"],
                *durations,
                max(sample_record["now"], record, *sampled_sizes) / 1e9,
            )
        )
        previous = sample_record
    return pd.DataFrame(rows, columns=["stage", "step", "seconds", "cpu", "gb"])
