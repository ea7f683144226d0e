"""Altered copies of test images that are caught, and different diagrams that are dropped.

The detector was developed on three sets of test images: `openstax` (image_kinds), `benchmarks`
(TQA, AI2D and ScienceQA) and `siyavula` (every other diagram of that book). `unseen`, the rest of
that book's diagrams, was scored afterwards (docs/reference/stages/retrieval.md).
"""

import random
import time
from functools import cache

import numpy as np
from common import (
    StageRunner,
    build_argument_parser,
    load_labelled_images,
    read_book_figures,
    store_images,
)
from copies_alterations import crop_image, encode_jpeg, mask_labels, pad_image, resize_image
from results import report

from scigram.images.copies import find_copies
from scigram.images.inspection import inspect_image

# Each alteration's function and target recall.
ALTERATIONS = {
    "resized": (resize_image, 0.98),
    "padded": (pad_image, 0.98),
    "cropped": (crop_image, 0.98),
    "masked": (mask_labels, 0.95),
}
MAX_DROPPED = 0.01


def load_image_sets(data, services):
    """Return each set's test images, and diagrams from other sources or chapters."""

    def select_diagrams(paths):
        image_hashes = np.array(store_images(paths, services.image_store))
        kinds = services.diagram_classifier.classify(list(image_hashes)).idxmax(axis=1)
        return list(map(str, image_hashes[kinds == "diagram"]))

    books = {book.name: list(read_book_figures(book)["path"]) for book in data.glob("textbooks/*/")}
    siyavula = select_diagrams(books.pop("siyavula-natural-sciences"))
    labelled = load_labelled_images(data, services.image_store).query("kind == 'diagram'")
    patterns = ("tqa/diagram_questions/*", "ai2d/images/*", "scienceqa/images/test/*/image.png")
    openstax = select_diagrams(path for paths in books.values() for path in paths)
    benchmarks = select_diagrams(path for pattern in patterns for path in data.glob(pattern))
    return {
        "openstax": (list(labelled["sha256"]), openstax),
        "benchmarks": (benchmarks, siyavula + openstax),
        "siyavula": (siyavula[::2], openstax),
        "unseen": (siyavula[1::2], openstax),
    }


def create_altered_copies(tests, alter, services):
    """Return each test image's altered copy. Images without text are skipped when masking."""
    store = services.image_store
    copies = {}
    for sha256, boxes in zip(tests, services.ocr.read(tests), strict=True):
        image = store.open(sha256)
        # OCR sometimes takes a whole drawing for one letter.
        lines = [box for box in boxes if box.bottom - box.top < max(image.size) / 4]
        if lines or alter is not mask_labels:
            copies[sha256] = store.put(encode_jpeg(alter(image, lines, random.Random(sha256))))
    return copies


class DetectorComparison:
    """Compares our detector with pHash alone."""

    def __init__(self, stage):
        self.store, self.encoder = stage.services.image_store, stage.services.image_encoder
        self.max_bits = stage.options.duplicates.max_bits
        self.phash = cache(lambda sha256: inspect_image(encode_jpeg(self.store.open(sha256))).phash)
        self.candidates = self.seconds = 0

    def report_recall(self, name, candidates, tests, target):
        candidates, tests = list(candidates), list(tests)
        ours, peer = self.measure_detector(candidates, tests), self.measure_phash(candidates, tests)
        report(f"{name}, of {len(candidates)}", f"{ours:.3f}", f"{peer:.3f} by pHash", "", target)

    def measure_detector(self, candidates, tests):
        self.encoder.embed_images(candidates + tests)
        self.store.release()  # clears the feature cache of the previous case
        start = time.perf_counter()
        flagged = find_copies(candidates, tests, self.store, self.encoder)["sha256"]
        self.seconds += time.perf_counter() - start
        self.candidates += len(candidates)
        return np.isin(candidates, flagged).mean()

    def measure_phash(self, candidates, tests):
        hashes, test_hashes = (
            np.fromiter(map(self.phash, images), np.uint64) for images in (candidates, tests)
        )
        return (np.bitwise_count(hashes[:, None] ^ test_hashes).min(axis=1) <= self.max_bits).mean()


def main():
    parser = build_argument_parser(__doc__)
    parser.add_argument("--sets", nargs="+", help="all by default")
    args = parser.parse_args()
    stage = StageRunner("retrieval", args.work)
    sets, comparison = load_image_sets(args.data, stage.services), DetectorComparison(stage)
    for name in args.sets or sets:
        tests, different = sets[name]
        for alteration, (alter, target) in ALTERATIONS.items():
            copies = create_altered_copies(tests, alter, stage.services)
            comparison.report_recall(
                f"{name}: {alteration} caught", copies.values(), tests, f">= {target}"
            )
        comparison.report_recall(
            f"{name}: the test image is masked", copies, copies.values(), f">= {target}"
        )
        comparison.report_recall(
            f"{name}: different diagrams dropped", different, tests, f"<= {MAX_DROPPED}"
        )
    report(
        "Candidates a second, once embedded", f"{comparison.candidates / comparison.seconds:.0f}"
    )


if __name__ == "__main__":
    main()
