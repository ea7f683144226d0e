"""Report the images that were rejected as copies of test images, for manual review."""

import math
from typing import Any

import pandas as pd

from scigram.protocols.models import ImageStore

MAX_PLOTTED_PAIRS, PAIRS_PER_ROW = 24, 3


def list_test_copies(
    matches: pd.DataFrame, candidates: pd.DataFrame, questions: pd.DataFrame
) -> pd.DataFrame:
    """Return a row for each file and the test image that it matches, lowest `agreement` first."""
    first_questions = questions.drop_duplicates("image")[["image", "source", "question_id"]]
    pairs = candidates[["url", "sha256"]].merge(matches).rename(columns={"reference": "image"})
    pairs = pairs.merge(first_questions).rename(columns={"image": "test_image"})
    return pairs.sort_values("agreement", kind="stable", ignore_index=True)


def draw_test_copies(copies: pd.DataFrame, store: ImageStore) -> Any:
    """Return a figure of the least certain matches, each image beside its test image."""
    from matplotlib.figure import Figure

    plotted = copies.head(MAX_PLOTTED_PAIRS)
    row_count = math.ceil(len(plotted) / PAIRS_PER_ROW)
    figure = Figure(figsize=(4.4 * PAIRS_PER_ROW, 0.5 + 2 * row_count), layout="constrained")
    title = f"The {len(plotted)} least certain of {len(copies):,} matches with a test image"
    figure.suptitle(title if len(copies) else "No image was matched with a test image")
    for i, pair in enumerate(plotted.itertuples()):
        titles = (f"dropped, agreement {pair.agreement:.2f}", f"question {pair.question_id}")
        for side, sha256 in enumerate((pair.sha256, pair.test_image)):
            axes = figure.add_subplot(row_count, 2 * PAIRS_PER_ROW, 2 * i + side + 1)
            image = store.open(sha256)
            image.thumbnail((400, 400))
            axes.imshow(image)
            axes.set_title(titles[side], fontsize=8, parse_math=False)
            axes.set_axis_off()
    return figure
