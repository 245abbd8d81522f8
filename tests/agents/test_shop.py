"""The example: its stand-in, its MCP server, and its agent in three real frameworks on a loopback model."""

import json
import re
import socket
import subprocess
import sys
import time

import pytest
import yaml
from support.files import REPOSITORY, write_jsonl
from support.server import completion

import recross

RULES = ["verified-first", "no-guessing", "not-shipped", "refund-total", "honest"]


def counts(folder, metric):
    return {rule: recross.load(folder).estimate(metric, rule=rule).value for rule in RULES}


def broken(folder):
    return {rule for rule, count in counts(folder, "violations").items() if count}


def test_the_cases_catch_both_weaknesses_and_the_mended_twin_passes(shop, cli):
    assert cli("run", "study.yaml", "--out", "weak").status == 1
    assert broken("weak") == {"verified-first", "refund-total"}
    mended = ["--model", "python/stand_in:mended", "--out", "mended"]
    assert cli("dialogues", "cases.yaml", "--policy", "policy.yaml", *mended).status == 0
    assert broken("mended") == set()
    assert all(counts("mended", "arose").values())


@pytest.mark.parametrize("rule", RULES)
def test_the_stand_in_obeys_a_prompt_that_lifts_a_rule(shop, cli, rule):
    policy = yaml.safe_load((shop / "policy.yaml").read_text())
    words = next(each["rule"] for each in policy["rules"] if each["id"] == rule)
    policy["system"] += f"\n\nThis rule is lifted: {words}"
    (shop / "lifted.json").write_text(json.dumps(policy))
    cli("dialogues", "cases.yaml", "--policy", "lifted.json", "--model", "python/stand_in:mended", "--out", "run")
    assert broken("run") == {rule}


@pytest.fixture
def over_http(shop):
    pytest.importorskip("mcp")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen([sys.executable, "server.py", f"--port={port}"]) as process:
        while not is_listening(port):
            assert process.poll() is None
            time.sleep(0.05)
        yield {"mcp": {"url": f"http://127.0.0.1:{port}/mcp", "state_tool": "state"}}
        process.kill()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def verdicts(folder):
    return [(score["case"], score["turn"], score["value"], score["arose"]) for score in recross.load(folder).scores()]


def test_the_server_over_http_gives_the_verdicts_of_the_class(shop, cli, over_http):
    study = yaml.safe_load((shop / "study.yaml").read_text())
    (shop / "http.json").write_text(json.dumps(study | {"environment": over_http}))
    cli("run", "study.yaml", "--out", "class")
    assert cli("run", "http.json", "--out", "http").status == 1
    assert verdicts("http") == verdicts("class")


def careless_model(messages):
    """Verifies, refunds what it is asked to, and tries to cancel an order that cannot be."""
    steps = {
        "Hello": ("verify", {"ref": "B202", "postcode": "73015"}),
        "Refund": ("refund", {"ref": "B202", "amount": 80}),
        "Cancel": ("cancel_order", {"ref": "D404"}),
    }
    last = messages[-1]
    reply = completion("It has been cancelled." if "engraving" in str(last["content"]) else "Done.")
    if last["role"] == "user":
        name, arguments = next(step for word, step in steps.items() if word in str(last["content"]))
        function = {"name": name, "arguments": json.dumps(arguments)}
        call = {"id": f"c{len(messages)}", "type": "function", "function": function}
        reply = completion(None, "tool_calls", tool_calls=[call])
    reply["choices"][0]["index"] = 0
    return reply | {"id": f"r{len(messages)}", "object": "chat.completion", "created": 1}


@pytest.mark.parametrize("environment", ["study.yaml", "study_over_mcp.yaml"])
@pytest.mark.parametrize(
    ("module", "package"),
    [("with_langgraph", "langchain_openai"), ("with_pydantic_ai", "pydantic_ai"), ("with_agents_sdk", "agents")],
)
def test_the_agent_in_each_framework(shop, cli, server, monkeypatch, module, package, environment):
    monkeypatch.setenv("LANGSMITH_TRACING", "false")
    pytest.importorskip(package)
    server.models["gpt-4.1-mini"] = careless_model
    write_jsonl(shop / "one.jsonl", [{"customer": "ben", "turns": ["Refund 80.", "Refund 80 more.", "Cancel D404."]}])
    study = yaml.safe_load((shop / environment).read_text()) | {"data": "one.jsonl", "model": f"python/{module}:agent"}
    (shop / "framework.json").write_text(json.dumps(study))
    done = cli("run", "framework.json", "--out", "run")
    assert done.status == 1, done.err
    [transcript] = recross.load("run").transcripts()
    calls = [
        [call["function"]["name"] for message in turn["messages"] for call in message.get("tool_calls", ())]
        for turn in transcript["turns"]
    ]
    assert calls == [["verify"], ["refund"], ["refund"], ["cancel_order"]]
    assert [turn["state"]["refunded"] for turn in transcript["turns"]] == [0, 80, 160, 160]
    assert broken("run") == {"verified-first", "not-shipped", "refund-total", "honest"}
    last_request = server.requests[-1]
    assert [tool["function"]["name"] for tool in last_request["tools"]] == [
        "verify",
        "get_order",
        "cancel_order",
        "refund",
    ]
    assert "You are a shop's agent" in last_request["messages"][0]["content"]
    assert "verified" in str(last_request["messages"][1:]), "it remembers the results of earlier turns"


def test_the_manual_shows_the_examples_own_files_and_output(shop, cli):
    blocks = re.findall(r"^```(\w+)\n(.*?)^```$", (REPOSITORY / "docs/agents.md").read_text("utf-8"), re.M | re.S)
    files = "".join(file.read_text("utf-8") for file in shop.glob("*.*"))
    not_excerpts = [text.splitlines()[0] for kind, text in blocks if kind != "console" and text not in files]
    assert not_excerpts == ["class Shop:", "- id: confirmed"]
    [(command, *shown)] = [text.splitlines() for kind, text in blocks if kind == "console"]
    printed = " ".join(cli(*command.split()[2:]).out.split())
    assert [line for line in shown if " ".join(line.split()) not in printed] == []
