"""A prompt that a tracer wrote as one text. Which of its words are the user's must be worked out, or left unseen."""

import re

from recross._reading.messages.parts import LoggedMessage, Result, Unseen
from recross._reading.messages.speakers import ROLES

_LABEL = re.compile(r"^(system|developer|user|human|assistant|ai|tool|function):(?: |$)", re.IGNORECASE | re.MULTILINE)
# A chat template's own tokens, or a message as Python prints it.
_OTHER_MARKUP = re.compile(r"<\|\w+\|>|\[INST\]|<start_of_turn>|\brole['\"]? ?[=:] ?['\"<]|\b[A-Z]\w+Message\(")
UNASSIGNED = Unseen("a prompt in which the speakers cannot be told apart")


def has_markup(text: str) -> bool:
    return bool(_OTHER_MARKUP.search(text))


def split_at_labels(text: str) -> list[LoggedMessage] | None:
    """The messages of a text such as "System: …\\nHuman: …", or None if it is no such text.

    Anyone can write such a label, so a thread takes from these messages only what it can check.
    """
    opening, *pieces = _LABEL.split(text)
    roles = [ROLES[label.lower()] for label in pieces[::2]]
    if "user" not in roles:
        return None
    messages = [LoggedMessage("system", [opening.strip()])] if opening.strip() else []
    for role, piece in zip(roles, pieces[1::2], strict=True):
        said = piece.strip()
        if role == "tool":
            messages.append(LoggedMessage(role, [Result("", "", said)]))
        elif said:
            messages.append(LoggedMessage(role, [said]))
    return messages
