"""Fit the bundled diagram classifier on image_kinds, and write its weights.

A row of the model is a prompt's SigLIP embedding plus a correction fitted on the labels. The
labels know drawings, charts and photographs only, so the prompts alone divide the drawings.
"""

import numpy as np
from common import StageRunner, build_argument_parser, load_labelled_images
from scipy.optimize import minimize
from scipy.special import log_softmax, logsumexp

from scigram.services.diagram_classifier import BUNDLED_WEIGHTS, Probe

CREDIT = (
    "Fitted on 260 figures of OpenStax's Concepts of Biology (CC BY 3.0), Astronomy and Physics "
    "(CC BY 4.0), labelled by a keyword rule on their alt text, with embeddings from Google's "
    "SigLIP (Apache-2.0)."
)
PROMPTS = {
    "diagram": [
        "a labelled science diagram",
        "a diagram with arrows and labels",
        "a schematic illustration from a textbook",
        "a flow chart",
        "a diagram of a cycle or a food web",
        "a cross-section diagram",
        "a line drawing of scientific apparatus",
        "a diagram of molecules and atoms",
        "a physics diagram",
        "a circuit diagram",
    ],
    "chart": ["a graph with x and y axes", "a bar chart", "a pie chart", "a scatter plot"],
    "photograph": [
        "a photograph",
        "a photo of people",
        "a photo of an animal or a plant",
        "a landscape photograph",
        "a photograph of objects on a table",
        "a photograph taken through a microscope",
        "a photograph of space taken by a telescope",
    ],
    "map": ["a political map", "a map of the world"],
    "artwork": [
        "a cartoon of a person",
        "clip art",
        "a logo",
        "an old painting or engraving",
        "a comic strip",
    ],
    "text": [
        "a page of text",
        "a table of words and numbers",
        "a mathematical equation",
        "a screenshot of a website",
        "a book cover",
        "a qr code",
        "a crossword puzzle",
    ],
}
LABELS = ["diagram", "chart", "photograph"]
KINDS = [kind for kind, prompts in PROMPTS.items() for _ in prompts]
PROMPT_SCALE = 60  # about half of SigLIP's own, which leaves the labels room
PENALTY = 0.01
UNLABELLED_BIAS_PENALTY = 1.5  # logits, for a kind that no label vouches for


def embed_prompts(encoder):
    return encoder.embed_texts([prompt for prompts in PROMPTS.values() for prompt in prompts])


def fit_probe(images, encoder):
    vectors, prompts = encoder.embed_images(list(images["sha256"])), embed_prompts(encoder)
    label_of_row = np.array([LABELS.index(kind) if kind in LABELS else 0 for kind in KINDS])
    biases = np.array([0 if kind in LABELS else -UNLABELLED_BIAS_PENALTY for kind in KINDS])
    logits = PROMPT_SCALE * vectors @ prompts.T + biases
    prior = np.stack([logsumexp(logits[:, label_of_row == i], axis=1) for i in range(3)], axis=1)
    truth = np.eye(3)[images["kind"].map(LABELS.index)]
    correction = _fit_logistic_regression(vectors, truth, prior)[label_of_row]
    return Probe(
        credit=CREDIT,
        encoder=encoder.model,
        kinds=KINDS,
        bias=(biases + correction[:, -1]).round(2).tolist(),
        weights=(PROMPT_SCALE * prompts + correction[:, :-1]).round(2).tolist(),
    )


def _fit_logistic_regression(vectors, truth, prior):
    features = np.column_stack([vectors, np.ones(len(vectors))])
    penalty = np.append(np.full(vectors.shape[1], PENALTY), 0)

    def compute_loss(flat):
        weights = flat.reshape(3, -1)
        log_p = log_softmax(features @ weights.T + prior, axis=1)
        gradient = (np.exp(log_p) - truth).T @ features + penalty * weights
        return (penalty * weights**2).sum() / 2 - (log_p * truth).sum(), gradient.ravel()

    start = np.zeros(3 * features.shape[1])
    return minimize(compute_loss, start, jac=True, method="L-BFGS-B").x.reshape(3, -1)


if __name__ == "__main__":
    args = build_argument_parser(__doc__).parse_args()
    services = StageRunner("retrieval", args.work).services
    probe = fit_probe(load_labelled_images(args.data, services.image_store), services.image_encoder)
    BUNDLED_WEIGHTS.write_text(probe.model_dump_json() + "\n")
