"""The protocol of the service that only this stage uses."""

from collections.abc import Sequence
from typing import Protocol

import pandas as pd


class KindClassifier(Protocol):
    def classify(self, images: Sequence[str]) -> pd.DataFrame:
        """Return probabilities, with a row for each image and a column for each kind."""
        ...
