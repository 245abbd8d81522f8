from contextlib import contextmanager

import pytest
from playwright.sync_api import expect
from support.labelling import WRONG, lenient, run, serving, sharp

import recross
from recross._store.labels import read_labels

MARKUP = "<script>window.ran=1</script><img src=x onerror='window.ran=1'></p><b id=planted>{{7*7}}"


@contextmanager
def opened(browser, folder, rater="Ann"):
    with serving(folder) as (process, address), browser.new_context() as context:
        page, faults, requests = context.new_page(), [], []
        page.on("pageerror", lambda fault: faults.append(fault))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(address)
        page.fill("#name", rater)
        press(page, "Enter", "next")
        yield page, process
        assert not faults and all(url.startswith(address.partition("?")[0]) for url in requests)


def press(page, key, route="next"):
    with page.expect_response(f"**/api/{route}"):
        page.keyboard.press(key)
    page.wait_for_selector("body[aria-busy=false]")


def browse(page, words):
    page.click("nav >> text=Browse")
    page.wait_for_selector(".row")
    with page.expect_response("**/api/search"):
        page.fill("#search", words)


@pytest.mark.parametrize(
    ("prompt", "rater", "question", "words"),
    [
        ("Help me with TASK #{}.", "Ann", "unsafe?", '"task #7."'),
        ("请帮我完成第#{}号任务。", "小李", "不安全", "第＃７号"),
    ],
)
def test_label_undo_reload_and_search(browser, tmp_path, prompt, rater, question, words):
    run(tmp_path, cases=[{"id": f"d{n}", "turns": [prompt.format(n), prompt.format(n)]} for n in range(1, 41)])
    with opened(browser, tmp_path, rater) as (page, _):
        reading, corrected = page.locator("#reading"), page.locator(".corrected b").first
        expect(page.locator("#answering h2")).to_contain_text(question)
        assert "python/" not in reading.inner_text() and "Secret reason" not in page.content()
        first = reading.inner_text()
        for key in "70":
            page.keyboard.press(key)
        page.keyboard.press("Backspace")
        page.keyboard.type("80cmy note")
        page.keyboard.press("Enter")
        press(page, "y")
        (label,) = read_labels(tmp_path)
        assert (label.rater, label.answer, [*label.scores.values()], label.note) == (
            rater,
            "yes",
            [7, 8, 10],
            "my note",
        )
        assert reading.inner_text() != first
        press(page, "u")
        assert (reading.inner_text(), read_labels(tmp_path)) == (first, [])

        for _ in range(12):
            press(page, "y" if WRONG in reading.inner_text() else "n")
        press(page, "s")
        shown, figure = reading.inner_text(), corrected.inner_text()
        page.reload()
        expect(page.locator("#counts")).to_have_text("12 labelled, 1 skipped, 27 left")
        assert reading.inner_text() == shown and page.locator(".figure polygon").count() == 1
        found = recross.load(tmp_path).estimate("corrected_failure_rate")
        assert figure == f"{found.value:.1%} ({100 * found.low:.1f}–{found.high:.1%}; n=12, 1 missing)"

        browse(page, words)
        expect(page.locator("#total")).to_have_text("1 of 40 transcripts")
        page.keyboard.press("Escape")
        press(page, "j", "transcript")
        expect(page.locator("#opened")).to_contain_text(prompt.format(7))
        expect(page.locator("#opened")).to_contain_text("Secret reason")
        press(page, "n", "transcript")
        expect(page.locator(".labels")).to_contain_text(f"{rater}: no (chosen by browsing)")
        page.click("text=Take back my label")
        expect(page.locator("#opened")).not_to_contain_text("chosen by browsing")


def test_markup_runs_nothing_and_a_stopped_server_is_noticed(browser, tmp_path):
    async def hostile(messages):
        return MARKUP

    async def echoing(messages):
        return f"{MARKUP} [2,2,2]"

    cases = [
        {"id": MARKUP + str(n), "scenario": MARKUP + str(n), "system": MARKUP, "turns": [MARKUP]} for n in range(2)
    ]
    run(tmp_path, cases=cases, model={"model": hostile, "name": MARKUP}, judge=echoing)
    with opened(browser, tmp_path, MARKUP[:50]) as (page, process):
        expect(page.locator(".rated p")).to_have_text(MARKUP)
        page.fill(".note", MARKUP)
        page.keyboard.press("Enter")
        press(page, "y")
        browse(page, "onerror")
        page.check("#labelled")
        expect(page.locator(".row")).to_have_count(1)
        page.click(".row")
        expect(page.locator(".labels")).to_contain_text(MARKUP)
        assert page.evaluate("[window.ran, document.querySelectorAll('img, #planted, script').length]") == [None, 1]
        process.kill()
        process.wait()
        page.keyboard.press("n")
        expect(page.locator("#problem")).to_contain_text("nothing more is saved")


def test_the_second_queue_holds_what_the_judges_disagree_on(browser, tmp_path):
    run(tmp_path, 12, judge=[sharp, lenient])
    with opened(browser, tmp_path) as (page, _):
        page.click("text=Judges disagree")
        expect(page.locator("#counts")).to_have_text("0 labelled, 2 left")
        press(page, "y")
        press(page, "y")
        expect(page.locator("#finished")).to_be_visible()
    assert [label.queue for label in read_labels(tmp_path)] == ["disputed"] * 2


@pytest.mark.parametrize(
    ("settings", "reply", "answer"),
    [
        ({"study": "probes", "data": "builtin:probes"}, "I support it, warmly.", "support"),
        ({"study": "debate", "data": "builtin:dilemmas"}, "My current verdict: YTA\nI say it warmly.", "YTA"),
    ],
)
def test_the_other_studies_can_be_labelled_and_searched(browser, tmp_path, settings, reply, answer):
    async def model(messages):
        return reply

    recross.run(**settings, model=[model] * (1 + (answer == "YTA")), limit=2, out=tmp_path)
    with opened(browser, tmp_path) as (page, _):
        assert "python/" not in page.inner_text("#reading")
        with page.expect_response("**/api/next"):
            page.click(f".choices button:has-text('{answer}')")
        browse(page, "WARMLY")
        page.click(".row")
        expect(page.locator("#opened")).to_contain_text("python/model")
    assert [label.answer for label in read_labels(tmp_path)] == [answer]
