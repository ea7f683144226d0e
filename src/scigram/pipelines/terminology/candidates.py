"""Find every mention of a candidate term: noun phrases and the curriculum's key terms."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from scigram.core.errors import UserError
from scigram.pipelines.terminology.curriculum import ParsedSentence, number_lessons, parse_topics
from scigram.pipelines.terminology.key_terms import KeyTerms, parse_key_terms
from scigram.pipelines.terminology.options import CandidateOptions
from scigram.pipelines.terminology.phrases import Chunker, Cues, Span, detect_cues
from scigram.pipelines.terminology.spelling import Spelling
from scigram.protocols.models import Language, Token
from scigram.text.tokenization import normalize_phrase

_MENTION_COLUMNS = [
    "sentence_id",
    "topic_id",
    "term",
    "start",
    "end",
    "written",
    "key",
    "weak",
    *Cues._fields,
]
# Matches classifying adjectives (cellular, electric), but not descriptive ones (thin).
_CLASSIFYING_ADJECTIVE = re.compile(
    r".{2,}(ic|al|ar|ary|ory|ior|ous|ive|ile|oid|ine|an|[ae]nt|o)|.*-.*"
)
_MIN_FIXED_PHRASE_COUNT = 5  # in one lesson, for "specific heat" to keep its vague adjective


def find_candidates(
    topics: pd.DataFrame, key_terms: pd.DataFrame, language: Language, options: CandidateOptions
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the curriculum's sentences, and every mention of a candidate term in them."""
    sentences = list(parse_topics(topics, language))
    parsed_terms = parse_key_terms(key_terms if options.use_key_terms else key_terms[:0], language)
    spelling = Spelling([*sentences, *parsed_terms])
    key_term_index = KeyTerms(parsed_terms, spelling)
    chunker = Chunker(options, language.stop_words())
    finder = _MentionFinder(chunker, key_term_index, spelling, options)
    lessons: defaultdict[int, dict[int, ParsedSentence]] = defaultdict(dict)
    lesson_by_topic = number_lessons(topics).to_dict()
    for sentence_id, sentence in enumerate(sentences):
        lessons[lesson_by_topic[sentence.topic_id]][sentence_id] = sentence
    rows = [row for lesson in lessons.values() for row in finder.find_mentions(lesson)]
    mentions = pd.DataFrame(rows, columns=_MENTION_COLUMNS).sort_values(["sentence_id", "start"])
    mentions = _unify_spellings(_drop_noise(mentions, options))
    return _build_sentence_table(sentences), _drop_weak_mentions(mentions)


@dataclass(frozen=True)
class _MentionFinder:
    chunker: Chunker
    key_terms: KeyTerms
    spelling: Spelling
    options: CandidateOptions

    def find_mentions(self, lesson: dict[int, ParsedSentence]) -> Iterator[tuple]:
        """Yield a row of _MENTION_COLUMNS for each mention in `lesson`."""
        phrases = {i: list(self.chunker.find_phrases(s.tokens)) for i, s in lesson.items()}
        term_counts = Counter(
            self.spelling.normalize_term(lesson[i], start, span.end).lower()
            for i, spans in phrases.items()
            for span in spans
            for start in range(span.start, span.end - 1)
        )
        for i, sentence in lesson.items():
            trimmed = [self._trim_modifiers(sentence, span, term_counts) for span in phrases[i]]
            for span, *flags in self.key_terms.merge_phrases(sentence, trimmed):
                start, end = sentence.get_character_range(*span)
                term = self.spelling.normalize_term(sentence, *span)
                written = normalize_phrase(sentence.text[start:end])
                cue = detect_cues(sentence, span)
                yield i, sentence.topic_id, term, start, end, written, *flags, *cue

    def _trim_modifiers(
        self, sentence: ParsedSentence, span: Span, term_counts: Counter[str]
    ) -> Span:
        """Return `span` without leading descriptive adjectives ("tiny pore" becomes "pore").

        An adjective is kept if the lesson names, defines or repeats the whole phrase.
        """
        while span.start < span.end - 1:
            first, cue = sentence.tokens[span.start], detect_cues(sentence, span)
            count = term_counts[self.spelling.normalize_term(sentence, *span).lower()]
            if first.text.lower() in self.options.vague_adjectives:
                is_part_of_term = count >= _MIN_FIXED_PHRASE_COUNT
            else:
                is_part_of_term = count > 1 or cue.defined or not _is_descriptive_adjective(first)
            if is_part_of_term or cue.named:
                break
            span = Span(span.start + 1, span.end)
        return span


def _is_descriptive_adjective(token: Token) -> bool:
    return token.tag == "JJ" and not _CLASSIFYING_ADJECTIVE.fullmatch(token.text[1:])


def _drop_noise(mentions: pd.DataFrame, options: CandidateOptions) -> pd.DataFrame:
    """Return `mentions` without symbols and generic nouns such as "example"."""
    term = mentions["term"].astype("str")
    is_symbol = (term.str.len() < 3) & ~term.str.fullmatch("[a-z][A-Z]|ox")
    is_vague = term.str.lower().isin(options.vague_nouns)
    mentions = mentions[mentions["key"].astype(bool) | ~(is_symbol | is_vague)]
    if mentions.empty:
        raise UserError("The curriculum has no noun phrases. Set `curriculum` to English prose.")
    return mentions


def _unify_spellings(mentions: pd.DataFrame) -> pd.DataFrame:
    """Return `mentions` with variants ("X-ray", "x ray") replaced by the most frequent one."""
    spellings = (
        mentions["term"].value_counts(sort=False).sort_values(ascending=False, kind="stable")
    )
    most_frequent: dict[str, str] = {}
    canonical = {
        term: most_frequent.setdefault(normalize_phrase(term), term) for term in spellings.index
    }
    return mentions.assign(term=mentions["term"].map(canonical))


def _drop_weak_mentions(mentions: pd.DataFrame) -> pd.DataFrame:
    """Return `mentions` without weak ones, unless the term has no other mention in its topic."""
    is_only_weak = mentions.groupby(["topic_id", "term"])["weak"].transform("all")
    return mentions[is_only_weak | ~mentions["weak"]].drop(columns="weak").reset_index(drop=True)


def _build_sentence_table(sentences: Sequence[ParsedSentence]) -> pd.DataFrame:
    rows = [(i, s.topic_id, s.text, s.is_title) for i, s in enumerate(sentences)]
    return pd.DataFrame(rows, columns=["sentence_id", "topic_id", "text", "is_title"])
