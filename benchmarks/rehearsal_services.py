"""Instant fakes of the models and the web.

Each replaces only a real service's uncached work, so requests and results pass through that
service's code and the journal.
"""

import hashlib
import io
import json
import random
import struct
from functools import cached_property
from itertools import batched
from typing import ClassVar

import numpy as np
from pydantic_core import to_json
from rehearsal_world import (
    URL_COUNT,
    generate_image,
    generate_paragraph,
    generate_question,
    list_phrases,
)

from scigram.images.inspection import inspect_image
from scigram.protocols.models import ChatResponse
from scigram.services.chat import ChatService
from scigram.services.diagram_classifier import DiagramClassifier
from scigram.services.download.downloader import Downloader
from scigram.services.download.outcome import Outcome
from scigram.services.entailment import EntailmentChecker
from scigram.services.image_encoder import SiglipEncoder
from scigram.services.image_store import ImageStore
from scigram.services.search.online import Hit, OnlineSource
from scigram.services.term_encoder import TransformerTermEncoder

RESULTS_PER_WRITE = 1_000
FACTS_PER_RESPONSE, DUPLICATES_PER_RESPONSE = 50, 4
TRUNCATED_FRACTION = 0.15  # of the responses with questions
DUPLICATE_FRACTION = 0.07  # of the questions
FAULT_INTERVAL = 20  # in each such range of URLs, one returns 404 and one a duplicate image
VECTOR_WIDTH = 768


def respond_in_batches(requests, compute_result):
    """Yield the results in batches. `compute_result` takes a request's key and the request."""
    for batch in batched(requests.items(), RESULTS_PER_WRITE, strict=False):
        yield {key: compute_result(key, request) for key, request in batch}


class NoModel:
    def identity(self):
        return {"service": type(self).__name__}


class Chat(ChatService):
    def generate_responses(self, requests):
        return respond_in_batches(requests, self.generate_response)

    def generate_response(self, key, request):
        if request.schema:
            write = self.generate_questions
        else:
            write = self.generate_caption if request.image else self.generate_facts
        text, finished = write(random.Random(int(key[:16], 16)), request.prompt)
        return ChatResponse(text, finished, len(text) // 4, len(request.prompt) // 4)

    def generate_facts(self, rng, prompt):
        terms = prompt.rpartition("about ")[2].rstrip(":")
        endings = rng.choices(list_phrases(), k=FACTS_PER_RESPONSE - DUPLICATES_PER_RESPONSE)
        lines = [f'{{"fact": "The {terms} {ending}."}}' for ending in endings]
        return "\n".join(lines + lines[:DUPLICATES_PER_RESPONSE]), True

    def generate_caption(self, rng, _):
        return generate_paragraph(rng, 6), True

    def generate_questions(self, rng, _):
        questions = [generate_question(rng)]
        while len(questions) < 5:
            questions.append(
                questions[0] if rng.random() < DUPLICATE_FRACTION else generate_question(rng)
            )
        text = json.dumps({"questions": questions})
        return (text[:-30], False) if rng.random() < TRUNCATED_FRACTION else (text, True)


class Checker(NoModel, EntailmentChecker):
    """The paper's settings ask it nothing."""


class Search(OnlineSource):
    name: ClassVar[str] = "rehearsal"
    endpoint: str = "none"
    scale: float

    @cached_property
    def engine(self):
        """The serialized hit of each URL."""
        hits = []
        for number in range(round(URL_COUNT * self.scale)):
            title = list_phrases()[number % len(list_phrases())]
            page = f"https://site{number % 5000}.invalid/{title.replace(' ', '-')}"
            hits.append(to_json(Hit(f"{page}/{number}.png", page, title)._asdict()))
        return hits

    def _search_queries(self, requests):
        hits = self.engine

        def build_hits(key, request):
            random_values = struct.unpack("8I", bytes.fromhex(key))[: request[1]]
            return b'{"hits":[%b]}' % b",".join(
                [hits[random_value % len(hits)] for random_value in random_values]
            )

        return respond_in_batches(requests, build_hits)


class Web(Downloader):
    def _fetch_urls(self, urls):
        store = ImageStore(data_root=self.data_root)

        def build_outcome(_, url):
            number = int(url.rpartition("/")[2].removesuffix(".png"))
            if number % FAULT_INTERVAL == 2:
                return to_json(Outcome(rejected="http_404"))
            data = (
                generate_image(number - 1) + b"copy"
                if number % FAULT_INTERVAL == 1
                else generate_image(number)
            )
            return to_json(Outcome(store.put(data), *inspect_image(data)))

        return respond_in_batches(urls, build_outcome)


class TermEncoder(NoModel, TransformerTermEncoder):
    def _embed_passages(self, passages):
        def build_points(_, passage):
            np.savez(file := io.BytesIO(), points=np.zeros((len(passage.terms),) * 2, np.float16))
            return file.getvalue()

        return respond_in_batches(passages, build_points)


class ImageEncoder(NoModel, SiglipEncoder):
    def _embed_images(self, images):
        def build_vector(key, _):
            random_values = hashlib.shake_128(key.encode()).digest(VECTOR_WIDTH)
            vector = np.frombuffer(random_values, np.int8).astype(np.float32)
            return (vector / np.sqrt(vector @ vector)).astype(np.float16).tobytes()

        return respond_in_batches(images, build_vector)

    _embed_texts = _embed_images


class Classifier(DiagramClassifier):
    @cached_property
    def engine(self):
        return ImageEncoder(data_root=self.data_root, model="none")
