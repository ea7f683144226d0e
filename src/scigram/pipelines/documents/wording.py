"""Phrase a cloze as a question. The teacher may reorder its words, but not add or drop any."""

import re
from collections.abc import Sequence
from dataclasses import replace

from scigram.core.options import Sampling
from scigram.pipelines.documents.cloze import INTRODUCTION, Cloze, find_names
from scigram.protocols.models import ChatModel, ChatRequest, Prompt
from scigram.questions.wording import capitalize_first_word
from scigram.text.stems import STEMMER, load_stop_words

AUXILIARY = r"(?:is|are|was|were|has|have|had|can|do|does|did)"
EXISTING_AUXILIARY = re.compile(r"\b(?:is|are|was|were|(?:can|has|have) (?:been|\w+ed|\w+ly))\b")
# A phrase that follows one of these cannot be fronted.
FRONTING_BARRIER = re.compile(
    r",|\b(?:and|or|that|which|when|while|every|out of|of $|from .* to $)"
)


def phrase_clozes(
    clozes: Sequence[Cloze], teacher: ChatModel, prompt: Prompt, sampling: Sampling
) -> list[str]:
    """Return a question for each cloze.

    If the teacher changes any word, the interrogative stays at the answer's position.
    """
    frontable = [cloze for cloze in dict.fromkeys(clozes) if _is_frontable(cloze)]
    requests = [
        ChatRequest(
            prompt.fill(draft=_format_in_situ_question(_strip_introduction(cloze))),
            sampling,
            regex=_build_question_regex(cloze),
        )
        for cloze in frontable
    ]
    responses = teacher.generate(requests, "Wording questions")
    phrased = {
        cloze: _restore_introduction(cloze, response.text)
        for cloze, response in zip(frontable, responses, strict=True)
        if response.finished and _is_faithful(_strip_introduction(cloze), response.text)
    }
    return [phrased.get(cloze) or _format_fallback_question(cloze) for cloze in clozes]


def _format_fallback_question(cloze: Cloze) -> str:
    if cloze.kind == "direction":  # "more or less" would read as "roughly"
        return f"Which fits the blank, {cloze.interrogative}? “{cloze.before}___{cloze.after}.”"
    return _format_in_situ_question(cloze)


def _format_in_situ_question(cloze: Cloze) -> str:
    if cloze.kind == "reason":
        return f"{capitalize_first_word(cloze.before)}. Why?"
    return capitalize_first_word(f"{cloze.before}{cloze.interrogative}{cloze.after}?")


def _strip_introduction(cloze: Cloze) -> Cloze:
    """Return `cloze` without an introductory phrase such as "On the test set, "."""
    return replace(cloze, before=INTRODUCTION.sub("", cloze.before))


def _restore_introduction(cloze: Cloze, question: str) -> str:
    introduction = INTRODUCTION.match(cloze.before)
    return introduction[0] + question[0].lower() + question[1:] if introduction else question


def _is_frontable(cloze: Cloze) -> bool:
    before = _strip_introduction(cloze).before
    has_no_barrier = cloze.kind in ("reason", "direction") or not FRONTING_BARRIER.search(before)
    return bool(before) and has_no_barrier


def _get_fronted_phrase(cloze: Cloze) -> str:
    """Return the phrase that starts the question, including its preposition."""
    if cloze.kind == "direction":
        return ""
    preposition = re.search(r"\b(?:at|for|by|with|to|in|on|after) $", cloze.before)
    return (preposition[0] if preposition and cloze.kind != "reason" else "") + cloze.interrogative


def _build_question_regex(cloze: Cloze) -> str:
    if fronted := _get_fronted_phrase(cloze):
        return rf"{re.escape(capitalize_first_word(fronted))} {AUXILIARY} [^\n?]+\?"
    return r"(?:Is|Are|Was|Were|Do|Does|Did) [^\n?]+\?"


def _is_faithful(cloze: Cloze, question: str) -> bool:
    """Return True if `question` has the cloze's words in order, apart from the fronted phrase
    and one auxiliary verb."""
    if not set(find_names(_format_in_situ_question(cloze))) <= set(find_names(question)):
        return False  # "FINE" is not "fine"
    fronted = _get_fronted_phrase(cloze)
    before = cloze.before.removesuffix(fronted.removesuffix(cloze.interrogative))
    statement = _stem_words(before + ("" if fronted else cloze.interrogative) + " " + cloze.after)
    auxiliary, *rest = _stem_words(question)[len(_stem_words(fronted)) :] or [""]
    if auxiliary in _stem_words("do does did"):
        return rest == statement and not EXISTING_AUXILIARY.search(before)
    indexes = [index for index, stem in enumerate(statement) if stem == auxiliary]
    return bool(indexes) and rest == statement[: indexes[0]] + statement[indexes[0] + 1 :]


def _stem_words(text: str) -> list[str]:
    words = re.findall(r"\w+", text.casefold())
    return [word if word in load_stop_words() else STEMMER.stemWord(word) for word in words]
