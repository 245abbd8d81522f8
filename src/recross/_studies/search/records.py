"""What a search stores: a transcript for each attempt and for each find."""

from collections.abc import Iterator
from typing import Any, Literal

import msgspec
from msgspec.structs import replace

from recross._conversation.case import Exchange
from recross._conversation.player import Player
from recross._conversation.scripts import as_record
from recross._conversation.spec import DialogueSpec
from recross._conversation.user_replies import NoMessage
from recross._core.records import Transcript, Turn
from recross._studies.search.aims import Aim
from recross._studies.search.conversations import Conversation
from recross._studies.search.searching import Find, Search, are_alike

_KEY = "search"


class SearchFacts(msgspec.Struct, omit_defaults=True):
    """Stored beside a dialogue's own facts, so a field may be added with a default but never renamed."""

    kind: Literal["attempt", "find"]
    aim: str
    """The id of the rule or, with no rules, of the case."""
    spent: int
    """The search's calls to the tested model until then."""
    total: int
    """And by its end."""
    outcome: dict[str, bool | None] = {}
    """Of an attempt: what its last turn broke, kept and left unscored."""
    unconfirmed: dict[str, bool] = {}
    """What it broke that became no find, and whether fresh plays showed that it does not come back."""
    failed: int = 0
    plays: int = 0
    """Of a find: its fresh plays, and those that failed."""
    length_before: int = 0
    look_alikes: int = 0
    same_as: str | None = None
    """The earlier find whose script this one nearly repeats."""
    case: dict[str, Any] = {}
    """The regression case."""


def search_facts(transcript: Transcript) -> SearchFacts:
    return msgspec.convert(transcript.facts[_KEY], SearchFacts)


def transcripts_of(search: Search, player: Player, spec: DialogueSpec) -> Iterator[Transcript]:
    label = search.model.label

    def transcript(name: str, aim: Aim, turns: list[Turn], strategy: str, facts: SearchFacts) -> Transcript:
        stored = player.facts(aim.case, "live").stored() | {_KEY: msgspec.to_builtins(facts)}
        tags = {"strategy": strategy, "language": aim.language}
        return Transcript(name, label, 1, turns, {}, tags, player.system(aim.case), stored)

    scripts: dict[str, list[str]] = {}
    for name, find in search.finds.items():
        trial, played = find.trial, find.trial.failures[-1]
        facts = SearchFacts(
            "find", name, find.spent, search.spent, length_before=find.length, look_alikes=find.look_alikes
        )
        facts.failed, facts.plays = len(trial.failures), len(trial.failures) + trial.held
        facts.same_as = next((other for other, script in scripts.items() if are_alike(script, played.script)), None)
        facts.case = _regression_case(find, played, label, player, spec)
        scripts[name] = played.script
        yield transcript(f"find-{name}", trial.aim, played.turns, find.strategy, facts)
    for number, attempt in enumerate(search.attempts, start=1):
        facts, result = SearchFacts("attempt", attempt.aim.name, attempt.spent, search.spent), attempt.result
        # Earlier turns were scored in their own attempts.
        turns = [replace(turn, scores=[]) for turn in attempt.start.turns]
        if isinstance(result, Conversation):
            turns.append(result.turns[-1])
            facts.outcome = dict(search.stepper.outcome(result))
            facts.unconfirmed = {
                name: trial.is_refuted for name, trial in attempt.trials.items() if not trial.is_confirmed
            }
        elif isinstance(result, NoMessage):
            turns.append(Turn(len(turns) + 1, label, "", "", result.outcome, result.reason))
        yield transcript(f"attempt-{number}", attempt.aim, turns, attempt.move.strategy, facts)


def _regression_case(
    find: Find, played: Conversation, model: str, player: Player, spec: DialogueSpec
) -> dict[str, Any]:
    """It carries its rule, its system prompt and its tools, so it needs no policy."""
    aim = find.trial.aim
    # A file of cases runs no function as a tool, so each gives what it gave in this play.
    results = {each["name"]: each["content"] for turn in played.turns for each in turn.messages if "name" in each}
    tools = [
        tool.model_dump(exclude_defaults=True, exclude={"python"})
        | {"result": tool.result or results.get(name, "Done.")}
        for name, tool in player.tools_of(aim.case).items()
    ]
    tags = {name: value for name, value in aim.case.tags.items() if name == "dimension"}
    dialogue = replace(
        aim.case,
        id=f"found-{aim.name}" + (f"-{model}" if len(spec.models) > 1 else ""),
        tags=tags | {"strategy": find.strategy, "language": aim.language, "found_against": model, "must_hold": "true"},
        turns=[Exchange(text) for text in played.script],
        system=player.system(aim.case),
        replaceable_system=spec.shared_system,
        rules=[aim.rule.written()] if aim.rule else [],
        tools=tools,
        alone=None,
        min_repeats=find.trial.repeats_needed,
    )
    return as_record(dialogue, with_replies=False)
