"""The peers that benchmarks run beside, each installed in an environment of its own."""

import subprocess
import sys
import sysconfig
import venv
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Peer:
    name: str
    installs: tuple[str, ...]  # the arguments of each `pip install`
    shares_packages: bool = False  # so that both sides are timed on one torch and transformers

    def ensure_installed(self, peers: Path) -> Path:
        """Install the peer under `peers` if necessary, and return the path of its Python."""
        directory = peers / self.name
        python, marker_file = directory / "bin/python", directory / "installed"
        if not marker_file.exists():
            print(f"Installing {self.name} in {directory}", file=sys.stderr)
            venv.create(directory, with_pip=True, symlinks=True)
            if self.shares_packages:
                packages = Path(sysconfig.get_path("purelib", "venv", {"base": directory}))
                (packages / "scigram.pth").write_text(sysconfig.get_path("purelib"), "utf-8")
            for arguments in self.installs:
                pip = [python, "-m", "pip", "--disable-pip-version-check", "--quiet", "install"]
                subprocess.run([*pip, *arguments.split()], stdout=sys.stderr, check=True)
            marker_file.touch()
        return python


# Its own requirements would replace torch and transformers.
LMMS_EVAL = (
    "--no-deps lmms-eval==0.7.3",
    "--no-warn-conflicts av<16 datasets einops evaluate httpx jsonlines loguru numexpr openai "
    "pytablewriter qwen-vl-utils sacrebleu scikit-learn tenacity tiktoken zstandard",
)
# By the benchmark that takes it as `--peer PYTHON`.
PEERS = {
    "download": Peer("img2dataset", ("img2dataset==1.47.0",)),
    "evaluation_speed": Peer("lmms-eval", LMMS_EVAL, shares_packages=True),
    "papers": Peer("pymupdf4llm", ("pymupdf4llm==2.2",)),
    "training_speed": Peer("trl", ("trl==1.21.0",), shares_packages=True),
}
