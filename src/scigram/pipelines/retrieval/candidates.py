"""The table of candidate images, from both the local collection and the web."""

import pandas as pd

COLUMN_TYPES = {
    "url": "str",
    "origin": "str",  # curriculum, collection, list or search
    "page": "str",
    "license": "str",
    "author": "str",
    "title": "str",
    "caption": "str",
    "alt": "str",
    "topic_id": "Int64",
    "sha256": "str",
    "width": "Int64",
    "height": "Int64",
    "phash": "UInt64",
    "rejected": "str",
}
USER_ORIGINS = ("curriculum", "list")


def to_candidate_table(table: pd.DataFrame) -> pd.DataFrame:
    """Return `table` with exactly the columns and types in COLUMN_TYPES."""
    table = table.assign(**{column: None for column in COLUMN_TYPES if column not in table})
    defaults = dict.fromkeys(("title", "caption", "alt"), "")
    return table[list(COLUMN_TYPES)].astype(COLUMN_TYPES).fillna(defaults).reset_index(drop=True)


def gather_candidates(collection: pd.DataFrame, downloads: pd.DataFrame) -> pd.DataFrame:
    """Return the local images and the downloaded images as one table."""
    return pd.concat([collection, downloads], ignore_index=True)
