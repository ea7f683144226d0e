"""`scigram lineage`"""

from typing import TYPE_CHECKING, Any

import click
import yaml

from scigram.cli.project import env_option, open_project, params_option

if TYPE_CHECKING:
    from scigram.runs.lineage import SavedVersion


@click.command()
@click.argument("table")
@click.option("--version", help="A version of TABLE. The default is the newest.")
@click.option("--versions", "list_versions", is_flag=True, help="List the versions of TABLE.")
@click.option("--upstream/--no-upstream", default=True, help="Also explain its inputs.")
@env_option
@params_option
def lineage(
    table: str,
    version: str | None,
    list_versions: bool,
    upstream: bool,
    env: str | None,
    params: dict[str, Any],
) -> None:
    """Show the input versions, options, prompts and models that made TABLE, as YAML."""
    from scigram.runs.lineage import History

    with open_project(env, params) as context:
        history = History(context.catalog)
        start = history.find_version(table, version)
        if list_versions:
            click.echo("\n".join(history.list_versions(table)))
            return
        for saved in history.iterate_upstream([start]) if upstream else [start]:
            click.echo(
                yaml.dump([_describe_version(saved)], Dumper=_BlockStyleDumper, **_DUMP_OPTIONS)
            )


def _describe_version(saved: SavedVersion) -> dict[str, Any]:
    entry: dict[str, Any] = {"name": saved.name, "version": saved.version}
    if saved.lineage is None:
        return entry | {"note": "this version has been deleted"}
    entry |= {"rows": saved.lineage.rows, "edit_of": saved.lineage.edit_of, "inputs": saved.inputs}
    if origin := saved.lineage.origin:
        entry |= origin.model_dump(exclude={"versions"})
    elif saved.lineage.made_from:
        entry["note"] = "saved before scigram recorded options and models"
    else:
        entry["note"] = "saved by hand"
    return {key: value for key, value in entry.items() if value not in (None, {})}


class _BlockStyleDumper(yaml.SafeDumper):
    """Writes a multi-line string, such as a prompt, as a literal block."""

    def represent_text(self, text: str) -> yaml.Node:
        return self.represent_scalar("tag:yaml.org,2002:str", text, "|" if "\n" in text else None)


_BlockStyleDumper.add_representer(str, _BlockStyleDumper.represent_text)
_DUMP_OPTIONS: dict[str, Any] = {"sort_keys": False, "allow_unicode": True, "width": 100}
