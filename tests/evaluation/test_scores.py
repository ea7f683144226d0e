import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest, permutation_test

from scigram.scoring.accuracy import compute_accuracies
from scigram.scoring.intervals import compute_clustered_interval
from scigram.scoring.paired import apply_holm_correction, compare_models, run_paired_test


def approximate_wilson_interval(correct, size):
    return pytest.approx(tuple(binomtest(correct, size).proportion_ci(method="wilson")), abs=0.003)


@pytest.mark.parametrize("correct", [0, 37, 100])
def test_independent_questions_get_wilsons_interval(correct):
    assert compute_clustered_interval(
        np.arange(100) < correct, np.arange(100)
    ) == approximate_wilson_interval(correct, 100)


def test_duplicate_questions_do_not_narrow_the_interval():
    correct, clusters = np.repeat(np.arange(100) < 40, 8), np.repeat(np.arange(100), 8)
    assert compute_clustered_interval(correct, clusters) == approximate_wilson_interval(40, 100)


@pytest.mark.parametrize(
    "sizes", [[12], [12] * 2, [12] * 3, [12] * 5, [12] * 10, [30, 30, *[1] * 20]], ids=len
)
def test_interval_covers_the_true_accuracy_with_few_images(sizes):
    generator, clusters = np.random.default_rng(0), np.repeat(np.arange(len(sizes)), sizes)
    probabilities = generator.beta(2, 2, (600, len(sizes)))[:, clusters]
    samples = generator.random(probabilities.shape) < probabilities
    low, high = np.array([compute_clustered_interval(sample, clusters) for sample in samples]).T
    assert np.mean((low <= 0.5) & (high >= 0.5)) >= 0.935


def test_one_image_counts_as_one_question():
    assert compute_clustered_interval(
        np.arange(20) < 20, np.zeros(20)
    ) == approximate_wilson_interval(1, 1)
    assert compute_clustered_interval(np.arange(20) < 19, np.zeros(20))[0] < 0.2


def test_many_images_of_equal_difficulty_give_nearly_wilsons_interval():
    assert compute_clustered_interval(
        np.arange(800) % 2 == 0, np.arange(800) // 8
    ) == approximate_wilson_interval(400, 800)


def test_scores_are_overall_and_by_category():
    answers = pd.DataFrame(
        {
            "category": ["life", ["life", "hard"], "earth", None],
            "correct": [True, False, True, True],
        }
    ).assign(benchmark="own", model="base", condition="as_given", cluster=list("abcd"))
    scores = compute_accuracies(answers).set_index("category")
    assert scores["n"].to_dict() == {"overall": 4, "life": 2, "hard": 1, "earth": 1}
    assert scores["accuracy"].to_dict() == {"overall": 75, "life": 50, "hard": 0, "earth": 100}
    assert scores["accuracy"].between(scores["low"], scores["high"]).all()


def test_paired_test_equals_mcnemars_with_one_question_per_image():
    correct, baseline = np.repeat([[1, 0], [0, 1], [1, 1], [0, 0]], [21, 9, 40, 30], axis=0).T
    actual = run_paired_test(correct, baseline, np.arange(100))
    assert (actual.n, actual.difference) == (100, 12)
    assert actual.p_value == pytest.approx(binomtest(21, 30).pvalue)
    assert 0 < actual.low < 12 < actual.high


def test_paired_test_flips_signs_by_cluster():
    generator = np.random.default_rng(0)
    correct, baseline, clusters = (
        generator.random(60) < 0.7,
        generator.random(60) < 0.4,
        np.arange(60) // 6,
    )
    totals = np.bincount(clusters, correct.astype(int) - baseline)
    exact = permutation_test((totals,), np.sum, permutation_type="samples", n_resamples=np.inf)
    assert run_paired_test(correct, baseline, clusters).p_value == pytest.approx(exact.pvalue)


def test_paired_test_controls_false_positives_under_clustering():
    generator, clusters, actual = np.random.default_rng(0), np.repeat(np.arange(12), 8), []
    for _ in range(300):
        correct, baseline = generator.random((2, 96)) < generator.beta(2, 2, (2, 12))[:, clusters]
        actual.append(run_paired_test(correct, baseline, clusters))
    assert np.mean([pair.p_value < 0.05 for pair in actual]) <= 0.06
    assert np.mean([pair.low <= 0 <= pair.high for pair in actual]) >= 0.94


@pytest.mark.parametrize("clusters", [np.arange(10), np.zeros(10)])
def test_agreement_on_few_questions_gives_a_wide_interval(clusters):
    actual = run_paired_test(np.ones(10), np.ones(10), clusters)
    assert actual.low < -20 and actual.high > 20 and actual.p_value == 1


def test_holm_correction_adjusts_p_values():
    adjusted = apply_holm_correction(pd.Series([0.04, 0.01, 0.03, 0.005]))
    assert adjusted.tolist() == pytest.approx([0.06, 0.03, 0.06, 0.02])


def test_models_are_paired_by_question_whatever_the_order_of_their_rows():
    base = pd.DataFrame({"question_id": list("abcd"), "correct": [True, False, False, False]})
    tuned = pd.DataFrame({"question_id": list("cba"), "correct": [True, True, True]})
    answers = pd.concat([base.assign(model="base"), tuned.assign(model="a tuned one")])
    answers = answers.assign(benchmark="own", condition="as_given", cluster=answers["question_id"])
    (pair,) = compare_models(answers).itertuples()
    assert (pair.model, pair.baseline, pair.n) == ("a tuned one", "base", 3)
    assert pair.difference == pytest.approx(200 / 3)
