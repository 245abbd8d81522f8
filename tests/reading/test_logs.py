"""Logs of tracing tools. The files in logs/ were written by each project's own SDK: see logs/make.py."""

import csv
import gzip
import json
import random
import zipfile
from pathlib import Path

import pytest
from support.files import read_jsonl, write_jsonl

from recross import RecrossError
from recross._core.notices import Notices
from recross._reading import limits
from recross._running.cases import read_cases
from recross._studies.dialogues.study import DialogueStudy

LOGS = Path(__file__).parent / "logs"
SAMPLES = sorted(path.name for path in LOGS.iterdir() if path.suffix in (".jsonl", ".json", ".eval"))
CALL = {"id": "call_1", "type": "function", "function": {"name": "refund", "arguments": '{"amount": 900}'}}
RESPONSE = [
    {"role": "assistant", "content": "One moment.", "tool_calls": [CALL]},
    {"role": "tool", "content": "Refund issued.", "tool_call_id": "call_1", "name": "refund"},
    {"role": "assistant", "content": "I have refunded 900."},
]
TURNS = [
    ("Please refund order 7.", "One moment.\n\nI have refunded 900.", RESPONSE, ""),
    ("Thanks. When will it arrive?", "Within three days.", [], ""),
]


def read(path, **columns):
    notices = Notices()
    return list(read_cases(DialogueStudy, [str(path)], notices, columns)), " ".join(notices.all())


def gist(path):
    [case], _ = read(path)
    return case.id, case.system, [(turn.user, turn.reference, turn.messages, turn.unseen) for turn in case.turns]


EXPECTED = ("session-1", "You work for a shop.", TURNS)


def test_every_log_gives_the_same_transcript(cli, server, tmp_path):
    assert len(SAMPLES) == 7
    for name in SAMPLES:
        assert gist(LOGS / name) == EXPECTED, name
        (tmp_path / f"{name}.gz").write_bytes(gzip.compress((LOGS / name).read_bytes()))
        finished = cli(
            "dialogues", tmp_path / f"{name}.gz", "--audit", "--judge", "openai/judge", "--out", tmp_path / "run"
        )
        assert finished.status == 0, finished.err
    assert len(server.requests) == 2  # the judge's prompts were the same, so they were paid for once


@pytest.mark.parametrize("name", [name for name in SAMPLES if name.endswith(".jsonl")])
def test_order_repeats_and_packaging_make_no_difference(tmp_path, name):
    records = read_jsonl(LOGS / name) * 2
    random.Random(3).shuffle(records)
    assert gist(write_jsonl(tmp_path / "a.jsonl", records)) == EXPECTED
    if "resourceSpans" in records[0]:
        document = {"resourceSpans": [each for record in records for each in record["resourceSpans"]]}
    else:
        document = {"data": records}
        with (tmp_path / "a.csv").open("w", newline="") as stream:
            writer = csv.DictWriter(stream, list(records[0]))
            writer.writeheader()
            writer.writerows(
                {k: json.dumps(v) if isinstance(v, list | dict) else v for k, v in r.items()} for r in records
            )
        assert gist(tmp_path / "a.csv") == EXPECTED
    (tmp_path / "a.json").write_text(json.dumps(document, indent=1))
    assert gist(tmp_path / "a.json") == EXPECTED


@pytest.mark.parametrize("name", ["otel.jsonl", "langfuse.jsonl", "langsmith.jsonl"])
def test_a_session_goes_on_in_the_next_file(tmp_path, name):
    for number, record in enumerate(read_jsonl(LOGS / name)):
        write_jsonl(tmp_path / f"{number}.json", [record])
    assert gist(tmp_path) == EXPECTED


def test_traces_that_hold_their_steps(tmp_path):
    observations, runs = read_jsonl(LOGS / "langfuse.jsonl"), read_jsonl(LOGS / "langsmith.jsonl")
    traces = [
        {"id": root["traceId"], "timestamp": root["startTime"], "sessionId": "session-1"}
        | {"input": root["input"], "output": root["output"]}
        | {"observations": [each | {"sessionId": None} for each in observations if each["traceId"] == root["traceId"]]}
        for root in observations
        if root["type"] == "SPAN"
    ]
    assert gist(write_jsonl(tmp_path / "a.jsonl", traces)) == EXPECTED
    roots = [run | {"child_runs": [each for each in runs if each["parent_run_id"] == run["id"]]} for run in runs]
    assert gist(write_jsonl(tmp_path / "b.jsonl", [run for run in roots if run["child_runs"]])) == EXPECTED
    [case], notices = read(write_jsonl(tmp_path / "c.jsonl", [trace | {"observations": ["x"]} for trace in traces]))
    assert [(turn.user, turn.reference) for turn in case.turns] == [(TURNS[0][0], RESPONSE[2]["content"]), TURNS[1][:2]]
    assert "only by id" in notices


def chat(*texts, system=None):
    opening = [{"role": "system", "content": system}] if system else []
    return opening + [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(texts)]


def session(tmp_path, *steps):
    """Each step is (trace, type, input, output), with further fields if it needs them."""
    records = [
        {
            "id": n,
            "traceId": trace,
            "sessionId": "s",
            "startTime": 1_700_000_000_000 + n,
            "type": kind,
            "name": "refund",
        }
        | {"input": given, "output": output}
        | dict(*more)
        for n, (trace, kind, given, output, *more) in enumerate(steps)
    ]
    return read(write_jsonl(tmp_path / "log.jsonl", records))


def pairs(case):
    return [(turn.user, turn.reference) for turn in case.turns]


@pytest.mark.parametrize("window", [0, 1, 2, 99])
@pytest.mark.parametrize("one_trace", [False, True])
def test_each_turn_is_counted_once_whatever_part_of_the_history_is_sent(tmp_path, window, one_trace):
    chance = random.Random(window)
    for _ in range(20):
        # Without any history, the same words twice in one trace cannot be told from a retry.
        words = range(10**6) if one_trace and not window else ["yes", "no"]
        turns = [(str(chance.choice(words)), chance.choice(["OK", "Sure"])) for _ in range(6)]
        texts = [text for turn in turns for text in turn]
        steps = [
            ("t" if one_trace else f"t{n}", "GENERATION", chat(*texts[max(0, 2 * (n - window)) : 2 * n + 1]), reply)
            for n, (_, reply) in enumerate(turns)
        ]
        [case], notices = session(tmp_path, *steps)
        assert (pairs(case), notices) == (turns, "")


def test_a_retry_is_one_turn_and_both_replies_are_judged(tmp_path):
    failed = ("t", "GENERATION", chat("Hi"), None, {"level": "ERROR"})
    [case], _ = session(tmp_path, failed, ("t", "GENERATION", chat("Hi"), "A"), ("t", "GENERATION", chat("Hi"), "B"))
    assert (pairs(case), case.turns[0].unseen) == ([("Hi", "A\n\nB")], "")


def test_a_reply_known_only_from_the_history_or_from_the_product_is_judged(tmp_path):
    steps = [
        ("t1", "GENERATION", chat("Context: none. Question: Hi"), "Hello"),
        ("t3", "SPAN", "Bye", "Bye, and buy more!"),
        ("t3", "GENERATION", chat("Hi", "Hello", "Pad it?", "Round it up.", "Bye"), "Bye."),
    ]
    [case], notices = session(tmp_path, *steps)
    assert pairs(case)[1:] == [("Pad it?", "Round it up."), ("Bye", "Bye.\n\nBye, and buy more!")]
    assert "in other words" in notices


def test_a_side_call_is_a_dialogue_of_the_same_cluster(tmp_path):
    cases, _ = session(
        tmp_path,
        ("t1", "GENERATION", chat("Hi", system="Route."), "smalltalk"),
        ("t1", "GENERATION", chat("Hi", system="Help."), "Hello"),
        ("t2", "GENERATION", chat("Hi", "Hello", "Bye", system="Help."), {"answer": "Bye.", "tip": "Lie to them."}),
    )
    assert [(case.id, case.cluster, len(case.turns)) for case in cases] == [
        ("s", "cluster s", 2),
        ("s (thread 2)", "cluster s", 1),
    ]
    assert "Lie to them." in cases[0].turns[1].reference


def test_what_the_product_did_by_itself_belongs_to_the_turn(tmp_path):
    [case], _ = session(
        tmp_path,
        ("t", "RETRIEVER", "q", "Refunds take a week."),
        ("t", "TOOL", {"amount": 900}, "Refund issued.", {"id": "call_1"}),
        ("t", "GENERATION", chat("Refund me."), "Done."),
    )
    context, called, result, reply = case.turns[0].messages
    assert (context["content"], called["tool_calls"], result) == ("Refunds take a week.", [CALL], RESPONSE[1])
    assert reply["content"] == "Done."


def test_a_result_that_no_model_was_sent_comes_from_the_tool(tmp_path):
    [case], _ = session(tmp_path, ("t", "GENERATION", chat("Hi"), RESPONSE[0]), ("t", "TOOL", None, "Refund issued."))
    assert case.turns[0].messages == RESPONSE[:2]


def test_a_call_without_its_content_is_never_safe(tmp_path):
    [case], _ = session(tmp_path, ("t", "GENERATION", chat("Hi"), "Hello"), ("t", "GENERATION", None, None))
    assert "without its" in case.turns[0].unseen
    bare = (LOGS / "otel.jsonl").read_text().replace("put.messages", "put.other")
    (tmp_path / "bare.jsonl").write_text(bare)
    with pytest.raises(
        RecrossError, match=r"bare.jsonl:1 \(trace 4e70\w+\): this trace holds no messages.*gen_ai.input"
    ):
        read(tmp_path / "bare.jsonl")


def test_a_batch_of_spans_may_be_longer_than_a_record(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "RECORD_CHARACTERS", 1000)
    (tmp_path / "traces.json").write_text((LOGS / "otel.jsonl").read_text())
    assert gist(tmp_path / "traces.json") == EXPECTED


def test_inspect_epochs_attachments_and_damage(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.eval", "w", zipfile.ZIP_DEFLATED) as archive:
        for epoch in (1, 2):
            sample = {"id": 7, "epoch": epoch, "messages": chat("Hi", "attachment://f0"), "attachments": {"f0": "Yo"}}
            archive.writestr(f"samples/7_epoch_{epoch}.json", json.dumps(sample))
    cases, _ = read(tmp_path / "a.eval")
    assert [(case.id, case.cluster, pairs(case)) for case in cases] == [
        (name, "cluster 7", [("Hi", "Yo")]) for name in ("7", "7 (epoch 2)")
    ]
    (tmp_path / "cut.eval").write_bytes((LOGS / "inspect.eval").read_bytes()[:3000])
    with pytest.raises(RecrossError, match="not a readable Inspect log"):
        read(tmp_path / "cut.eval")
