"""Digests of the source files and package data that a function or a class depends on."""

import ast
import re
import sys
from collections.abc import Collection, Iterator
from pathlib import Path

from scigram.core.hashing import compute_digest, compute_file_digest
from scigram.core.source_code import (
    LIBRARY_DIRECTORIES,
    find_module_path,
    get_top_package,
    list_imports,
)

IMPORT_STATEMENT = re.compile(
    r"(?:^|[:;])[ \t]*((?:from [\w. ]+ )?import\b *(?:\([^)]*\)|(?:.*\\\n)*.*))", re.MULTILINE
)
# A dynamic import: "package.module" anywhere, or f"package.subpackage.{name}".
MODULE_LITERAL = re.compile(r"""["'](\w+(?:\.\w+)+(?=["'])|(?:\w+\.)+(?=\{))""")
IGNORED_DATA_FILE = re.compile(r"[.#].*|README.*|.*(~|\.py[ci]?)")


class ImportGraph:
    """The imports between modules. Each file is read once, so later edits are not seen.

    It follows imports into `own_packages`, wherever they are installed, and into any module outside
    site-packages. Imports inside functions count, and nothing is executed.
    """

    def __init__(self, own_packages: Collection[str]) -> None:
        self._own_packages = own_packages
        self._paths: dict[str, Path | None] = {}
        self._modules: dict[str, tuple[str, set[str]]] = {}  # digest and imported modules
        self._data_digests: dict[Path, str] = {}
        self._transitive_digests: dict[str, str] = {}

    def compute_digest(self, module: str) -> str:
        """Return a digest of `module`, of its transitive imports and of their package data."""
        if module not in self._transitive_digests:
            digests = {name: self._read_module(name)[0] for name in self.find_dependencies(module)}
            self._transitive_digests[module] = compute_digest(sorted(digests.items()))
        return self._transitive_digests[module]

    def find_dependencies(self, module: str) -> set[str]:
        """Return `module` and the modules that it imports, directly or not."""
        dependencies: set[str] = set()
        pending = {module}
        while pending:
            name = pending.pop()
            if self._is_tracked(name):
                dependencies.add(name)
                pending |= self._read_module(name)[1] - dependencies
        return dependencies

    def _is_tracked(self, module: str) -> bool:
        package = get_top_package(module)
        if package in sys.stdlib_module_names:
            return False
        if package not in self._own_packages and any(map(self._is_installed, (package, module))):
            return False
        return self._find_path(module) is not None

    def _is_installed(self, module: str) -> bool:
        path = self._find_path(module)
        return path is not None and not LIBRARY_DIRECTORIES.isdisjoint(path.parts)

    def _find_path(self, module: str) -> Path | None:
        if module not in self._paths:
            path = _find_source_path(module)
            is_source = path is not None and path.suffix == ".py" and path.is_file()
            self._paths[module] = path if is_source else None
        return self._paths[module]

    def _read_module(self, module: str) -> tuple[str, set[str]]:
        """Return the digest of `module` with its package data, and the names that it imports."""
        if module not in self._modules:
            path = self._find_path(module)
            assert path
            package = module if path.name == "__init__.py" else module.rpartition(".")[0]
            source = path.read_text(encoding="utf-8-sig", errors="backslashreplace")
            imports = {
                *list_imports(_parse_imports(source), package),
                *self._list_dynamic_imports(source, get_top_package(module)),
            }
            # A top-level module's directory may hold anything, such as the run's own outputs.
            data_digest = self._compute_data_digest(path.parent) if package else None
            self._modules[module] = compute_digest(source, data_digest), imports
        return self._modules[module]

    def _list_dynamic_imports(self, source: str, package: str) -> Iterator[str]:
        """Yield the modules of `package` that `source` names for `import_module` or `python -m`."""
        for name in MODULE_LITERAL.findall(source):
            if get_top_package(name) != package:
                continue
            if not name.endswith("."):
                yield from (name, f"{name}.__main__")
            elif path := self._find_path(name.removesuffix(".")):
                for entry in path.parent.iterdir():
                    yield name + entry.stem

    def _compute_data_digest(self, directory: Path) -> str:
        if directory not in self._data_digests:
            files = sorted(_list_data_files(directory))
            self._data_digests[directory] = compute_digest(
                [
                    (file.relative_to(directory).as_posix(), compute_file_digest(file))
                    for file in files
                ]
            )
        return self._data_digests[directory]


def _find_source_path(module: str) -> Path | None:
    if path := getattr(sys.modules.get(module), "__file__", None):
        return Path(path)
    # The directory of a package that was installed as editable may not be in `sys.path`.
    package_directories = getattr(sys.modules.get(get_top_package(module)), "__path__", ())
    search_path = [str(Path(directory).parent) for directory in package_directories]
    return find_module_path(module, search_path or sys.path)


def _parse_imports(source: str) -> ast.Module:
    """Return a tree with the imports of `source`. Parsing all of scigram would slow every run."""
    for text in ("\n".join(IMPORT_STATEMENT.findall(source)), source):
        try:
            return ast.parse(text)
        except SyntaxError:  # the pattern matched prose, or the module itself is invalid
            continue
    return ast.Module()


def _list_data_files(directory: Path) -> Iterator[Path]:
    """Yield the data files in `directory`, and in its subdirectories that contain no modules."""
    for path in directory.iterdir():
        if IGNORED_DATA_FILE.fullmatch(path.name) or path.name == "__pycache__":
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and not any(path.glob("*.py")):
            yield from _list_data_files(path)
