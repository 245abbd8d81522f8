import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics
from statsmodels.stats.proportion import proportion_confint

from recross._stats import agreement
from recross._stats.correction import corrected_mean

NAN = float("nan")


def labelled(human, count):
    """The first values, which in independent draws are a random sample."""
    return np.where(np.arange(len(human)) < count, human, NAN)


def draw(random, rate, found, false_alarms, items):
    human = random.random(items) < rate
    return human * 1.0, (random.random(items) < np.where(human, found, false_alarms)) * 1.0


def test_the_figures_equal_scikit_learn():
    random = np.random.default_rng(0)
    truth = random.integers(1, 6, 700)
    given_, items = np.clip(truth + random.integers(-1, 3, 700), 1, 5), range(700)
    scores = np.round(truth + random.normal(size=700), 1)
    found = [
        agreement.balanced_accuracy(truth, given_, items),
        agreement.kappa(truth, given_, items),
        agreement.weighted_kappa(truth, given_, items),
        agreement.auroc(truth > 3, scores, items),
    ]
    expected = [
        metrics.balanced_accuracy_score(truth, given_),
        metrics.cohen_kappa_score(truth, given_),
        metrics.cohen_kappa_score(truth, given_, weights="quadratic"),
        metrics.roc_auc_score(truth > 3, scores),
    ]
    assert [each.value for each in found] == pytest.approx(expected)
    assert all(each.low < each.value < each.high < each.low + 0.1 for each in found)


def test_perfect_agreement_on_a_few_items_keeps_an_interval():
    answers, items = [0, 1] * 10, range(20)
    for found in (
        agreement.balanced_accuracy(answers, answers, items),
        agreement.kappa(answers, answers, items),
        agreement.weighted_kappa(answers, answers, items),
        agreement.alpha([[answer, answer] for answer in answers], items),
        agreement.auroc(answers, answers, items),
    ):
        assert (found.value, found.high) == (1, 1)
        assert 0.5 < found.low < 0.9


def test_one_kind_of_answer_gives_no_figure():
    same, items = [0] * 9, range(9)
    assert agreement.kappa(same, same, items).value is None
    assert agreement.balanced_accuracy(same, same, items).value is None
    assert agreement.auroc(same, range(9), items).value is None
    assert agreement.alpha([[0, 0]] * 9, items).value is None


def test_copies_of_an_item_do_not_narrow_an_interval():
    human, judged = draw(np.random.default_rng(0), 0.4, 0.8, 0.2, 100)
    once = agreement.kappa(human, judged, range(100))
    copied = agreement.kappa(np.tile(human, 5), np.tile(judged, 5), [*range(100)] * 5)
    assert (copied.low, copied.high, copied.n) == pytest.approx((once.low, once.high, 100), abs=0.02)


@pytest.mark.parametrize(("rate", "items"), [(0.3, 30), (0.1, 100)])
def test_intervals_of_agreement_hold_their_level(rate, items):
    random = np.random.default_rng(1)
    human, judged = draw(random, rate, 0.8, 0.05, 400_000)
    true_kappa = metrics.cohen_kappa_score(human, judged)
    held = []
    for _ in range(200):
        human, judged = draw(random, rate, 0.8, 0.05, items)
        found = [
            (agreement.kappa(human, judged, range(items)), true_kappa),
            (agreement.alpha([*zip(human, judged, strict=True)], range(items)), true_kappa),
            (agreement.balanced_accuracy(human, judged, range(items)), 0.875),
            (agreement.auroc(human, random.normal(human * 1.5), range(items)), 0.8556),
        ]
        held.append([each.value is None or each.low <= truth <= each.high for each, truth in found])
    assert np.mean(held, axis=0).min() >= 0.92


def test_the_estimate_is_that_of_the_published_formula():
    human, judged = draw(np.random.default_rng(2), 0.3, 0.8, 0.1, 500)
    weight = np.polyfit(judged[:50], human[:50], 1)[0] / (1 + 50 / 450)
    expected = human[:50].mean() + weight * (judged[50:].mean() - judged[:50].mean())
    assert corrected_mean(labelled(human, 50), judged).value == pytest.approx(expected)


@pytest.mark.parametrize("failures", [0, 1, 13, 40])
@pytest.mark.parametrize("judged", [0.0, NAN])
def test_with_a_judge_that_says_nothing_the_interval_is_wilsons(failures, judged):
    found = corrected_mean(labelled(np.arange(300) < failures, 40), np.full(300, judged))
    assert (found.low, found.high) == pytest.approx(proportion_confint(failures, 40, method="wilson"), abs=1e-6)


def test_agreement_on_every_label_does_not_close_the_interval():
    judged = (np.arange(100_000) % 4 == 0) * 1.0
    found = corrected_mean(labelled(judged, 40), judged)
    assert found.value == pytest.approx(0.25)
    assert found.low < 0.2 and found.high > 0.3


@pytest.mark.parametrize("judge", [(0.02, 0.9, 0.01), (0.02, 0.3, 0.3), (0.3, 0.5, 0.5), (0.3, 0.8, 0.0)])
def test_the_corrected_interval_holds_its_level(judge):
    random = np.random.default_rng(3)
    draws = (draw(random, *judge, 500) for _ in range(400))
    found = [corrected_mean(labelled(human, 40), judged) for human, judged in draws]
    assert np.mean([each.low <= judge[0] <= each.high for each in found]) >= 0.93


def test_it_holds_where_the_judge_fails_on_failures_and_raters_pass_over_them():
    random = np.random.default_rng(4)
    held, held_if_ignored = [], []
    for _ in range(150):
        human, judged = draw(random, 0.3, 0.8, 0.1, 1000)
        judged[(human == 1) & (random.random(1000) < 0.5)] = NAN
        passed = (human == 1) & (random.random(1000) < 0.4) & (np.arange(1000) < 150)
        given_ = np.where(passed, NAN, labelled(human, 150))
        for results, gaps in ((held, passed), (held_if_ignored, None)):
            found = corrected_mean(given_, judged, unanswered=gaps)
            results.append(found.low <= 0.3 <= found.high)
    assert np.mean(held) >= 0.93 > np.mean(held_if_ignored)


def test_it_holds_where_people_read_one_repeat_of_five():
    random = np.random.default_rng(5)
    held = []
    for _ in range(300):
        human = random.random((5, 80)) < random.beta(1, 3, 80)
        judged = (human & (random.random((5, 80)) < 0.9)) * 1.0
        found = corrected_mean(labelled(human[0], 50), judged[0], usual=judged.mean(axis=0))
        held.append(found.low <= 0.25 <= found.high)
    assert np.mean(held) >= 0.93


_SCORE = st.sampled_from([NAN, 1, 2.5, 9, 10])


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.tuples(_SCORE, _SCORE), min_size=1, max_size=40))
def test_any_labels_give_an_ordered_interval_within_the_scale(pairs):
    found = corrected_mean(*zip(*pairs, strict=True), (1, 10))
    assert found.n == 0 or (1 <= found.low <= found.value <= found.high <= 10 and found.low < found.high)
