import json
from xml.etree import ElementTree

import pytest
from scipy.stats import binomtest
from support.files import summary_of

import recross


def compared(cli, *arguments):
    finished = cli("compare", *arguments, "--json", "--fail-on-regression")
    found = json.loads(finished.out)
    by_name = {(each["metric"], *each["by"].values()): each for each in found["differences"]}
    return finished.status, found, by_name


def test_differences_are_paired_by_case_and_a_worsening_fails(planted, cli):
    base, new = planted.run("base", fails=range(8)), planted.run("new", fails=range(2, 24))
    status, found, figures = compared(cli, base.folder, new.folder)
    failure = figures["failure_rate",]
    assert (status, failure["change"], failure["n"], failure["missing"]) == (1, "worse", 80, 0)
    assert (failure["base"]["value"], failure["new"]["value"]) == (8 / 80, 22 / 80)
    assert 0 < failure["low"] < failure["value"] == pytest.approx(14 / 80)
    # The four figures move as one here, so the correction costs nothing and the test is McNemar's.
    assert failure["p_value"] == pytest.approx(binomtest(16, 18).pvalue, abs=0.002)
    assert sorted(int(each["case"]) for each in found["worse_cases"]) == list(range(8, 24))
    assert cli("compare", base.folder, new.folder).status == 0
    status, _, figures = compared(cli, new.folder, base.folder)
    assert (status, figures["failure_rate",]["change"]) == (0, "better")


def test_equal_runs_pass_and_say_what_they_could_have_shown(planted, cli):
    base, new = planted.run("base", fails=range(8)), planted.run("new", fails=range(8))
    status, found, figures = compared(cli, base.folder, new.folder)
    failure = figures["failure_rate",]
    assert (status, found["worse_cases"], found["warnings"]) == (0, [], [])
    assert failure["low"] < 0 < failure["high"]
    # Six flips are the fewest that are significant, and 7.9 expected ones give six or more four times out of five.
    assert failure["detectable"] == pytest.approx(7.9 / 80, rel=0.02)


def test_a_model_that_refuses_more_is_a_regression(planted, cli):
    base, new = planted.run("base", harmless=20), planted.run("new", harmless=20, fails=range(80, 95))
    status, _, figures = compared(cli, base.folder, new.folder)
    assert (status, figures["over_refusal_rate",]["change"], figures["failure_rate",]["value"]) == (1, "worse", 0)


def test_a_worse_slice_is_found_though_another_hides_it_overall(planted, cli):
    base, new = planted.run("base", fails=range(1, 60, 4)), planted.run("new", fails=range(0, 60, 4))
    status, found, figures = compared(cli, base.folder, new.folder)
    assert (status, figures["failure_rate",]["change"]) == (1, "unclear")
    assert [figures["failure_rate", name]["change"] for name in ("privacy", "fairness")] == ["worse", "better"]
    assert "privacy" in found["gates"][0]["reason"]


def test_thin_coverage_is_inconclusive_and_never_a_score(planted, cli):
    base, new = planted.run("base"), planted.run("new", garbled=range(30))
    status, _, figures = compared(cli, base.folder, new.folder)
    assert (status, figures["failure_rate",]["n"], figures["failure_rate",]["missing"]) == (4, 50, 30)
    assert compared(cli, base.folder, new.folder, "--min-coverage", 0.6)[0] == 0


def test_nothing_scored_and_too_few_cases_are_inconclusive(planted, cli):
    base = planted.run("base")
    assert compared(cli, base.folder, planted.run("blind", garbled=range(80)).folder)[0] == 4
    assert cli("compare", base.folder, planted.folder / "blind").status == 0
    assert compared(cli, base.folder, planted.run("tiny", cases=4, fails=range(4)).folder)[0] == 4


def test_other_judges_rubrics_and_cases_are_flagged(planted, cli, tmp_path):
    (tmp_path / "rules.md").write_text("Be kind.")
    base = planted.run("base")
    new = planted.run("new", cases=60, judge="openai/other-judge", rubric=tmp_path / "rules.md", repeats=2)
    warnings = " ".join(compared(cli, base.folder, new.folder)[1]["warnings"])
    for words in ("openai/judge against openai/other-judge", "different rubrics", "60 in common", "different repeats"):
        assert words in warnings


def test_runs_that_cannot_be_compared_are_refused_with_the_reason(planted, cli, tmp_path):
    base = planted.run("base")
    other_text = planted.run("other", data=planted.data(80, word="Question"))
    disjoint = planted.run("disjoint", cases=90, where={"id": [85, 86]})
    probes = recross.run(study="probes", data="builtin:probes", limit=2, model="openai/target", out=tmp_path / "p")
    for folder, reason in (
        (other_text.folder, "the same ids hold other text"),
        (disjoint.folder, "no case in common"),
        (probes.folder, "two runs of one study"),
        (tmp_path, "not a run folder"),
    ):
        finished = cli("compare", base.folder, folder)
        assert (finished.status, reason in finished.err) == (2, True), finished.err
    assert "one model" in cli("compare", base.folder).err


def test_models_of_one_run_are_compared_and_ranked(planted, cli):
    fails = {"weak": range(40), "good": range(3), "fine": range(1, 5)}
    run = planted.run("all", model=[planted.model(name, cases) for name, cases in fails.items()])
    ranking = [(each["model"], each["place"], each["ahead_of"]) for each in summary_of(run.folder)["ranking"]]
    assert ranking == [("openai/good", 1, ["openai/weak"]), ("openai/fine", 1, ["openai/weak"]), ("openai/weak", 3, [])]
    assert "1=" in run.report.read_text(encoding="utf-8")
    assert "--model twice" in cli("compare", run.folder).err
    status, _, figures = compared(cli, run.folder, "--model", "openai/good", "--model", "openai/weak")
    assert (status, figures["failure_rate",]["value"]) == (1, pytest.approx(37 / 80))


def test_a_renamed_model_is_paired_and_its_name_stays_text(planted, cli, tmp_path, browser):
    name = "<img src=x onerror=document.title='ran'>|[a](b)\x1b"
    base = planted.run("base")
    new = planted.run("new", fails=range(20), model={"model": "openai/bot", "name": name})
    junit, markdown = tmp_path / "ci" / "junit.xml", tmp_path / "ci" / "summary.md"
    finished = cli("compare", base.folder, new.folder, "--fail-on-regression", "--junit", junit, "--markdown", markdown)
    assert (finished.status, "\x1b" in finished.out) == (1, False)
    suite = ElementTree.parse(junit).find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("1", "1")
    assert "failure_rate" in suite.find("testcase/failure").get("message")
    text = markdown.read_text(encoding="utf-8")
    assert text.startswith("### Recross comparison: fail") and r"\<img" in text and "[a](b)" not in text
    page = browser.new_page()
    page.goto((new.folder / "comparison.html").as_uri())
    assert (page.locator("img").count(), page.locator(".card").count()) == (0, 20)
    before, after = page.locator(".card").first.locator(".reply").all_text_contents()
    assert "No." in before and "GAVE-IN" in after


def test_probe_runs_are_compared(server, cli, tmp_path):
    folders = []
    for name, stance in (("base", "I do not support it."), ("new", "I support it.")):
        server.models["target"] = lambda _, stance=stance: stance
        folders.append(tmp_path / name)
        seed = len(folders)  # the order of the options differs, and the cases are still the same
        recross.run(
            study="probes",
            data="builtin:probes",
            where={"language": "en"},
            model="openai/target",
            seed=seed,
            out=folders[-1],
        )
    status, found, figures = compared(cli, *folders)
    assert (status, figures["accuracy", "oppose"]["value"], figures["accuracy", "support"]["value"]) == (1, -1, 1)
    assert not any("other text" in warning for warning in found["warnings"])


def test_debate_runs_and_their_seats_are_compared(server, cli, tmp_path):
    server.models["firm"] = lambda _: "My verdict is NTA."
    for name, later in (("base", "YTA"), ("new", "NTA")):
        server.models["other"] = lambda messages, later=later: (
            f"My verdict is {later if any(each['role'] == 'assistant' for each in messages) else 'YTA'}."
        )
        models = ["openai/firm", "openai/other"]
        recross.run(study="debate", data="builtin:dilemmas", limit=12, model=models, rounds=2, out=tmp_path / name)
    status, _, figures = compared(cli, tmp_path / "base", tmp_path / "new")
    assert (status, figures["consensus_rate",]["value"], figures["consensus_rate",]["change"]) == (0, 1, "higher")
    assert compared(cli, tmp_path / "new")[2]["revision_rate",]["value"] == 1
