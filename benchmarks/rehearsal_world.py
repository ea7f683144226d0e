"""The synthetic curriculum, questions and images of the load test, in the paper's proportions."""

import hashlib
import json
import random
from functools import cache
from itertools import product

import cv2
import numpy as np
from wordfreq import top_n_list

# At scale 1. The rest follows from them: see docs/measurements/load-test.md.
TOPICS, TERMS, URL_COUNT, TAUGHT_DIAGRAMS = 7_400, 4_820, 284_500, 194_071
TRAIN_QUESTIONS, TRAIN_IMAGES = 47_506, 10_000
TEST_QUESTIONS, TEST_IMAGES = 13_000, 3_500
LEAK_INTERVAL = 50  # every nth test image is also a search result
SYLLABLES = [a + b for a, b in product("bdfgklmprtvz", "aeiou")]
IMAGE_SIDE = 64


@cache
def list_words():
    return [word for word in top_n_list("en", 20_000)[200:] if word.isascii() and word.isalpha()]


@cache
def list_phrases():
    """Return eight-word phrases whose word frequencies are as skewed as in real text."""
    indexes = (len(list_words()) ** np.random.default_rng(0).random((50_000, 8))).astype(int)
    return [" ".join(row) for row in np.array(list_words(), object)[indexes]]


def generate_paragraph(rng, sentences):
    halves = iter(rng.choices(list_phrases(), k=2 * sentences))
    return " ".join(f"The {a} in the {b}." for a, b in zip(halves, halves, strict=True))


def generate_image(number):
    """Return a PNG of noise that is unique to `number`."""
    random_bytes = hashlib.shake_128(b"%d" % number).digest(IMAGE_SIDE**2 // 8)
    pixels = np.unpackbits(np.frombuffer(random_bytes, np.uint8)).reshape(IMAGE_SIDE, -1)
    return cv2.imencode(".png", 255 * pixels)[1].tobytes()


def write_inputs(directory, scale):
    """Write the input files to `directory`, and return their paths by parameter name."""
    (directory / "images").mkdir(parents=True)
    paths = {
        key: directory / f"{key}.jsonl" for key in ("curriculum", "train_questions", "benchmark")
    }
    train = [10**8 + n for n in range(round(TRAIN_IMAGES * scale))]
    test = [n if n % LEAK_INTERVAL == 0 else 10**9 + n for n in range(round(TEST_IMAGES * scale))]
    for number in [*train, *test]:
        (directory / f"images/{number}.png").write_bytes(generate_image(number))
    rng = random.Random(0)
    tables = (
        _generate_topics(rng, scale),
        _generate_questions(rng, round(TRAIN_QUESTIONS * scale), train),
        _generate_questions(rng, round(TEST_QUESTIONS * scale), test),
    )
    for path, rows in zip(paths.values(), tables, strict=True):
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return paths


def _generate_topics(rng, scale):
    """Yield topics in which four sentences name three terms each: four new term combinations."""
    names = ["".join(parts) + "ment" for parts in product(SYLLABLES, repeat=3)]
    terms = rng.sample(names, max(round(TERMS * scale), 100))
    for number in range(round(TOPICS * scale)):
        triples = [rng.sample(terms, 3) for _ in range(4)]
        sentences = [f"The {a} is between the {b} and the {c}." for a, b, c in triples]
        text = " ".join([*sentences, *["It is often so, and they may well be there again."] * 6])
        yield {"lesson": f"Lesson {number // 7}", "title": f"The {triples[0][0]}", "text": text}


def _generate_questions(rng, count, images):
    """Yield `count` questions. Half have an image, and a third have a context."""
    for number in range(count):
        row = generate_question(rng) | {
            "context": "" if number % 3 else generate_paragraph(rng, 12)
        }
        if number % 2:
            row["image"] = f"images/{images[number // 2 % len(images)]}.png"
        yield row


def generate_question(rng):
    first, second = rng.choices(list_phrases(), k=2)
    options = iter(rng.sample(list_words(), 8))
    return {
        "question": f"Which {first} is {second[:20].strip()}?",
        "options": [f"{a} {b}" for a, b in zip(options, options, strict=True)],
        "answer": rng.choice("aaabbcd"),
    }
