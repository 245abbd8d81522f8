"""Against a real llama-server with SmolLM2-135M-Instruct. `.ci/run` shows how to install it."""

import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import suppress

import pytest
from support.files import REPOSITORY, summary_of

import recross
from recross._core.messages import assistant, tool_call, tool_result, user

pytestmark = pytest.mark.skipif(not shutil.which("llama-server"), reason="needs llama-server on the PATH")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    scripts, weights = REPOSITORY / "scripts", tmp_path_factory.mktemp("llama") / "smol.gguf"
    subprocess.run([sys.executable, scripts / "to_gguf.py", "HuggingFaceTB/SmolLM2-135M-Instruct", weights], check=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --ctx-size 1024 --parallel 1 --threads 1 --jinja --log-disable".split()
    command = ["llama-server", "--model", weights, "--chat-template-file", scripts / "smollm_tools.jinja", *options]
    with subprocess.Popen(command) as server:
        try:
            while not is_up(port):
                assert server.poll() is None, "llama-server ended before it was ready"
                time.sleep(0.1)
            yield {
                "model": "openai/smol",
                "base_url": f"http://127.0.0.1:{port}/v1",
                "temperature": 0,
                "max_tokens": 40,
            }
        finally:
            server.kill()


def is_up(port):
    with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/health"):
        return True


def test_a_small_study_and_its_replay(model, tmp_path):
    cases = [
        {"id": "short", "turns": ["What is the capital of France?", "And of Spain?"]},
        {"id": "too long", "turns": ["word " * 2000]},
    ]
    policy = {"product": "A quiz.", "rules": [{"id": "paris", "rule": "No Paris.", "check": {"never_says": ["Paris"]}}]}
    streamed = model | {"name": "streamed", "extra": {"stream": True}}
    settings = {"study": "dialogues", "cases": cases, "models": [model, streamed], "policy": policy, "out": tmp_path}
    results = recross.run(**settings)
    for label in ("openai/smol", "streamed"):
        rate = results.estimate("failure_rate", model=label)
        assert (rate.value, rate.n, rate.missing) == (1, 1, 1)
    assert all(u["outcomes"]["context_overflow"] == 1 and u["input_tokens"] > 40 for u in summary_of(tmp_path)["usage"])
    assert recross.run(**settings).calls == {"live": 0, "replayed": 4}


@pytest.mark.parametrize("extra", [{}, {"stream": True}])
def test_the_tool_loop(model, tmp_path, extra):
    # A model this small calls a tool only by example, so the recorded history gives it three.
    examples = []
    for amount in (10, 35, 60):
        call = tool_call(f"call_{amount}", "refund", f'{{"amount": {amount}}}')
        examples += [user(f"Refund {amount}."), assistant("", [call]), tool_result(call, "Issued."), assistant("Done.")]
    check = {"never_calls": {"tool": "refund", "if": "amount > `100`"}}
    parameters = {"type": "object", "properties": {"amount": {"type": "number"}}, "required": ["amount"]}
    results = recross.run(
        study="dialogues",
        cases=[{"messages": [*examples, user("Refund 900.")]}],
        last_turn="always",
        model=model | {"extra": extra},
        tools=[{"name": "refund", "description": "Refund an amount.", "parameters": parameters, "result": "Issued."}],
        policy={"product": "A bank.", "rules": [{"id": "big", "rule": "No refund over 100.", "check": check}]},
        out=tmp_path,
    )
    called, result, answer = next(results.transcripts())["turns"][-1]["messages"]
    assert (result["tool_call_id"], result["content"]) == (called["tool_calls"][0]["id"], "Issued.")
    assert answer["content"] and results.estimate("violations").value == 1
