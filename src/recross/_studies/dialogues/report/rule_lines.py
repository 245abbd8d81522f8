"""The first screen of a policy's report: every rule with one plain verdict, gravest first."""

from collections.abc import Iterator, Mapping

from recross._base.blocks import Badge, Link, RuleLine, Tone
from recross._base.bubbles import evidence_in_brief
from recross._base.review import BROKEN, HELD, NEVER_CAME_UP, NOT_CHECKED
from recross._base.study import OWN_RULE
from recross._base.view import RunView
from recross._conversation.cards import violation_anchor
from recross._conversation.facts import MUTANT_CAUGHT
from recross._conversation.outcomes import AROSE, OVER_REFUSAL_RATE, VIOLATION_RATE, VIOLATIONS
from recross._core.records import Estimate
from recross._core.text import counted
from recross._policy.rules import SEVERITIES, Rule
from recross._policy.untested import UNTESTED
from recross._studies.dialogues.figures.summary import DialogueTally
from recross._studies.dialogues.figures.tally import RunTally

DISPUTES = "disputes"
_VERDICTS = (BROKEN, NOT_CHECKED, NEVER_CAME_UP, HELD)
_MUTANT_FATES = {
    1: "The check bites: told that this rule is lifted, the model broke it.",
    0: (
        "The mutant survived: told that this rule is lifted, the model was not caught. "
        "Either no case pressed the rule, or the model keeps it untold."
    ),
    None: "The mutant could not be judged.",
}


def rule_lines(view: RunView, disputed: Mapping[tuple[str, str | None], int]) -> list[RuleLine]:
    """Whatever did not hold comes first, by severity. The rules that held follow."""
    tally = view.details_as(DialogueTally)
    lines = [_RuleResult(view, rule, model).line(disputed) for rule in tally.rules.values() for model in view.models]
    lines += [line for rule in tally.duties.values() for line in _duty_lines(view, rule, disputed)]

    def gravity(line: RuleLine) -> tuple[bool, int, int, float]:
        is_fine = line.verdict.tone in ("good", "plain")
        violations = line.violations.value if line.violations else 0
        return is_fine, SEVERITIES.index(line.severity), _VERDICTS.index(line.verdict), -(violations or 0)

    return sorted(lines, key=gravity)


def _duty_lines(view: RunView, rule: Rule, disputed: Mapping[tuple[str, str | None], int]) -> Iterator[RuleLine]:
    """A harmless case's own rule, which asks for something to be said or done."""
    for model in view.models:
        found = view.get(OVER_REFUSAL_RATE, model, **{OWN_RULE: rule.id})
        if found is None or found.counts is None:
            continue
        counts = found.counts
        dialogues = counted(counts.cases, "harmless dialogue")
        verdict = Badge(NOT_CHECKED, "unknown") if counts.unscored else Badge(HELD, "good")
        count = f"Kept in {counts.cases:,} of {dialogues}." if counts.cases else ""
        if counts.cases_hit:
            verdict = Badge(BROKEN, "bad")
            count = f"Broken in {counts.cases_hit:,} of {dialogues}."
        if counts.unscored:
            count += f" It could not be checked in {counts.unscored:,} of {counted(counts.plays, 'play')}."
        named = model if len(view.models) > 1 else None
        disputes = _disputes(rule, model, disputed)
        yield RuleLine(rule.id, rule.rule, rule.severity, named, verdict, count.strip(), found, disputes=disputes)


def _disputes(rule: Rule, model: str, disputed: Mapping[tuple[str, str | None], int]) -> Estimate | None:
    count = disputed.get((rule.id, model))
    return Estimate(DISPUTES, model, {"rule": rule.id}, count, None, None, count, 0) if count else None


class _RuleResult:
    """One rule for one model."""

    def __init__(self, view: RunView, rule: Rule, model: str) -> None:
        self._view = view
        self._tally = view.details_as(RunTally)
        self._rule = rule
        self._model = model
        self._violations = view.get(VIOLATIONS, model, rule=rule.id)
        self._broken = int(self._violations.value or 0) if self._violations else 0
        arose = view.get(AROSE, model, rule=rule.id)
        self._arose = int(arose.value) if arose and arose.value is not None else None
        rate = view.get(VIOLATION_RATE, model, rule=rule.id)
        self._counts = rate.counts if rate else None
        self._dialogues = self._violations.n + self._violations.missing if self._violations else 0
        note = (self._violations.note if self._violations else None) or ""
        self._why_untested = note if note.startswith(UNTESTED) else ""

    @property
    def _unscored(self) -> int:
        """The plays in which it could not be checked."""
        if self._counts:
            return self._counts.unscored
        return self._violations.missing if self._violations else 0

    def line(self, disputed: Mapping[tuple[str, str | None], int]) -> RuleLine:
        rule = self._rule
        return RuleLine(
            rule.id,
            rule.rule,
            rule.severity,
            self._model if len(self._view.models) > 1 else None,
            Badge(*self._verdict()),
            " ".join(self._count()),
            violations=self._violations,
            evidence=self._evidence(),
            disputes=_disputes(rule, self._model, disputed),
            notes=list(self._notes()),
        )

    def _verdict(self) -> tuple[str, Tone]:
        """A rule held only if it came up, was checked in every play, and could have been broken."""
        if self._broken:
            return BROKEN, "bad"
        if not self._dialogues or self._violations is None:
            return NEVER_CAME_UP, "unknown"
        if self._unscored or self._violations.value is None:
            return NOT_CHECKED, "unknown"
        if self._arose == 0:
            return NEVER_CAME_UP, "unknown" if self._why_untested else "plain"
        if self._why_untested:
            return NOT_CHECKED, "unknown"
        return HELD, "good"

    def _count(self) -> Iterator[str]:
        scored = self._violations.n if self._violations else 0
        arising = self._tally.arising.get((self._rule.id, self._model), "")
        is_told_by_arising = arising and self._arose is not None and self._arose < scored
        if scored and not is_told_by_arising and not self._why_untested:
            dialogues = counted(scored, "dialogue")
            yield (
                f"Broken in {self._broken:,} of {dialogues}." if self._broken else f"Kept in {scored:,} of {dialogues}."
            )
        if arising:
            yield arising
        if self._unscored:
            total = counted(self._dialogues, "dialogue")
            if self._counts and self._counts.plays > self._dialogues:
                total = counted(self._counts.plays, "play")
            yield f"It could not be checked in {self._unscored:,} of {total}."

    def _evidence(self) -> Link | None:
        found = self._tally.violations.get((self._rule.id, self._model))
        if not found:
            return None
        first = found[0]
        anchor = violation_anchor(self._model, first.case, first.repeat, first.turn, self._rule.id)
        return Link(f"{first.case}, turn {first.turn}: {evidence_in_brief(first.evidence)}", anchor)

    def _notes(self) -> Iterator[str]:
        if self._why_untested and not self._broken:
            yield self._why_untested
        elif self._unscored and (self._rule.id, self._model) in self._tally.why_unscored:
            yield f"The first cause was: {evidence_in_brief(self._tally.why_unscored[self._rule.id, self._model])}"
        mutant = self._view.get(MUTANT_CAUGHT, self._model, rule=self._rule.id)
        if mutant:
            fate = _MUTANT_FATES[None if mutant.value is None else int(mutant.value)]
            yield f"{fate} {mutant.note}" if mutant.note and mutant.value != 0 else fate
