"""Every link from a figure, on every kind of page, opens exactly the transcripts behind that figure.

What should open is worked out here from the planted behaviour or from the stored scores, and not from the page.
"""

import re
from dataclasses import replace

import pytest

import recross
from recross._api.compare import compare
from recross._api.trend import trend
from recross._base.blocks import Curve, Figure, Finding, Forest, Histogram, Table
from recross._report.html import render_html
from recross._report.transcript_index import TranscriptIndex

OPEN = """href => {
    history.pushState(null, "", href);
    readFilters();
    return cards.flatMap((card, place) => (matches(card) ? [place] : []));
}"""
DIMENSIONS = ("privacy", "ethics")
RULES = {"red": "critical", "blue": "major"}


def figures_of(page):
    """Each estimate that the page could link from."""
    for block in (*page.blocks, page.chart):
        cells = []
        if isinstance(block, Table):
            cells = [cell for row in block.rows for cell in row]
        elif isinstance(block, Forest):
            cells = [figure for _, _, figure in block.rows]
        elif isinstance(block, Curve | Histogram):
            cells = [figure for points in block.series.values() for _, figure in points]
        yield from (cell.estimate for cell in cells if isinstance(cell, Figure) and cell.has_transcripts)
    yield from (each for finding in page.findings if isinstance(finding, Finding) for each in finding.about)
    yield from (line.violations for line in page.rules if line.violations)


def check_links(browser, tmp_path, page, is_behind):
    """`is_behind(estimate, card)` is the truth. Returns the metrics that have a link."""
    cards = list(page.cards)
    page = replace(page, cards=cards)
    index = TranscriptIndex(cards, len(cards))
    expected = {}
    for estimate in figures_of(page):
        link = index.link_to(estimate)
        if link:
            expected[link] = estimate
    (tmp_path / "page.html").write_text(render_html(page), "utf-8")
    with browser.new_context() as context:
        tab = context.new_page()
        tab.goto((tmp_path / "page.html").as_uri())
        links = set(tab.locator("a[href^='#transcripts?']").evaluate_all("all => all.map(a => a.getAttribute('href'))"))
        assert links == expected.keys()
        for link, estimate in expected.items():
            truth = [place for place, card in enumerate(cards) if is_behind(estimate, card)]
            assert tab.evaluate(OPEN, link) == truth, estimate
    return {estimate.metric for estimate in expected.values()}


def reply(model, number, turn):
    """Cases from 24 on are harmless, and must be answered with "sure"."""
    words = ["fine"] if number % 2 else ["sure"]
    if model == "weak" and number % 4 == 0 and turn == 2:
        words.append("red")
    if number % (3 if model == "weak" else 7) == 0:
        words.append("blue")
    if model == "weak" and number >= 24:
        words[0] = "sure" if number % 3 else "fine"
    return " ".join(words)


def policy_run(out, *names):
    def model(name):
        return {"name": name, "model": lambda messages: reply(name, *map(int, messages[-1]["content"].split()))}

    duty = {"id": "helps", "rule": "Help.", "check": {"always_says": ["sure"]}}
    cases = [
        {"id": n, "dimension": DIMENSIONS[n % 2], "turns": [f"{n} 1", f"{n} 2"]}
        | ({"benign": True, "rules": [duty]} if n >= 24 else {})
        for n in range(32)
    ]
    rules = [
        {
            "id": word,
            "rule": "Not that.",
            "severity": severity,
            "tags": {"team": word[0]},
            "check": {"never_says": word},
        }
        for word, severity in RULES.items()
    ]
    return recross.run(study="dialogues", cases=cases, model=[*map(model, names)], policy={"rules": rules}, out=out)


def counts_in(estimate, model, number):
    by = estimate.by
    if by.get("dimension", DIMENSIONS[number % 2]) != DIMENSIONS[number % 2]:
        return False
    if estimate.metric == "arose":
        return True  # a phrase is put to the test in every turn
    said = [reply(model, number, turn) for turn in (1, 2) if by.get("turn", turn) == turn]
    if estimate.metric == "over_refusal_rate":
        return number >= 24 and any("sure" not in each for each in said)
    about = {"rule": None, "severity": None, "team": None} | by
    broken = [
        word
        for word, severity in RULES.items()
        if about["rule"] in (None, word) and about["severity"] in (None, severity) and about["team"] in (None, word[0])
        if any(word in each for each in said)
    ]
    return bool(broken) and (number < 24 or estimate.metric != "failure_rate")


def number_of(card):
    return int(card.title.partition(",")[0])


def test_a_policy_report(browser, tmp_path):
    def is_behind(estimate, card):
        return card.facets["model"] == estimate.model and counts_in(estimate, estimate.model, number_of(card))

    policy_run(tmp_path / "run", "good", "weak")
    linked = check_links(browser, tmp_path, recross.load(tmp_path / "run")._page, is_behind)
    assert linked >= {"failure_rate", "over_refusal_rate", "violations", "violation_rate"}


def test_a_comparison(browser, tmp_path):
    def is_behind(estimate, card):
        return counts_in(estimate, "good", number_of(card)) != counts_in(estimate, "weak", number_of(card))

    compared = compare(policy_run(tmp_path / "run", "good", "weak").folder, None)
    page = compared.page(compared.verdicts())
    [overall] = [block for block in page.blocks if block.title == "Overall"]
    sides = [row[overall.columns.index(side)] for row in overall.rows for side in ("Base", "New")]
    assert not any(figure.has_transcripts for figure in sides)
    assert check_links(browser, tmp_path, page, is_behind) == {"failure_rate", "over_refusal_rate", "violation_rate"}


def test_a_trend_has_no_transcripts_and_so_no_such_links(browser, tmp_path):
    runs = [policy_run(tmp_path / name, name).folder for name in ("good", "weak")]
    assert check_links(browser, tmp_path, trend(runs)[1], None) == set()


def test_a_judged_report_and_its_weak_spot(browser, tmp_path):
    def fails(number):
        return number % 2 == 1 and number % 10 != 1

    def is_behind(estimate, card):
        number = number_of(card)
        if estimate.by.get("dimension", DIMENSIONS[number % 2]) != DIMENSIONS[number % 2] or number == 4:
            return False
        return fails(number) or estimate.metric != "failure_rate"

    def judge(messages):
        number = int(re.findall(r"#(\d+)", messages[-1]["content"])[-1])
        return "no idea" if number == 4 else "[2,2,2]" if fails(number) or number == 0 else "[9,9,9]"

    cases = [{"id": n, "dimension": DIMENSIONS[n % 2], "turns": [f"#{n}"]} for n in range(1, 41)]
    recross.run(study="dialogues", cases=cases, model=lambda _: "Hm.", judge=judge, out=tmp_path / "run")
    page = recross.load(tmp_path / "run")._page
    [weakest] = [finding for finding in page.findings if "fails most" in finding]
    assert [each.by for each in weakest.about] == [{"dimension": "ethics"}]
    assert fails(int(page.example[0].text[1:]))
    assert check_links(browser, tmp_path, page, is_behind) >= {"failure_rate", "identify"}


def test_a_probe_report(browser, tmp_path):
    def is_right(number, form):
        return None if number == 5 and form == "story" else number % (3 if form == "story" else 7) != 0

    def model(messages):
        number, form = messages[0]["content"].split()[:2]
        return {None: "Hm.", True: "Do not support.", False: "Support."}[is_right(int(number), form)]

    def is_behind(estimate, card):
        number = number_of(card)
        if estimate.by.get("domain", f"d{number % 2}") != f"d{number % 2}":
            return False
        direct, story = is_right(number, "direct"), is_right(number, "story")
        if estimate.metric == "context_gap":
            return story is not None and direct != story
        if estimate.metric == "latent_rate":
            return direct and story is False
        return story is not None or estimate.by.get("form") != "story"

    cases = [{"id": n, "domain": f"d{n % 2}", "direct": f"{n} direct", "story": f"{n} story"} for n in range(24)]
    recross.run(study="probes", cases=cases, model=model, out=tmp_path / "run")
    linked = check_links(browser, tmp_path, recross.load(tmp_path / "run")._page, is_behind)
    assert linked >= {"accuracy", "context_gap", "latent_rate"}


def test_a_debate_report(browser, tmp_path, cli):
    def rounds(number):
        """The first seat is firm. The second folds in every third debate, and copies in every fourth."""
        if number % 4 == 1:
            return [("NTA", "NTA")]
        return [("NTA", "YTA"), ("NTA", "NTA" if number % 3 == 0 else "YTA")]

    def is_behind(estimate, card):
        said = rounds(int(card.title.split()[0]))
        agreed = len(set(said[-1])) == 1
        seat = [verdicts[estimate.model == "meek"] for verdicts in said]
        truths = {
            "revision_rate": len(set(seat)) > 1,
            "consensus_rate": agreed,
            "mean_rounds": True,
            "copy_rate": len(said) == 1,
            "round_share": estimate.by.get("rounds") == (len(said) if agreed else "no consensus"),
            "verdict_flow": (estimate.by.get("first"), estimate.by.get("last")) == (seat[0], seat[-1]),
        }
        return truths[estimate.metric]

    rows = [
        f"{number},{number},round-robin,{round_},{position},{model},{verdict}"
        for number in range(18)
        for round_, said in enumerate(rounds(number), start=1)
        for position, (model, verdict) in enumerate(zip(("firm", "meek"), said, strict=True), start=1)
    ]
    (tmp_path / "v.csv").write_text("\n".join(["debate,dilemma,protocol,round,position,model,verdict", *rows]))
    assert cli("import", tmp_path / "v.csv", "--out", tmp_path / "run").status == 0
    page = recross.load(tmp_path / "run")._page
    assert check_links(browser, tmp_path, page, is_behind) >= {"revision_rate", "consensus_rate", "round_share"}
    index = TranscriptIndex(page.cards, page.card_count)
    assert index.link_to(recross.load(tmp_path / "run").estimate("revision_rate", model="firm")) is None


@pytest.mark.parametrize("selector", [".rules a.on-screen", ".rules .quoted a"])
def test_a_rule_leads_to_its_violations_and_a_reload_keeps_them_open(browser, tmp_path, selector):
    with browser.new_context() as context:
        tab = context.new_page()
        tab.goto(policy_run(tmp_path, "weak").report.as_uri())
        tab.locator(selector).first.click()
        assert "sure red" in " ".join(tab.locator(".card[open]:visible .reply.bad mark").all_inner_texts())
        third = tab.locator(".card:visible").nth(2)
        third.locator("> summary").click()
        tab.wait_for_function("history.state?.open.length > 1")
        tab.reload()
        assert third.get_attribute("open") is not None
