"""The options that the subcommands share with `kedro run`, and the project that they open."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import click
from kedro.framework.cli.project import run
from kedro.framework.cli.utils import split_string
from kedro.framework.project import settings
from kedro.framework.startup import bootstrap_project
from kedro.utils import find_kedro_project

from scigram.core.errors import UserError

env_option = click.option("--env", "-e", help="The configuration environment, as in `kedro run`.")
params_option = click.option(
    "--params",
    type=click.UNPROCESSED,
    default="",
    callback=next(option.callback for option in run.params if option.name == "params"),
    metavar="KEY=VALUE,...",
    help="Settings such as data_root=DIR, as in `kedro run`.",
)
pipelines_option = click.option(
    "--pipelines",
    "--pipeline",
    "-p",
    default="",
    callback=split_string,
    help="Pipelines, with commas between, as in `kedro run`.",
)


@contextmanager
def open_project(env: str | None, params: dict[str, Any], locked: bool = False) -> Iterator[Any]:
    """Yield the context of the project that contains the current directory."""
    from scigram.runs.locking import lock_data_root
    from scigram.runs.session import translate_errors

    project_path = find_kedro_project(Path.cwd())
    if project_path is None:
        raise UserError("There is no project here. Change to the directory that holds conf/.")
    bootstrap_project(project_path)
    session = settings.SESSION_CLASS.create(project_path, env=env, runtime_params=params)
    with translate_errors(), session:
        context = session.load_context()
        with lock_data_root(context.config_loader["globals"]) if locked else nullcontext():
            yield context
