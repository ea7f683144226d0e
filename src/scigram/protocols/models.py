"""The protocols of chat models, encoders, OCR, the image store and the trainer."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import numpy as np
from PIL.Image import Image

from scigram.core.options import Sampling

# SHA-256s in the image store: none, one, or several. They come before the prompt, in order.
Images = str | tuple[str, ...] | None


def normalize_images(images: Images) -> tuple[str, ...]:
    return (images,) if isinstance(images, str) else tuple(images or ())


@dataclass(frozen=True)
class ChatRequest:
    """One user turn. `regex` or `schema` (JSON Schema) constrains the whole response."""

    prompt: str
    sampling: Sampling
    image: Images = None
    regex: str | None = None
    schema: Mapping[str, Any] | None = None
    sample: int = 0  # distinguishes several samples of the same request


@dataclass(frozen=True)
class ChatResponse:
    text: str
    finished: bool  # False when `max_tokens` truncated it
    tokens: int
    prompt_tokens: int = field(default=0, compare=False)


class ChoiceProbabilities(list[float]):
    """The probability of each choice, with the token count of the prompt."""

    def __init__(self, probabilities: Iterable[float], prompt_tokens: int = 0) -> None:
        super().__init__(probabilities)
        self.prompt_tokens = prompt_tokens


@dataclass(frozen=True)
class ChoiceRequest:
    """One user turn, and the response prefixes to choose between."""

    prompt: str
    choices: tuple[str, ...]
    image: Images = None


@dataclass(frozen=True)
class ClosedChoiceRequest(ChoiceRequest):
    """Its choices are whole responses: the end of the turn is scored with each."""

    closed: bool = True  # gives it a journal key of its own


@dataclass(frozen=True)
class TextBox:
    """One line of text in an image, in pixels from the top left."""

    text: str
    confidence: float
    left: int
    top: int
    right: int
    bottom: int


class Prompt(Protocol):
    def fill(self, **values: Any) -> str: ...


class ChatModel(Protocol):
    """`task` names the work on the progress bar. Results keep the order of the requests."""

    def generate(self, requests: Sequence[ChatRequest], task: str) -> list[ChatResponse]: ...

    def choose(self, requests: Sequence[ChoiceRequest], task: str) -> list[list[float]]:
        """Return the probability of each choice, summing to one within a request."""
        ...


class Student(ChatModel, Protocol):
    def weights(self) -> dict[str, Any]:
        """Return the location of the weights and the image options, for the trainer."""
        ...

    def with_weights(self, directory: str) -> ChatModel:
        """Return the same service with the weights that the trainer saved in `directory`."""
        ...


class Trainer(Protocol):
    def train(
        self,
        student: Mapping[str, Any],
        after: str | None,
        stage: str,
        records: Sequence[Mapping[str, Any]],
        settings: Mapping[str, Any],
    ) -> tuple[str, list[dict[str, float]]]:
        """Train one stage, from the student's weights or from the earlier stage's directory
        `after`.

        Return the new model's directory, relative to `data_root`, and a log row for each step.
        """
        ...

    def left_out(self, directory: str) -> list[dict[str, Any]]:
        """Return the `row`, `reason` and `tokens` of each record excluded from training."""
        ...


class ImageStore(Protocol):
    def put(self, data: bytes) -> str:
        """Store `data` unchanged, and return its SHA-256."""
        ...

    def put_rendered(self, data: bytes) -> str:
        """Like `put`, but return a stored PNG with the same pixels if there is one."""
        ...

    def fetch(self, url: str) -> bytes:
        """Return the bytes of a local file. Raise OSError for any other `url`."""
        ...

    def open(self, sha256: str) -> Image: ...

    def thumbnails(self, images: Sequence[str]) -> np.ndarray:
        """Return two square greyscale thumbnails of each image: with and without margins."""
        ...

    def agreements(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """Return, for each pair of images, the fraction of their edges that coincide."""
        ...


class ImageEncoder(Protocol):
    """Embeds images and texts in one vector space, as rows of unit length."""

    def embed_images(self, images: Sequence[str]) -> np.ndarray: ...

    def embed_texts(self, texts: Sequence[str]) -> np.ndarray: ...


class Ocr(Protocol):
    def read(self, images: Sequence[str]) -> list[list[TextBox]]: ...


class Token(NamedTuple):
    text: str
    start: int  # in its sentence
    tag: str  # Penn Treebank
    singulars: tuple[str, ...]  # its lemmas as a noun, the most probable first

    @property
    def end(self) -> int:
        return self.start + len(self.text)


class Sentence(NamedTuple):
    text: str
    tokens: list[Token]


class Language(Protocol):
    def parse_titles(self, titles: Iterable[str]) -> Iterable[Sentence]: ...

    def parse_paragraphs(self, paragraphs: Iterable[str]) -> Iterable[list[Sentence]]: ...

    def stop_words(self) -> set[str]: ...


class FactChecker(Protocol):
    def support(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """Return, for each (passage, statement), the probability of entailment."""
        ...
