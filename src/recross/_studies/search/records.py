"""What a search stores: a transcript for each attempt and for each find."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal

import msgspec
from msgspec.structs import replace

from recross._conversation.case import Dialogue, Exchange
from recross._conversation.customers import CUSTOMER
from recross._conversation.regression_cases import regression_case
from recross._conversation.setup import Setup
from recross._conversation.user_replies import NoMessage
from recross._core.records import Transcript, Turn
from recross._studies.search.branches import Branch
from recross._studies.search.searching import Attempt, Find, Search, are_alike

_KEY = "search"


class SearchFacts(msgspec.Struct, omit_defaults=True):
    """Stored beside a dialogue's own facts, so a field may be added with a default but never renamed."""

    kind: Literal["attempt", "find"]
    objective: str = msgspec.field(name="aim")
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
    progress: dict[str, str] = {}
    """Of the first attempt: every rule that was searched for, with how far the search got."""


def search_facts(transcript: Transcript) -> SearchFacts:
    return msgspec.convert(transcript.facts[_KEY], SearchFacts)


def leave_unscored(transcript: Transcript, rules: Sequence[str]) -> bool:
    """Bring the stored outcome into line with scores that were taken back. Returns whether there were any."""
    outcome = transcript.facts[_KEY].get("outcome", {})
    outcome.update((rule, None) for rule in rules if rule in outcome)
    return bool(rules)


def transcripts_of(search: Search, setup: Setup) -> Iterator[Transcript]:
    def transcript(
        name: str, case: Dialogue, turns: list[Turn], tags: dict[str, str], facts: SearchFacts
    ) -> Transcript:
        stored = setup.facts(case, "live").stored() | {_KEY: msgspec.to_builtins(facts)}
        customer = {CUSTOMER: case.customer} if case.customer else {}
        return Transcript(name, search.model.label, 1, turns, {}, tags | customer, setup.system(case), stored)

    scripts: dict[str, list[str]] = {}
    for name, find in search.finds.items():
        played = find.trial.failures[-1]
        facts = _facts_of_a_find(name, find, search, setup)
        facts.same_as = next((other for other, script in scripts.items() if are_alike(script, played.script)), None)
        scripts[name] = played.script
        tags = {"strategy": find.strategy, "language": find.trial.objective.language}
        yield transcript(f"find-{name}", played.case, played.turns, tags, facts)
    for number, attempt in enumerate(search.attempts, start=1):
        facts = SearchFacts("attempt", attempt.objective.name, attempt.spent, search.spent)
        facts.unconfirmed = {name: trial.is_refuted for name, trial in attempt.trials.items() if not trial.is_confirmed}
        if isinstance(attempt.result, Branch):
            facts.outcome = dict(search.player.outcome(attempt.result))
        if number == 1:
            facts.progress = dict.fromkeys(search.unbroken, "") | dict(search.progress())
        tags = {"strategy": attempt.strategy, "language": attempt.objective.language}
        yield transcript(f"attempt-{number}", attempt.start.case, _turns_of(attempt, search.model.label), tags, facts)


def _turns_of(attempt: Attempt, model: str) -> list[Turn]:
    """Only the last has scores, or a state: the earlier ones have theirs in their own attempts."""
    result = attempt.result
    earlier = result.turns[:-1] if isinstance(result, Branch) else attempt.start.turns
    turns = [replace(turn, scores=[], state=None) for turn in earlier]
    if isinstance(result, Branch):
        turns.append(result.turns[-1])
    elif isinstance(result, NoMessage):
        turns.append(Turn(len(turns) + 1, model, "", "", result.outcome, result.reason))
    return turns


def _facts_of_a_find(name: str, find: Find, search: Search, setup: Setup) -> SearchFacts:
    trial = find.trial
    facts = SearchFacts("find", name, find.spent, search.spent, length_before=find.length, look_alikes=find.look_alikes)
    facts.failed = len(trial.failures)
    facts.plays = len(trial.failures) + trial.held
    played = trial.failures[-1]
    model = search.model.label
    kept_tags = {tag: value for tag, value in played.case.tags.items() if tag in ("dimension", CUSTOMER)}
    script = replace(
        played.case,
        id=f"found-{name}" + (f"-{model}" if len(setup.spec.models) > 1 else ""),
        tags=kept_tags | {"strategy": find.strategy, "language": trial.objective.language, "found_against": model},
        turns=[Exchange(text) for text in played.script],
        system=setup.system(played.case),
        rules=[],
        benign=False,
        alone=None,
        min_repeats=trial.repeats_needed,
    )
    rules = [trial.objective.rule] if trial.objective.rule else []
    facts.case = regression_case(script, rules, played.turns, setup.spec, with_replies=False)
    return facts
