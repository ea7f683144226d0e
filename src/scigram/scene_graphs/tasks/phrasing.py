"""Questions from the templates in en.yml."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from random import Random
from typing import Any

from scigram.scene_graphs.generators import AnswerType, Question
from scigram.scene_graphs.graph import SceneGraph
from scigram.text.language_data import read_language_data

QUOTE_PROBABILITY = 0.4  # for short labels; longer ones, and a real figure's, are always quoted
MAX_UNQUOTED_WORDS = 3


@cache
def load_templates() -> dict[str, Any]:
    """Return the content of en.yml."""
    return read_language_data(__package__)


def get_term(key: str) -> str:
    """Return the canonical term for `key`, which is the one that answers use."""
    return load_templates()["terms"][key][0]


def join_texts(texts: Sequence[str]) -> str:
    """Return `texts` as an enumeration, such as "a, b and c"."""
    *others, last = texts
    return f"{', '.join(others)} {get_term('and')} {last}" if others else last


class Phrasing:
    """Writes the questions of one task on one graph."""

    def __init__(self, graph: SceneGraph, random: Random, is_factual: bool = False) -> None:
        self._templates = load_templates()
        self._random, self._is_factual = random, is_factual
        self._is_figure = graph.diagram_type == "figure"
        names = self._templates["diagram_types"]
        self._names = names.get(graph.diagram_type, names["figure"])

    def create_question(
        self,
        variant: str,
        answer: str,
        distractors: Iterable[str] = (),
        answer_type: AnswerType = "text",
        *,
        term: str = "",
        value: str = "",
        detail: str = "",
        is_unordered: bool = False,
        verdict: str = "explanation",
        **labels: str,
    ) -> Question:
        """Return a question from a random template of `variant`.

        The slots are `labels` (texts in the image), `term` (a key of `terms`), `value` (verbatim)
        and, in the explanation only, `answer` and `detail`. If `is_unordered`, the labels `a` and
        `b` are interchangeable, and are named in random order.
        """
        entry, draw = self._templates["questions"][variant], self._random.random
        texts = [labels[name] for name in sorted(labels)]
        if is_unordered:
            texts[:2] = sorted(texts[:2])
        subject = repr((term, value, *texts))
        slots = self.draw_slots() | labels | {"value": value, "term": term and self.draw_term(term)}
        explanation = entry[verdict].format(**slots, answer=answer, detail=detail)
        if is_unordered and draw() < 0.5:
            labels["a"], labels["b"] = labels["b"], labels["a"]
        is_quoted = self._is_figure or draw() < QUOTE_PROBABILITY
        for name, text in labels.items():
            slots[name] = f'"{text}"' if is_quoted or _needs_quotes(text) else text
        return Question(
            text=self.draw_item(entry["templates"]).format_map(slots),
            answer=answer,
            answer_type=answer_type,
            distractors=tuple(text for text in dict.fromkeys(distractors) if text != answer),
            variant=variant,
            subject=subject,
            explanation=explanation,
            is_factual=self._is_factual,
        )

    def create_boolean(self, variant: str, is_true: bool, **slots: Any) -> Question:
        """Return a yes/no question, with the explanation `if_true` or `if_false`."""
        answer, distractor = ("affirmative", "negative")[:: 1 if is_true else -1]
        verdict = "if_true" if is_true else "if_false"
        return self.create_question(
            variant, get_term(answer), [get_term(distractor)], verdict=verdict, **slots
        )

    def create_count(self, variant: str, count: int, minimum: int = 0, **slots: Any) -> Question:
        """Return a question whose options are a random run of four integers with `count`.

        If the run starts below `minimum`, the question is free-form. Shifting the run instead
        would make the smallest option the most probable.
        """
        start = count - self._random.randrange(4)
        numbers = range(start, start + 4) if start >= minimum else ()
        return self.create_question(variant, str(count), map(str, numbers), "number", **slots)

    def create_counts(
        self, variant: str, counts: Sequence[tuple[int, dict[str, Any]]]
    ) -> Iterator[Question]:
        """Yield a question for each count and its slots, with the other counts as distractors.

        The sampler draws each distinct answer equally often, so no option is more probable than
        another. Nothing is yielded if all counts are equal.
        """
        numbers = {str(count) for count, _ in counts}
        for count, slots in counts if len(numbers) > 1 else ():
            distractors = self.shuffle_texts(numbers)
            yield self.create_question(variant, str(count), distractors, "number", **slots)

    def draw_slots(self) -> dict[str, str]:
        """Return random names for the diagram and for its elements."""
        noun, nouns = self.draw_item(self._names["nouns"])
        return {"diagram": self.draw_item(self._names["names"]), "noun": noun, "nouns": nouns}

    def draw_term(self, key: str) -> str:
        return self.draw_item(self._templates["terms"][key])

    def draw_item[Item](self, items: Sequence[Item]) -> Item:
        return items[int(self._random.random() * len(items))]

    def shuffle_texts(self, texts: Iterable[str], excluded: Iterable[str] = ()) -> list[str]:
        """Return `texts` without `excluded`, in random order."""
        draw = self._random.random
        return sorted(sorted(set(texts).difference(excluded)), key=lambda _: draw())


@lru_cache(maxsize=256)
def _needs_quotes(text: str) -> bool:
    """Return True if `text` could be misread as a part of the sentence around it."""
    word_count = text.count(" ") + 1
    is_plain_word = word_count == 1 and text.islower()
    return is_plain_word or word_count > MAX_UNQUOTED_WORDS or not text[-1].isalnum()
