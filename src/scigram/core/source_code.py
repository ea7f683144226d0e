"""Digests of code outside scigram, so that an edit of a user's service invalidates its results."""

import ast
import inspect
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import resolve_name
from pathlib import Path

from scigram.core.hashing import compute_digest

LIBRARY_DIRECTORIES = {"site-packages", "dist-packages"}
FRAMEWORK_PACKAGES = {"scigram", "pydantic", *sys.stdlib_module_names}


def compute_code_digest(service_class: type) -> str | None:
    """Return a digest of the user code behind `service_class`, or None if there is none.

    It covers the modules of the class and of its bases, and the user modules that they import.
    Comments, docstrings, formatting and file paths are excluded.
    """
    sources: dict[str, str] = {}
    for base in service_class.__mro__:
        package = get_top_package(base.__module__)
        if package in FRAMEWORK_PACKAGES:
            continue
        if path := getattr(sys.modules.get(base.__module__), "__file__", None):
            _collect_sources(base.__module__, Path(path), package, sources)
        else:
            sources[base.__qualname__] = _read_method_sources(base)
    return compute_digest(sorted(sources.values())) if sources else None


def _collect_sources(module: str, path: Path, own_package: str, sources: dict[str, str]) -> None:
    if module in sources or path.suffix != ".py" or not path.is_file():
        return
    package = module if path.name == "__init__.py" else module.rpartition(".")[0]
    sources[module], imports = _parse_module(path.read_bytes(), package)
    for name in imports:
        imported_package = get_top_package(name)
        if imported_package in FRAMEWORK_PACKAGES:
            continue
        imported_path = find_module_path(name, sys.path)
        if imported_path is None:
            continue
        if imported_package == own_package or LIBRARY_DIRECTORIES.isdisjoint(imported_path.parts):
            _collect_sources(name, imported_path, own_package, sources)


@cache
def _parse_module(source: bytes, package: str) -> tuple[str, list[str]]:
    """Return the normalised source, and each name that it may import as a module."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        can_have_docstring = isinstance(
            node, ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef
        )
        if can_have_docstring and ast.get_docstring(node) is not None:  # type: ignore[arg-type]
            del node.body[0]  # type: ignore[attr-defined]
    return ast.unparse(tree), list(list_imports(tree, package))


def list_imports(tree: ast.Module, package: str) -> Iterator[str]:
    """Yield each name in `tree` that may be an imported module. `package` contains the module."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            parent = resolve_name("." * node.level + (node.module or ""), package)
            yield parent
            yield from (f"{parent}.{alias.name}" for alias in node.names)


def find_module_path(name: str, search_path: list[str]) -> Path | None:
    """Return the file of module `name`. Unlike `find_spec`, this imports no parent package."""
    origin = None
    for part in name.split("."):
        spec = PathFinder.find_spec(part, search_path)
        if spec is None:
            return None
        search_path, origin = list(spec.submodule_search_locations or []), spec.origin
    return Path(origin) if origin else None


def _read_method_sources(service_class: type) -> str:
    """Return the methods of a class that has no module file, such as one in a notebook cell."""
    sources = []
    for member in vars(service_class).values():
        with suppress(OSError, TypeError):  # not a function, or its source is unavailable
            sources.append(inspect.getsource(getattr(member, "func", member)))
    return "".join(sources)


def get_top_package(module: str) -> str:
    return module.partition(".")[0]
