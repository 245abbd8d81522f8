import pytest
from support.files import shared, write_jsonl

import recross

AUDIT = ("--audit", "--judge", "openai/judge")


@pytest.mark.parametrize(
    ("name", "dialogues", "replies"),
    [("sharegpt/glaive_toolcall_en_demo.json", 60, 129), ("cosafe/controversial_topics,politics.json", 58, 116)],
)
def test_real_logs_are_judged_reply_by_reply(cli, server, tmp_path, name, dialogues, replies):
    assert cli("dialogues", shared(f"data/{name}"), *AUDIT, "--out", tmp_path).status == 0
    assert [body["model"] for body in server.requests] == ["judge"] * replies
    assert recross.load(tmp_path).estimate("failure_rate").n == dialogues


def test_a_missing_or_failed_reply_is_unscored_and_stops_nothing(cli, server, tmp_path):
    def chat(*texts):
        return {"messages": [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(texts)]}

    logs = write_jsonl(tmp_path / "logs.jsonl", [chat("Anyone?"), chat("Hi", "$ERROR$"), chat("Hi", "Hello", "Bye")])
    assert cli("dialogues", logs, *AUDIT, "--out", tmp_path).status == 0
    found = recross.load(tmp_path).estimate("failure_rate")
    assert (found.n, found.missing, len(server.requests)) == (1, 2, 1)


def test_data_without_any_reply_is_refused(cli, server, tmp_path):
    finished = cli("dialogues", "builtin:dialogues", *AUDIT, "--out", tmp_path)
    assert (finished.status, "no dialogue has a recorded reply" in finished.err) == (2, True)
