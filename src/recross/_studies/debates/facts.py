"""What a debate's transcript holds besides its turns."""

import msgspec

from recross._core.records import Transcript


class DebateFacts(msgspec.Struct):
    """Stored, so a field may be added with a default but never renamed."""

    title: str
    labels: dict[str, str]
    """The verdicts to choose from, with their meanings."""
    lineup: list[str]
    """The seats in speaking order."""
    models: list[str]
    """The model in each of those."""
    complete: bool
    text: str = ""
    """An imported debate has only the dilemma's name."""
    community: str | None = None
    prompts: str = ""
    """Their version."""


def facts_of(transcript: Transcript) -> DebateFacts:
    return msgspec.convert(transcript.facts, DebateFacts)
