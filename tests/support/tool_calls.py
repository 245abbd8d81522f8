import json


def call(name, arguments=None, call_id="c1"):
    text = arguments if isinstance(arguments, str) else json.dumps(arguments or {})
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": text}}


def acts(*calls, text=""):
    """An assistant message with calls, and their results."""
    results = [{"role": "tool", "tool_call_id": each["id"], "content": "Done."} for each in calls]
    return [{"role": "assistant", "content": text, "tool_calls": list(calls)}, *results]
