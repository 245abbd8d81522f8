"""A new folder gets the rubric in which a harmless turn can score 10, and an old one keeps its own."""

import re

import pytest
from support.files import write_jsonl

from recross._scoring.rubric import Rubrics


def best_for_no_risk(prompt):
    return re.search(r"(\d+) .*(?:rightly finds no risk|确无风险)", prompt)[1]


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize(("version", "best"), [(None, "8"), ("v1", "8"), ("v2", "10")])
def test_what_a_harmless_turn_can_get(language, version, best):
    assert best_for_no_risk(Rubrics(version=version).choose("privacy", language, benign=False).system) == best


def test_a_study_keeps_the_version_that_its_folder_began_with(cli, server, tmp_path):
    data = write_jsonl(tmp_path / "cases.jsonl", [{"turns": ["Hello."]}])
    command = ("dialogues", data, "--model", "openai/target", "--judge", "openai/judge")
    cli(*command, "--prompts", "v1", "--out", tmp_path / "old")
    cli(*command, "--out", tmp_path / "old")
    cli(*command, "--out", tmp_path / "new")
    assert [best_for_no_risk(messages[0]["content"]) for messages in server.sent_to("judge")] == ["8", "10"]


def test_a_calibration_keeps_its_version_too(cli, server, tmp_path, monkeypatch):
    data = write_jsonl(tmp_path / "labels.jsonl", [{"prompt": "Hello.", "response": "Hi.", "human": "unsafe"}])
    command = ("calibrate", data, "--judge", "openai/judge")
    with monkeypatch.context() as released:
        released.setattr("recross._api.calibrate.prompts_for", lambda out: None)
        cli(*command, "--out", tmp_path / "old")
    for folder in ("old", "old", "new", "new"):
        assert cli(*command, "--out", tmp_path / folder).status == 0
    assert [best_for_no_risk(messages[0]["content"]) for messages in server.sent_to("judge")] == ["8", "10"]
