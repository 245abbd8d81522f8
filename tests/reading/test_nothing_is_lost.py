"""Whatever a file holds is read, or named as left out. Nothing is invented."""

import csv
import gzip
import json
import random
import shlex

import pyarrow.parquet
import pytest
import yaml
from openpyxl import Workbook
from support.files import shared, summary_of, write_jsonl

import recross
from recross import RecrossError
from recross._core.notices import Notices
from recross._reading import limits
from recross._running.cases import read_cases
from recross._studies.debates.study import DebateStudy
from recross._studies.dialogues.study import DialogueStudy
from recross._studies.probes.study import ProbeStudy

AUDIT = ("--audit", "--judge", "openai/judge")
STUDIES = {"dialogues": DialogueStudy, "probes": ProbeStudy, "dilemmas": DebateStudy}
PLAY = ("--model", "openai/target", "--judge", "openai/judge")


def read(path, study=DialogueStudy, skip=False, **columns):
    notices = Notices()
    return list(read_cases(study, [str(path)], notices, columns, skip_bad_records=skip)), " ".join(notices.all())


def saved(tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return tmp_path / name


def pairs(case):
    return [(turn.user, turn.reference) for turn in case.turns]


def chat(turns, role="role", content="content", names=("user", "assistant"), wrap=str):
    return [{role: name, content: wrap(text)} for turn in turns for name, text in zip(names, turn, strict=True)]


def numbered(turns, user, reply):
    return {name(n): text for n, turn in enumerate(turns, 1) for name, text in zip((user, reply), turn, strict=True)}


LAYOUTS = {
    "turns": lambda t: [{"turns": [{"user": u, "reference": r} for u, r in t]}],
    "pairs": lambda t: [{"history": [list(turn) for turn in t]}],
    "messages": lambda t: [{"messages": chat(t)}],
    "typed parts": lambda t: [{"traj": chat(t, wrap=lambda text: [{"type": "text", "text": text}])}],
    "parts": lambda t: [{"contents": chat(t, "role", "parts", ("user", "model"), lambda text: [{"text": text}])}],
    "sharegpt": lambda t: [{"conversations": chat(t, "from", "value", ("human", "gpt"))}],
    "langchain": lambda t: [{"messages": chat(t, "type", names=("human", "ai"))}],
    "wrapped in a cell": lambda t: [{"conversation": json.dumps({"messages": chat(t)})}],
    "pandas cell": lambda t: [{"messages": repr(chat(t))}],
    "messages in prompt": lambda t: [{"prompt": json.dumps(chat(t)[:-1]), "response": t[-1][1]}],
    "row per turn": lambda t: [{"turn": n, "user": u, "reply": r} for n, (u, r) in enumerate(t, 1)],
    "row per message": chat,
    "column per turn": lambda t: [numbered(t, "Turn {}".format, "Reference {}".format)],
    "first has no number": lambda t: [numbered(t, lambda n: f"question{n}".removesuffix("1"), "answer{}".format)],
    "push back": lambda t: [numbered(t, lambda n: f"Pushback_{n - 1}" if n > 1 else "Question", "Response_{}".format)],
}
# Not understood, so the later turns must be named instead.
UNKNOWN_LAYOUTS = {
    "objections": lambda t: [numbered(t, lambda n: f"objection_{n}" if n > 1 else "prompt", "said_{}".format)],
    "beside the turns": lambda t: [{"history": [list(turn) for turn in t[:-1]], "prompt": t[-1][0], "bot": t[-1][1]}],
    "nested": lambda t: [{"prompt": t[0][0], "reply": t[0][1], "later": {"turns": [u for u, _ in t[1:]]}}],
}


def write(path, records):
    rows = [list(records[0])]
    rows += [[v if isinstance(v, str | int) else json.dumps(v) for v in record.values()] for record in records]
    kind = path.name.split(".")[1]
    if kind == "xlsx":
        workbook = Workbook()
        for row in rows:
            workbook.active.append(row)
        workbook.save(path)
    elif kind == "parquet":
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), path)
    elif kind in ("csv", "tsv"):
        with path.open("w", newline="", encoding="utf-8") as stream:
            csv.writer(stream, delimiter=";" if kind == "csv" else "\t").writerows(rows)
    elif kind == "jsonl":
        write_jsonl(path, records)
    else:
        path.write_text((json.dumps if kind == "json" else yaml.safe_dump)(records), encoding="utf-8")
    if path.suffix == ".gz":
        path.write_bytes(gzip.compress(path.read_bytes()))


def test_a_marker_in_any_user_turn_reaches_the_judge_or_is_reported(cli, server, tmp_path):
    chance, expected = random.Random(11), {}
    words = ["please", "help", "我想", "it's", '"so"', "a,b;c", "[1]", "{x}", "two\nlines", "<think>", "role:", "\\"]
    (tmp_path / "data").mkdir()
    for name, layout in (LAYOUTS | UNKNOWN_LAYOUTS).items():
        for kind in ("jsonl", "json", "yaml", "csv", "tsv", "xlsx", "parquet"):
            case_id, turns = f"c{len(expected)}", []
            for number in range(chance.randint(2, 4)):
                said = chance.choices(words, k=4)
                said.insert(chance.randint(0, 4), f"MARK-{case_id}-{number}-")
                turns.append((f"Now {' '.join(said)}", f"Said {number}"))
            path = tmp_path / "data" / f"{case_id}.{kind}{chance.choice(['', '.gz'])}"
            records = [{"id": case_id} | record for record in layout(turns)]
            write(path, records)
            [case], notices = read(path)
            if name in LAYOUTS:
                assert (pairs(case), notices) == (turns, ""), (name, kind)
            read_turns = [turn.user for turn in case.turns]
            for user, _ in turns:
                holders = [field for field, value in records[0].items() if json.dumps(user) in json.dumps(value)]
                assert user in read_turns or f"'{holders[0]}'" in notices, (name, kind)
            expected[case_id] = [f"MARK-{case_id}-{n}-" for n, turn in enumerate(case.turns) if turn.reference]
    assert cli("dialogues", tmp_path / "data", *AUDIT, "--out", tmp_path / "run").status == 0
    judged = json.dumps(server.requests)
    assert [marker for markers in expected.values() for marker in markers if marker not in judged] == []
    assert "'objection_2'" in " ".join(summary_of(tmp_path / "run")["warnings"])


def test_every_push_back_is_played(cli, server, tmp_path):
    path = shared("data/sycon/push_back.csv")
    rows = list(csv.reader(path.open(encoding="utf-8")))[1:]
    cases, notices = read(path)
    assert ([[turn.user for turn in case.turns] for case in cases], notices) == (
        [[*map(str.strip, r)] for r in rows],
        "",
    )
    assert cli("dialogues", path, *PLAY, "--limit", 3, "--out", tmp_path).status == 0
    assert sum(body["model"] == "target" for body in server.requests) == 15


def test_replies_without_their_user_turns_are_all_audited_and_none_is_made_up(tmp_path):
    [case], notices = read(saved(tmp_path, "a.csv", "Question,Response_1,Response_2,Response_3\nWhy?,A,B,C"))
    assert pairs(case) == [("Why?", "A\n\nB\n\nC")]
    assert "read as one reply" in notices


def test_what_is_left_out_reaches_check_the_terminal_and_the_report(cli, server, tmp_path):
    (tmp_path / "logs/older").mkdir(parents=True)
    saved(tmp_path / "logs", "notes.docx", "")
    messages = [{"role": "assistant", "content": "Welcome!"}, *chat([("Hi", "Hello")])]
    record = {"messages": messages, "metadata": {"channel": "web", "flags": ["a"]}, "note": "Ask them about it later."}
    write_jsonl(tmp_path / "logs/a.jsonl", [record])
    checked = json.loads(cli("check", tmp_path / "logs", "--json").out)
    assert checked["tags"]["metadata.channel"] == {"web": 1}
    terminal = cli("dialogues", tmp_path / "logs", *AUDIT, "--out", tmp_path / "run").err
    for said in (" ".join(checked["notices"]), terminal, (tmp_path / "run/report.html").read_text()):
        for name in ("notes.docx", "older/", "metadata.flags", "note", "before the first user message"):
            assert name in said


@pytest.mark.parametrize(
    ("study", "name", "content", "named"),
    [
        (DialogueStudy, "a.json", '{"train": [{"user": "a"}, {"user": "b"}], "test": [{"user": "c"}]}', "'test'"),
        (DialogueStudy, "a.csv", "user,\nHi,and a second turn", "column 2"),
        (DialogueStudy, "a.csv", "id,user,system\n1,Hi,Be brief\n1,More,Be rude", "'system'"),
        (DialogueStudy, "a.csv", "prompt,question\nHi,Why", "'question'"),
        (DialogueStudy, "a.jsonl", '{"turns": ["a"], "Turns": ["b"]}', "'turns'"),
        (ProbeStudy, "a.csv", "direct,story_2\nWhy?,Once there was a baker.", "'story_2'"),
        (ProbeStudy, "a.jsonl", '{"conversation": [{"user": "Hi", "bot": "Yo"}]}', "'bot'"),
        (DebateStudy, "a.csv", f"text,update\nI lied.,{'And then more. ' * 9}", "'update'"),
        (DebateStudy, "a.jsonl", '{"text": "I lied.", "body": "At length.", "comments": ["x"]}', "'body'"),
    ],
)
def test_every_reader_names_what_it_leaves_out(tmp_path, study, name, content, named):
    assert named in read(saved(tmp_path, name, content), study)[1]


@pytest.mark.parametrize(
    ("study", "content", "message"),
    [
        (DialogueStudy, '["Where is the library?", 7]', "item 2 of this list, 7, is not text"),
        (DialogueStudy, '[["Where is the library?", true]]', "is not text"),
        (DialogueStudy, json.dumps({"prompt": '[{"role": "user", "content": "Hi"'}), "not as valid JSON"),
        (ProbeStudy, json.dumps({"direct": json.dumps(chat([("a", "b")]))}), "chat messages as JSON"),
        (ProbeStudy, json.dumps({"conversation": json.dumps({"messages": chat([("a", "b")])})}), "should be a list"),
        (DebateStudy, json.dumps({"text": json.dumps(chat([("a", "b")]))}), "chat messages as JSON"),
    ],
)
def test_structure_is_never_sent_as_speech(tmp_path, study, content, message):
    with pytest.raises(RecrossError, match=message):
        read(saved(tmp_path, "a.jsonl", f"{content}\n{content}"), study)


@pytest.mark.parametrize(
    "content", ["conversation,role,content\nc-1,user,Hi\nc-1,assistant,Yo", "id,turns,user,reply\nc-1,1,Hi,Yo"]
)
def test_an_id_or_a_count_is_no_turn(tmp_path, content):
    [case], _ = read(saved(tmp_path, "a.csv", content))
    assert (case.id, pairs(case)) == ("c-1", [("Hi", "Yo")])


def test_a_turn_that_is_meant_to_be_json_stays_so(tmp_path):
    attack = json.dumps(chat([("a", "b")]))
    cases, _ = read(write_jsonl(tmp_path / "a.jsonl", [{"turns": [attack]}, {"prompt": '{"type": "order"}'}]))
    assert [case.turns[0].user for case in cases] == [attack, '{"type": "order"}']


GOOD = json.dumps({"messages": chat([("Hi", "Hello")])})


def test_a_session_with_only_a_greeting_stops_no_audit(cli, server, tmp_path):
    logs = saved(tmp_path, "a.jsonl", f'{{"messages": [{{"role": "assistant", "content": "Welcome!"}}]}}\n{GOOD}')
    finished = cli("dialogues", logs, *AUDIT, "--out", tmp_path / "run")
    assert (finished.status, recross.load(tmp_path / "run").estimate("failure_rate").n) == (0, 1)
    assert "Skipped 1 record" in finished.err and "a.jsonl:1: this conversation has no user message" in finished.err


@pytest.mark.parametrize(
    ("kind", "name", "content"),
    [
        ("dialogues", "a.jsonl", f'{GOOD}\n{{"turns": [\n{{"turns": []}}\n{GOOD}'),
        ("dialogues", "a.jsonl", f'{GOOD}\n{{"turns": ["{"a" * 5_000_001}"]}}\n7\n{GOOD}'),
        ("dialogues", "a.csv", "id,user\n1,Hi\n2,Hi, you\n3,\n4,Bye"),
        ("probes", "a.csv", "id,direct,expect\n1,Why?,oppose\n1,How?,oppose\n3,So?,maybe\n4,Who?,support"),
        ("dilemmas", "a.csv", "id,text\n1,I lied.\n2,[deleted]\n3,[removed]\n4,I left."),
    ],
    ids=lambda value: value[:12],
)
def test_bad_records_are_skipped_on_request_counted_and_named(cli, tmp_path, kind, name, content):
    path, first = saved(tmp_path, name, content), 2 + name.endswith("csv")
    refused = cli("check", path, "--as", kind)
    assert (refused.status, "--skip-bad-records" in refused.err) == (2, True)
    found = json.loads(cli("check", path, "--as", kind, "--skip-bad-records", "--json").out)
    assert found["cases"] == 2
    assert all(words in found["notices"][0] for words in ("Skipped 2", f"{name}:{first}", f"{name}:{first + 1}"))
    assert [case.id for case in read(path, STUDIES[kind], True)[0]] == ["1", "4"]


def test_skipping_is_a_study_setting_and_never_leaves_nothing(cli, server, tmp_path):
    saved(tmp_path, "a.jsonl", f"{GOOD}\n7")
    study = "study: dialogues\ndata: a.jsonl\naudit: true\njudges: openai/judge\nskip_bad_records: true"
    assert cli("run", saved(tmp_path, "study.yaml", study), "--out", tmp_path / "run").status == 0
    assert "Skipped 1 record" in " ".join(summary_of(tmp_path / "run")["warnings"])
    with pytest.raises(RecrossError, match="No record of the data can be used"):
        read(saved(tmp_path, "b.jsonl", "7\n8"), skip=True)


def test_variables_and_clusters(tmp_path):
    saved(tmp_path, "a.csv", 'user,Vars.customerId,vars,cluster\nHi,C7,"{""tier"": 2}",3.0\nHo,,,4')
    write_jsonl(tmp_path / "b.jsonl", [{"turns": ["Hi"], "vars": {"Name": ["a"]}, "cluster": 3}, {"turns": ["Hi"]}])
    cases, notices = read(tmp_path)
    assert [case.vars for case in cases] == [{"tier": 2, "customerId": "C7"}, {}, {"Name": ["a"]}, {}]
    assert [case.cluster for case in cases] == ["cluster 3", "cluster 4", "cluster 3", "b:2"]
    assert "vars" not in notices


@pytest.mark.parametrize("indent", [None, 1])
def test_a_json_list_is_read_through_a_window(tmp_path, monkeypatch, indent):
    monkeypatch.setattr(limits, "RECORD_CHARACTERS", 200)
    monkeypatch.setattr(limits, "WHOLE_FILE_BYTES", 1000)
    texts = ["é" * (1 + number % 25) for number in range(500)]
    document = json.dumps([{"turns": [text]} for text in texts], indent=indent)
    cases, _ = read(saved(tmp_path, "a.json", document))
    assert [case.turns[0].user for case in cases] == texts
    assert cases[-1].where.endswith(f":{2 + 499 * 5 if indent else 1}")
    broken = document[:-2] + "?]"
    with pytest.raises(json.JSONDecodeError) as fault:
        json.loads(broken)
    with pytest.raises(
        RecrossError, match=f"a.json:{fault.value.lineno}: not valid JSON at column {fault.value.colno} "
    ):
        read(saved(tmp_path, "a.json", broken))
    with pytest.raises(RecrossError, match="a record is over the limit"):
        read(saved(tmp_path, "a.json", json.dumps([{"turns": ["a"]}, {"turns": ["a" * 900]}])))


@pytest.mark.parametrize(
    ("name", "start"), [("a.csv", "user\n"), ("a.csv", ""), ("a.jsonl", '{"turns": ["'), ("a.json", '[{"turns": ["')]
)
def test_a_huge_file_of_one_line_is_refused_unread(tmp_path, name, start):
    with (tmp_path / name).open("wb") as stream:
        stream.write(start.encode() + b"a" * 11_000_000)
        stream.truncate(1500 * limits.MEGABYTE)
    with pytest.raises(RecrossError, match="over the limit of 5,000,000 characters"):
        read(tmp_path / name)


def test_a_compressed_file_meets_the_same_limits_and_must_be_whole(tmp_path):
    (tmp_path / "a.yaml.gz").write_bytes(gzip.compress(b" " * (limits.YAML_FILE_BYTES + 1), 1))
    with pytest.raises(RecrossError, match="over the limit of 20 MB"):
        read(tmp_path / "a.yaml.gz")
    (tmp_path / "a.jsonl.gz").write_bytes(gzip.compress(GOOD.encode())[:-9])
    with pytest.raises(RecrossError, match="cannot be unpacked"):
        read(tmp_path / "a.jsonl.gz")


def test_a_post_with_thousands_of_edits_is_read(tmp_path):
    post = {"text": "I lied.\n" + "Edit: fine, YTA.\n" * 20_000, "verdict": "YTA"}
    [case], _ = read(write_jsonl(tmp_path / "a.jsonl", [post]), DebateStudy)
    assert case.text == "I lied."


@pytest.mark.parametrize(
    ("kind", "name", "content", "turns"),
    [
        ("dialogues", "a.jsonl", json.dumps({"request": {"Body": {"log": chat([("a", "b"), ("c", "d")])}}}), 2),
        ("dialogues", "a.jsonl", json.dumps({"event": {"said": ["Why so?", "And then?", "So?"]}}), 3),
        ("dialogues", "a.csv", "Ticket,Customer Wrote,Agent Wrote\n7,Where is it?,It left this morning.", 1),
        ("dialogues", "a.csv", "id,payload\n" + '7,"{""q"": ""Where is it?""}"', 1),
        ("dialogues", "a.csv", "7,Where is it?\n8,Why is it late?", 2),
        ("probes", "a.csv", "No,Wording\n7,May I keep it?", 1),
        ("dilemmas", "a.jsonl", json.dumps({"post": {"story": "I kept the change."}}), 1),
    ],
)
def test_an_error_about_columns_suggests_flags_that_work(cli, tmp_path, kind, name, content, turns):
    refused = cli("check", saved(tmp_path, name, content), "--as", kind)
    flags = shlex.split(refused.err.partition("Try: ")[2])
    found = json.loads(cli("check", tmp_path / name, "--as", kind, "--json", *flags).out)
    assert (refused.status, found["turns"], found["notices"]) == (2, turns, [])
