"""Several raters on one run."""

import time
from contextlib import closing

from playwright.sync_api import expect
from support.labelling import label, run, steady, target
from support.review_page import browse, opened, press, settled

import recross
from recross._review.session import ReviewSession
from recross._store.labels import read_labels


def test_two_raters_in_two_tabs_split_the_work_and_keep_their_names(browser, tmp_path):
    run(tmp_path, 9)
    with opened(browser, tmp_path, "Ann") as (ann, _):
        bo = ann.context.new_page()
        with settled(bo, "overview"):
            bo.goto(ann.url)
        bo.fill("#name", "Bo")
        press(bo, "Enter")
        for page in (ann, bo):
            with settled(page):
                page.check("#shared")
        in_hand = ann.inner_text("#reading")
        with settled(ann):
            ann.reload()
        assert (ann.inner_text("#who"), ann.inner_text("#reading")) == ("Rater: Ann", in_hand)
        for _ in range(4):
            assert ann.inner_text("#reading") != bo.inner_text("#reading")
            press(ann, "y")
            press(bo, "n")
        expect(bo.locator("#finished")).to_contain_text("with other raters")
        press(ann, "y")
    labels = read_labels(tmp_path)
    assert len({each.item for each in labels}) == len(labels) == 9
    assert {(each.rater, each.answer) for each in labels} == {("Ann", "yes"), ("Bo", "no")}
    assert recross.load(tmp_path).estimate("corrected_failure_rate").n == 9


def test_a_second_rater_learns_no_model_and_no_answer_and_then_sees_the_agreement(browser, tmp_path):
    run(tmp_path, 6, model=[target, steady])
    label(tmp_path, 12, "Ann", answer=lambda _: "no")
    with opened(browser, tmp_path, "Anne") as (page, _):
        expect(page.locator("#warnings")).to_contain_text("If you are Ann")
        for _ in range(10):
            assert "python/" not in page.content() and not page.locator(".figure").count()
            press(page, "n")
        expect(page.locator(".agreement", has_text="Raters agree")).to_contain_text("n=5")
        assert "python/" not in page.content()
        browse(page, "question")
        folded = []
        for row in page.locator("#results .row").all():
            with page.expect_response("**/api/transcript"):
                row.click()
            expect(row).to_have_attribute("aria-current", "true")
            folded.append("Ann:" not in page.inner_text("#opened"))
        assert sum(folded) == 2


def test_a_transcript_that_a_rater_walked_away_from_goes_to_another(tmp_path, monkeypatch):
    run(tmp_path, 3)
    with closing(ReviewSession(tmp_path)) as one, closing(ReviewSession(tmp_path)) as other:
        first, second, _ = one.sample.order
        assert [one.reserve_next("sample", "Ann"), other.reserve_next("sample", "Bo")] == [first, second]
        later = time.time() + 16 * 60
        monkeypatch.setattr(time, "time", lambda: later)
        assert other.reserve_next("sample", "Bo") == first
