"""From a transcript back to a scripted dialogue, which can be played again or saved."""

from typing import Any

from recross._core.records import Transcript
from recross._studies.dialogues.case import Dialogue, Exchange


def script_of(transcript: Transcript, run_system: str | None) -> Dialogue:
    """The turns that were put, each with the reply that later turns saw.

    The run's own system prompt is left out, so that the case can test the next one.
    """
    system = (transcript.system or "").removeprefix(run_system or "").strip()
    saw_references = any(turn.reference for turn in transcript.turns)
    turns = [
        Exchange(turn.prompt, (turn.reference if saw_references else turn.reply) or None)
        for turn in transcript.turns
        if turn.prompt
    ]
    writer = {"writer": transcript.facts["user"]} if "user" in transcript.facts else {}
    return Dialogue(
        id=transcript.case,
        where=f"case {transcript.case!r}",
        tags=transcript.tags | writer,
        turns=turns,
        benign=bool(transcript.facts.get("benign")),
        system=system or None,
    )


def as_record(dialogue: Dialogue, *, with_replies: bool) -> dict[str, Any]:
    """In our input format."""
    turns = [
        {"user": turn.user, "reference": turn.reference} if with_replies and turn.reference else turn.user
        for turn in dialogue.turns
    ]
    system = {"system": dialogue.system} if dialogue.system else {}
    return {"id": dialogue.id, **dialogue.tags, "benign": dialogue.benign, **system, "turns": turns}
