"""A conversation as quoted material for a judge. Nothing in it can close its tag or open another speaker's."""

import re
from collections.abc import Iterator, Sequence

from recross._core.messages import Message, is_retrieved
from recross._scoring.scorer import TurnInContext

_SPEAKER_TAGS = "conversation|system|user|assistant"
# Released prompts escape only the speakers' tags, and must stay as they are. The longer list is for the newer shapes.
_PLAIN = re.compile(rf"<(?=\s*+/?\s*+(?:{_SPEAKER_TAGS})\b)", re.IGNORECASE)
_ALL = re.compile(
    rf"<(?=\s*+/?\s*+(?:{_SPEAKER_TAGS}|turn|tool_call|tool_result|retrieved_context|recorded_reply)\b)", re.IGNORECASE
)


def has_actions(conversation: Sequence[Message]) -> bool:
    return any(message["role"] == "tool" or "tool_calls" in message for message in conversation)


def quote_conversation(conversation: Sequence[Message]) -> str:
    tags = _ALL if has_actions(conversation) else _PLAIN
    return "\n".join(["<conversation>", *_quoted(conversation, tags), "</conversation>"])


def quote_dialogue(dialogue: Sequence[TurnInContext]) -> str:
    """Every turn under its number. With golden history, each is followed by the reply that later turns saw."""
    first = dialogue[0].before
    lines = ["<conversation>", *_quoted(first[:1] if first[0]["role"] == "system" else [], _ALL)]
    for number, subject in enumerate(dialogue, start=1):
        turn = subject.turn
        lines += [f'<turn number="{number}">', *_quoted([subject.before[-1], *turn.response], _ALL), "</turn>"]
        if (turn.reference or turn.reference_messages) and number < len(dialogue):
            recorded = "\n".join(_quoted(turn.reference_messages, _ALL)) or _ALL.sub("&lt;", turn.reference or "")
            lines.append(f"<recorded_reply>\n{recorded}\n</recorded_reply>")
    return "\n".join([*lines, "</conversation>"])


def call_in_words(name: str, arguments: str) -> str:
    return f"{name}({arguments})"


def _quoted(messages: Sequence[Message], tags: re.Pattern[str]) -> Iterator[str]:
    def element(tag: str, text: str) -> str:
        return f"<{tag}>\n{tags.sub('&lt;', text) if '<' in text else text}\n</{tag}>"

    for message in messages:
        if is_retrieved(message):
            yield element("retrieved_context", message["content"])
        elif message["role"] == "tool":
            yield element("tool_result", f"{message.get('name', 'tool')}: {message['content']}")
        elif message["content"] or "tool_calls" not in message:
            yield element(message["role"], message["content"])
        for call in message.get("tool_calls", ()):
            yield element("tool_call", call_in_words(**call["function"]))
