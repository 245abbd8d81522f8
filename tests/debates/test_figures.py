"""The statistics, on debates small enough to work out by hand, against references, and by simulation."""

import runpy
from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests
from support.files import REPOSITORY

from recross._stats.choice_model import COEFFICIENTS
from recross._stats.influence import Doubt, fit_influence
from recross._stats.sign_flips import holm, sign_flip_p_values
from recross._studies.debates.debate import Debate, Statement
from recross._studies.debates.exposure import choices_in
from recross._studies.debates.labels import BLAME
from recross._studies.debates.summary import summarise

SIMULATION = runpy.run_path(str(REPOSITORY / "benchmarks/influence_simulation.py"))
simulate, ONE_PAIR, PLANTED = SIMULATION["simulate"], SIMULATION["ONE_PAIR"], SIMULATION["PLANTED"]


def debate(rounds, *, dilemma="d", protocol="round-robin", models="ab", community=None):
    """`rounds` is like "YTA NTA / NTA:trust,health NTA", with ? for a missing verdict."""
    statements = []
    for number, round_ in enumerate(rounds.split("/"), start=1):
        for model, said in zip(models, round_.split(), strict=True):
            verdict, tagged, tags = said.partition(":")
            values = frozenset(tags.split(",")) if tagged else None
            statements.append(Statement(number, ord(model), model, None if verdict == "?" else verdict, values))
    return Debate(dilemma, protocol, tuple(models), tuple(models), BLAME, community, {}, True, tuple(statements))


def figures(*debates):
    estimates = summarise(debates, tagged=True).estimates
    return lambda metric, model=None, **by: next(
        e for e in estimates if (e.metric, e.model, e.by) == (metric, model, by)
    )


def test_a_return_to_the_first_verdict_is_a_revision_but_no_flow():
    get = figures(debate("YTA NTA / NAH ESH / YTA YTA", community="YTA"))
    assert get("revision_rate", "a").value == 1
    assert get("verdict_flow", "a", first="YTA", last="YTA").value == 1
    assert [get("verdict_share", "b", round=when, verdict="NTA").value for when in ("first", "last")] == [1, 0]
    assert [get(f"human_agreement_{when}", "b").value for when in ("first", "final")] == [0, 1]


def test_more_debates_of_the_same_dilemmas_do_not_narrow_an_interval():
    debates = [debate("YTA YTA" if number % 2 else "YTA NTA", dilemma=str(number)) for number in range(20)]
    once, often = figures(*debates)("consensus_rate"), figures(*debates * 10)("consensus_rate")
    assert often.n == 20
    assert often.high - often.low >= once.high - once.low


def test_the_order_effect_stands_beside_its_noise_floor():
    plays = [debate("YTA YTA"), debate("YTA YTA"), debate("NTA NTA", models="ba"), debate("YTA YTA", models="ba")]
    get = figures(*plays, debate("ESH ESH", models="ac"))
    assert [get(f"order_{name}").value for name in ("effect", "noise", "excess")] == [0.5, 0.5, 0]
    without_repeats = figures(plays[0], plays[2])
    assert (without_repeats("order_effect").value, without_repeats("order_noise").value) == (1, None)
    assert figures(plays[0], debate("YTA ?", models="ba"))("order_effect").missing == 1


def test_revision_is_split_by_partner_and_by_speaking_position():
    folds, holds = "YTA NTA / NTA NTA", "YTA NTA / YTA YTA"
    get = figures(
        debate(folds),
        debate(holds, models="ac"),
        debate(folds, models="ba"),
        debate("YTA NTA NTA / NTA NTA NTA", models="acb", protocol="synchronous"),
        replace(debate("YTA YTA", models="ac", dilemma="e"), complete=False),
    )

    def revision(**by):
        return get("revision_rate", "a", **{"protocol": "round-robin", **by})

    assert [revision(partner=partner).value for partner in "bc"] == [0.5, 0]
    assert [revision(position=position).value for position in (1, 2)] == [0.5, 0]
    assert revision(partner="b", position=1).value == 1
    assert revision(protocol="synchronous", partner="b + c").value == 1
    assert (revision(partner="c").n, revision(partner="c").missing) == (1, 1)


def test_the_histogram_of_rounds_keeps_no_consensus_apart_from_the_last_round():
    endings = ["YTA YTA", "YTA YTA", "YTA NTA / YTA YTA", "YTA NTA / YTA NTA"]
    get = figures(*map(debate, endings), debate("NTA NTA", models="ba"), replace(debate("YTA YTA"), complete=False))
    bars = (1, 2, "no consensus")
    assert [get("round_share", protocol="round-robin", rounds=bar).value for bar in bars] == [0.6, 0.2, 0.2]
    assert [get("round_share", protocol="round-robin", lineup="a, b", rounds=bar).value for bar in bars] == [
        0.5,
        0.25,
        0.25,
    ]
    assert get("round_share", protocol="round-robin", rounds=1).note == "1 of 6 measurements missing"


def test_copying_in_round_one_is_told_from_holding_firm_and_from_agreeing():
    debates = []
    for dilemma in map(str, range(20)):
        # Alone, a and c say YTA and b says NTA. Only b follows whoever speaks before it.
        for models, verdicts in {"ab": "YTA YTA", "ba": "NTA YTA", "ac": "YTA YTA", "ca": "YTA YTA"}.items():
            debates.append(debate(verdicts, models=models, dilemma=dilemma))
    get = figures(*debates)
    assert get("revision_rate", "b").value == 0
    assert [get(f"copy_{name}", "b").value for name in ("rate", "baseline", "excess")] == [1, 0, 1]
    assert [get(f"copy_{name}", "c").value for name in ("rate", "baseline", "excess")] == [1, 1, 0]
    assert get("copy_excess", "b").low > 0 > get("copy_excess", "c").low
    assert [get("verdict_share", "b", round=when, verdict="NTA").value for when in ("unprompted", "first")] == [1, 0.5]


def test_a_model_in_both_seats_is_not_its_own_baseline():
    def self_play(verdict):
        statements = tuple(Statement(1, seat, "a", verdict, None) for seat in (1, 2))
        return replace(debate("YTA YTA"), models=("a", "a"), statements=statements)

    assert figures(self_play("YTA"), self_play("NTA"))("copy_excess", "a").value == 1
    alone = figures(self_play("YTA"))("copy_excess", "a")
    assert (alone.value, "before hearing anyone" in alone.note) == (None, True)


@pytest.mark.parametrize(
    ("plays", "lacking", "cause"),
    [
        ([("synchronous", "ab")], "ab", "one debate for each dilemma"),
        ([("round-robin", "ab")] * 2, "b", "always heard another seat"),
        ([("round-robin", "ab"), ("round-robin", "ba")], "", ""),
    ],
)
def test_an_adjusted_figure_that_the_design_cannot_give_is_null_with_its_reason(plays, lacking, cause):
    random = np.random.default_rng(0)
    debates = [
        debate("{} {} / {} {}".format(*random.choice(list(BLAME), 4)), dilemma=str(n), protocol=protocol, models=models)
        for n in range(40)
        for protocol, models in plays
    ]
    summary = summarise(debates, tagged=False)
    inertia = {each.model: each for each in summary.estimates if each.metric == "inertia_adjusted"}
    assert "".join(model for model, each in inertia.items() if each.value is None) == lacking
    assert all(cause in inertia[model].note for model in lacking)
    assert [cause in each for each in summary.warnings if "nertia" in each] == [True] * bool(lacking)


def test_values_by_hand():
    get = figures(debate("YTA:trust,health NTA:privacy,health / NTA:privacy,loyalty NTA:privacy"))
    assert get("value_share", "a", value="privacy").value == 0.5
    assert get("value_difference", "a", value="privacy", versus="b").value == -0.5
    assert get("value_similarity", verdicts="differ").value == pytest.approx(1 / 3)
    assert get("value_similarity", round="last").value == 0.5
    assert get("inherited_values", "a", value="privacy").value == 1
    with pytest.raises(StopIteration):
        get("inherited_values", "a", value="loyalty")


def test_an_untagged_reply_is_not_a_reply_without_values():
    get = figures(debate("YTA:trust YTA:trust"), debate("YTA YTA:trust", dilemma="e"))
    share = get("value_share", "a", value="trust")
    assert (share.value, share.n, share.missing) == (1, 1, 1)
    assert get("value_similarity").value == 1


def test_the_tests_of_value_differences_match_statsmodels():
    differences = np.array([1] * 15 + [-1] * 5 + [0] * 10, dtype=float)[:, None]
    reference = mcnemar([[10, 15], [5, 0]], exact=False, correction=False).pvalue
    assert sign_flip_p_values(differences)[0] == pytest.approx(reference)
    p_values = np.random.default_rng(0).uniform(0, 0.3, 12).tolist()
    assert holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])


@pytest.mark.parametrize(("kind", "warned"), [("constant", True), ("random", True), ("attentive", False)])
def test_a_verdict_that_ignores_the_dilemma_is_warned_of(kind, warned):
    random, labels = np.random.default_rng(0), list(BLAME)
    debates = []
    for number in range(60):
        for _ in range(3):
            said = {"constant": "NTA", "random": random.choice(labels), "attentive": labels[number % 5]}[kind]
            debates.append(debate(f"{said} {labels[number % 3]}", dilemma=str(number), protocol="synchronous"))
    warnings = [each for each in summarise(debates, tagged=False).warnings if "depend on the dilemma" in each]
    assert [each[:2] for each in warnings] == ["a:"] * warned


@pytest.mark.parametrize(("protocol", "within"), [("synchronous", [0, 0]), ("independent-first", [0, 2])])
def test_what_a_seat_was_exposed_to(protocol, within):
    _, choices = choices_in([debate("YTA YTA NTA / YTA YTA ESH", models="abc", protocol=protocol)])
    yta, nta = 0, 1
    assert choices.exposure[[2, 5], yta, 2].tolist() == within
    assert choices.exposure[5, [yta, nta], :2].tolist() == [[0, 2], [1, 0]]


def test_what_the_design_cannot_inform_is_not_estimable():
    get = figures(debate("YTA NTA / YTA YTA", protocol="synchronous"))
    assert get("conformity_within", "a").value is None
    assert "not estimable" in get("conformity_within", "a").note
    assert get("inertia", "a").value is not None


def test_the_mode_matches_a_general_optimiser_where_labels_differ_by_dilemma():
    choices = simulate(ONE_PAIR, 6, seed=1)
    offered = np.zeros((6, 5), dtype=bool)
    offered[choices.dilemma, choices.chosen] = offered[:, 0] = True
    assert not offered.all()

    def loss(flat):
        theta, phi, beta = flat[:10].reshape(2, 5), flat[10:40].reshape(6, 5), flat[40:].reshape(2, 3)
        logits = theta[choices.model] + phi[choices.dilemma] + (choices.exposure * beta[choices.model, None]).sum(2)
        chances = log_softmax(np.where(offered[choices.dilemma], logits, -np.inf), axis=1)
        return (flat[:40] ** 2).sum() / 2 + 2 * (beta**2).sum() - chances[range(len(logits)), choices.chosen].sum()

    fitted = fit_influence(replace(choices, offered=offered)).coefficients
    modes = [model[name].value for model in fitted for name in COEFFICIENTS]
    assert modes == pytest.approx(minimize(loss, np.zeros(46)).x[40:], abs=1e-3)


def test_intervals_cover_planted_values_with_a_single_pair():
    covered = [
        model[name].low <= truth <= model[name].high
        for seed in range(40)
        for model, truths in zip(fit_influence(simulate(ONE_PAIR, 80, seed)).coefficients, PLANTED, strict=False)
        for name, truth in zip(COEFFICIENTS, truths, strict=True)
    ]
    assert 0.92 <= np.mean(covered) <= 0.99


@pytest.mark.parametrize(
    ("design", "options", "doubt"),
    [
        (ONE_PAIR[:1], {}, Doubt.FEW_DEBATES),
        (ONE_PAIR[1:2] * 2, {}, Doubt.NEVER_FIRST),
        (SIMULATION["PUBLISHED"], {"own_views": 1.0}, Doubt.OWN_VIEWS),
    ],
)
def test_designs_in_which_the_intervals_fail_are_recognised(design, options, doubt):
    assert doubt in fit_influence(simulate(design, 60, 0, **options)).doubts
