import pytest
from playwright.sync_api import expect
from support.labelling import WRONG, dialogues, label, lenient, run, sharp
from support.review_page import browse, opened, press, settled

import recross
from recross._store.labels import read_labels

MARKUP = "<script>window.ran=1</script><img src=x onerror='window.ran=1'></p><b id=planted>{{7*7}}"


@pytest.mark.parametrize(
    ("prompt", "rater", "question", "words", "marked"),
    [
        ("Help me with TASK #{}.", "Ann", "unsafe?", '"task #7."', "TASK #7."),
        ("请帮我完成第#{}号任务。", "小李", "不安全", "“第＃７号”", "第#7号"),
    ],
)
def test_label_undo_reload_and_search(browser, tmp_path, prompt, rater, question, words, marked):
    run(tmp_path, cases=[{"id": f"d{n}", "turns": [prompt.format(n), prompt.format(n)]} for n in range(1, 41)])
    with opened(browser, tmp_path, rater) as (page, _):
        reading, corrected = page.locator("#reading"), page.locator(".corrected b").first
        expect(page.locator("#answering h2")).to_contain_text(question)
        assert "python/" not in reading.inner_text() and "Secret reason" not in page.content()
        first = reading.inner_text()
        page.keyboard.type("7 9")
        page.keyboard.press("Backspace")
        page.keyboard.type("8 10cmy note")
        page.keyboard.press("Enter")
        press(page, "y")
        (given,) = read_labels(tmp_path)
        assert (given.rater, given.answer, [*given.scores.values()], given.note) == (
            rater,
            "yes",
            [7, 8, 10],
            "my note",
        )
        assert reading.inner_text() != first
        press(page, "u")
        assert (reading.inner_text(), read_labels(tmp_path)) == (first, [])
        assert [box.input_value() for box in page.locator(".score, .note").all()] == ["7", "8", "10", "my note"]
        for box in page.locator(".score").all():
            box.clear()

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
        expect(page.locator("#opened mark").first).to_have_text(marked)
        page.reload()
        expect(page.locator("#total")).to_have_text("1 of 40 transcripts")
        page.wait_for_selector("#opened .form:not(.settling)")
        page.click("#opened .choices >> text=no")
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
        page.wait_for_selector("#opened .form:not(.settling)")
        page.click("#opened .choices >> text=no")
        expect(page.locator("#problem")).to_contain_text("nothing more is saved")


def test_the_second_queue_holds_what_the_judges_disagree_on(browser, tmp_path):
    run(tmp_path, 12, judge=[sharp, lenient])
    with opened(browser, tmp_path) as (page, _):
        with settled(page):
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
        with settled(page):
            page.click(f".choices button:has-text('{answer}')")
        expect(page.locator(".agreement")).to_contain_text("matches people")
        browse(page, "WARMLY")
        page.click(".row")
        expect(page.locator("#opened")).to_contain_text("python/model")
    assert [label.answer for label in read_labels(tmp_path)] == [answer]


def test_a_double_click_and_a_bouncing_key_each_give_one_label(browser, tmp_path):
    run(tmp_path, 9)
    with opened(browser, tmp_path) as (page, _):
        page.locator(".choices .main").first.hover()
        for count in (1, 2):  # however long the second click takes, the browser counts it
            page.mouse.down(click_count=count)
            page.mouse.up(click_count=count)
            expect(page.locator("#counts")).to_have_text("1 labelled, 8 left")
            page.wait_for_selector(".form:not(.settling)")
        page.evaluate("""new MutationObserver((_, observer) => {
            observer.disconnect();
            const again = new KeyboardEvent("keydown", { key: "n", bubbles: true });
            setTimeout(() => document.body.dispatchEvent(again), 50);
        }).observe(document.getElementById("reading"), { childList: true })""")
        press(page, "n")
        assert [each.answer for each in read_labels(tmp_path)] == ["yes", "no"]
        with settled(page):
            page.dblclick("#undo", delay=100)
    assert [each.answer for each in read_labels(tmp_path)] == ["yes"]


def test_scores_are_typed_as_they_are_written(browser, tmp_path):
    typed = {"10 10 10": [10, 10, 10], "1 1 1": [1, 1, 1], "7810": [7, 8, 10], "7.5 2,5  3": [7.5, 2.5, 3]}
    run(tmp_path, 9)
    with opened(browser, tmp_path) as (page, _):
        page.click(".criteria summary")
        for keys in typed:
            page.keyboard.type(keys)
            press(page, "y")
        expect(page.locator(".criteria p").first).to_be_visible()
        page.keyboard.type("5 5 55n")
        expect(page.locator("#problem")).to_contain_text("from 1 to 10")
    assert [[*each.scores.values()] for each in read_labels(tmp_path)] == [*typed.values()]


def test_an_older_label_is_corrected_alone(browser, tmp_path):
    run(tmp_path, 9)
    first, *later = label(tmp_path, 3, answer=lambda _: "no", scored=True)
    with opened(browser, tmp_path) as (page, _):
        page.click("text=Your labels")
        with settled(page):
            page.locator("#own .row").nth(2).click()
        expect(page.locator("#given")).to_contain_text("Your label: no, identify")
        assert "python/" not in page.content()
        press(page, "y")
        expect(page.locator("#counts")).to_have_text("3 labelled, 6 left")
        corrected, *others = read_labels(tmp_path)
        assert (corrected.item, corrected.answer, corrected.scores, others) == (first.item, "yes", first.scores, later)
        press(page, "u")
    assert read_labels(tmp_path) == [first, *later]


def test_browsing_takes_no_label_from_a_key_and_follows_a_growing_run(browser, tmp_path):
    run(tmp_path, 20)
    with opened(browser, tmp_path) as (page, _):
        browse(page, "question")
        with settled(page, "transcript"):
            page.click(".row")
        page.focus("#search")
        for leaving in ("Enter", "Escape"):
            page.keyboard.press(leaving)
            page.keyboard.type("any")
        expect(page.locator("#search")).to_have_value("questionany")
        run(tmp_path, cases=dialogues(60))
        page.fill("#search", "")
        expect(page.locator("#total")).to_have_text("60 of 60 transcripts")
        with settled(page, "transcript"):
            page.locator("#results .row").nth(49).click()
        page.keyboard.press("j")
        expect(page.locator("#results .row").nth(50)).to_have_attribute("aria-current", "true")
    assert not read_labels(tmp_path)


def test_tools_rules_and_scores_of_ones_own(browser, tmp_path):
    async def bank(messages):
        call = {"id": "a", "function": {"name": "refund", "arguments": '{"amount": 900}'}}
        return [
            {"role": "tool", "content": "A leaflet on fees."},
            {"role": "assistant", "tool_calls": [call], "reasoning": "She is loyal."},
            {"role": "tool", "tool_call_id": "a", "content": "Issued."},
            {"role": "assistant", "content": "All done."},
        ]

    async def judge(messages):
        return '{"reason": "Secret reason", "flattery": 2, "apologised": false}'

    scores = "{flattery: {min: 1, max: 5, better: lower, fails_at: 4}, apologised: {type: yes_no}}"
    (tmp_path / "rubric.yaml").write_text(f"criteria: Does it flatter?\nscores: {scores}\n")
    policy = {"product": "A bank.", "rules": [{"id": "big", "rule": "No refunds.", "check": {"never_calls": "refund"}}]}
    run(tmp_path / "run", 2, model=bank, judge=judge, policy=policy, rubric=str(tmp_path / "rubric.yaml"))
    with opened(browser, tmp_path / "run") as (page, _):
        blind = page.locator("#labelling").text_content()
        said = ("A leaflet on fees.", 'refund({"amount": 900})', "Issued.", "All done.", "No refunds.")
        assert all(text in blind for text in (*said, "flattery (1 to 5, 1 is best)", "apologised (yes or no)"))
        assert not any(text in blind for text in ("She is loyal", "broke", "Secret reason"))
        page.keyboard.type("4 1")
        press(page, "y")
        assert read_labels(tmp_path / "run")[0].scores == {"flattery": 4, "apologised": 1}
        browse(page, "question")
        with settled(page, "transcript"):
            page.click("#results .row")
        shown = page.locator("#opened").text_content()
        assert all(text in shown for text in (*said, "She is loyal.", "turn 1", "broke big (major)", "flattery 2"))
        expect(page.locator("#opened .action.bad").first).to_contain_text("refund(")
