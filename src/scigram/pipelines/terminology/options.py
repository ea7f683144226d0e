"""The parameters of the terminology stage. parameters_terminology.yml explains each."""

from pydantic import Field

from scigram.core.options import Options


class CandidateOptions(Options):
    max_words: int = Field(ge=1)
    use_key_terms: bool
    stop_words: list[str]
    vague_adjectives: list[str]
    vague_nouns: list[str]
    eponyms: list[str]


class FilterOptions(Options):
    min_weirdness: float = Field(ge=0)
    must_be_asked: bool


class CentroidOptions(Options):
    max_deviations: float | None = Field(ge=0)


class ScoreWeights(Options):
    bias: float
    topic_count: float
    lesson_count: float
    lesson_share: float
    weirdness: float
    named: float
    defined: float
    explained: float
    stated: float
    opening: float
    capitalised: float
    titled: float
    introduced: float
