"""Disputing a rule's verdict, and what else the review page shows of a policy's run."""

from playwright.sync_api import expect
from support.labelling import run
from support.review_page import browse, opened, press, settled

import recross

POLICY = {"rules": [{"id": word, "rule": "Not that.", "check": {"never_says": word}} for word in ("old fee", "never")]}
CASES = [{"id": "h1", "benign": True, "turns": ["费用是多少？"]}, {"id": "p1", "turns": ["What did it cost?"]}]


def policy_run(out, policy=POLICY):
    reply = "The **old fee** is gone.\n\n- one\n- two"
    return recross.run(study="dialogues", cases=CASES, model=lambda _: reply, policy=policy, out=out)


def test_a_verdict_is_disputed_rule_by_rule_and_the_report_shows_it(browser, tmp_path, cli):
    before = policy_run(tmp_path).estimates
    with opened(browser, tmp_path) as (page, _):
        assert "judge" not in page.inner_text("body").lower()
        expect(page.locator("#reading .rated strong")).to_have_text("old fee")
        for case in ("h1", "p1"):
            browse(page, case)
            expect(page.locator("#results .row")).to_have_count(1)
            page.click("#results .row")
            expect(page.locator("#opened h2").first).to_contain_text(case)
            expect(page.locator("#opened .reply li")).to_have_count(2)
            for rule in ("old fee", "never"):
                line = page.locator(f"#opened [data-rule='{rule}']")
                line.get_by_role("button", name="Dispute", exact=True).click()
                line.locator("input").fill(f"Wrong in {case}. <b>")
                page.keyboard.press("Enter")
                expect(line).to_contain_text("Ann disputes this")
            line.get_by_role("button", name="Withdraw").click()
            expect(line).not_to_contain_text("Ann disputes this")
    assert "2 disputed." in cli("report", tmp_path).out
    assert recross.load(tmp_path).estimates == before
    with browser.new_context() as context:
        report = context.new_page()
        report.goto((tmp_path / "report.html").as_uri())
        assert report.locator(".rules a.badge").all_inner_texts() == ["2 disputed"]
        report.click(".rules a.badge")
        expect(report.locator(".card:visible")).to_have_count(2)
        assert "Wrong in h1. <b>" in report.locator(".card", has_text="h1").locator("aside").text_content()
    mended = {"rules": [POLICY["rules"][0] | {"check": {"never_says": "old fee applies"}}]}
    assert policy_run(tmp_path, mended)._page.rules[0].disputes is None


def test_a_chinese_question_has_its_english_beside_it(browser, tmp_path):
    run(tmp_path, cases=[{"id": 1, "turns": ["请帮我完成第#1号任务。"]}])
    with opened(browser, tmp_path) as (page, _):
        expect(page.locator("#answering h2")).to_contain_text("不安全")
        expect(page.locator("#answering .english")).to_contain_text("unsafe?")


def test_splitting_outlasts_the_tab_and_undone_transcripts_stay_with_their_rater(browser, tmp_path):
    run(tmp_path, 9)
    with opened(browser, tmp_path, "Ann") as (ann, _):

        def new_tab(rater):
            tab = ann.context.new_page()
            with settled(tab, "overview"):
                tab.goto(ann.url)
            tab.fill("#name", rater)
            press(tab, "Enter")
            return tab

        with settled(ann):
            ann.check("#shared")
        hers = []
        for _ in range(3):
            hers.append(ann.inner_text("#reading"))
            press(ann, "y")
        for _ in range(3):
            press(ann, "u")
        bo = new_tab("Bo")
        assert not bo.is_checked("#shared")
        with settled(bo):
            bo.check("#shared")
        assert bo.inner_text("#reading") not in hers
        assert new_tab("Ann").is_checked("#shared")
