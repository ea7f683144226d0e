"""`scigram compare`"""

from pathlib import Path
from typing import Any

import click

from scigram.cli.project import env_option, open_project, params_option


@click.command()
@click.argument("data_roots", nargs=-1, type=click.Path(True, file_okay=False, path_type=Path))
@env_option
@params_option
def compare(data_roots: tuple[Path, ...], env: str | None, params: dict[str, Any]) -> None:
    """Print one Markdown table of the gains of every experiment in DATA_ROOTS.

    Without DATA_ROOTS, the project's `data_root` is read.
    """
    from scigram.runs.comparison import format_comparison, read_experiments
    from scigram.runs.locking import refresh_working_copy

    if not data_roots:
        with open_project(env, params) as context:
            settings = context.config_loader["globals"]
            refresh_working_copy(settings)
        data_roots = (Path(settings["data_root"]),)
    click.echo(format_comparison(read_experiments(data_roots)), nl=False)
