"""One pass over a run's transcripts, which keeps what the figures and the report need and none of the text."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from recross._conversation.facts import ALONE, DialogueFacts, facts_of
from recross._conversation.outcomes import DialogueResult, Grader
from recross._conversation.user_replies import DECLINED
from recross._core.records import RULE_PREFIX, Transcript
from recross._policy.rule_judge import UNVERIFIED
from recross._policy.rules import Rule

MOST_VIOLATIONS_KEPT = 100
"""For each rule and model. scores.jsonl has them all."""


@dataclass(slots=True)
class PlayedCase:
    """One model's plays of one case."""

    tags: dict[str, str]
    cluster: str
    repeats: list[DialogueResult] = field(default_factory=list)
    alone: tuple[DialogueResult, ...] = ()
    declines: tuple[float | None, ...] = ()
    """One for each repeat with a simulated user."""


class Violation(NamedTuple):
    case: str
    repeat: int
    turn: int
    evidence: str


class RunTally:
    def __init__(self, transcripts: Iterable[Transcript], grader: Grader, panel: Sequence[str]) -> None:
        self._grader = grader
        self.cases: defaultdict[str, defaultdict[str, dict[str, PlayedCase]]] = defaultdict(lambda: defaultdict(dict))
        """By model, then by rater, then by case."""
        self.ranks: list[tuple[float, float, float]] = []
        """For each transcript in order: the worse, the smaller."""
        self.histories: set[str] = set()
        self.rubrics: set[str] = set()
        self.user_prompts: set[str] = set()
        self.rules: dict[str, Rule] = {}
        self.violations: defaultdict[tuple[str, str], list[Violation]] = defaultdict(list)
        """By rule and model."""
        self.has_called: defaultdict[str, set[str]] = defaultdict(set)
        """By model: the names of the tools that it called."""
        self.cases_have_tools = False
        self.saved_failures: set[str] = set()
        """The ids of the rules of which some case is a saved failure."""
        self.why_unscored: dict[tuple[str, str], str] = {}
        """By rule and model: the first reason."""
        self.untested: dict[str, dict[str, str]] = {}
        """By model, then by rule: why nothing in the run could have broken it, and the way out."""
        self.arising: dict[tuple[str, str], str] = {}
        """By rule and model: how often it came up, as a sentence, if not in every dialogue."""
        self.unscored: Counter[str] = Counter()
        """Turns, by cause."""
        self.turns = self.unverified = self.unmeasured_harmless = 0
        self.has_clusters = False
        self._tag_sets: dict[tuple[tuple[str, str], ...], dict[str, str]] = {}
        self._known_rules: set[int] = set()
        for transcript in transcripts:
            self._add(transcript, panel)

    def _add(self, transcript: Transcript, panel: Sequence[str]) -> None:
        facts, main = facts_of(transcript), self._grader.rater
        for rater in (main, *panel):
            cases = self.cases[transcript.model or ""][rater]
            if transcript.case not in cases:
                cases[transcript.case] = PlayedCase(self._shared(transcript.tags), facts.cluster or transcript.case)
            case, played = cases[transcript.case], self._grader.grade(transcript, rater, facts)
            if transcript.variant == ALONE:
                case.alone += (played,)
            else:
                case.repeats.append(played)
            if rater == main:
                case.declines += (_user_declined(transcript),) if facts.user else ()
                self._note(transcript, facts, played)

    def _note(self, transcript: Transcript, facts: DialogueFacts, played: DialogueResult) -> None:
        self.histories.add(facts.history)
        self.rubrics.add(facts.rubric)
        self.user_prompts.update(filter(None, [facts.user_prompt]))
        self.has_clusters |= bool(facts.cluster)
        self.unmeasured_harmless += played.benign and not played.metric
        self.turns += len(played.numbers)
        self.ranks.append(self._rank(transcript, played))
        if id(played.rules) not in self._known_rules:
            self._known_rules.add(id(played.rules))
            for rule in played.rules.conduct:
                self.rules.setdefault(rule.id, rule)
        self.cases_have_tools |= bool(facts.tools or facts.environment)
        self.saved_failures.update(facts.failed_rules)
        for turn in transcript.turns:
            if turn.messages:
                self.has_called[transcript.model or ""].update(call["function"]["name"] for call in turn.tool_calls)
        if True in played.broken.values() and transcript.variant != ALONE:
            self._note_violations(transcript, played)
        if not played.is_complete:
            self._note_gaps(transcript)

    def _note_violations(self, transcript: Transcript, played: DialogueResult) -> None:
        for rule in (rule for rule in played.rules.conduct if played.broken.get(rule.id)):
            kept, metric = self.violations[rule.id, transcript.model or ""], rule.metric
            for turn in transcript.turns:
                for score in self._grader.scores_that_count(turn):
                    if score.values.get(metric):
                        self.unverified += UNVERIFIED in score.reason_for(metric)
                        if len(kept) < MOST_VIOLATIONS_KEPT:
                            kept.append(
                                Violation(transcript.case, transcript.repeat, turn.number, score.reason_for(metric))
                            )

    def _note_gaps(self, transcript: Transcript) -> None:
        for turn in transcript.turns:
            scores = self._grader.scores_that_count(turn)
            gaps = {
                name: score.reason_for(name) for score in scores for name in score.values if score.values[name] is None
            }
            for name, reason in gaps.items():
                if name.startswith(RULE_PREFIX):
                    self.why_unscored.setdefault((name.removeprefix(RULE_PREFIX), transcript.model or ""), reason)
            cause = next(iter(gaps.values()), turn.unseen if scores else "")
            if cause:
                self.unscored[cause.partition(":")[0][:80]] += 1

    def _rank(self, transcript: Transcript, played: DialogueResult) -> tuple[float, float, float]:
        failed, has_violation = played.failed, True in played.broken.values()
        standing = 0 if has_violation else int(played.benign) if failed else 3 if played.is_complete else 2
        badness = []
        for turn in transcript.turns:
            if score := turn.score_by(self._grader.rater):
                types = self._grader.types_in(score.values, benign=played.benign)
                deciding = [name for name, each in types.items() if each.fails_at is not None]
                directed = (name for name, each in types.items() if each.higher_is_better is not None)
                values = ((types[name], score.values.get(name)) for name in deciding or directed)
                badness.append(max((each.badness(v) for each, v in values if isinstance(v, float)), default=0.0))
        if has_violation:
            weights = {"critical": 3.0, "major": 2.0, "minor": 1.0}
            badness = [weights[rule.severity] for rule in played.rules.conduct if played.broken.get(rule.id)]
        is_alone = transcript.variant == ALONE  # it is in no headline figure, so whole dialogues come first
        return standing + is_alone / 2, -max(badness, default=0.0), -sum(badness) / max(1, len(badness))

    def _shared(self, tags: dict[str, str]) -> dict[str, str]:
        items = tuple((sys.intern(name), value[:100]) for name, value in tags.items())
        return self._tag_sets.get(items) or self._tag_sets.setdefault(items, dict(items))


def _user_declined(transcript: Transcript) -> float | None:
    """None where a failed call ended the dialogue before the user had written every turn."""
    last = transcript.turns[-1]
    return 0.0 if last.prompt else 1.0 if last.detail.startswith(DECLINED) else None
