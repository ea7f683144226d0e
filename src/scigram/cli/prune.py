"""`scigram prune`"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from rich.filesize import decimal

from scigram.cli.printing import print_table
from scigram.cli.project import env_option, open_project, params_option
from scigram.core.disk import measure_disk_usage

if TYPE_CHECKING:
    from scigram.runs.pruning import PruningPlan


@click.command()
@click.option("--delete", is_flag=True, help="Delete. Without it, only show what would be deleted.")
@click.option(
    "--keep",
    "keep_count",
    type=click.IntRange(min=1),
    default=1,
    show_default=True,
    help="Versions of each table to keep, with the versions that they were made from.",
)
@click.option(
    "--unfinished",
    is_flag=True,
    help="Also what a stopped run would resume from, and old review samples with no ratings.",
)
@click.option("--list", "list_paths", is_flag=True, help="Show every path.")
@env_option
@params_option
def prune(
    delete: bool, keep_count: int, unfinished: bool, list_paths: bool, env: str | None, params: Any
) -> None:
    """Delete what scigram wrote, if it is unchanged and nothing refers to it."""
    from scigram.runs.pruning import delete_path, plan_pruning
    from scigram.runs.references import read_project_configuration
    from scigram.storage.mirror import allow_remote_deletion

    with open_project(env, params, locked=True) as context:
        data_root = Path(context.config_loader["globals"]["data_root"])
        catalog = context.catalog
        configuration = read_project_configuration(context.project_path, context.config_loader)
        plan = plan_pruning(catalog, data_root, configuration, keep_count, unfinished)
        if list_paths:
            _print_paths(plan)
        total_size = decimal(_print_totals(plan))
        unused_paths = [path for paths in plan.unused.values() for path in paths]
        if delete:
            for path in unused_paths:
                allow_remote_deletion(data_root, path)
                delete_path(path)
    if not unused_paths:
        click.echo("Nothing to prune.")
    elif delete:
        click.echo(f"Freed {total_size} in {data_root}.")
    else:
        click.echo(
            f"Dry run: nothing was deleted. Add --delete to free {total_size} in {data_root}."
        )


def _print_paths(plan: PruningPlan) -> None:
    for paths in plan.unused.values():
        click.echo("\n".join(map(str, paths)))
    for (_, reason), paths in plan.kept.items():
        click.echo("\n".join(f"Kept {path}: {reason}" for path in paths))


def _print_totals(plan: PruningPlan) -> int:
    """Print a table of the kept paths and one of the unused, and return the unused bytes."""
    if plan.kept:
        rows = (
            [kind, reason, f"{len(paths):,}", decimal(sum(map(measure_disk_usage, paths)))]
            for (kind, reason), paths in plan.kept.items()
        )
        print_table(["kept", "reason"], ["count", "size"], rows)
    sizes = {kind: sum(map(measure_disk_usage, paths)) for kind, paths in plan.unused.items()}
    if sizes:
        rows = ([kind, f"{len(plan.unused[kind]):,}", decimal(sizes[kind])] for kind in sizes)
        print_table(["unused"], ["count", "size"], rows)
    return sum(sizes.values())
