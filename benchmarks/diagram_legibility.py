"""Each diagram type: the CPU time of an image, how many are rejected, and what OCR reads back.

The specs are practice diagrams from a book's key terms, with its figures as the source of crops.
"""

import io
import time
from collections import Counter
from random import Random

from common import BOOKS, build_argument_parser, get_book_directory, read_book, read_book_figures
from PIL import ImageOps
from rapidfuzz.fuzz import ratio
from results import report

from scigram.images.bounding_box import BoundingBox
from scigram.images.decoding import decode
from scigram.scene_graphs.content.edits import choose_edit
from scigram.scene_graphs.content.practice import create_practice_spec
from scigram.scene_graphs.content.vocabulary import Vocabulary, select_training_labels
from scigram.scene_graphs.rendering.context import RenderError
from scigram.scene_graphs.rendering.registry import RENDERERS, render_diagram
from scigram.services.ocr import RapidOcr
from scigram.storage.images import write_image

RESOLUTION = 512
MIN_SIMILARITY = 90  # of 100, between a label and the text that OCR finds in its box
MIN_LABEL_LENGTH = 3  # the text detector skips single characters


def generate_specs(diagram_type, vocabulary, image_paths, count):
    """Yield `count` specs with their seeds. Every third one is followed by its counterfactual."""
    for index in range(count):
        random = Random(f"{diagram_type} {index}")
        spec, seed = create_practice_spec(diagram_type, vocabulary, random), random.getrandbits(32)
        edit = None if index % 3 else choose_edit(spec, random)
        spec = spec.model_copy(
            update={"images": tuple(random.sample(image_paths, 3)), "edit": edit}
        )
        yield spec, seed
        if edit:
            yield spec.model_copy(update={"is_counterfactual": True}), seed


def open_image(path):
    return decode(path.read_bytes())


def measure_type(diagram_type, vocabulary, image_paths, count):
    """Report the time and the rejections of `diagram_type`, and return its diagrams."""
    specs = list(generate_specs(diagram_type, vocabulary, image_paths, count))
    diagrams, reasons, start = [], Counter(), time.process_time()
    for spec, seed in specs:
        try:
            diagrams.append(render_diagram(spec, seed, open_image, RESOLUTION))
        except RenderError as error:
            reasons[str(error)] += 1
    milliseconds = 1000 * (time.process_time() - start) / len(specs)
    figures = f"{milliseconds:.1f} ms; {reasons.total()} of {len(specs)} rejected {dict(reasons)}"
    report(f"{diagram_type}: CPU time an image", figures, target="< 5% rejected")
    return diagrams


def count_legible_labels(diagram, ocr):
    """Return how many labels OCR reads in their boxes at `RESOLUTION`, and how many there are."""
    image, file = ImageOps.contain(decode(diagram.data), (RESOLUTION, RESOLUTION)), io.BytesIO()
    image.save(file, "PNG")
    (lines,) = ocr.read([write_image(ocr.data_root, file.getvalue())])
    scale = image.width / diagram.graph.width
    nodes = diagram.graph.list_nodes("label", "category", "group")
    is_legible = []
    for node in (node for node in nodes if len(node.text) >= MIN_LABEL_LENGTH):
        box = BoundingBox(*(side * scale for side in node.bbox))
        texts = [
            line.text for line in lines if box.contains_centre_of(BoundingBox.from_object(line))
        ]
        is_legible.append(ratio(" ".join(texts).lower(), node.text.lower()) >= MIN_SIMILARITY)
    return sum(is_legible), len(is_legible)


def main():
    parser = build_argument_parser(__doc__)
    parser.add_argument("--book", choices=BOOKS, default="astronomy")
    parser.add_argument("--types", nargs="+", choices=RENDERERS, default=list(RENDERERS))
    parser.add_argument("--specs", type=int, default=150, help="of each type")
    parser.add_argument("--ocr-images", type=int, default=4, help="of each type")
    args = parser.parse_args()
    terms = read_book(args.data, args.book)["key_terms"]["term"]
    vocabulary = Vocabulary(select_training_labels(terms))
    image_paths = list(read_book_figures(get_book_directory(args.data, args.book))["path"])
    samples = []
    for diagram_type in args.types:
        diagrams = measure_type(diagram_type, vocabulary, image_paths, args.specs)
        samples += Random(0).sample(diagrams, args.ocr_images)
    ocr = RapidOcr(data_root=args.work)
    counts = [count_legible_labels(diagram, ocr) for diagram in samples]
    legible_count, label_count = map(sum, zip(*counts, strict=True))
    report(
        f"Labels that OCR reads in their box at {RESOLUTION} px",
        f"{legible_count} of {label_count}",
    )


if __name__ == "__main__":
    main()
