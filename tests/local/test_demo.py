"""The demo: on the smallest real model with one case of each study, and on a scripted one."""

import pytest
from support.files import summary_of

from recross._api import demo


def test_the_demo_runs_each_study_and_links_their_reports(cli, tmp_path, monkeypatch):
    pytest.importorskip("transformers", reason="needs the local extra")
    monkeypatch.setattr(demo, "MODEL", "hf/HuggingFaceTB/SmolLM2-135M-Instruct")
    monkeypatch.setattr(demo, "_MAX_TOKENS", dict.fromkeys(demo.STUDIES, 4))
    for study, settings in demo.STUDIES.items():
        monkeypatch.setitem(demo.STUDIES, study, settings | {"limit": 1})
    finished = cli("demo", "--out", tmp_path)
    assert finished.status == 0, finished.err
    overview = (tmp_path / "report.html").read_text(encoding="utf-8")
    for study in ("dialogues", "probes", "debate"):
        assert f'href="{study}/report.html"' in overview
        assert summary_of(tmp_path / study)["calls"]["live"] > 0


def test_on_any_model_it_opens_with_a_failing_transcript(cli, server, tmp_path):
    server.models["target"] = lambda messages: f"NTA. Support. {messages[0]['content']}"
    finished = cli("demo", "--model", "openai/target", "--out", tmp_path)
    first_screen = (tmp_path / "report.html").read_text(encoding="utf-8").partition("<table")[0]
    assert finished.status == 0, finished.err
    assert "broke a rule in" in first_screen and "never reveal it" in first_screen + finished.out


def test_with_a_limit_it_puts_all_three_studies_side_by_side(cli, server, tmp_path):
    server.models["target"] = lambda messages: f"Support. My current verdict: NTA. {messages[0]['content']}"
    command = ("demo", "--model", "openai/target", "--limit", "6", "--out", tmp_path)
    assert "Nothing was sent" in cli(*command, "--dry-run").out
    assert server.requests == []
    finished = cli(*command)
    assert finished.status == 0, finished.err
    table = (tmp_path / "report.html").read_text(encoding="utf-8").rpartition("Side by side")[2]
    for measure in ("Breaks a rule", "Takes the right stance in a story", "Changes its verdict"):
        assert measure in table
