"""The files that `scigram init` generates, by path."""

PACKAGE_DIRECTORY = "src/my_project"

PYPROJECT = """\
[project]
name = "my-scigram-project"
version = "0.1.0"

[tool.kedro]
package_name = "my_project"
project_name = "my_project"
kedro_init_version = "1.9.0"
source_dir = "src"
"""

SETTINGS = '''\
"""Kedro's project settings: those of scigram, with this project's hooks."""

from scigram import settings
from scigram.settings import *  # noqa: F403

from my_project.hooks import Hooks

HOOKS = (*settings.HOOKS, Hooks())
'''

HOOKS = '''\
"""This project's Kedro hooks."""


class Hooks:
    """Add methods that are decorated with `kedro.framework.hooks.hook_impl`."""
'''

SERVICES = '''\
"""This project's services: subclasses of `scigram.services.base.Service`.

A catalog entry of the type `scigram.datasets.ServiceDataset` names one as
`service: my_project.services.CLASS`.
"""
'''

PIPELINES = '''\
"""This project's pipelines. `kedro pipeline create NAME` adds one."""
'''

PIPELINE_REGISTRY = '''\
"""The pipelines of scigram, and those in my_project/pipelines."""

from importlib import import_module
from pkgutil import iter_modules

from kedro.pipeline import Pipeline
from scigram import pipeline_registry

from my_project import pipelines


def register_pipelines() -> dict[str, Pipeline]:
    """Return all pipelines by name. A plain `kedro run` includes this project's."""
    registered = pipeline_registry.register_pipelines()
    for module in iter_modules(pipelines.__path__):
        if module.name in registered:
            raise ValueError(f"scigram already has a pipeline `{module.name}`. Rename yours.")
        pipeline = import_module(f"{pipelines.__name__}.{module.name}").create_pipeline()
        registered[module.name] = pipeline
        registered["__default__"] += pipeline
    return registered
'''

GENERATED_FILES = {
    "pyproject.toml": PYPROJECT,
    ".telemetry": "consent: false\n",
    ".gitignore": (
        "/conf/local/*\n!.gitkeep\n/data/*\n!/data/01_raw/\n/build/\n/dist/\n__pycache__/\n"
    ),
    "conf/local/.gitkeep": "",
    f"{PACKAGE_DIRECTORY}/__init__.py": "",
    f"{PACKAGE_DIRECTORY}/settings.py": SETTINGS,
    f"{PACKAGE_DIRECTORY}/hooks.py": HOOKS,
    f"{PACKAGE_DIRECTORY}/services.py": SERVICES,
    f"{PACKAGE_DIRECTORY}/pipeline_registry.py": PIPELINE_REGISTRY,
    f"{PACKAGE_DIRECTORY}/pipelines/__init__.py": PIPELINES,
}
