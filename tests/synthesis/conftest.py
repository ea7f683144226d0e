from pathlib import Path

import pytest

from scigram.protocols.models import ChatResponse
from scigram.services.prompt import PromptTemplate

PROMPTS = Path(__file__).parents[2] / "conf/base/prompts"
VARIABLES = "labels book_text sentences facts count question options context has_image".split()  # noqa: SIM905


@pytest.fixture
def prompt():
    audience = {"level": "graduate", "field": "geology"}
    return lambda name: PromptTemplate(PROMPTS / f"{name}.txt", VARIABLES, audience)


@pytest.fixture
def teacher():
    """Return a fake teacher class with scripted responses. One that ends in "..." is truncated."""

    class FakeTeacher:
        def __init__(self, *texts):
            self.responses = [ChatResponse(text, not text.endswith("..."), 1) for text in texts]

        def generate(self, requests, task):
            self.requests = requests
            return self.responses

    return FakeTeacher
