"""`scigram usage`"""

from typing import Any

import click

from scigram.cli.printing import print_table
from scigram.cli.project import env_option, open_project, params_option

GROUPS = {"stage": ["stage"], "node": ["stage", "node"], "run": ["run", "stage"]}
AMOUNTS = ["seconds", "requests", "journalled", "prompt_tokens", "reply_tokens"]


@click.command()
@click.option("--by", type=click.Choice(list(GROUPS)), default="stage", show_default=True)
@env_option
@params_option
def usage(by: str, env: str | None, params: dict[str, Any]) -> None:
    """Show the time, requests and tokens that all runs and pilot runs have used so far."""
    from scigram.runs.locking import refresh_working_copy
    from scigram.runs.usage import read_usage

    with open_project(env, params) as context:
        settings = context.config_loader["globals"]
        refresh_working_copy(settings)
    data_root = settings["data_root"]
    totals, names = read_usage(data_root, GROUPS[by]), GROUPS[by]
    if totals.empty:
        click.echo(f"No usage is recorded in {data_root}.")
        return
    rows = [[*row[names], *map("{:,.0f}".format, row[AMOUNTS])] for _, row in totals.iterrows()]
    total = ["total", *[""] * len(names[1:]), *map("{:,.0f}".format, totals[AMOUNTS].sum())]
    print_table(names, [amount.replace("_", " ") for amount in AMOUNTS], [*rows, total])
