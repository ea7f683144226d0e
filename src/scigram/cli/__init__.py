"""The `scigram` command. Each subcommand has a file of its own, and imports its work only when it
runs, as `--help` and every `kedro` command import them all.
"""

import click
from kedro.framework.cli.project import run

from scigram import __version__
from scigram.cli.compare import compare
from scigram.cli.init import init
from scigram.cli.lineage import lineage
from scigram.cli.plan import plan
from scigram.cli.prune import prune
from scigram.cli.usage import usage


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def main() -> None:
    """Create a project, estimate a run's cost, compare runs, show lineage and usage, and prune."""


main.add_command(compare)
main.add_command(init)
main.add_command(lineage)
main.add_command(plan)
main.add_command(prune)
main.add_command(usage)

# Kedro takes a project's own commands from here: `cli` for `kedro`, `run` for a packaged project.
cli = click.Group()
__all__ = ["cli", "main", "run"]
