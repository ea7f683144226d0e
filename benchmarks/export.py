"""Time and peak memory of an export of the paper's size. DATA_DIR is not needed.

The text has a realistic length; the images are 8 pixels wide, so their bytes are not measured.
"""

import argparse
import resource
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image
from results import report

from scigram.datasets import ExportDataset
from scigram.images.decoding import encode_png
from scigram.pipelines.synthesis.release import assemble_release
from scigram.services.image_store import ImageStore

IMAGES = 255_000
# Subset, kind, rows, and the characters of a prompt and of a response.
SUBSETS = [
    ("align", "caption", 600_000, 40, 700),
    ("vit", "generated", 750_000, 300, 15),
    ("m3", "scienceqa", 50_000, 1_500, 15),
]
TARGET_GB = 6


def make_diagrams(count: int, store: ImageStore) -> pd.DataFrame:
    images = (Image.new("RGB", (8, 8), number) for number in range(count))
    sha256 = pd.Series([store.put(encode_png(image)) for image in images])
    url = "https://example.org/" + sha256
    return pd.DataFrame({"sha256": sha256, "url": url, "page": url}).assign(
        license="cc0", author="A"
    )


def make_instructions(diagrams: pd.DataFrame, scale: float) -> pd.DataFrame:
    tables = []
    for subset, kind, rows, prompt_length, response_length in SUBSETS:
        indexes = np.linspace(0, len(diagrams) - 1, int(rows * scale), dtype=int)
        image = diagrams["sha256"].take(indexes).reset_index(drop=True)
        name = subset + image.index.astype("str")
        columns = {"instruction_id": name, "subset": subset, "kind": kind, "masks": None}
        columns |= {
            "diagram": image,
            "image": image,
            "split": np.where(indexes % 50, "train", "test"),
        }
        columns |= {
            "prompt": name.str.ljust(prompt_length, "p"),
            "reply": name.str.ljust(response_length, "r"),
        }
        tables.append(pd.DataFrame(columns, dtype="str"))
    return pd.concat(tables, ignore_index=True)


def get_peak_memory_gb() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_dir", nargs="?")
    parser.add_argument("--scale", type=float, default=1.0)
    scale = parser.parse_args().scale
    with tempfile.TemporaryDirectory() as root:
        diagrams = make_diagrams(int(IMAGES * scale), ImageStore(data_root=Path(root)))
        instructions = make_instructions(diagrams, scale)
        initial_memory_gb, start = get_peak_memory_gb(), time.perf_counter()
        ExportDataset(f"{root}/export", root).save(assemble_release(instructions, diagrams, {}, {}))
        seconds = time.perf_counter() - start
        report(
            f"Exporting {len(instructions):,} instructions on {len(diagrams):,} images",
            f"{seconds:.0f} s, {get_peak_memory_gb():.2f} GB ({initial_memory_gb:.2f} GB before)",
            target=f"< {TARGET_GB} GB",
        )


if __name__ == "__main__":
    main()
