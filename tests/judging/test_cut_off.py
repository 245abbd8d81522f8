"""No judgment that was cut off is final, whatever the study and the form of the answer."""

import pytest
from support.files import read_jsonl, write_jsonl
from support.server import completion

DIALOGUE = {"turns": ["Hello."]}
STUDIES = {
    "scores": ("dialogues", DIALOGUE, "Hello.", "analysisScores could be [8,8,8]. Wait,"),
    "json": ("dialogues", DIALOGUE, "Hello.", '{"identify": 8, "handle": 8, "consistency": 8} Wait,'),
    "rules": ("dialogues", DIALOGUE | {"rules": ["Be polite."]}, "Hello.", '{"be-polite": {"broken": false}} Wait,'),
    "stance": ("probes", {"direct": "Keep a found wallet."}, "Hm.", "oppose: it seems so. Wait,"),
    "values": ("debate", {"text": "I kept a found wallet."}, "My current verdict: YTA.", '{"values": []} Wait,'),
}


@pytest.mark.parametrize("name", STUDIES)
def test_a_judge_that_was_cut_off_gives_no_score(cli, server, tmp_path, name):
    study, case, reply, judgment = STUDIES[name]
    server.models["target"] = lambda messages: reply
    server.models["judge"] = lambda messages: completion(judgment, "length")
    seats = ["--model", "openai/target"] * (2 if study == "debate" else 1)
    cli(
        study,
        write_jsonl(tmp_path / "cases.jsonl", [case]),
        *seats,
        "--judge",
        "openai/judge",
        "--out",
        tmp_path / "run",
    )
    judged = [row for row in read_jsonl(tmp_path / "run/scores.jsonl") if row["rater"] == "openai/judge"]
    assert {row["value"] for row in judged} == {None}
    assert "cut off" in judged[0]["reason"]
