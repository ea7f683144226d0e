"""Reorder a question's options without changing their meaning.

An option that refers to other options ("all of the above", "both a and b") keeps its index, and the
options that it refers to are permuted only among themselves. No text is rewritten.
"""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

from scigram.core.hashing import compute_digest

_QUANTIFIER = r"all|none?|both|neither|either|any|each|one|two|three|some|more than one"
_OPTIONS = r"(?:options?|answers?|choices?|statements?)"
_VERDICT = r"(?:(?:is|are) )?(?:all |both )?(?:in)?(?:correct|true|false|right|wrong)"
_POSITIONAL_REFERENCE = re.compile(
    rf"\b(?:{_QUANTIFIER})(?: of(?: \w+)?| the)? \w?(?:above|below|preceding|previous)"
    rf"(?: {_OPTIONS})?(?:$| (?:is|are|can|could|may|will|would|apply)\b)"
    rf"|\bof the (?:above|below)\b|\b(?:above|previous) {_OPTIONS}"
)
_COLLECTIVE_REFERENCE = re.compile(
    rf"(?:{_QUANTIFIER}) of (?:these|those|this)\b.*"
    rf"|(?:all|none|both|neither|either) of (?:them|the others)(?: {_VERDICT})?"
    rf"|(?:{_QUANTIFIER})(?: of)?(?: the)?(?: other| listed| given)? {_OPTIONS}\b.*"
    rf"|(?:{_QUANTIFIER}|these) {_VERDICT}|both|neither"
)
_LIST_WORDS = re.compile(
    rf"\b(?:both|and|or|either|neither|nor|only|but|not|same as|all|of|{_OPTIONS}|{_VERDICT})\b",
    re.IGNORECASE,
)
_LABEL_INDEXES = {label: index for row in ("abcdefg", "1234567") for index, label in enumerate(row)}


def balance_answers(questions: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Return `questions` with `options` shuffled and `answer` updated.

    Correct answers are spread evenly over the indexes, among questions with equally many options.
    The result does not depend on the row order.
    """
    options = [list(choices) for choices in questions["options"]]
    answers = [int(answer) for answer in questions["answer"]]
    groups = [_group_interchangeable_indexes(choices) for choices in options]
    allowed_indexes = [
        next(group for group in row_groups if answer in group)
        for row_groups, answer in zip(groups, answers, strict=True)
    ]
    sort_keys = [compute_digest(seed, str(question_id)) for question_id in questions["question_id"]]
    rng = random.Random(seed)
    answer_counts: Counter[tuple[int, int]] = Counter()
    # Assign the most constrained answers first, so that the others can even out the counts.
    for row in sorted(
        range(len(options)), key=lambda row: (len(allowed_indexes[row]), sort_keys[row])
    ):
        option_count = len(options[row])
        target = min(
            allowed_indexes[row],
            key=lambda index: (answer_counts[option_count, index], rng.random()),
        )
        answer_counts[option_count, target] += 1
        order = _draw_permutation(groups[row], answers[row], target, rng)
        options[row], answers[row] = [options[row][source_index] for source_index in order], target
    return questions.assign(
        options=pd.Series(options, questions.index, object),
        answer=pd.Series(answers, questions.index, "int64"),
    )


def list_rotation_orders(options: Sequence[str]) -> list[list[int]]:
    """Return the cyclic permutations of `options` that keep their meaning, the identity first."""
    groups = _group_interchangeable_indexes(options)
    return [
        _merge_permutations(
            groups, [group[shift % len(group) :] + group[: shift % len(group)] for group in groups]
        )
        for shift in range(max(map(len, groups)))
    ]


def has_option_references(options: Sequence[str]) -> bool:
    """Return True if an option refers to others, as "both a and b" does."""
    return len(_group_interchangeable_indexes(options)) > 1


def compute_answer_variation(questions: pd.DataFrame) -> float:
    """Return the coefficient of variation of the correct answer's index counts, or 0 if empty.

    If option counts differ, each index is compared with its own expected count.
    """
    if questions.empty:
        return 0.0
    sizes = questions["options"].map(len).value_counts()
    indexes = np.arange(sizes.index.max())
    expected = np.sum([(indexes < size) * count / size for size, count in sizes.items()], axis=0)
    observed = np.bincount(questions["answer"].astype("int64"), minlength=len(indexes))
    return float(np.sqrt(((observed - expected) ** 2 / expected).sum() / len(questions)))


def _draw_permutation(
    groups: list[list[int]], answer: int, target: int, rng: random.Random
) -> list[int]:
    """Return a random permutation within `groups` that moves index `answer` to `target`."""
    order = _merge_permutations(groups, [rng.sample(group, len(group)) for group in groups])
    order[order.index(answer)], order[target] = order[target], answer
    return order


def _merge_permutations(groups: list[list[int]], permutations: list[list[int]]) -> list[int]:
    """Return the source index of each option, given a permutation of each of `groups`."""
    sources = {
        index: source_index
        for group, permutation in zip(groups, permutations, strict=True)
        for index, source_index in zip(group, permutation, strict=True)
    }
    return [sources[index] for index in range(len(sources))]


def _group_interchangeable_indexes(options: Sequence[str]) -> list[list[int]]:
    """Return the indexes of `options`, in groups within which any order has the same meaning."""
    references = [_find_referenced_indexes(index, options) for index in range(len(options))]
    groups = defaultdict(list)
    for index, referenced in enumerate(references):
        referrers = tuple(index in others for others in references if others is not None)
        groups[referrers if referenced is None else index].append(index)
    return list(groups.values())


def _find_referenced_indexes(index: int, options: Sequence[str]) -> set[int] | None:
    """Return the indexes that the option at `index` refers to, or None if it is self-contained."""
    text = " ".join(re.findall(r"\w+", options[index].lower()))
    if _POSITIONAL_REFERENCE.search(text):
        return set(range(index))
    if _COLLECTIVE_REFERENCE.fullmatch(text):
        return set()
    return _find_indexes_by_label(index, options)


def _find_indexes_by_label(index: int, options: Sequence[str]) -> set[int] | None:
    """Return the indexes that an option such as "a and b" lists, or None for diagram letters."""
    labels = _parse_label_list(options[index])
    indexes = {_LABEL_INDEXES.get(label.lower(), len(options)) for label in labels}
    if not indexes or index in indexes or max(indexes) >= len(options):
        return None
    are_labels_options = set(labels) <= {option.strip(" .()") for option in options}
    return (
        None
        if are_labels_options or all(_parse_label_list(options[n]) for n in indexes)
        else indexes
    )


def _parse_label_list(option: str) -> list[str]:
    """Return the letters or digits of `option` if it is only a list of them, else an empty list."""
    words = re.findall(r"\d[.:/]\d|[^\s,.;&+/()]+", _LIST_WORDS.sub(" ", option))
    is_list = len(words) > 1 or _LIST_WORDS.search(option)
    return words if is_list and all(len(word) == 1 and word.isalnum() for word in words) else []
