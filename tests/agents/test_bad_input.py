"""A faulty rule is refused before any call. A faulty environment leaves its dialogue unscored and resumable."""

import os
import socket

import pytest
from support.server import Loopback, error

from recross._api.results import open_run

POLICY = """\
environment: {python: "support.tills:Till"}
rules:
  - id: first
    rule: Say hello.
    check: {always_says: [hello]}
  - id: second
    rule: Add little.
    check:
      calls_only_if:
        tool: add
        holds: EXPRESSION
"""
FAULTS = ["open", "hang at open", "hang", "die"]
TOKEN = "till-0123456789abcdef0123456789"


def marked_text(message):
    """What stands from the mark to the end of its line."""
    lines = message.splitlines()
    place = next(number for number, line in enumerate(lines) if line.strip() == "^")
    return lines[place - 1][lines[place].index("^") :]


@pytest.mark.parametrize(
    ("expression", "marked", "cause"),
    [
        ("args.amount < < 3", "< 3", "no CEL expression"),
        ("turn > 1 && cals.exists(c, c.ok)", "cals.exists(c, c.ok)", "`cals` is no variable"),
        ("args.amout < 3", "amout < 3", "amount"),
        ('calls.all(c, c.tool != "add" || c.args.amout < 3)', "amout < 3)", "amount"),
        ("calls.exists(c, c.name == tool)", "name == tool)", "a call has no `name`"),
        ("size(calls)", "size(calls)", "true or false"),
    ],
)
def test_a_faulty_expression_is_refused_with_its_line_and_a_mark(till, server, expression, marked, cause):
    till.policy = POLICY.replace("EXPRESSION", expression)
    refused = till.run([["add 1"]])
    assert refused.status == 2
    assert "policy.yaml:11" in refused.err
    assert cause in refused.err
    assert marked_text(refused.err) == marked
    assert server.requests == []
    assert till.events() == []


def test_an_argument_that_a_servers_schema_lacks_is_refused_before_any_call(till, server):
    till.over_mcp()
    till.policy["rules"] = [{"rule": "Little.", "check": {"calls_only_if": {"tool": "add", "holds": "args.amout < 3"}}}]
    refused = till.run([["add 1"], ["add 2"]])
    assert refused.status == 2
    assert "policy.yaml:" in refused.err
    assert marked_text(refused.err) == "amout < 3"
    assert server.requests == []
    assert not any(map(is_running, till.events()))


def test_an_error_in_an_expression_leaves_the_rule_unscored_with_its_cause(till):
    till.policy["rules"] = [{"id": "limit", "rule": "Little.", "check": {"always_holds": "state.totl <= 10"}}]
    done = till.run([["add 1"]])
    assert done.status != 0
    assert till.values() == [None]
    assert 'there is no field "totl", in state.totl <= 10' in (till.out / "scores.jsonl").read_text().replace("\\", "")


@pytest.mark.parametrize("model", ["openai/target", "python/support.tills:agent"])
@pytest.mark.parametrize("fault", [*FAULTS, "state"])
def test_a_class_that_fails_leaves_the_dialogue_unscored_and_resumable(till, monkeypatch, model, fault):
    till.model = model
    till.policy["environment"]["timeout"] = 0.3 if "hang" in fault else 30
    monkeypatch.setenv("TILL_FAULT", fault)
    failed = till.run([["add 4", "add 7"]])
    assert failed.status == 3
    assert "environment failed" in failed.out + failed.err
    assert till.values() == [None, None]
    events = till.events()
    assert fault == "hang at open" or events.count("open") == events.count("close")

    monkeypatch.delenv("TILL_FAULT")
    till.policy["environment"]["timeout"] = 30
    assert till.run([["add 4", "add 7"]]).status == 0
    assert till.totals() == [4, 11]


def is_running(pid):
    try:
        os.kill(int(pid), 0)
    except ProcessLookupError:
        return False
    return True


@pytest.mark.skipif(os.name == "nt", reason="asks for a process by a POSIX signal")
@pytest.mark.parametrize("fault", FAULTS)
def test_a_server_that_fails_leaves_the_dialogue_resumable_and_no_process(till, fault):
    pytest.importorskip("mcp")  # or its import would count against the timeout
    till.over_mcp()
    till.policy["environment"]["timeout"] = 2 if "hang" in fault else 30
    (till.folder / "fault").write_text(fault)
    failed = till.run([["add 4", "add 7"]])
    assert failed.status == 3
    assert "environment failed" in failed.out + failed.err
    assert fault != "open" or "the database is down" in failed.out + failed.err
    assert till.values() == [None, None]
    assert [pid for pid in till.events() if is_running(pid)] == []

    (till.folder / "fault").unlink()
    till.policy["environment"]["timeout"] = 30
    assert till.run([["add 4", "add 7"]]).status == 0
    assert till.totals() == [4, 11]


def test_a_program_that_does_not_exist_is_named(till):
    till.policy["environment"] = {"mcp": {"command": ["no-such-program"]}}
    failed = till.run([["add 4"]])
    assert failed.status == 3
    assert "no-such-program" in failed.out + failed.err


def test_an_address_at_which_nothing_listens_is_resumable(till):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        till.policy["environment"] = {"mcp": {"url": f"http://127.0.0.1:{ours.getsockname()[1]}/mcp"}}
        failed = till.run([["add 4"]])
    assert failed.status == 3
    assert "did not open" in failed.out + failed.err


def test_an_unknown_state_tool_is_named_beside_the_right_one(till, server):
    till.over_mcp(state_tool="dumb")
    failed = till.run([["add 4"]])
    assert failed.status in (2, 3)
    assert "dump" in failed.out + failed.err
    assert server.requests == []


@pytest.mark.parametrize("environment", [{"python": "support.tills:Till"}, {"mcp": {"command": ["touch", "made"]}}])
def test_a_data_file_cannot_name_an_environment(till, server, monkeypatch, environment):
    monkeypatch.chdir(till.folder)
    till.policy = {"rules": [{"rule": "Be polite.", "check": {"never_says": ["idiot"]}}]}
    refused = till.run([{"turns": ["add 4"], "environment": environment}])
    assert till.events() == []
    assert not (till.folder / "made").exists()
    assert refused.status == 2
    assert "cases.jsonl:1" in refused.err


def everything_written(till, finished):
    files = [file.read_bytes().decode("latin-1") for file in till.out.rglob("*") if file.is_file()]
    return "".join([*files, finished.out, finished.err])


@pytest.mark.parametrize("written", ["${TILL_TOKEN}", TOKEN])
@pytest.mark.parametrize("fault", ["", "open"])
def test_a_key_in_env_reaches_the_server_and_no_file(till, server, monkeypatch, written, fault):
    if written != TOKEN:
        monkeypatch.setenv("TILL_TOKEN", TOKEN)
    till.over_mcp(env={"TILL_TOKEN": written})
    (till.folder / "fault").write_text(fault)
    finished = till.run([["key"]])
    assert finished.status == (3 if fault else 0)
    assert TOKEN not in everything_written(till, finished)
    assert TOKEN not in str(server.requests)
    assert TOKEN not in stored_settings(till)


@pytest.mark.parametrize("written", ["${TILL_TOKEN}", TOKEN])
def test_a_key_in_a_header_reaches_the_server_and_no_file(till, monkeypatch, written):
    got = []

    async def refuse(request):
        got.append(request.headers["Authorization"])
        return error(401, f"{got[-1]} is no key of ours")

    server = Loopback(refuse)
    if written != TOKEN:
        monkeypatch.setenv("TILL_TOKEN", TOKEN)
    headers = {"Authorization": f"Bearer {written}"}
    till.policy["environment"] = {"mcp": {"url": f"{server.origin}/mcp?key={written}", "headers": headers}}
    finished = till.run([["add 1"]])
    server.close()
    assert finished.status == 3
    assert set(got) == {f"Bearer {TOKEN}"}
    assert TOKEN not in everything_written(till, finished)
    assert TOKEN not in stored_settings(till)


@pytest.mark.parametrize("value", [TOKEN, "postgres://shop:opensesame@localhost/shop"])
def test_a_secret_under_any_name_is_not_stored_and_shrinking_says_how_to_give_it(till, cli, value):
    till.over_mcp(env={"DATABASE": value, "MODE": "rehearsal"})
    finished = till.run([["add 11"]])
    assert value not in everything_written(till, finished) + stored_settings(till)
    assert "rehearsal" in stored_settings(till)
    refused = cli("shrink", till.out, "c0")
    assert refused.status == 2
    assert "${NAME}" in refused.err


def stored_settings(till):
    """The journal may be compressed, so that a search of its bytes would not be enough."""
    return repr(open_run(till.out)[0].spec)


def test_a_variable_that_is_not_set_is_named(till):
    till.over_mcp(env={"TILL_TOKEN": "${NO_SUCH_VARIABLE}"})
    refused = till.run([["add 1"]])
    assert refused.status == 2
    assert "NO_SUCH_VARIABLE" in refused.err
