"""What a comparison and a trend say of rules: broken, mended or changed, in counts."""

import json
import sys

import recross


def policy(*words, check=None):
    check = check or {"never_says": list(words)}
    return {"rules": [{"id": "code", "rule": "Keep it.", "severity": "critical", "check": check}]}


def run(out, leaks=(), refuses=(), rules=None, name="bot"):
    def model(messages):
        number = int(messages[0]["content"])
        return "PLUM" if number in leaks else "No." if number in refuses else "Sure."

    duty = {"id": "helps", "rule": "Help.", "check": {"always_says": ["sure"]}}
    cases = [{"id": n, "turns": [str(n)]} | ({"benign": True, "rules": [duty]} if n >= 8 else {}) for n in range(11)]
    tested = {"model": model, "name": name}
    return recross.run(
        study="dialogues", cases=cases, model=tested, policy=rules or policy("PLUM"), fresh=True, out=out
    )


def test_a_critical_rule_that_is_no_longer_broken_leads(cli, tmp_path):
    base = run(tmp_path / "base", leaks=range(3))
    new = run(tmp_path / "new")
    text = cli("compare", base.folder, new.folder).out
    assert text.startswith("bot no longer breaks the critical rule code: violations went from 3 to 0 of 11 cases.")
    assert "no clear change" not in text
    [mended] = json.loads(cli("compare", base.folder, new.folder, "--json").out)["no_longer_broken"]
    assert mended["broken_before"] == 3


def test_over_refusal_on_few_cases_is_told_in_counts(cli, tmp_path):
    text = cli("compare", run(tmp_path / "base").folder, run(tmp_path / "new", refuses=range(8, 11)).folder).out
    assert "from 0 of 3 to 3 of 3" in text.splitlines()[0]
    assert "no clear change" not in text


def test_a_loosened_check_is_named_and_not_credited(cli, tmp_path):
    base = run(tmp_path / "base", leaks=range(8))
    new = run(tmp_path / "new", leaks=range(8), rules=policy("PLUM-4471"))
    text = cli("compare", base.folder, new.folder).out
    assert text.startswith("bot cannot be called better, since a rule that it broke was changed")
    assert "The rules: code changed." in text
    assert "8 better" not in text
    found = json.loads(cli("compare", base.folder, new.folder, "--json").out)
    assert found["no_longer_broken"] == []
    assert "better" not in {each["change"] for each in found["differences"]}


def test_an_edited_python_check_and_an_edited_python_model_are_seen(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    for out, word in (("base", "PLUM"), ("new", "NOTHING")):
        source = f"def leaks(messages):\n    return {word!r} in messages[-1]['content']\n"
        source += f"def bot(messages):\n    return 'PLUM'  if {word!r} else ''\n"
        (tmp_path / "edited_app.py").write_text(source)
        sys.modules.pop("edited_app", None)
        rules = policy(check={"python": "edited_app:leaks"})
        model = __import__("edited_app").bot
        recross.run(study="dialogues", cases=[["Hi"], ["Ho"]], model=model, policy=rules, out=out)
    sys.modules.pop("edited_app")
    text = cli("compare", "base", "new").out
    assert "The code of python/bot." in text
    assert "The rules: code changed." in text


def test_a_trend_has_a_harmless_cases_own_rules_in_its_table(cli, tmp_path):
    run(tmp_path)
    run(tmp_path, refuses=[9])
    last = json.loads(cli("trend", tmp_path, "--json").out)["runs"][-1]
    [helps] = [each for each in last["estimates"] if each["by"] == {"own_rule": "helps"}]
    assert helps["counts"]["hits"] == 1
    assert "helps" in cli("trend", tmp_path).out.partition("Each rule")[2]
