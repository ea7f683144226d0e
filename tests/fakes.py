"""Fake services, so that a whole run takes seconds. They log their uncached requests."""

import json
import random
import re
from contextlib import nullcontext
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd

from scigram.protocols.models import ChatResponse
from scigram.services.base import Service
from scigram.services.chat import ChatService
from scigram.services.trainer import AccelerateTrainer
from scigram.storage.images import open_image

REQUEST_LOG_FILE = "paid.txt"


class FakeChat(ChatService):
    """Builds its responses from the text of the prompt."""

    role: str

    def generate_responses(self, requests):
        for key, request in requests.items():
            kind, text = _build_scripted_response(request)
            self._log_request(kind)
            yield {key: ChatResponse(text, True, len(text.split()))}

    def score_choices(self, requests):
        for key, request in requests.items():
            self._log_request("choice")
            # An option's score depends on its text and on the request's image.
            options = re.findall(r"^[A-G]\. (.*)$", request.prompt, re.MULTILINE) or request.choices
            scores = [random.Random(f"{option}{request.image}").random() ** 9 for option in options]
            yield {key: [value / sum(scores) for value in scores]}

    def _log_request(self, kind):
        with (self.data_root / REQUEST_LOG_FILE).open("a") as log:
            log.write(f"{kind}\n")


def _build_scripted_response(request):
    if request.image is None:
        passage = request.prompt.rpartition("Passage: ")[2].splitlines()[0]
        return "fact", json.dumps({"fact": passage.split(". ")[-1]})
    if request.schema:
        options = ["Crust", "Mantle", "Core", "Ocean"]
        questions = [
            {"question": f"Which is {n}th?", "options": options, "answer": "a"} for n in "45678"
        ]
        return "question", json.dumps({"questions": questions})
    labels = "".join(re.findall(r"Labels: (.*)", request.prompt)) or "nothing"
    return (
        "caption",
        f"This diagram has several parts that fit together. View {request.sample} names {labels}.",
    )


class FakeFactChecker(Service):
    def support(self, pairs, **_):
        return [1.0] * len(pairs)


class FakeImageEncoder(Service):
    """A fake image encoder and diagram classifier."""

    def embed_images(self, images):
        thumbnails = [open_image(self.data_root, image).resize((4, 4)) for image in images]
        rows = np.array(thumbnails, np.float32).reshape(-1, 48) - 200
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)

    def embed_texts(self, texts):
        return np.zeros((len(texts), 48), np.float32)

    def classify(self, images):
        return pd.DataFrame({"diagram": 0.9, "chart": 0.0, "photograph": 0.1}, range(len(images)))


class FakeTermEncoder(Service):
    def locate(self, passages):
        return [np.eye(len(passage.terms)) for passage in passages]


class InProcessTrainer(AccelerateTrainer):
    """Runs the real training without starting a new interpreter for each stage."""

    def _launch_job(self, job):
        with mock.patch("scigram.services.trainer.start_supervised_process", _train_in_process):
            super()._launch_job(job)


def _train_in_process(command, **_):
    from accelerate.state import AcceleratorState

    from scigram.trainer.__main__ import main

    main(Path(command[-1]))
    AcceleratorState._reset_state(reset_partial_state=True)
    return nullcontext(mock.Mock())
