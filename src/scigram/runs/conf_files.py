"""The file system of conf/, with encoding detection and the limits of other input files."""

import io
from pathlib import Path
from typing import Any

import yaml
from fsspec.implementations.local import LocalFileSystem

from scigram.core.errors import UserError
from scigram.core.limits import check_yaml_depth
from scigram.readers.files import read_text


class ConfFiles(LocalFileSystem):
    """Replaces Kedro's, which reads only UTF-8 and does not name an invalid file."""

    def glob(self, path: str, *_: Any, **__: Any) -> list[str]:
        """Return the matches of `path`. Its existing directories, as "book [2]", are literal.

        Hidden files are omitted here, as Kedro would also omit links into a hidden directory.
        """
        directory = next(parent for parent in Path(path).parents if parent.is_dir())
        pattern = Path(path).relative_to(directory).as_posix()
        return [
            match.as_posix()
            for match in directory.glob(pattern)
            if not any(part.startswith(".") for part in match.relative_to(directory).parts)
        ]

    def open(self, path: str, *_: Any, **__: Any) -> io.BytesIO:
        text = read_text(Path(path))
        try:
            check_yaml_depth(text, Path(path))
            root = yaml.compose(text, Loader=yaml.CBaseLoader)
        except yaml.YAMLError as error:
            problem = " ".join(str(error).replace('in "<unicode string>",', "at").split())
            raise UserError(f"{path}: invalid YAML ({problem}). Fix the syntax error.") from error
        # OmegaConf would take `curriculum=book` for a key with no value, and the sample would run.
        if root and root.value and not isinstance(root, yaml.MappingNode):
            raise UserError(f"{path}: holds no settings. Write each as `key: value`.")
        return io.BytesIO(text.encode())
