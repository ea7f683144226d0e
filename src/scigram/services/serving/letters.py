"""Reads from a completion the probabilities of choices that differ in their last letter."""

import math
import re
from collections.abc import Sequence
from string import ascii_lowercase

from scigram.questions.parsing import parse_answer
from scigram.services.serving.completion import STOP_REASONS, Choice, Step

TRUNCATION_MARKER = "…"  # a truncated "a" may be an article


def split_choices(choices: Sequence[str]) -> tuple[str, list[str]]:
    """Return the common prefix, without the space of the letter's token, and the letters."""
    letters = [choice[-1] for choice in choices]
    if len({choice[:-1] for choice in choices}) > 1 or len(set(letters)) < len(letters):
        raise ValueError(f"Choices must differ in their last letter alone: {choices}")
    return choices[0][:-1].rstrip(), letters


def add_letter_instruction(prompt: str, letters: Sequence[str]) -> str:
    return f"{prompt}\n\nReply with only the letter of your answer ({', '.join(letters)})."


def read_prefilled_probabilities(choice: Choice, letters: Sequence[str]) -> list[float] | None:
    """Return the probabilities of `letters` from one token generated after a prefilled prefix."""
    weights = _sum_letter_probabilities(choice.steps[0], letters) if choice.steps else None
    return weights or _encode_one_hot(choice.text, letters)


def read_response_probabilities(choice: Choice, letters: Sequence[str]) -> list[float] | None:
    """Return the probabilities at the token where the response names a letter, or None.

    Without logprobs, that letter has probability 1.
    """
    end = "" if choice.finish_reason in STOP_REASONS else TRUNCATION_MARKER
    letter = _parse_letter(choice.text + end)
    one_hot = _encode_one_hot(letter, letters) if letter else None
    if not letter or not one_hot:
        return None
    tokens = [re.sub(r"<\|\w+\|>$", "", step.token) for step in choice.steps]
    # The answer's token is the one that changes the parsed letter when it is replaced.
    other = "c" if letter == "b" else "b"
    for index in (i for i, token in enumerate(tokens) if _normalize_token(token) == letter):
        changed = [*tokens[:index], tokens[index].lower().replace(letter, other)]
        if _parse_letter("".join([*changed, *tokens[index + 1 :], end])) == other:
            return _sum_letter_probabilities(choice.steps[index], letters) or one_hot
    return one_hot


def _parse_letter(text: str) -> str | None:
    index = parse_answer(text, [""] * len(ascii_lowercase))
    return None if index is None else ascii_lowercase[index]


def _sum_letter_probabilities(step: Step, letters: Sequence[str]) -> list[float] | None:
    """Return the normalized probabilities of `letters`, summing variants such as " b" and "B"."""
    weights = dict.fromkeys(map(_normalize_token, letters), 0.0)
    for candidate in step.top_logprobs or []:
        if _normalize_token(candidate.token) in weights and candidate.logprob is not None:
            weights[_normalize_token(candidate.token)] += math.exp(candidate.logprob)
    total = sum(weights.values())
    return [weight / total for weight in weights.values()] if total else None


def _encode_one_hot(text: str, letters: Sequence[str]) -> list[float] | None:
    one_hot = [float(_normalize_token(letter) == _normalize_token(text)) for letter in letters]
    return one_hot if any(one_hot) else None


def _normalize_token(token: str) -> str:
    return token.strip(" \t\n▁Ġ\"'*`()[]{}.,:").lower()
