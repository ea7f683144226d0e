"""A copy of the project in a temporary directory, run through the real command line."""

import os
import shutil
import subprocess
import sys

import pandas as pd
import yaml
from fork_server import IMPORT_TIME_PREFIXES, PYTHONPATH, ROOT, ForkedProcess
from omegaconf import OmegaConf

SAMPLE = ROOT / "data/01_raw/sample"
SMALL_BUDGET = {"diagram_count": 6, "held_out_fraction": 0.9, "max_held_out_images": 2}


class Project:
    uses_fork_server = False  # True skips the imports of each command, which is then offline

    def __init__(self, directory):
        self.directory, self.data = directory, directory / "data"
        shutil.copytree(ROOT / "conf", directory / "conf", ignore=shutil.ignore_patterns("local"))
        (directory / "conf/local").mkdir()
        for name in ("pyproject.toml", ".telemetry"):
            shutil.copy(ROOT / name, directory)
        (directory / "src").mkdir()  # Kedro requires it, though the package is elsewhere
        self.set_defaults("relations", synthetic_diagrams=SMALL_BUDGET)

    def set_defaults(self, stage, **blocks):
        """Change parameters in conf/base, since tests replace conf/local/parameters.yml."""
        file = self.directory / f"conf/base/parameters_{stage}.yml"
        file.write_text(OmegaConf.to_yaml(OmegaConf.merge(OmegaConf.load(file), blocks)))

    def configure(self, name, values):
        (self.directory / f"conf/local/{name}.yml").write_text(yaml.safe_dump(values))

    def run_kedro(self, *arguments, **environment):
        return self.run_module("kedro", *arguments, **environment)

    def run_module(self, module, *arguments, **environment):
        """Run `module`, in a new interpreter if `environment` has a variable read at import."""
        if self.uses_fork_server and not any(
            name.startswith(IMPORT_TIME_PREFIXES) for name in environment
        ):
            return self.start(module, *arguments, **environment).finish()
        return subprocess.run(
            [sys.executable, "-m", module, *arguments],
            cwd=self.directory,
            env=self.build_environment(environment),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def start(self, module, *arguments, **environment):
        return ForkedProcess(
            [module, *map(str, arguments)], self.directory, self.build_environment(environment)
        )

    def build_environment(self, environment):
        """Return the environment variables of the next command."""
        return {**os.environ, "PYTHONPATH": PYTHONPATH, **environment}

    def run(self, *arguments, **environment):
        result = self.run_kedro("run", *arguments, **environment)
        assert result.returncode == 0, result.stdout
        return result.stdout

    def list_table_versions(self, name):
        return sorted(self.data.glob(f"0*/{name}.parquet/[!.]*/{name}.parquet"))

    def read_table(self, name):
        return pd.read_parquet(self.list_table_versions(name)[-1])
