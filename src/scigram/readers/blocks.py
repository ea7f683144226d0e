"""The intermediate representation of every format: a flat list of blocks, and lessons."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Heading:
    text: str
    level: int


@dataclass(frozen=True)
class Table:
    """The cells of a data table. The first row is its header."""

    rows: tuple[tuple[str, ...], ...]
    caption: str = ""


@dataclass(frozen=True)
class Paragraph:
    text: str
    terms: tuple[str, ...] = ()
    depth: int = 0  # list nesting depth
    tables: tuple[Table, ...] = field(default=(), compare=False)  # that end with it or follow it


@dataclass(frozen=True)
class Label:
    """A bold line that may be a heading."""

    text: str


@dataclass(frozen=True)
class Link:
    """A line that consists only of a link, as in a table of contents."""

    text: str


@dataclass(frozen=True)
class Exercise:
    """A question about a figure, with the book's answer."""

    question: str
    answer: str  # one of `options`, if there are any
    options: tuple[str, ...] = ()


@dataclass(frozen=True)
class Figure:
    url: str
    caption: str = ""
    alt: str = ""
    data: bytes | None = None
    citations: tuple[str, ...] = ()  # the sentences that refer to it
    exercises: tuple[Exercise, ...] = ()
    drawing: str | None = None  # the JSON of a VectorDrawing, if `data` was rendered from a PDF


@dataclass(frozen=True)
class Question:
    text: str


@dataclass(frozen=True)
class GlossaryEntry:
    term: str


Block = Heading | Paragraph | Label | Link | Figure | Question | GlossaryEntry


@dataclass
class Topic:
    title: str
    paragraphs: list[Paragraph] = field(default_factory=list)
    figures: list[Figure] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n\n".join(paragraph.text for paragraph in self.paragraphs)


@dataclass
class Lesson:
    title: str
    subject: str = ""
    split: str = "train"
    topics: list[Topic] = field(default_factory=list)
    glossary: list[str] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)
    figures: list[Figure] = field(default_factory=list)  # only if it has no topic
