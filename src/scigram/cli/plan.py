"""`scigram plan`"""

import time
from pathlib import Path
from typing import Any

import click

from scigram.cli.project import env_option, open_project, params_option, pipelines_option


@click.command()
@click.option(
    "--trial-size",
    type=click.FloatRange(min=0),
    default=1,
    show_default=True,
    help="Scales the pilot run. With 0 it sends no request, and the estimate is incomplete.",
)
@pipelines_option
@env_option
@params_option
def plan(trial_size: float, pipelines: list[str], env: str | None, params: dict[str, Any]) -> None:
    """Estimate the remaining cost of `kedro run` with these settings.

    A small pilot run measures the rates. It uses the real models and web sources, and journals
    their results, but saves no table.
    """
    from scigram.cli.plan_output import print_estimate
    from scigram.runs.estimation.estimator import estimate_run_cost
    from scigram.runs.session import collect_all_nodes, select_pipelines

    start_time = time.monotonic()
    with open_project(env, params, locked=True) as context:
        data_root = Path(context.config_loader["globals"]["data_root"])
        catalog = context.catalog
        estimate = estimate_run_cost(
            select_pipelines(pipelines), collect_all_nodes(), catalog, data_root, trial_size
        )
    print_estimate(estimate, time.monotonic() - start_time)
