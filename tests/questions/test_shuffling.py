from itertools import pairwise

import pandas as pd
import pytest

from scigram.questions.shuffling import (
    balance_answers,
    compute_answer_variation,
    list_rotation_orders,
)


def build_questions(options, answer=0, rows=200):
    return pd.DataFrame({"question_id": range(rows), "options": [options] * rows, "answer": answer})


def list_correct_answers(questions):
    return [row.options[row.answer] for row in questions.itertuples()]


@pytest.mark.parametrize("size", range(2, 8))
def test_balancing_spreads_and_preserves_correct_answers(size):
    options = ["None", "007", "1.50", "nan", "true", "", "7"][:size]
    balanced = balance_answers(build_questions(options, 1, rows=1000), seed=1)
    counts = balanced["answer"].value_counts()
    assert len(counts) == size and counts.max() - counts.min() <= 1
    assert compute_answer_variation(balanced) < 0.02
    assert set(list_correct_answers(balanced)) == {"007"}
    assert all(sorted(shuffled) == sorted(options) for shuffled in balanced["options"])


def test_balancing_depends_on_seed_but_not_row_order():
    questions = build_questions(list("wxyz"), rows=1000)
    balanced = balance_answers(questions, 1)
    assert balance_answers(questions.iloc[::-1], 1).sort_index().equals(balanced)
    assert not balance_answers(questions, 2).equals(balanced)
    steps = pd.Series([(b - a) % 4 for a, b in pairwise(balanced["answer"])])
    assert steps.value_counts(normalize=True).between(0.2, 0.3).all()


def test_unconstrained_answers_compensate_for_fixed_ones():
    pinned = build_questions(["x", "y", "z", "all of the above"], 3, rows=200)
    questions = pd.concat([pinned, build_questions(list("wxyz"), 3, rows=800)])
    assert compute_answer_variation(balance_answers(questions, 1)) == 0


@pytest.mark.parametrize(
    "last",
    [
        "All of the above.",
        "none of these",
        "two of the above",
        "Non of the above",
        "all the above",
        "both above",
        "all are correct",
        "none of the other options",
        "Neither",
    ],
)
def test_option_referring_to_all_others_keeps_last_index(last):
    orders = {
        tuple(o) for o in balance_answers(build_questions(["x", "y", "z", last]), 1)["options"]
    }
    assert len(orders) == 6 and {order[3] for order in orders} == {last}


@pytest.mark.parametrize(
    "both",
    ["both a and c", "A & C are correct.", "(a) and (c)", "options 1 and 3", "neither a nor c"],
)
def test_options_referenced_by_letter_keep_their_indexes(both):
    balanced = balance_answers(build_questions(["x", "y", "z", "w", both]), 1)
    assert {(frozenset(o[:3:2]), o[4]) for o in balanced["options"]} == {(frozenset("xz"), both)}
    assert set(balanced["answer"]) == {0, 2}


def test_rotation_does_not_cross_positional_reference():
    options = ["x", "y", "both of the above", "z"]
    assert list_rotation_orders(options) == [[0, 1, 2, 3], [1, 0, 2, 3]]


@pytest.mark.parametrize(
    "options",
    [
        ["A", "B", "C", "A and B"],
        ["b", "a", "c", "a & b"],
        ["A and B", "C and D", "B, A, C", "K and N"],
        ["A only", "B only", "C only", "both A and B"],
        ["1", "2", "1 and 2", "1.2"],
        ["None", "above sea level", "both parents", "vitamins A and C"],
        ["one meter above", "the layer below", "all cells divide", "Both are renewable."],
    ],
)
def test_options_without_references_rotate_freely(options):
    assert list_rotation_orders(options) == [[0, 1, 2, 3], [1, 2, 3, 0], [2, 3, 0, 1], [3, 0, 1, 2]]


def test_answer_variation_is_standard_deviation_over_mean():
    counts = pd.Series([40, 30, 20, 10])
    questions = build_questions(list("wxyz"), counts.index.repeat(counts), rows=100)
    assert compute_answer_variation(questions) == pytest.approx(counts.std(ddof=0) / counts.mean())


def test_mixed_option_counts_balance_to_zero_variation():
    questions = pd.concat(
        [build_questions(["true", "false"], rows=300), build_questions(list("tuvwxyz"), rows=700)]
    )
    assert compute_answer_variation(questions) > 1
    assert compute_answer_variation(balance_answers(questions, 1)) == pytest.approx(0)


def test_empty_table_has_zero_answer_variation():
    assert compute_answer_variation(balance_answers(build_questions([], rows=0), 1)) == 0
