"""`python -m faults.fault_injector ACTION PATTERN N ARGS...` is `kedro run ARGS...` with a fault
at the Nth event that matches PATTERN. ACTION is a signal's name, or FILL for a full disk.

The events are `open PATH` for writing, `mkdir PATH`, `rename PATH`, and `compute TASK: KEYS`
between computing a batch and journalling it. EVENTS_FILE lists those that occurred.
"""

import os
import re
import resource
import runpy
import shutil
import signal
import sys
from pathlib import Path

EVENTS_FILE = "moments.txt"
RUN_SPECIFIC_TEXT = re.compile(r"\d{4}-\d\d-\d\dT[\d.]+?Z|\w{16}(?=\.partial)|\w{8}(?=\.old)")
BALLAST_FILE = "data/ballast"


class FaultInjector:
    def __init__(self, action, pattern, count):
        self.action, self.pattern, self.remaining_count = action, re.compile(pattern), int(count)
        self.event_log = Path(EVENTS_FILE).open("w", buffering=1)  # noqa: SIM115

    def handle_audit_event(self, event, arguments):
        if event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR):
            self.record_event(f"open {arguments[0]}")
        elif event == "os.mkdir":
            self.record_event(f"mkdir {arguments[0]}")
        elif event == "os.rename":
            self.record_event(f"rename {arguments[1]}")

    def record_batch(self, task, keys):
        self.record_event(f"compute {task}: {' '.join(sorted(keys))}")

    def record_event(self, description):
        if self.remaining_count <= 0:
            return
        description = RUN_SPECIFIC_TEXT.sub("", description)
        self.event_log.write(f"{description}\n")
        if self.pattern.match(description):
            self.remaining_count -= 1
            if self.remaining_count == 0 and self.action == "FILL":
                _fill_disk()
            elif self.remaining_count == 0:
                os.killpg(os.getpid(), getattr(signal, self.action))


def _fill_disk():
    if not os.path.ismount("data"):
        return resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
    with Path(BALLAST_FILE).open("wb") as ballast:
        os.posix_fallocate(ballast.fileno(), 0, shutil.disk_usage("data").free)


def _instrument_uncached_work(injector):
    from scigram.services import base
    from scigram.trainer.training_step import TrainingStep

    fulfil, step = base.compute_missing_results, TrainingStep.step

    def record_batches(order, work):
        for batch in fulfil(order, work):
            injector.record_batch(order.task, batch)
            yield batch

    def record_step(learner, batch):
        metrics = step(learner, batch)
        injector.record_batch("Training", [f"step-{metrics['step']}-loss-{metrics['loss']}"])
        return metrics

    base.compute_missing_results, TrainingStep.step = record_batches, record_step


if __name__ == "__main__":
    injector = FaultInjector(*sys.argv[1:4])
    _instrument_uncached_work(injector)
    sys.addaudithook(injector.handle_audit_event)
    sys.argv[1:4] = ["run"]
    runpy.run_module("kedro", run_name="__main__")
