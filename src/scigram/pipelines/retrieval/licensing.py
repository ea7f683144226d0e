"""The licence gate for web images. It runs before the download."""

import logging
import re

import pandas as pd

from scigram.gates import reject
from scigram.pipelines.retrieval.options import DownloadOptions

logger = logging.getLogger(__name__)

# These allow redistribution, modification (labels are masked) and commercial use.
REUSABLE_LICENSES = ("cc0", "public-domain", "cc-by", "cc-by-sa")
MAX_LOGGED_LICENSES = 5
LICENSE_FIX = (
    "If you may use them, list their licences in `retrieval.download.licenses`, or set it to "
    "`any`, which also allows images with no stated licence. A URL list states licences in a "
    "`license` column."
)


def gate_licenses(results: pd.DataFrame, options: DownloadOptions) -> pd.DataFrame:
    """Return `results` with `license_not_allowed` in `rejected` where `options` excludes them."""
    is_rejected = ~_is_allowed(results["license"], options)
    if is_rejected.any():
        counts = results.loc[is_rejected, "license"].fillna("no stated licence").value_counts()
        logger.warning(
            "%s of %s web images are not downloaded because of their licence (%s). %s",
            f"{is_rejected.sum():,}",
            f"{len(results):,}",
            ", ".join(f"{name} {n:,}" for name, n in counts.head(MAX_LOGGED_LICENSES).items()),
            LICENSE_FIX,
        )
    return reject(results, {"license_not_allowed": is_rejected})


def _is_allowed(licenses: pd.Series, options: DownloadOptions) -> pd.Series:
    if options.licenses == "any":
        return pd.Series(True, licenses.index)
    names = options.licenses if isinstance(options.licenses, list) else REUSABLE_LICENSES
    alternatives = "|".join(_normalize_name(name) for name in names)
    # A version, with any jurisdiction, may follow. "CC BY" must not match "CC BY-NC".
    pattern = re.compile(rf"({alternatives})( \d.*)?")
    stated_names = licenses.dropna().unique()
    allowed_names = [name for name in stated_names if pattern.fullmatch(_normalize_name(name))]
    return licenses.isin(allowed_names)


def _normalize_name(name: str) -> str:
    return " ".join(re.findall(r"[a-z0-9]+", name.lower()))
