"""The gates that need only the image: duplicates, image kind, and copies of test images."""

import pandas as pd

from scigram.core.errors import UserError, suggest_name
from scigram.gates import kept, reject
from scigram.images.copies import find_copies
from scigram.images.duplicates import find_originals
from scigram.pipelines.retrieval.kind_corrections import find_labelled_figures, reject_decorations
from scigram.pipelines.retrieval.options import (
    DecontaminationOptions,
    DuplicateOptions,
    KindOptions,
)
from scigram.pipelines.retrieval.protocols import KindClassifier
from scigram.protocols.models import ImageEncoder, ImageStore, Ocr


def find_duplicates(
    candidates: pd.DataFrame, store: ImageStore, options: DuplicateOptions
) -> pd.DataFrame:
    """Return each distinct image's `sha256` and that of its `original`, which may be itself."""
    images = _sort_by_preference(kept(candidates)).drop_duplicates("sha256")
    sha256s, phashes = images["sha256"].to_numpy(), images["phash"].to_numpy("uint64")
    originals = find_originals(list(sha256s), phashes, store, options.max_bits)
    return pd.DataFrame({"sha256": sha256s, "original": sha256s[originals]}, dtype="str")


def _sort_by_preference(candidates: pd.DataFrame) -> pd.DataFrame:
    """Return `candidates` sorted: curriculum figures first, then by area, caption and licence."""
    keys = pd.DataFrame(
        {
            "own": candidates["origin"] == "curriculum",
            "area": candidates["width"] * candidates["height"],
            "captioned": candidates["caption"] != "",
            "licensed": candidates["license"].notna(),
        }
    )
    return candidates.loc[keys.sort_values(list(keys), ascending=False).index]


def classify_images(candidates: pd.DataFrame, classifier: KindClassifier) -> pd.DataFrame:
    """Return each distinct image's probability for each kind, such as diagram or photograph."""
    sha256s = list(kept(candidates)["sha256"].unique())
    return classifier.classify(sha256s).assign(sha256=pd.array(sha256s, "str"))


def match_test_images(
    candidates: pd.DataFrame,
    questions: pd.DataFrame,
    store: ImageStore,
    encoder: ImageEncoder,
    options: DecontaminationOptions,
) -> pd.DataFrame:
    """Return the pairs of a candidate and a benchmark image that are near-duplicates."""
    test_images = questions["image"].dropna() if options.enabled else []
    return find_copies(kept(candidates)["sha256"], test_images, store, encoder)


def screen_images(
    candidates: pd.DataFrame,
    duplicates: pd.DataFrame,
    kinds: pd.DataFrame,
    test_matches: pd.DataFrame,
    options: KindOptions,
    ocr: Ocr,
) -> pd.DataFrame:
    """Return `candidates` with test-image copies, duplicates, non-diagrams and icons rejected."""
    images = candidates.join(duplicates.set_index("sha256"), on="sha256")
    images = images.join(resolve_kinds(kinds.set_index("sha256"), options), on="sha256")
    # If one image of a duplicate group matches a test image, the whole group is contaminated.
    contaminated = images.loc[images["sha256"].isin(test_matches["sha256"]), "original"]
    images["contaminated"] = images["original"].isin(contaminated)
    preferred_rows = _sort_by_preference(kept(images)).drop_duplicates("original").index
    is_labelled = options.use_text and find_labelled_figures(images, ocr)
    reasons = {
        "contaminated": images["contaminated"],
        "duplicate": ~images.index.isin(preferred_rows),
        "not_a_diagram": ~(images.pop("is_accepted").eq(True) | is_labelled),
    }
    images = reject(images, reasons)
    return reject_decorations(images, ocr) if options.use_text else images


def resolve_kinds(probabilities: pd.DataFrame, options: KindOptions) -> pd.DataFrame:
    """Return each image's most probable `kind`, the total probability of the kinds in
    `options.keep`, and whether it `is_accepted`."""
    for kind in options.keep:
        if kind not in probabilities:
            hint = suggest_name(kind, probabilities.columns)
            raise UserError(f"`retrieval.kinds.keep` names the unknown kind `{kind}`. {hint}")
    total = probabilities.loc[:, probabilities.columns.isin(options.keep)].sum(axis=1)
    kind = probabilities.columns[probabilities.to_numpy().argmax(axis=1)].astype("str")
    is_accepted = kind.isin(options.keep) & (total >= options.min_probability)
    return pd.DataFrame(
        {"kind": kind, "kind_probability": total, "is_accepted": is_accepted}, total.index
    )
