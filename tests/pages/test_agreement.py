"""Against the worked examples of the irrCAC package, which are from Gwet's handbook (2014)."""

import math

import pandas as pd
import pytest

from scigram.scoring.agreement import compute_cohens_kappa, compute_gwets_ac1, compute_raw_agreement


def build_ratings(*columns):
    answers = {n: [None if a == "." else a for a in column] for n, column in enumerate(columns)}
    return pd.DataFrame(answers, dtype="str")


def test_coefficients_match_the_two_rater_example():
    table = {"ee": 13, "aa": 20, "an": 7, "na": 4, "nn": 56}
    answers = pd.DataFrame([list(pair) for pair, count in table.items() for _ in range(count)])
    assert compute_raw_agreement(answers) == pytest.approx(0.89)
    assert compute_cohens_kappa(answers) == pytest.approx(0.7964094, abs=1e-7)
    assert compute_gwets_ac1(answers, "ean") == pytest.approx(0.8493305, abs=1e-7)


def test_coefficients_match_the_four_rater_example_with_missing_values():
    answers = build_ratings("123321412...", "1233224125..", ".33323422513", "12332441251.")
    assert compute_raw_agreement(answers) == pytest.approx(0.81818, abs=1e-5)
    assert compute_gwets_ac1(answers, "12345") == pytest.approx(0.77544, abs=1e-5)


def test_kappa_of_several_raters_is_the_mean_over_pairs_that_share_items():
    # The pairs' kappas are 1, 0 and 0; the last rater shares no item.
    assert compute_cohens_kappa(build_ratings("yynn.", "yynn.", "ynyn.", "....y")) == pytest.approx(
        1 / 3
    )


def test_unanimous_ratings_give_nan_kappa_and_ac1_of_one():
    answers = build_ratings("yyy", "yyy")
    assert math.isnan(compute_cohens_kappa(answers)) and compute_gwets_ac1(answers, "yn") == 1
