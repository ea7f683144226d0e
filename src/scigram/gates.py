"""A gate never deletes: it writes a reason into `rejected`, which is null for kept rows."""

from collections.abc import Mapping
from typing import Any

import pandas as pd


def reject(table: pd.DataFrame, reasons: Mapping[str, Any]) -> pd.DataFrame:
    """Give each row that is still kept the first reason whose boolean mask holds for it."""
    empty = pd.Series(None, index=table.index, dtype="str")
    rejected = table["rejected"].astype("str") if "rejected" in table else empty
    for reason, mask in reasons.items():
        rejected = rejected.mask(rejected.isna() & pd.Series(mask, table.index, bool), reason)
    return table.assign(rejected=rejected)


def kept(table: pd.DataFrame) -> pd.DataFrame:
    return table[table["rejected"].isna()]
