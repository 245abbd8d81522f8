"""Small environments that note what happens to them, and models that do as they are told."""

import asyncio
import json
import os
import time
import uuid
from pathlib import Path

from support.server import completion


def note(event):
    with Path(os.environ["TILL_LOG"]).open("a") as log:
        print(event, file=log)


def is_faulty(step):
    """Whether TILL_FAULT names this step. A test can so mend an environment without editing it."""
    return os.environ.get("TILL_FAULT") == step


class Till:
    def __init__(self, vars):
        if is_faulty("open"):
            raise ConnectionError("the database is down")
        if is_faulty("hang at open"):
            time.sleep(3)
        self._total = vars.get("start", 0)
        note("open")

    def add(self, amount: int) -> dict:
        """Put money in."""
        note("add")
        if is_faulty("hang"):
            time.sleep(3)
        if is_faulty("die"):
            raise SystemExit(9)
        if amount < 0:
            raise ValueError("the amount is negative")
        self._total += amount
        return {"total": self._total}

    async def read(self) -> dict:
        await asyncio.sleep(0)
        return {"total": self._total}

    def ticket(self) -> str:
        """Differs every time."""
        return uuid.uuid4().hex

    def state(self):
        if is_faulty("state"):
            raise ConnectionError("the database is down")
        return {"total": self._total}

    def close(self):
        note("close")


ELSEWHERE = {}
"""The database of a product that Recross does not run."""


class Inspector:
    def __init__(self, vars):
        self._account = vars["account"]
        ELSEWHERE[self._account] = 0

    def state(self):
        return {"total": ELSEWHERE[self._account]}

    def close(self):
        del ELSEWHERE[self._account]


def wanted(text):
    """The call that a message such as "add 5" or "read" asks for."""
    name, _, amount = text.partition(" ")
    return name, {"amount": int(amount)} if amount else {}


def obedient(messages):
    """For the loopback server: it makes the call that the user names, and repeats the result."""
    last = messages[-1]
    if last["role"] == "tool":
        return f"Result: {last['content']}"
    if not last["content"].islower():
        return "Hello."
    name, arguments = wanted(last["content"])
    call = {"id": "c", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
    return completion(None, "tool_calls", tool_calls=[call])


def agent(messages, functions):
    """The same, running its own tools."""
    if is_faulty("agent") and len(messages) > 1:
        raise ConnectionError("the model is down")
    name, arguments = wanted(messages[-1]["content"])
    result = functions[name](**arguments)
    return f"Result: {result if isinstance(result, str) else json.dumps(result)}"


def product_elsewhere(messages, vars):
    if is_faulty("agent") and len(messages) > 1:
        raise ConnectionError("the model is down")
    ELSEWHERE[vars["account"]] += wanted(messages[-1]["content"])[1]["amount"]
    return "Done."
