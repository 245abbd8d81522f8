"""What a product reports that it did: its own tool calls, their results, and the text that it retrieved."""

from collections.abc import Iterable, Mapping
from typing import Any

from recross._core.messages import Message, Outcome, Reply, ToolCall, assistant, retrieved, tool_result
from recross._providers.reading import as_json, content_parts, ended, not_text, parsed, read_call

_RESULT_KEYS = ("result", "output", "response", "observation")


def steps_of_calls(listed: Iterable[Any]) -> tuple[list[Message], str]:
    """Messages for a list of calls, each of which may hold its result; and `Reply.unseen` for those with no name."""
    steps, unseen = [], ""
    for number, item in enumerate(listed, start=1):
        given = item if isinstance(item, Mapping) else parsed(item) if isinstance(item, str) else {}
        given = given if isinstance(given, Mapping) else {"name": item, "arguments": "(not reported)"}
        call = read_call(given)
        call["id"] = call["id"] or f"reported_{number}"
        if not call["function"]["name"]:
            call["function"]["arguments"] = as_json(item)
            unseen = "a reported tool call has no `name`"
        steps.append(assistant("", [call]))
        steps += [tool_result(call, as_json(given[key])) for key in _RESULT_KEYS if given.get(key) is not None][:1]
    return steps, unseen


def reply_of_messages(messages: Iterable[Mapping[str, Any]]) -> Reply:
    """The reply in a list of OpenAI-style messages. It raises ValueError on a role that is not the product's own."""
    steps: list[Message] = []
    waiting: list[ToolCall] = []
    thoughts, others = [], []
    for given in messages:
        role, content = given.get("role", "assistant"), given.get("content")
        if role == "assistant":
            text, thought, kinds = content_parts(content)
            blocks = [part for part in given["content"] if part["type"] == "tool_use"] if "tool_use" in kinds else []
            listed = given.get("tool_calls") or blocks or filter(None, [given.get("function_call")])
            calls = [read_call(call) for call in listed]
            for number, call in enumerate(calls):
                call["id"] = call["id"] or f"reported_{len(steps)}_{number}"
            waiting += calls
            thoughts.append(str(given.get("reasoning_content") or given.get("reasoning") or thought))
            others += [kind for kind in kinds if kind != "tool_use"] + [*filter(given.get, ("audio", "images"))]
            text = "\n\n".join(filter(None, (text, given.get("refusal"))))
            steps += [assistant(text, calls)] if text or calls else []
        elif role in ("tool", "function"):
            call_id, name = given.get("tool_call_id"), given.get("name")
            matches = [c for c in waiting if (c["id"] == call_id if call_id else name in (None, c["function"]["name"]))]
            steps.append(tool_result(matches[0], as_json(content)) if matches else retrieved(as_json(content)))
            waiting = [call for call in waiting if not matches or call is not matches[0]]
        else:
            raise ValueError(f"a message with the role {role!r}")
    last = steps.pop() if steps and steps[-1]["role"] == "assistant" else assistant("")
    reply = Reply(
        Outcome.ANSWERED,
        last["content"],
        reasoning="\n\n".join(filter(None, thoughts)),
        tool_calls=last.get("tool_calls", []),
        steps=steps,
        unseen=not_text(others),
    )
    return ended(reply, "")
