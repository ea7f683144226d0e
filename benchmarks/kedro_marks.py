"""Kedro's command line, with hooks that write each step's end to the file that is named first."""

import json
import os
import resource
import sys
import time
from pathlib import Path

import psutil
from kedro.framework.cli import main
from kedro.framework.hooks import hook_impl

from scigram import settings
from scigram.runs.stages import get_stage

RSS_UNIT = 1 if sys.platform == "darwin" else 1024


class ResourceUsageHooks:
    def __init__(self, file):
        self.file, self.step, self.saved = file, ("start-up", "start-up"), None

    @hook_impl
    def before_dataset_loaded(self, node):
        if (step := (get_stage(node), node.short_name)) != self.step:
            self.write_sample(self.sample_usage())
            self.step = step

    @hook_impl
    def after_dataset_saved(self):
        self.saved = self.sample_usage()

    def write_final_sample(self):
        if self.saved:
            self.write_sample(self.saved)
            self.step = ("report", "report")
        self.write_sample(self.sample_usage())

    def sample_usage(self):
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * RSS_UNIT
        now = psutil.Process().memory_info().rss
        return {"time": time.time(), "cpu": sum(os.times()[:4]), "peak": peak, "now": now}

    def write_sample(self, sample):
        stage, step = self.step
        print(json.dumps({"stage": stage, "step": step, **sample}), file=self.file, flush=True)


if __name__ == "__main__":
    with Path(sys.argv.pop(1)).open("w") as file:
        settings.HOOKS += (sample_file := ResourceUsageHooks(file),)
        try:
            main()
        finally:
            sample_file.write_final_sample()
