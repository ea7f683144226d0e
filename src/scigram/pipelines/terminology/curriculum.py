"""Split the curriculum into its tables, and parse its sentences."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from scigram.core.cost_drivers import CostDrivers
from scigram.protocols.models import Language, Token

LESSON_COLUMNS = ["source", "lesson"]  # lessons of different files may have the same name


@dataclass(frozen=True)
class ParsedSentence:
    topic_id: int
    is_title: bool
    text: str
    tokens: list[Token]

    def get_character_range(self, start: int, end: int) -> tuple[int, int]:
        """Return the start and end offsets in `text` of `tokens[start:end]`."""
        return self.tokens[start].start, self.tokens[end - 1].end


@CostDrivers(group_column="topic_id")
def split_curriculum(curriculum: dict[str, pd.DataFrame]) -> list[pd.DataFrame]:
    """Return the curriculum's topics, key terms, figures, questions, data tables and exercises."""
    names = ("topics", "key_terms", "figures", "questions", "tables", "exercises")
    return [curriculum[name] for name in names]


def number_lessons(topics: pd.DataFrame) -> pd.Series:
    """Return the index of each topic's lesson in reading order, indexed by `topic_id`."""
    return topics.set_index("topic_id").groupby(LESSON_COLUMNS, sort=False, dropna=False).ngroup()


def parse_topics(topics: pd.DataFrame, language: Language) -> Iterator[ParsedSentence]:
    """Yield every sentence in reading order. A topic's title is its first sentence."""
    paragraphs = [[line for line in text.splitlines() if line.strip()] for text in topics["text"]]
    parsed = iter(language.parse_paragraphs(line for lines in paragraphs for line in lines))
    titles = language.parse_titles(topics["title"])
    for topic_id, title, lines in zip(topics["topic_id"], titles, paragraphs, strict=True):
        if title.tokens:
            yield ParsedSentence(topic_id, True, *title)
        for _ in lines:
            yield from (ParsedSentence(topic_id, False, *sentence) for sentence in next(parsed))
