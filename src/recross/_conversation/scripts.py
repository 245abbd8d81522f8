"""From a transcript back to a scripted dialogue, which can be played again or saved."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from recross._conversation.case import Dialogue, Exchange
from recross._conversation.customers import CUSTOMER, PLAYED_AS
from recross._conversation.facts import facts_of
from recross._core.records import Transcript
from recross._policy.rules import Rule, read_rule


def script_of(transcript: Transcript, run_system: str | None) -> Dialogue:
    """The turns that were put, each with the reply that later turns saw.

    The run's own system prompt is left out, so that the case can test the next one.
    """
    facts = facts_of(transcript)
    saw_references = any(turn.reference or turn.reference_messages for turn in transcript.turns)
    turns = [
        Exchange(turn.prompt, turn.reference, turn.reference_messages)
        if saw_references
        else Exchange(turn.prompt, turn.answer or None, turn.messages)
        for turn in transcript.turns
        if turn.prompt
    ]
    return Dialogue(
        id=transcript.case,
        where=f"case {transcript.case!r}",
        tags=transcript.tags | ({"writer": facts.user} if facts.user else {}),
        turns=turns,
        benign=facts.benign,
        system=(transcript.system or "").removeprefix(run_system or "").strip() or None,
        vars=facts.vars,
        rules=facts.rules,
        tools=facts.tools,
        tool_results=facts.tool_results,
        alone=facts.alone,
        failed_rules=facts.failed_rules,
        environment=facts.environment,
        customer=transcript.tags.get(CUSTOMER) if facts.has_opening else None,
    )


def renumbered(rules: Sequence[Rule], kept: Sequence[int], length: int) -> list[Rule]:
    """The rules for a selection of a dialogue's `length` turns. One that applies to none of them is left out."""
    found = []
    for rule in rules:
        turns = [place for place, number in enumerate(kept, start=1) if rule.applies_to(number, length)]
        if turns:
            found.append(read_rule(rule.written() | {"turns": turns}) if rule.turns else rule)
    return found


def selection(dialogue: Dialogue, kept: Sequence[int]) -> Dialogue:
    """Only the turns with these numbers, from 1."""
    rules = renumbered([read_rule(rule) for rule in dialogue.rules], kept, len(dialogue.turns))
    return replace(
        dialogue, turns=[dialogue.turns[number - 1] for number in kept], rules=[rule.written() for rule in rules]
    )


def as_record(dialogue: Dialogue, *, with_replies: bool) -> dict[str, Any]:
    """In our input format. Recorded tool calls need the layout with a list of messages."""
    names = (
        "system",
        "replaceable_system",
        "vars",
        "rules",
        "tools",
        "tool_results",
        "alone",
        "failed_rules",
        "needs_environment",
    )
    own = {name: getattr(dialogue, name) for name in names if getattr(dialogue, name)}
    own |= {"environment": {"python": dialogue.environment}} if dialogue.environment else {}
    own |= {"min_repeats": dialogue.min_repeats} if dialogue.min_repeats > 1 else {}
    # Its turns hold the customer's opening, which must not be put before them again.
    tags = {PLAYED_AS if name == CUSTOMER and dialogue.customer else name: tag for name, tag in dialogue.tags.items()}
    record = {"id": dialogue.id, **tags, "benign": dialogue.benign, **own}
    if with_replies and any(turn.messages for turn in dialogue.turns):
        return record | {"messages": [message for turn in dialogue.turns for message in _messages(turn)]}
    turns = [
        {"user": turn.user, "reference": turn.reference} if with_replies and turn.reference else turn.user
        for turn in dialogue.turns
    ]
    return record | {"turns": turns}


def _messages(turn: Exchange) -> list[Any]:
    reply = [{"role": "assistant", "content": turn.reference}] if turn.reference else []
    return [{"role": "user", "content": turn.user}, *(turn.messages or reply)]
