"""Collect the user's images: those in a directory, or else the curriculum's figures."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import PurePath
from typing import Any

import pandas as pd

from scigram.core.cost_drivers import CostDrivers
from scigram.core.limits import FileTooLargeError
from scigram.core.progress import create_progress_bar
from scigram.core.threads import map_in_threads
from scigram.images.inspection import inspect_image
from scigram.pipelines.retrieval.candidates import to_candidate_table
from scigram.protocols.models import ImageStore

FIGURE_COLUMNS = ["topic_id", "caption", "alt"]

Row = dict[str, Any]


@CostDrivers(image_column="sha256")
def collect_images(
    figures: pd.DataFrame,
    figure_files: pd.DataFrame,
    directory_files: pd.DataFrame | None,
    store: ImageStore,
) -> pd.DataFrame:
    """Store the image directory's files, or else the curriculum's figures, and return a
    candidate row for each."""
    figures = _deduplicate_figures(figures)
    figures["has_file"] = figures["url"].isin(figure_files["url"])
    if directory_files is None:
        return _read_candidates(_store_figure, figures.assign(origin="curriculum"), store)
    files = _read_candidates(_store_file, directory_files, store).drop(columns=FIGURE_COLUMNS)
    files = files.join(_index_figures_by_hash(figures, store), on="sha256")
    origin = files["topic_id"].notna().map({True: "curriculum", False: "collection"})
    return to_candidate_table(files.assign(origin=origin))


def _deduplicate_figures(figures: pd.DataFrame) -> pd.DataFrame:
    """Return one row for each URL, preferring the first topic that gives the figure a caption."""
    captioned_first = figures.sort_values("caption", key=lambda text: text == "", kind="stable")
    return captioned_first.drop_duplicates("url").sort_index()


def _read_candidates(
    read: Callable[[Row, ImageStore], Row], table: pd.DataFrame, store: ImageStore
) -> pd.DataFrame:
    rows = map_in_threads(lambda row: row | read(row, store), table.to_dict("records"))
    rows = create_progress_bar("Reading pictures", "files", rows, total=len(table))
    # dtype=object: in a column with a missing value, pandas would round 64-bit hashes to floats.
    return to_candidate_table(pd.DataFrame(list(rows), dtype=object))


def _store_figure(figure: Row, store: ImageStore) -> Row:
    if isinstance(figure["data"], bytes):
        return _store_bytes(figure["data"], store)
    if figure["has_file"]:
        return _store_file(figure, store)
    return {"rejected": "remote_figure" if "://" in figure["url"] else "missing_file"}


def _store_file(file: Row, store: ImageStore) -> Row:
    try:
        data = store.fetch(file["url"])
    except FileTooLargeError:
        return {"rejected": "too_many_bytes"}
    except OSError:
        return {"rejected": "unreadable_file"}
    return {"title": PurePath(file["url"]).stem, **_store_bytes(data, store)}


def _store_bytes(data: bytes, store: ImageStore) -> Row:
    inspection = inspect_image(data)
    if inspection.rejected:
        return {"rejected": inspection.rejected}
    sizes = {"width": inspection.width, "height": inspection.height}
    return {"sha256": store.put(data), "phash": inspection.phash, **sizes}


def _index_figures_by_hash(figures: pd.DataFrame, store: ImageStore) -> pd.DataFrame:
    """Return FIGURE_COLUMNS indexed by SHA-256, to identify figures copied to the directory."""
    hashes = [_hash_figure(figure, store) for figure in figures.to_dict("records")]
    hashed = figures.assign(sha256=pd.array(hashes, "str")).dropna(subset="sha256")
    return hashed.drop_duplicates("sha256").set_index("sha256")[FIGURE_COLUMNS]


def _hash_figure(figure: Row, store: ImageStore) -> str | None:
    with suppress(OSError):
        data = store.fetch(figure["url"]) if figure["has_file"] else figure["data"]
        return hashlib.sha256(data).hexdigest() if isinstance(data, bytes) else None
    return None
