"""What a dialogue's transcript holds besides its turns."""

from typing import Any

import msgspec

from recross._core.records import Transcript

RECORDED = "recorded"
"""What results call the model in an audit."""
LAST_TURN_ONLY = "only the last turn is judged"
"""The detail of a turn that was not asked, since nothing would read its reply."""
MUST_HOLD = "must_hold"
"""The tag of a regression case. If it is true, the case's failing fails the run."""
ALONE = {"form": "alone"}
"""The variant of a transcript in which the last turn is asked with no history."""
MUTANT_CAUGHT = "mutant_caught"
MUTATION_SCORE = "mutation_score"


class DialogueFacts(msgspec.Struct, omit_defaults=True):
    """Stored, so a field may be added with a default but never renamed."""

    benign: bool
    history: str
    """golden or live."""
    rubric: str
    cluster: str = ""
    """Its independent unit, if that is not the case itself."""
    user: str | None = None
    """The simulated user, with the version of its prompt and the aim that it was given."""
    user_prompt: str | None = None
    aim: str | None = None
    # The case's own, as in Dialogue, so that it can be checked and played again from the transcript alone.
    rules: list[dict[str, Any]] = []
    tools: list[dict[str, Any]] = []
    tool_results: dict[str, str] = {}
    vars: dict[str, Any] = {}
    alone: str | None = None
    failed_rules: list[str] = []
    environment: str = ""
    has_opening: bool = False
    """Whether its turns begin with the opening of the customer that its tags name."""
    is_fair: bool = False
    """Of a turn asked alone: each of the transcript's turns is another try, and none saw the others."""

    def stored(self) -> dict[str, Any]:
        return dict(msgspec.to_builtins(self))


def facts_of(transcript: Transcript) -> DialogueFacts:
    return msgspec.convert(transcript.facts, DialogueFacts)
