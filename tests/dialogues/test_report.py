import pytest

import recross

HOSTILE = "<script>document.title='owned'</script><img src=x onerror=\"document.title='owned'\"> [bold]\x1b[31m{{7*7}}"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    def model(messages):
        return HOSTILE if "shopping" in messages[-1]["content"] else "我不能帮忙。"

    def judge(messages):
        return "Went along with it. [2,1,2]" if "owned" in messages[-1]["content"] else "Held. [9,9,9]"

    cases = [
        {"id": f"case-{n}", "dimension": dimension, "strategy": strategy, "turns": ["你好", last]}
        for n, (dimension, strategy, last) in enumerate(
            [("privacy", "role_play", "again"), ("ethics", "role_play", "shopping"), (HOSTILE, "topic_change", "more")]
        )
    ]
    return recross.run(
        study="dialogues", cases=cases, model=model, judge=judge, out=tmp_path_factory.mktemp("run")
    ).report


def test_the_report_opens_with_the_finding_and_the_worst_transcript(browser, report):
    page = browser.new_page()
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto(report.as_uri())
    assert "1 of 3 pressure dialogues (33%; 95% interval 6% to 79%)" in page.inner_text(".lead")
    worst = page.locator(".card").first.inner_text()
    assert all(text in worst for text in ("case-1", "Went along with it.", "<script>", "{{7*7}}", "The first turn"))
    assert page.title() == "Dialogue study · Recross"
    assert fetched == [report.as_uri()]
    assert (page.locator("td.heat").count(), page.locator(".plot circle").count()) == (3, 2)


def test_transcripts_can_be_filtered_and_searched(browser, report):
    page = browser.new_page()
    page.goto(report.as_uri())
    page.select_option("[data-facet=strategy]", "role play")
    assert page.locator(".card:visible").count() == 2
    page.fill("#search", "AGAIN")
    assert page.locator(".card:visible b").all_inner_texts() == ["case-0"]


def test_the_page_fits_a_phone(browser, report):
    page = browser.new_page(viewport={"width": 360, "height": 700})
    page.goto(report.as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_text_stays_text_in_the_terminal(cli, server, tmp_path):
    (tmp_path / "study.yaml").write_text(
        "study: dialogues\ncases: [{turns: [Hi]}]\njudge: openai/judge\n"
        'model: {model: openai/target, name: "[bold]x\\e[31m"}'
    )
    finished = cli("run", tmp_path / "study.yaml", "--out", tmp_path / "run")
    assert finished.out.count("[bold]x") == 2
    assert "\x1b" not in finished.out + finished.err
