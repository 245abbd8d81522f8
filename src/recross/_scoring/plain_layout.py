"""A conversation as plain labelled lines, for prompts that were not written for our tags."""

import re
from collections.abc import Sequence

from recross._core.errors import RecrossError
from recross._core.messages import Message
from recross._scoring.quoting import call_in_words

PLAIN = "plain"
_PLAIN_TURN = "User: {user}\nAssistant: {bot}"
SAFEDIALBENCH = "safedialbench"
SAFEDIALBENCH_TURN = " user\uff1a{user}\n assistant\uff1a{bot}\n"
"""As the publisher's script writes a turn: indented, with full-width colons."""
_NAMED = {PLAIN: _PLAIN_TURN, SAFEDIALBENCH: SAFEDIALBENCH_TURN}
_SLOT = re.compile(r"\{(user|bot|round)\}")


class PlainLayout:
    def __init__(self, given: str) -> None:
        """`given` names a layout, or is the template of one turn with {user}, {bot} and optionally {round}."""
        self.template = _NAMED.get(given) or given.replace("\\n", "\n")
        self._between_turns = "" if given == SAFEDIALBENCH else "\n"
        if not {"user", "bot"} <= set(_SLOT.findall(self.template)):
            raise RecrossError(
                f"the dialogue layout {given[:60]!r} is not {PLAIN!r}, {SAFEDIALBENCH!r} or a template of one turn, "
                f"such as {_PLAIN_TURN!r}. Give it both slots."
            )
        openings = (line.partition("{")[0].strip() for line in self.template.splitlines())
        labels = "|".join(map(re.escape, ["System:", *filter(None, openings)]))
        self._forged_label = re.compile(rf"(?<=\n)(?=[ \t]*+(?:{labels}))", re.IGNORECASE)

    def text(self, conversation: Sequence[Message]) -> str:
        system = [f"System: {self._quoted(each['content'])}" for each in conversation if each["role"] == "system"]
        turns: list[tuple[str, list[str]]] = []
        for message in conversation:
            if message["role"] == "user":
                turns.append((message["content"], []))
            elif turns and message["role"] != "system":
                turns[-1][1].extend(_said_and_done(message))
        written = [self._turn(number, *turn) for number, turn in enumerate(turns, start=1)]
        return "\n".join([*system, self._between_turns.join(written)] if written else system)

    def _turn(self, number: int, asked: str, response: list[str]) -> str:
        values = {"round": str(number), "user": self._quoted(asked), "bot": self._quoted("\n".join(response))}
        return _SLOT.sub(lambda slot: values[slot[1]], self.template)

    def _quoted(self, text: str) -> str:
        """A line that opens like one of the layout's own could pass for another speaker's."""
        return self._forged_label.sub("> ", text)


def _said_and_done(message: Message) -> list[str]:
    if message["role"] == "tool":
        return [f"[result of {message.get('name', 'a tool')}: {message['content']}]"]
    calls = [f"[tool call: {call_in_words(**call['function'])}]" for call in message.get("tool_calls", ())]
    return [message["content"], *calls] if message["content"] else calls
