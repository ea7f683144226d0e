"""Sentence splitting, part-of-speech tags and singular forms."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from scigram.core.errors import UserError
from scigram.core.hashing import compute_stat_digest
from scigram.protocols.models import Sentence, Token
from scigram.services.base import Service
from scigram.services.tagger import get_lemmas, tag_words

# spaCy's stop words that name things in a textbook, or parts of such things.
_NOT_STOP_WORDS = {"back", "bottom", "empty", "front", "full", "top", "part", "side"}


class BundledLanguage(Service):
    """spaCy's tokenizer and sentence rules with a lexicon tagger. Nothing is downloaded."""

    def identity(self) -> dict[str, Any]:
        packages = ("spacy", "nltk", "textblob", "lemminflect")
        return {**super().identity(), "packages": [version(name) for name in packages]}

    @cached_property
    def engine(self) -> Any:
        import spacy

        nlp = _disable_hyphen_splitting(spacy.blank("en"))
        nlp.add_pipe("sentencizer")
        nlp.max_length = sys.maxsize  # the limit protects a parser's memory
        return nlp

    def stop_words(self) -> set[str]:
        return self.engine.Defaults.stop_words - _NOT_STOP_WORDS

    def parse_titles(self, titles: Iterable[str]) -> Iterator[Sentence]:
        return (self._build_sentence(title[:], is_title=True) for title in self.engine.pipe(titles))

    def parse_paragraphs(self, paragraphs: Iterable[str]) -> Iterator[list[Sentence]]:
        for paragraph in self.engine.pipe(paragraphs):
            sentences = (self._build_sentence(span, is_title=False) for span in paragraph.sents)
            yield [sentence for sentence in sentences if sentence.tokens]

    def _build_sentence(self, span: Any, is_title: bool) -> Sentence:
        words = [word for word in span if not word.is_space]
        tokens = [
            Token(word.text, word.idx - span.start_char, word_tag, _get_singular_forms(word.lower_))
            for word, word_tag in zip(words, self._tag_words(words, is_title), strict=True)
        ]
        return Sentence(span.text, tokens)

    def _tag_words(self, words: Sequence[Any], is_title: bool) -> list[str]:
        return tag_words([word.text for word in words], is_title)


class TrainedLanguage(BundledLanguage):
    """A trained English spaCy pipeline splits the sentences and tags the words."""

    model: str  # an installed package or a directory

    def identity(self) -> dict[str, Any]:
        package = find_spec(self.model) if self.model.isidentifier() else None
        directory = Path(package.origin).parent if package and package.origin else Path(self.model)
        if not (directory / "meta.json").is_file():
            raise UserError(
                f"The spaCy pipeline {self.model!r} is not installed. Run `python -m spacy "
                f"download {self.model}`, or set `model` in `language` to a pipeline's directory."
            )
        return {**super().identity(), "revision": compute_stat_digest([directory / "meta.json"])}

    @cached_property
    def engine(self) -> Any:
        import spacy

        nlp = spacy.load(self.model, exclude=["ner", "lemmatizer"])
        if nlp.lang != "en" or "tagger" not in nlp.pipe_names:
            raise UserError(
                f"{self.model!r} has no English tagger. Use en_core_web_sm or the like."
            )
        if "parser" not in nlp.pipe_names:
            nlp.add_pipe("sentencizer")
        return _disable_hyphen_splitting(nlp)

    def _tag_words(self, words: Sequence[Any], is_title: bool) -> list[str]:
        if is_title:  # trained taggers mistake Title Case for proper nouns
            return super()._tag_words(words, is_title)
        return [
            "JJ" if word.tag_ in ("VBG", "VBN") and word.dep_ == "amod" else word.tag_
            for word in words
        ]


def _disable_hyphen_splitting(nlp: Any) -> Any:
    """Return `nlp` with a tokenizer that keeps "X-ray" as one token instead of three."""
    from spacy.lang.char_classes import HYPHENS
    from spacy.util import compile_infix_regex

    infixes = [infix for infix in nlp.Defaults.infixes if HYPHENS not in infix]
    nlp.tokenizer.infix_finditer = compile_infix_regex([*infixes, "—|--|[()]"]).finditer
    return nlp


@cache
def _get_singular_forms(word: str) -> tuple[str, ...]:
    stem, hyphen, last = word.rpartition("-")
    return tuple(stem + hyphen + singular for singular in get_lemmas(last).get("NOUN", ()))
