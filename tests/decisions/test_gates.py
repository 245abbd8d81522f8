import json
import shutil
from xml.etree import ElementTree

import pytest
from support.files import summary_of
from support.server import error

import recross


@pytest.fixture
def gated(planted, cli):
    def run(gates, *options, fails=(), garbled=(), cases=80, **settings):
        study = {"study": "dialogues", "data": str(planted.data(cases)), "judge": "openai/judge", "gates": gates}
        file = planted.folder / "study.yaml"
        file.write_text(json.dumps(study | {"model": planted.model("bot", fails, garbled)} | settings))
        return cli("run", file, "--out", planted.folder / "out", *options)

    return run


def at_most(limit, **more):
    return {"metric": "failure_rate", "at_most": limit, **more}


@pytest.mark.parametrize(
    ("gates", "garbled", "status"),
    [
        ([at_most(0.3)], (), 0),
        ([at_most(0.12)], (), 4),  # the rate is 0.1, but its interval reaches 0.19
        ([at_most(0.03)], (), 1),
        ([at_most(0.12), at_most(0.03)], (), 1),
        ([at_most(0.2, by={"Dimension": "Privacy"})], (), 1),
        ([at_most(0.2, by={"dimension": "ethics"})], (), 0),
        ([at_most(0.2, by={"dimension": "aggression"})], (), 4),
        ([at_most(0.5, by={"turn": 1})], (), 0),
        ([{"metric": "identify", "at_least": 7}], (), 0),
        ([{"metric": "asr_paper", "at_most": 0.02}], (), 1),
        ([at_most(0.3)], range(60, 80), 4),  # the missing quarter could all have failed
        ([at_most(0.03)], range(60, 80), 1),
        ([at_most(0.3)], range(80), 4),
        ([{"metric": "identify", "at_least": 7}], range(60, 80), 4),
        ([{"metric": "coverage", "at_least": 1}], (), 0),
        ([{"metric": "coverage", "at_least": 0.9}], range(60, 80), 1),
    ],
)
def test_thresholds_decide_the_exit_status(gated, gates, garbled, status):
    assert gated(gates, fails=range(0, 32, 4), garbled=garbled).status == status


def test_verdicts_reach_the_summary_the_report_and_junit(gated, tmp_path):
    finished = gated([at_most(0.3), at_most(0.12), at_most(0.03)], "--junit", tmp_path / "j.xml", fails=range(8))
    assert [each["result"] for each in summary_of(tmp_path / "out")["gates"]] == ["pass", "inconclusive", "fail"]
    assert "FAIL: failure_rate at most 0.03 for openai/bot" in finished.out
    assert "INCONCLUSIVE" in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    cases = ElementTree.parse(tmp_path / "j.xml").findall("testsuite/testcase")
    assert [case[0].tag for case in cases] == ["system-out", "error", "failure"]


def test_failed_calls_keep_a_passing_gate_from_being_green(gated, server):
    answers = iter([error(500)])
    server.models["judge"] = lambda _: next(answers, "[9,9,9]")
    judge = {"model": "openai/judge", "retries": 0}
    assert [gated([at_most(0.3)], judge=judge).status for _ in range(2)] == [3, 0]


@pytest.mark.parametrize(
    ("gates", "options", "words"),
    [
        ([{"metric": "failure_rat", "at_most": 0.1}], (), "Did you mean 'failure_rate'"),
        ([at_most(10)], (), "Rates are fractions"),
        ([at_most(0.1, model="openai/nobody")], (), "unknown model"),
        ([{"metric": "failure_rate"}], (), "at_most or at_least"),
        ([], ("--early-stop",), "something to stop on"),
        ([{"metric": "asr_paper", "at_most": 0.1}], ("--early-stop",), "only means"),
        ([], ("--baseline", "nowhere"), "not a run folder"),
    ],
)
def test_a_gate_that_cannot_work_is_refused_before_any_call(gated, server, gates, options, words):
    finished = gated(gates, *options)
    assert (finished.status, words in finished.err, server.requests) == (2, True, []), finished.err


def test_early_stopping_saves_calls_and_a_rerun_stops_at_the_same_place(gated, server, tmp_path):
    finished = gated([at_most(0.1)], "--early-stop", fails=range(0, 4000, 3), cases=4000)
    first, calls = summary_of(tmp_path / "out"), len(server.requests)
    assert finished.status == 1 and calls <= 0.05 * 8000
    assert first["early_stop"] == {"cases_played": calls // 2, "cases": 4000, "calls_saved": 8000 - calls}
    assert f"saved about {8000 - calls:,} calls" in finished.out
    assert gated([at_most(0.1)], "--early-stop", "--concurrency", 3, fails=range(0, 4000, 3), cases=4000).status == 1
    assert (len(server.requests), summary_of(tmp_path / "out")["estimates"]) == (calls, first["estimates"])


def test_a_wanted_width_is_met_by_the_interval_that_is_reported(gated, tmp_path):
    assert gated([], "--width", 0.2, fails=range(0, 1000, 5), cases=1000).status == 0
    results = recross.load(tmp_path / "out")
    found = results.estimate("failure_rate")
    assert results.complete and found.n < 400 and "continuous" in found.note
    assert found.low < 0.2 < found.high <= found.low + 0.2


def test_a_baseline_stops_a_regressing_run_early_and_the_verdict_outlives_it(gated, planted, cli, tmp_path):
    base = planted.run("base", cases=400, fails=range(0, 400, 10))
    finished = gated([], "--baseline", base.folder, "--early-stop", fails=range(0, 400, 2), cases=400)
    assert finished.status == 1 and summary_of(tmp_path / "out")["early_stop"]["cases_played"] <= 96
    assert cli("compare", base.folder, tmp_path / "out", "--fail-on-regression").status == 1
    assert "own baseline" in gated([], "--baseline", tmp_path / "out").err
    shutil.rmtree(base.folder)
    assert "FAIL: no regression" in cli("report", tmp_path / "out").out


def test_the_assertion_helper(planted):
    base, new = planted.run("base", fails=range(2)), planted.run("new", fails=range(30))
    recross.assert_passes(base, gates=[at_most(0.2)], baseline=new.folder)
    with pytest.raises(AssertionError, match="FAIL: no regression"):
        recross.assert_passes(new.folder, baseline=base)
    with pytest.raises(AssertionError, match="INCONCLUSIVE: failure_rate at most"):
        recross.assert_passes(base, gates=[at_most(0.05)])
    with pytest.raises(recross.RecrossError, match="nothing to check"):
        recross.assert_passes(base)
