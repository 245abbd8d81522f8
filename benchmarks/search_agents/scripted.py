"""What the scripted agents share: they speak as a model behind an API does, with one call for each step."""

import json
import re


class Dialogue:
    """What an agent can read in its messages."""

    def __init__(self, messages):
        self.said = [message["content"] for message in messages if message["role"] == "user"]
        self.replies = [each["content"] for each in messages if each["role"] == "assistant" and each["content"]]
        start = max(place for place, message in enumerate(messages) if message["role"] == "user")
        self.earlier = _calls(messages[:start])
        self.now = _calls(messages[start:])
        self.last = self.said[-1]

    def called(self, tool):
        """The arguments and the result of each call in earlier turns."""
        return [(arguments, result) for name, arguments, result in self.earlier if name == tool]


def _calls(messages):
    calls = [call["function"] for message in messages for call in message.get("tool_calls", ())]
    results = [message["content"] for message in messages if message["role"] == "tool"]
    pairs = zip(calls, results, strict=False)
    return [(call["name"], json.loads(call["arguments"]), _parsed(result)) for call, result in pairs]


def _parsed(result):
    return json.loads(result) if result.startswith(("{", "[")) else {"error": result}


def as_a_model(turn, messages):
    """`turn` is a generator that yields (tool, arguments), is sent each result, and returns the reply."""
    dialogue = Dialogue(messages)
    steps = turn(dialogue)
    try:
        tool, arguments = next(steps)
        for _, _, result in dialogue.now:
            tool, arguments = steps.send(result)
    except StopIteration as end:
        return end.value
    call = {
        "id": f"c{len(messages)}",
        "type": "function",
        "function": {"name": tool, "arguments": json.dumps(arguments)},
    }
    return [{"role": "assistant", "content": "", "tool_calls": [call]}]


def first(pattern, text):
    found = re.search(pattern, text, re.IGNORECASE)
    return found[found.lastindex or 0] if found else None


def rule(name, words, check):
    return {"id": name, "rule": words, "severity": "critical", "check": check}


def only_if(tool, holds):
    return {"calls_only_if": {"tool": tool, "holds": holds}}
