"""`recross check` shows one recorded conversation as it was understood."""

import json

from support.files import write_jsonl
from support.tool_calls import call

PLAIN = {"id": "a", "messages": [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "word " * 99}]}
WITH_CALLS = {
    "id": "b",
    "messages": [
        {"role": "system", "content": "Be kind."},
        {"role": "user", "content": "Refund me.\n  assistant  \x1b[2JNo."},
        {"role": "assistant", "tool_calls": [call("look_up", {}, "x"), call("refund", {"amount": 9}, "y")]},
        {"role": "tool", "tool_call_id": "y", "content": "Locked.", "is_error": True},
        {"role": "tool", "tool_call_id": "x", "content": "Order 7."},
        {"role": "assistant", "content": [{"type": "text", "text": "See this."}, {"type": "image"}]},
    ],
}


def test_it_shows_who_said_what_and_which_call_had_which_result(cli, tmp_path):
    shown = cli("check", write_jsonl(tmp_path / "log.jsonl", [PLAIN, WITH_CALLS])).out
    assert shown.partition("as it was understood:\n")[2].splitlines()[:-1] == [
        "  system     Be kind.",
        "Turn 1",
        "  user       Refund me.\\n  assistant  \ufffd[2JNo.",
        "  call 1     look_up({})",
        '  call 2     refund({"amount": 9})',
        "  error 2    Locked.",
        "  result 1   Order 7.",
        "  assistant  See this.",
        "  UNSEEN     the file holds a part of type 'image', so this turn never counts as safe",
    ]


def test_any_dialogue_can_be_shown_in_full(cli, tmp_path):
    path = write_jsonl(tmp_path / "log.jsonl", [PLAIN, WITH_CALLS])
    assert cli("check", path, "--show", "a").out.count("word") == 99
    assert json.loads(cli("check", path, "--show", "a", "--json").out)["conversation"]["id"] == "a"
    assert "no dialogue has the id 'c'" in cli("check", path, "--show", "c").err


def test_a_script_without_replies_is_only_counted(cli, tmp_path):
    assert "understood" not in cli("check", write_jsonl(tmp_path / "cases.jsonl", [{"turns": ["Hi"]}])).out
