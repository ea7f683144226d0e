"""The test split of real figures, which depends only on each figure and its near-duplicates."""

import logging

import pandas as pd

from scigram.core.hashing import compute_digest
from scigram.images.copies import find_copies
from scigram.pipelines.synthesis.options import HeldOutFraction
from scigram.protocols.models import ImageEncoder, ImageStore

logger = logging.getLogger(__name__)

LOCAL_ORIGINS = ("curriculum", "collection")


def hold_out_diagrams(
    diagrams: pd.DataFrame,
    images: pd.DataFrame,
    benchmark_questions: pd.DataFrame,
    store: ImageStore,
    encoder: ImageEncoder,
    fraction: HeldOutFraction,
) -> pd.DataFrame:
    """Return the diagrams of the test split, or none if there are `benchmark_questions`.

    Near-duplicates form a cluster, which is held out with probability `fraction`, by a hash of its
    lowest SHA-256. Rejected local `images` count as members, so that no gate changes a cluster.
    """
    if len(benchmark_questions) or not fraction or diagrams.empty:
        return pd.DataFrame({"sha256": []}, dtype="str")
    is_member = images["origin"].isin(LOCAL_ORIGINS) & images["kind"].notna()
    members = {*diagrams["sha256"], *images.loc[is_member, "sha256"]}
    clusters = _find_clusters(find_copies(members, members, store, encoder))
    drawn = set[str]().union(
        *(cluster for cluster in clusters if _hash_cluster(cluster) < fraction)
    )
    held_out = sorted(drawn.intersection(diagrams["sha256"]))
    _log_split(len(held_out), len(diagrams))
    return pd.DataFrame({"sha256": held_out}, dtype="str")


def _find_clusters(copies: pd.DataFrame) -> list[set[str]]:
    """Return the connected components of the pairs in `copies`."""
    import networkx  # lazy: every command imports this module

    graph = networkx.Graph(zip(copies["sha256"], copies["reference"], strict=True))
    return list(networkx.connected_components(graph))


def _hash_cluster(cluster: set[str]) -> float:
    """Return a number in [0, 1), whose distribution is uniform for a cluster of any size."""
    return int(compute_digest("split", min(cluster))[:8], 16) / 16**8


def _log_split(held_out_count: int, diagram_count: int) -> None:
    fix = "Change `synthesis.held_out_share`, or set `benchmark` to your own test questions."
    if not held_out_count:
        logger.warning("None of the %d figures is held out for scoring. %s", diagram_count, fix)
    elif held_out_count == diagram_count:
        logger.warning("All %d figures are held out, so none is trained on. %s", diagram_count, fix)
    else:
        logger.info("Figures held out for the test: %d of %d", held_out_count, diagram_count)
