"""Progress bars in a common style, and temporary suppression of log messages."""

import logging
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from tqdm import tqdm


def create_progress_bar(
    task: str, unit: str, items: Iterable[Any] | None = None, **counts: int
) -> tqdm:
    """Return a progress bar with a rate and the remaining time. It appears after two seconds."""
    return tqdm(
        items,
        desc=task,
        unit=f" {unit}",
        delay=2,
        smoothing=0,  # results arrive in bursts, so only the overall rate predicts anything
        mininterval=0.5 if sys.stderr.isatty() else 20,
        dynamic_ncols=True,
        **counts,
    )


@contextmanager
def suppress_logs(package: str) -> Iterator[None]:
    """Suppress the messages of `package` below the level ERROR inside the block."""
    logger = logging.getLogger(package)
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        logger.setLevel(level)
