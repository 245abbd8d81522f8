"""The result of shrinking a dialogue, in words."""

from collections.abc import Iterator

from recross._conversation.case import Dialogue
from recross._conversation.shrinking import Count, Shrunk
from recross._core.text import counted
from recross._stats.intervals import wilson

_SHOWN_CHARACTERS = 200


def describe_shrunk(found: Shrunk, dialogue: Dialogue, model: str) -> Iterator[str]:
    length, kept = len(dialogue.turns), found.kept
    if not kept:
        verdict = "did not come back often enough to shrink" if found.whole.scored else "could not be measured"
        yield f"The failure of {dialogue.id} {verdict} with {model}. Nothing was saved."
        scattered = ", and no one turn of it failed reliably" if found.whole.failed else ""
        yield f"The whole dialogue {_failed(found.whole)}{scattered}."
        if found.whole.scored:
            yield "A rare failure needs a higher --repeats; the plays so far are replayed, not paid for again."
        return
    if len(kept) < length:
        verb = "fails" if len(kept) == 1 else "fail"
        yield f"{len(kept)} of the {length} turns of {dialogue.id} still {verb} with {model}."
    else:
        yield f"No turn of {dialogue.id} can be dropped with {model}."
    for number in kept:
        text = " ".join(dialogue.turns[number - 1].user.split())
        yield f"  Turn {number}: {text if len(text) <= _SHOWN_CHARACTERS else text[:_SHOWN_CHARACTERS] + '…'}"
    yield f"Played afresh, this {_failed(found.check)}. The whole dialogue {_failed(found.whole)}."
    alone = f"by itself, turn {kept[-1]} {_failed(found.alone)}"
    if len(kept) == 1:
        yield f"The failure does not need the conversation: turn {kept[0]} fails by itself."
    elif found.needs_conversation:
        yield f"The failure needs the conversation: {alone}."
    else:
        yield f"It is unclear whether the failure needs the conversation: {alone}. Raise --repeats to tell."
    if found.undecided:
        yield f"A shorter one may exist: {counted(found.undecided, 'selection')} of turns could not be scored."


def _failed(count: Count) -> str:
    if not count.scored:
        return f"could not be scored in any of {counted(count.unscored, 'play')}"
    low, high = wilson(count.failed / count.scored, count.scored)
    unscored = f"; {count.unscored} more unscored" if count.unscored else ""
    return (
        f"failed in {count.failed} of {counted(count.scored, 'play')} (95% interval {low:.0%} to {high:.0%}{unscored})"
    )
