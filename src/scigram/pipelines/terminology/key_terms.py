"""Find the terms that a curriculum marks or lists in a glossary, in any inflection or length."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pandas as pd

from scigram.pipelines.terminology.curriculum import ParsedSentence
from scigram.pipelines.terminology.phrases import Span
from scigram.pipelines.terminology.spelling import Spelling
from scigram.protocols.models import Language, Token
from scigram.text.tokenization import normalize_phrase


class TermMatch(NamedTuple):
    span: Span
    key: bool
    weak: bool  # nested in a longer term, or a verb; used only if the topic has no other mention


def parse_key_terms(key_terms: pd.DataFrame, language: Language) -> list[ParsedSentence]:
    """Return `key_terms` parsed as titles, since a glossary's capitalisation is uninformative."""
    parsed = zip(key_terms["topic_id"], language.parse_titles(key_terms["term"]), strict=True)
    return [ParsedSentence(topic_id, True, *term) for topic_id, term in parsed]


class KeyTerms:
    def __init__(self, terms: Sequence[ParsedSentence], spelling: Spelling) -> None:
        self._spelling = spelling
        self._max_token_count = max((len(term.tokens) for term in terms), default=0)
        self._terms_by_topic: defaultdict[int, set[str]] = defaultdict(set)
        for term in terms:
            self._terms_by_topic[term.topic_id].add(" ".join(self._lemmatize_tokens(term.tokens)))

    def merge_phrases(self, sentence: ParsedSentence, phrases: list[Span]) -> Iterator[TermMatch]:
        """Yield the key terms in `sentence`, and the `phrases` that split no key term."""
        keys = list(self._find_spans(sentence))
        phrases = [
            p
            for p in phrases
            if p not in keys and not any(_splits_key_term(p, key) for key in keys)
        ]
        yield from (TermMatch(phrase, key=False, weak=False) for phrase in phrases)
        for key in keys:
            is_nested = any(
                other != key and _contains_span(other, key) for other in (*keys, *phrases)
            )
            is_verb = all(token.tag.startswith("V") for token in sentence.tokens[slice(*key)])
            yield TermMatch(key, key=True, weak=is_nested or is_verb)

    def _find_spans(self, sentence: ParsedSentence) -> Iterator[Span]:
        topic_terms = self._terms_by_topic[sentence.topic_id]
        lemmas = self._lemmatize_tokens(sentence.tokens) if topic_terms else []
        for start in range(len(lemmas)):
            for end in range(start + 1, min(start + self._max_token_count, len(lemmas)) + 1):
                if " ".join(lemmas[start:end]) in topic_terms:
                    yield Span(start, end)

    def _lemmatize_tokens(self, tokens: Sequence[Token]) -> list[str]:
        return [normalize_phrase(self._spelling.lemmatize_token(token)) for token in tokens]


def _contains_span(outer: Span, inner: Span) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end


def _splits_key_term(phrase: Span, key: Span) -> bool:
    return phrase.start < key.end and key.start < phrase.end and not _contains_span(phrase, key)
