"""The outline of a sentence: its words, with each noun phrase replaced by `#N`."""

import re
from dataclasses import dataclass

from scigram.pipelines.synthesis.relations.lexicon import load_lexicon
from scigram.protocols.models import Token

# One letter a token: determiner, number, adjective, noun, possessive, conjunction, comma or other.
_TAG_CODES = {
    **dict.fromkeys(("DT", "PDT", "PRP$"), "d"),
    **dict.fromkeys(("JJ", "JJR", "JJS"), "j"),
    **dict.fromkeys(("NN", "NNS", "NNP", "NNPS"), "n"),
    "CD": "c",
    "POS": "p",
}
# `shared` is "cranial and" in "cranial and spinal nerves".
_NOUN_PHRASE = re.compile(r"[dc]*(?P<shared>j(?:,j)*,?&(?=jn))?(?:(?:j,(?=j)|[jnc])*np?)+(?<!p)c?")
_FUNCTION_WORDS = {"percent", "that", "past"}  # which may be tagged as part of a noun phrase
_ADVERBS_TO_KEEP = {"then", "above", "below", "about", "around", "down", "back", "up", "namely"}


@dataclass(frozen=True)
class NounPhrase:
    words: tuple[str, ...]  # in lower case, with its determiners
    label: str
    article: str  # "the ", "a ", "an " or empty
    is_plural: bool
    is_comparative: bool
    name: str  # its trailing proper nouns


@dataclass(frozen=True)
class Outline:
    text: str
    phrases: list[NounPhrase]


def build_outline(tokens: list[Token]) -> Outline:
    """Return the outline of a tagged sentence, without its adverbs."""
    tokens = [token for token in tokens if not _is_skipped(token)]
    codes = "".join(_encode_token(tokens, index) for index in range(len(tokens)))
    words: list[str] = []
    phrases: list[NounPhrase] = []
    end = 0
    for match in _NOUN_PHRASE.finditer(codes):
        words += [token.text.lower() for token in tokens[end : match.start()]]
        end = match.end()
        head = tokens[end - 1].text.lower()
        if head in load_lexicon().pattern_nouns:
            words.append(head)
            continue
        start = match.start()
        if match["shared"]:
            for index in range(*match.span("shared")):
                if codes[index] == "j":
                    words.append(f"#{len(phrases)}")
                    phrases.append(
                        _build_phrase([tokens[index], *tokens[match.end("shared") + 1 : end]])
                    )
                else:
                    words.append(tokens[index].text)
            start = match.end("shared")
        words.append(f"#{len(phrases)}")
        phrases.append(_build_phrase(tokens[start:end]))
    words += [token.text.lower() for token in tokens[end:]]
    return Outline(" ".join(words), phrases)


def _is_skipped(token: Token) -> bool:
    is_adverb = token.tag == "RB" and token.text.lower() not in _ADVERBS_TO_KEEP
    return is_adverb or token.text in '“”"#()'


def _encode_token(tokens: list[Token], index: int) -> str:
    word = tokens[index].text.lower()
    following = tokens[index + 1].text if index + 1 < len(tokens) else ""
    if following in ("%", "percent") or word in _FUNCTION_WORDS or re.fullmatch(r"\d{4}", word):
        return "x"
    if (word, following) == ("such", "as"):
        return "x"
    return {"and": "&", "or": "&", ",": ","}.get(word) or _TAG_CODES.get(tokens[index].tag, "x")


def _build_phrase(tokens: list[Token]) -> NounPhrase:
    words = tuple(token.text.lower() for token in tokens)
    start = 0
    while start < len(tokens) - 1 and (
        words[start] in load_lexicon().modifiers or tokens[start].tag in ("CD", "SYM", ",")
    ):
        start += 1
    if len(words) == 3 and words[0] == "the" and words[1] in load_lexicon().classifiers:
        start = 2
    for index in range(start, len(tokens) - 1):  # "the light elements hydrogen (and helium)"
        if tokens[index].tag == "NNS" and tokens[index + 1].tag in ("NN", "NNP"):
            start = index + 1
    label = re.sub(r" (?=[,'’])", "", " ".join(token.text for token in tokens[start:]))
    article = f"{words[0]} " if words[0] in ("a", "an", "the") else ""
    name = re.search(r"(?:(?<!\S)[A-Z]\S+ ?)+$", label)
    is_plural = tokens[-1].tag in ("NNS", "NNPS")
    is_comparative = any(token.tag in ("JJR", "JJS") for token in tokens)
    return NounPhrase(words, label, article, is_plural, is_comparative, name[0] if name else "")
