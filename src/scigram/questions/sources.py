"""Questions from files, with their images moved into the image store."""

import pandas as pd

from scigram.core.errors import UserError
from scigram.core.progress import create_progress_bar
from scigram.gates import reject
from scigram.images.decoding import DECODING_ERRORS, normalize_image, open_image_lazily
from scigram.images.inspection import MAX_PIXELS
from scigram.protocols.models import ImageStore

OWN_SOURCE = "own"  # the source of the user's own questions
HELD_OUT_BENCHMARKS = ("held_out", "synthetic")  # those of the dataset's own test split
TEST_SPLIT = "test_split"  # the rejection reason of a test row in a training file
COLUMNS = {
    "source": "str",
    "split": "str",  # of a public source, or as the user's file marks the row
    "question_id": "str",  # unique within a source
    "question": "str",
    "options": "object",
    "answer": "Int64",  # null only in a rejected row; -1 for a free-form question
    "answer_type": "str",  # null means choice
    "answer_text": "str",
    "counterfactual_id": "str",
    "image": "str",
    "context": "str",
    "category": "str",
    "subtype": "str",
    "grade": "Int64",
    "has_image": "bool",  # True even if the image file is missing
    "rejected": "str",
}


def store_questions(questions: pd.DataFrame | None, images: ImageStore) -> pd.DataFrame:
    """Return `questions` with each path or bytes in `image` stored and replaced by its SHA-256."""
    if questions is None:
        return pd.DataFrame(columns=list(COLUMNS)).astype(COLUMNS)
    image = store_image_sources(questions["image"], images)
    unreadable = questions["image"].notna() & image.isna()
    for path in questions.loc[unreadable & (questions["source"] == OWN_SOURCE), "image"]:
        raise UserError(
            f"A question's image, {path}, is not a valid image of at most {MAX_PIXELS:,} pixels. "
            "Save it again as PNG or JPEG."
        )
    table = questions.assign(image=image).reindex(columns=list(COLUMNS)).astype(COLUMNS)
    return reject(table, {"unreadable_image": unreadable})


def store_image_sources(sources: pd.Series, images: ImageStore) -> pd.Series:
    """Return the SHA-256 of each path or bytes in `sources`, or null if missing or invalid."""
    distinct = create_progress_bar(
        "Storing the questions' images", "images", sources.dropna().unique()
    )
    stored = {source: _store_image(source, images) for source in distinct}
    return pd.Series([stored.get(source) for source in sources], sources.index, "str")


def _store_image(source: str | bytes, images: ImageStore) -> str | None:
    try:
        data = images.fetch(source) if isinstance(source, str) else source
        image = open_image_lazily(data)
        if image.width * image.height > MAX_PIXELS:
            return None
        normalize_image(image)
    except DECODING_ERRORS:
        return None
    return images.put(data) if isinstance(source, str) else images.put_rendered(data)
