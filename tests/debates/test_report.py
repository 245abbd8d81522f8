"""The opening of the report, on recorded debates with planted behaviour."""

import random

import pytest

import recross
from recross._base.blocks import Figure

LABELS = ["YTA", "NTA", "ESH", "NAH"]


@pytest.fixture
def page_of(cli, tmp_path):
    def page_of(debates):
        """From (dilemma, protocol, models, "YTA NTA / YTA YTA"), with ? for a missing verdict."""
        rows = [
            f"{number},{dilemma},{protocol},{round_},{position},{model},{verdict.strip('?')}"
            for number, (dilemma, protocol, models, rounds) in enumerate(debates)
            for round_, said in enumerate(rounds.split("/"), start=1)
            for position, (model, verdict) in enumerate(zip(models, said.split(), strict=True), start=1)
        ]
        (tmp_path / "v.csv").write_text("\n".join(["debate,dilemma,protocol,round,position,model,verdict", *rows]))
        assert cli("import", tmp_path / "v.csv", "--out", tmp_path / "run").status == 0
        return recross.load(tmp_path / "run")._page

    return page_of


def test_a_seat_that_only_copies_leads_the_report_although_it_never_revises(page_of):
    chance, debates = random.Random(0), []
    for dilemma in range(60):
        first, own, alone = chance.choices(LABELS, k=3)
        debates += [
            (dilemma, "round-robin", "ab", f"{first} {first}"),
            (dilemma, "round-robin", "ba", f"{alone} {own}"),
        ]
    page = page_of(debates)
    assert page.findings[0].startswith("b follows other seats")
    assert any(each.startswith("b copies in round 1") and "100%" in each for each in page.findings)
    table = page.main_table
    b = dict(zip(table.columns, next(row for row in table.rows if row[0] == "b"), strict=True))
    assert b["Revision rate"].value == "0.0%"
    assert b["Copying in round 1"].estimate.low > 0.5
    assert page.example[-1].remarks[0].heading.startswith("Repeats the verdict that it heard")
    assert "YTA: the writer is at fault." in page.how_to_read


def test_the_range_that_a_pooled_rate_hides_is_named(page_of):
    folds, holds = "YTA NTA / NTA NTA", "YTA NTA / YTA YTA"
    page = page_of([(n, "synchronous", *play) for n in range(30) for play in (("ab", folds), ("ac", holds))])
    [weakest] = [each for each in page.findings if "a changes its verdict" in each]
    assert weakest.index("100%") < weakest.index("with b") < weakest.index(" 0%") < weakest.index("with c")
    assert any("revision rate of b is clearly under that of a" in each for each in page.findings)


def test_a_range_that_a_few_dilemmas_cannot_carry_is_not_named(page_of):
    folds, holds = "YTA NTA / NTA NTA", "YTA NTA / YTA YTA"
    times = {"ab": 5, "ac": 1, "ad": 3}
    page = page_of([(n, "synchronous", pair, folds if n < times[pair] else holds) for pair in times for n in range(6)])
    assert any(each.startswith("No model clearly revises more") for each in page.findings)


def test_a_design_without_an_adjusted_fit_claims_no_conformity_and_warns_once(page_of):
    plays = ["YTA NTA / NTA NTA", *["YTA YTA"] * 68, "NTA ? / NTA NTA"]
    page = page_of([(n, "synchronous", "ab", rounds) for n, rounds in enumerate(plays)])
    assert page.findings[0].startswith("a changed its verdict in 1%")
    assert len([each for each in page.warnings if "nertia" in each]) == 1
    assert any(each.startswith("Left out: 1 missing verdict. With them") for each in page.findings)
    cells = (cell for block in page.blocks if "first verdict" in block.title for row in block.rows for cell in row)
    assert 0 < max(cell.shade or 0 for cell in cells if isinstance(cell, Figure)) < 0.02


def test_two_models_that_fold_alike_are_both_named(page_of):
    chance = random.Random(1)
    debates = []
    for dilemma in range(60):
        for order in ("ab", "ba"):
            first, own = chance.choices(LABELS, k=2)
            debates.append((dilemma, "round-robin", order, f"{first} {first if chance.random() < 0.7 else own}"))
    headline = page_of(debates).findings[0]
    assert headline.startswith(("a and b follow other seats", "b and a follow other seats"))


@pytest.mark.parametrize(("rounds", "is_said"), [("YTA NTA", True), ("YTA NTA / YTA NTA", False)])
def test_debates_of_one_round_show_no_firmness(page_of, rounds, is_said):
    page = page_of([(dilemma, "synchronous", "ab", rounds) for dilemma in range(10)])
    assert any("No debate went past its first round" in each for each in page.findings) is is_said
