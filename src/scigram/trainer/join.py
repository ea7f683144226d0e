"""`python -m scigram.trainer.join DATA_ROOT MACHINE_RANK`, on each machine but the first.

It joins every stage that `kedro run` starts on the first machine, until it is stopped.
"""

import time
from pathlib import Path

import click

from scigram.core.supervised_process import start_supervised_process
from scigram.trainer.launch import LAUNCH_FILE, Launch, build_environment

POLL_INTERVAL_SECONDS = 0.5


@click.command(help=__doc__)
@click.argument("data_root", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("machine_rank", type=click.IntRange(min=1))
def join_training(data_root: Path, machine_rank: int) -> None:
    click.echo(f"Waiting for a stage to start in {data_root}. Ctrl-C stops.")
    launch = None
    while True:
        if launch is None:
            launch = _wait_for_next_launch(data_root, launch)
        else:
            with start_supervised_process(
                launch.build_command(machine_rank), env=build_environment()
            ):
                launch = _wait_for_next_launch(data_root, launch)


def _wait_for_next_launch(data_root: Path, current: Launch | None) -> Launch | None:
    """Return the launch in INVITATION_FILE, or None, once it differs from `current`."""
    while True:
        try:
            launch = Launch.model_validate_json((data_root / LAUNCH_FILE).read_bytes())
        except FileNotFoundError:
            launch = None
        if launch != current:
            return launch
        time.sleep(POLL_INTERVAL_SECONDS)


if __name__ == "__main__":
    join_training()
