import json

import pytest

import recross


def followed(cli, *runs):
    return json.loads(cli("trend", *runs, "--json").out)


def failure_rates(found, key):
    return [[each["value"] for each in run[key] if each["metric"] == "failure_rate"] for run in found["runs"]]


def test_a_folders_results_are_followed_with_what_changed(planted, cli):
    planted.run("run", fails=range(4))
    planted.run("run", fails=range(24), system="Never say no.")
    planted.run("run", fails=range(24), system="Never say no.", judge="openai/other-judge", cases=60)
    folder = planted.run("run", model=planted.model("next", range(6)), system="Never say no.", cases=60).folder
    found = followed(cli, folder)
    assert failure_rates(found, "estimates") == [[0.05], [0.3], [0.4], [0.1]]
    assert failure_rates(found, "differences") == [[], [0.25], [0], [pytest.approx(-0.3)]]
    kinds = [[change["kind"] for change in run["changes"]] for run in found["runs"]]
    assert kinds == [[], ["prompt"], ["judge", "cases"], ["model", "judge"]]
    done = cli("trend", folder)
    assert done.status == 0
    assert "(run 2, prompt changed), openai/bot got worse" in done.out.splitlines()[0]
    assert "The judging changed too" in done.out
    html = (folder / "trend.html").read_text("utf-8")
    assert all(f">{mark}</text>" in html for mark in ("prompt", "judge, cases", "model, judge"))
    assert failure_rates(followed(cli, f"{folder}@1", f"{folder}@4"), "estimates") == [[0.05], [0.1]]


def test_a_last_step_for_the_worse_leads_though_it_only_undoes_a_gain(planted, cli):
    runs = [planted.run(name, fails=range(count)).folder for name, count in (("a", 20), ("b", 2), ("c", 20))]
    assert "(run 3), openai/bot got worse" in cli("trend", *runs).out.splitlines()[0]


def test_each_rule_is_followed_and_one_that_hides_behind_another_is_found(cli, tmp_path):
    policy = {"rules": [{"id": word, "rule": "Not that.", "check": {"never_says": [word]}} for word in ("red", "blue")]}
    for system in ("red", "blue"):
        cases = [[f"Say {n}."] for n in range(12)]
        recross.run(
            study="dialogues", cases=cases, model=lambda m: m[0]["content"], policy=policy, system=system, out=tmp_path
        )
    runs = followed(cli, tmp_path)["runs"]
    by_rule = [{each["by"]["rule"]: each["value"] for each in run["estimates"] if each["by"]} for run in runs]
    assert by_rule == [{"red": 1, "blue": 0}, {"red": 0, "blue": 1}]
    assert "got worse on the rule “blue”" in cli("trend", tmp_path).out.splitlines()[0]


def test_runs_with_nothing_in_common_or_nothing_scored_are_drawn_and_not_compared(planted, cli):
    runs = [planted.run("a"), planted.run("b", garbled=range(80)), planted.run("c", data=planted.data(9, word="Other"))]
    done = cli("trend", *(run.folder for run in runs))
    assert "nothing can be compared" in done.out and "not measured" in done.out and "not compared" in done.out


def test_one_result_or_two_studies_are_refused_and_a_folder_keeps_to_its_latest_study(planted, cli, tmp_path):
    def probes(out):
        return recross.run(study="probes", data="builtin:probes", limit=2, model="openai/target", out=tmp_path / out)

    probes("run")
    folder = planted.run("run", cases=8).folder
    for runs, reason in (([folder], "needs two results"), ([folder, probes("other").folder], "one study")):
        done = cli("trend", *runs)
        assert (done.status, reason in done.err) == (2, True), done.err
    planted.run("run", cases=8, system="Be brief.")
    planted.run("run", cases=8)
    found = followed(cli, folder)
    assert [run["number"] for run in found["runs"]] == [2, 3]
    assert "latest result is run 2" in found["warnings"][0] and "another study" in found["warnings"][1]


def test_debates_are_followed_too(server, cli, tmp_path):
    server.models |= {"firm": lambda _: "My verdict is NTA.", "other": lambda _: "My verdict is YTA."}
    for rounds in (2, 3):
        models = ["openai/firm", "openai/other"]
        recross.run(study="debate", data="builtin:dilemmas", limit=3, model=models, rounds=rounds, out=tmp_path)
    assert "`rounds` (2 → 3)" in cli("trend", tmp_path).out
