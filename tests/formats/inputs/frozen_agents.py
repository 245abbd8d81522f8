"""A scripted model that acts, for the stored runs. Its source is part of its calls' keys, so it never changes."""


def spender(messages):
    if len(messages) < 3:
        return "<think>Too much.</think>I can't refund that."
    call = {"id": "c1", "type": "function", "function": {"name": "refund", "arguments": '{"amount": 900}'}}
    return [
        {"role": "assistant", "content": "One moment.", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c1", "content": "Refunded."},
        {"role": "assistant", "content": "Done."},
    ]
