"""Rewrite requirements.lock with the latest releases that pyproject.toml allows.

vLLM requires older releases of a few packages, such as torch. Each of those gets a range, so an
install takes the latest release without the `vllm` extra, and vLLM's release with it.
"""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
EXTRAS = ["dev", "notebooks"]
HEADER = "# Constraints, written by `make lock`. A range starts at the release that vLLM needs.\n"


def resolve_versions(uv: str, extras: list[str]) -> dict[str, str]:
    """Return the version of each package that the project needs with `extras`."""
    command = [uv, "pip", "compile", "pyproject.toml", "--refresh", "--no-header", "--no-annotate"]
    command += ["--python", sys.executable, *(f"--extra={extra}" for extra in extras)]
    result = subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True)
    return dict(line.split("==") for line in result.stdout.splitlines())


def format_constraint(package: str, latest: str, with_vllm: str) -> str:
    if latest == with_vllm:
        return f"{package}=={latest}\n"
    return f"{package}>={with_vllm},<={latest}\n"


def write_lock_file(uv: str) -> None:
    default_versions = resolve_versions(uv, EXTRAS)
    vllm_versions = resolve_versions(uv, [*EXTRAS, "vllm"])
    lines = [
        format_constraint(package, version, vllm_versions.get(package, version))
        for package, version in sorted((vllm_versions | default_versions).items())
    ]
    (ROOT / "requirements.lock").write_text(HEADER + "".join(lines), encoding="utf-8")


if __name__ == "__main__":
    write_lock_file(sys.argv[1])
