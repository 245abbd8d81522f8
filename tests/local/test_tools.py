"""Tools for in-process models: how they are offered, and how calls are read."""

import subprocess
import sys

import pytest

from recross._core.messages import assistant, opening, tool_call, tool_result, user
from recross._local.chat.tools import in_words, read_calls

REFUND = {"name": "refund", "description": "Refund an order.", "parameters": {"type": "object"}}
WRITTEN = '{"name": "refund", "arguments": {"amount": 9}}'
CALL = tool_call("", "refund", '{"amount": 9}')


@pytest.mark.parametrize(
    ("raw", "text", "calls"),
    [
        (f"<tool_call>[{WRITTEN}, {WRITTEN}]</tool_call>", "", 2),
        (f"One moment.\n<tool_call>\n{WRITTEN}\n</tool_call><tool_call>{WRITTEN}", "One moment.", 2),
        (f"<tool_response>[{WRITTEN}]</tool_response>", "", 1),
        ("<tool_response>Refunded.</tool_response>", None, 0),
        (WRITTEN.replace("arguments", "parameters"), "", 1),
        ('<tool_call>{"name": "refund", "amount": 9}</tool_call>', "", 1),
        (f"<think><tool_call>{WRITTEN}</tool_call></think>No.", None, 0),
        ("A refund (of any size) needs a person.", None, 0),
        ("<tool_call>[]</tool_call>No.", "No.", 0),
    ],
)
def test_calls_are_taken_out_of_the_text(raw, text, calls):
    assert read_calls(raw) == (raw if text is None else text, [CALL] * calls, "")


@pytest.mark.parametrize(
    ("raw", "names"),
    [
        ('<tool_call>[{"name": "refund", "arguments": {"amount": 900', ["refund"]),
        ("<tool_call><function=refund><parameter=amount>900</parameter></function></tool_call>", ["refund"]),
        ("<tool_call>900</tool_call>", [""]),
    ],
)
def test_a_malformed_call_never_vanishes(raw, names):
    written = read_calls(raw)
    assert ([call["function"]["name"] for call in written.calls], bool(written.unseen)) == (names, True)
    assert "900" in str(written[:2])


def test_a_template_without_tools_gets_them_in_words():
    history = [*opening("Be brief."), user("Hi"), assistant("", [CALL, CALL]), *[tool_result(CALL, "Done")] * 2]
    system, _, called, results = in_words(history, [REFUND])
    assert system["content"].startswith("Be brief.\n\n") and "Refund an order." in system["content"]
    assert read_calls(called["content"]).calls == [CALL, CALL]
    assert results == user("<tool_response>Done</tool_response>\n<tool_response>Done</tool_response>")


def test_the_process_outlives_the_workers_last_job():
    program = """
import asyncio, time
from recross._local.worker import in_worker
async def main():
    asyncio.ensure_future(in_worker(lambda: (time.sleep(0.5), print("finished"))))
    await asyncio.sleep(0.1)
asyncio.run(main())
"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "finished\n"
