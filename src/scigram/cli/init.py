"""`scigram init`"""

from pathlib import Path

import click

from scigram.cli.starter import GENERATED_FILES
from scigram.core.errors import UserError
from scigram.core.files import write_atomically

PACKAGE = Path(__file__).parents[1]
# The wheel has these in `starter/` (see pyproject.toml). A checkout has them at its root.
COPIED_DIRECTORIES = ("conf", "data/01_raw/sample", "notebooks")


@click.command()
@click.argument("directory", type=click.Path(file_okay=False, path_type=Path))
def init(directory: Path) -> None:
    """Create a project in DIRECTORY: configuration, sample, notebooks and a source package."""
    files = _read_starter_files() | {name: text.encode() for name, text in GENERATED_FILES.items()}
    if (directory / ".gitignore").exists():
        del files[".gitignore"]
    missing = {name: data for name, data in files.items() if not (directory / name).exists()}
    for name in sorted(files.keys() - missing.keys()):
        if (directory / name).is_dir() or (directory / name).read_bytes() != files[name]:
            message = f"{directory / name} exists and would be replaced. Name a new directory."
            raise UserError(message)
    try:
        for name, data in missing.items():
            with write_atomically(directory / name) as temporary_path:
                temporary_path.write_bytes(data)
    except OSError as error:
        raise UserError(f"Cannot write to {directory} ({error.strerror}).") from error
    click.echo(
        f"Created {directory}. In it, `kedro run` runs the sample. For your own book, create\n"
        "conf/local/globals.yml with its `curriculum: PATH` and `data_root: data/my-book`."
    )


def _read_starter_files() -> dict[str, bytes]:
    root = PACKAGE / "starter" if (PACKAGE / "starter").is_dir() else PACKAGE.parents[1]
    paths = (path for part in COPIED_DIRECTORIES for path in (root / part).rglob("*"))
    names = (path.relative_to(root).as_posix() for path in paths if path.is_file())
    return {
        name: (root / name).read_bytes()
        for name in names
        if not name.startswith("conf/local/") and "/." not in name
    }
