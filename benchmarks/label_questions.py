"""Can label questions on the textbooks' figures be answered without reading the diagram?

With --sheets, also draws contact sheets of a random sample, to be judged by eye.
"""

import json
from itertools import permutations
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from common import (
    BOOKS,
    build_argument_parser,
    get_book_directory,
    load_default_catalog,
    read_book_figures,
)
from PIL import Image, ImageDraw, ImageFont
from results import report
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

from scigram.images.bounding_box import BoundingBox
from scigram.pipelines.synthesis.labels import RelatedLabels, ask_label_questions, find_labels
from scigram.questions.turns import build_choice_request

QUESTIONS, SAMPLE, FOLDS, TARGET = 1000, 60, 10, 5.0
GAP_WIDTH, GAP_HEIGHT = 9, 11  # indexes in `extract_position_features`
LENGTH, WORDS = 0, 2  # indexes of the three sizes in `build_pair_features`
FONT = ImageFont.load_default(16)


def read_figures(data, store):
    figures = pd.concat(read_book_figures(get_book_directory(data, book)) for book in sorted(BOOKS))
    return figures.assign(sha256=[store.put(path.read_bytes()) for path in figures["path"]])


def generate_questions(labels, store, options, related):
    """Return the default questions, plus those of further seeds until there are QUESTIONS."""
    questions = ask_label_questions(labels, store, options, related)
    diagrams = questions["sha256"].nunique()
    print(f"Default options: {len(questions)} questions on {diagrams} diagrams")
    for step in range(1, 10):
        if len(questions) < QUESTIONS:
            reseeded = options.model_copy(update={"seed": options.seed + step})
            more = ask_label_questions(labels, store, reseeded, related)
            questions = pd.concat([questions, more], ignore_index=True)
    return questions.drop_duplicates("question_id").head(QUESTIONS)


def list_masked_labels(question, labels):
    """Return the masks of the question's image, each with the text that it covers."""
    texts = list(labels[labels["sha256"] == question.sha256].itertuples())

    def find_nearest_text(point):
        return min(
            texts,
            key=lambda text: np.hypot(*np.subtract(BoundingBox.from_object(text).centre, point)),
        ).text

    return [
        m | {"text": find_nearest_text(BoundingBox(*m["wipe"]).centre)}
        for m in json.loads(question.masks)
    ]


def find_target_mask(question, masks):
    """Return the index of the mask that `question` is about, and whether its options are
    letters."""
    key = question.options[question.answer]
    return next((i, key == m["letter"]) for i, m in enumerate(masks) if key in m.values())


def measure_clearance(pixels, marker, contrast):
    """Return the distance from the marker to the foreground or the edge: left, right, up and
    down."""
    rows, columns = marker.pad_pixels(-marker.width / 4).slices
    background = np.median(pixels[marker.pad_pixels(marker.width).slices].reshape(-1, 3), axis=0)
    is_foreground_column = np.abs(pixels[rows] - background).max(axis=(0, 2)) > contrast
    is_foreground_row = np.abs(pixels[:, columns] - background).max(axis=(1, 2)) > contrast
    left, top, right, bottom = np.maximum(marker.pad_pixels(1), 0)
    rays = (
        is_foreground_column[:left][::-1],
        is_foreground_column[right:],
        is_foreground_row[:top][::-1],
        is_foreground_row[bottom:],
    )
    return np.array([np.append(ray, True).argmax() for ray in rays]) / marker.width + 1


def extract_position_features(pixels, mask):
    """Return sizes visible in the masked image. The lowest contrast detects JPEG artefacts of
    text."""
    marker = BoundingBox(*mask["badge"])
    runs = [measure_clearance(pixels, marker, contrast) for contrast in (2, 6, 20, 60, 255)]
    clearances = [size for run in runs for size in (run[:2].max(), run[:2].min(), run[2:].sum())]
    left, right = runs[3][:2]
    edge = runs[-1][0] if left > right else runs[-1][1]
    # With thin lines taken out, the gap reaches along the leader up to the drawing.
    top = max(marker.top - marker.width, 0)
    strip = cv2.medianBlur(pixels[top : marker.bottom + marker.width], 9)
    gap = measure_clearance(strip, marker.translate(0, -top).pad_pixels(1), 60)[:2]
    return np.log([*clearances, edge, gap.sum(), gap.max(), *marker.centre, ord(mask["letter"])])


def extract_box_features(pixels, mask):
    """Return the sizes that a mask as large as the label would reveal."""
    inpainted_box = BoundingBox(*mask["wipe"])
    return np.log([inpainted_box.width, inpainted_box.height])


def build_pair_features(positions, texts):
    """Return, for each position and text, the products of their sizes and the text's overflow."""
    longest = [max(text.split(), key=len) for text in texts]
    widths = [
        [FONT.getlength(t) / FONT.size for t in both] for both in zip(texts, longest, strict=True)
    ]
    sizes = np.log(np.column_stack([widths, [len(text.split()) for text in texts]]))
    products = np.einsum("pi,tj->ptij", _standardize(positions), _standardize(sizes))
    overflow = sizes[None, :, None, :2] - positions[:, None, :, None]
    parts = products, overflow.clip(0, 1), np.abs(overflow + 0.2).clip(0, 0.4)
    return np.concatenate([part.reshape(len(texts), len(texts), -1) for part in parts], axis=2)


def _standardize(values):
    return (values - values.mean(axis=0)) / (values.std(axis=0) + 0.1)


def enumerate_matchings(features):
    """Return every assignment of texts to positions, the true one first, and each one's
    features."""
    orders = np.array(list(permutations(range(len(features)))))
    return orders, features[np.arange(len(features)), orders].sum(axis=1)


def fit_matching_model(matchings, penalty):
    """Return the weights of a conditional logit over whole matchings."""
    groups = [np.stack([p for p in matchings if len(p) == n]) for n in set(map(len, matchings))]

    def compute_loss(weights):
        value, gradient = penalty * weights @ weights, 2 * penalty * weights
        for group in groups:
            scores = group @ weights
            value += (logsumexp(scores, axis=1) - scores[:, 0]).sum()
            gradient += np.einsum("pm,pmf->f", softmax(scores, axis=1), group) - group[:, 0].sum(0)
        return value, gradient

    return minimize(compute_loss, np.zeros(matchings[0].shape[1]), jac=True, method="L-BFGS-B").x


def build_matchings(questions, labels, store, extract_features):
    """Return, for each image, its masks, every matching, and each matching's features."""
    matchings = {}
    for question in questions.drop_duplicates("image").itertuples():
        masks, pixels = list_masked_labels(question, labels), np.asarray(store.open(question.image))
        positions = np.array([extract_features(pixels, mask) for mask in masks])
        features = build_pair_features(positions, [mask["text"] for mask in masks])
        matchings[question.image] = (masks, *enumerate_matchings(features))
    return matchings


def guess_by_rule(questions, matchings, feature_index, size):
    """Return the scores of matching texts to positions by one size and one feature, either way."""
    weights = np.zeros(next(iter(matchings.values()))[2].shape[1])
    weights[3 * feature_index + size] = 10
    rows = list(questions.itertuples())
    attempts = [
        [_score_guess(q, *matchings[q.image], sign * weights) for q in rows] for sign in (1, -1)
    ]
    return np.array(max(attempts, key=sum))


def guess_by_learning(questions, matchings):
    """Return the cross-validated scores under the best of three L2 penalties."""
    fold = {q.image: int(q.sha256, 16) % FOLDS for q in questions.itertuples()}
    rows, attempts = list(questions.itertuples()), []
    for penalty in (1, 10, 100):
        weights = [
            fit_matching_model(
                [entry[2] for image, entry in matchings.items() if fold[image] != held_out_fold],
                penalty,
            )
            for held_out_fold in range(FOLDS)
        ]
        attempts.append(
            [_score_guess(q, *matchings[q.image], weights[fold[q.image]]) for q in rows]
        )
    return np.array(max(attempts, key=sum))


def report_guessers(questions, labels, store):
    """Report each heuristic's accuracy. It is given all masked texts, even for letter options."""
    ours = build_matchings(questions, labels, store, extract_position_features)
    report_accuracy(
        "Rule: text length and gap width",
        guess_by_rule(questions, ours, GAP_WIDTH, LENGTH),
        questions,
    )
    report_accuracy(
        "Rule: word count and gap height",
        guess_by_rule(questions, ours, GAP_HEIGHT, WORDS),
        questions,
    )
    report_accuracy("Learnt from all sizes", guess_by_learning(questions, ours), questions)
    boxes = build_matchings(questions, labels, store, extract_box_features)
    report_accuracy(
        "Baseline: learnt, with label-sized boxes", guess_by_learning(questions, boxes), questions
    )


def _score_guess(question, masks, orders, features, weights):
    index, by_letter = find_target_mask(question, masks)
    predictions = (np.argsort(orders, axis=1) if by_letter else orders)[:, index]
    probabilities = np.bincount(predictions, softmax(features @ weights))
    tied = np.isclose(probabilities, probabilities.max())
    return tied[index] / tied.sum()


def answer_text_only(questions, model, prompt):
    rows = questions[["question", "options"]].to_dict("records")
    probabilities = model.choose(
        [build_choice_request(row, prompt) for row in rows], "Answering from text only"
    )
    return np.array([np.argmax(row) for row in probabilities]) == questions["answer"].to_numpy()


def report_accuracy(name, right, questions):
    """Report the accuracy. The interval resamples diagrams, since their questions are
    correlated."""
    chance = 1 / questions["options"].map(len)
    totals = (right - chance).groupby(questions["sha256"]).agg(["sum", "size"]).to_numpy()
    resamples = np.random.default_rng(0).choice(totals, (2000, len(totals))).sum(axis=1)
    low, high = np.percentile(100 * resamples[:, 0] / resamples[:, 1], [2.5, 97.5])
    gain = f"{100 * (right - chance).mean():+.1f} points ({low:+.1f} to {high:+.1f})"
    accuracies = f"{right.mean():.1%}, {gain}", f"{chance.mean():.1%} by chance"
    target = "" if name.startswith("Baseline") else f"< +{TARGET:g} points"
    report(name, *accuracies, f"{right.mean() / chance.mean():.2f}x", target)


def draw_sheets(questions, labels, store, directory, rows=3, size=(500, 350)):
    """Save sheets of each original, with the target label outlined, beside its masked image."""
    directory.mkdir(parents=True, exist_ok=True)
    step = size[1] + 42
    for start in range(0, len(questions), rows):
        sheet = Image.new("RGB", (2 * size[0] + 6, rows * step), "lightgrey")
        for row, question in enumerate(questions[start : start + rows].itertuples()):
            masks = list_masked_labels(question, labels)
            original = store.open(question.sha256)
            outline = BoundingBox(*masks[find_target_mask(question, masks)[0]]["wipe"]).pad_pixels(
                2
            )
            ImageDraw.Draw(original).rectangle(outline, outline="red", width=2)
            for column, entry in enumerate((original, store.open(question.image))):
                entry.thumbnail(size, Image.Resampling.LANCZOS)
                sheet.paste(entry, (column * (size[0] + 6), row * step + 42))
            options, key = " | ".join(question.options), question.options[question.answer]
            text = f"{start + row + 1}. {question.question}\n{options}   KEY: {key}"
            ImageDraw.Draw(sheet).text((4, row * step + 2), text, "black", FONT)
        sheet.save(directory / f"{start // rows + 1:02}.png")


def main():
    parser = build_argument_parser(__doc__)
    parser.add_argument("--sheets", type=Path, help="a directory for the contact sheets")
    args = parser.parse_args()
    catalog = load_default_catalog(args.work)
    store = catalog.load("image_store")
    labels = find_labels(read_figures(args.data, store), catalog.load("ocr"), store)
    related = RelatedLabels.model_validate(catalog.load("params:related_labels"))
    questions = generate_questions(labels, store, catalog.load("params:synthesis.labels"), related)
    print(f"{len(questions)} questions")
    if args.sheets:
        draw_sheets(questions.sample(SAMPLE, random_state=1), labels, store, args.sheets)
    report_guessers(questions, labels, store)
    right = answer_text_only(questions, catalog.load("verifier"), catalog.load("answer_prompt"))
    report_accuracy("Text-only model", right, questions)


if __name__ == "__main__":
    main()
