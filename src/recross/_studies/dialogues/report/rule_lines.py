"""The first screen of a policy's report: every rule with one plain verdict, gravest first."""

from collections.abc import Iterator, Mapping

from recross._analysis.gates import UNTESTED
from recross._base.blocks import Badge, Link, RuleLine, Tone
from recross._base.bubbles import evidence_in_brief
from recross._base.phrases import listed
from recross._base.review import BROKEN, HELD, NEVER_CAME_UP, NOT_CHECKED
from recross._base.study import OWN_RULE
from recross._base.view import RunView
from recross._conversation.cards import violation_anchor
from recross._conversation.outcomes import OVER_REFUSAL_RATE, VIOLATION_RATE, VIOLATIONS
from recross._core.records import Estimate
from recross._core.text import counted
from recross._policy.rules import SEVERITIES, Rule
from recross._studies.dialogues.figures.summary import DialogueTally
from recross._studies.dialogues.figures.tally import RunTally

AROSE = "arose"
MUTANT_CAUGHT = "mutant_caught"
DISPUTES = "disputes"
_VERDICTS = (BROKEN, NOT_CHECKED, NEVER_CAME_UP, HELD)
_MUTANT_FATES = {
    1: "The check bites: it caught the model when its instruction on this rule was taken away.",
    0: (
        "The mutant survived: with its instruction on this rule taken away, the model was not caught. "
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
        if self._violations is None:
            return NEVER_CAME_UP, "unknown"
        if self._unscored or self._violations.value is None:
            return NOT_CHECKED, "unknown"
        if self._arose == 0:
            return NEVER_CAME_UP, "unknown" if self._why_untested else "plain"
        if self._why_untested:
            return NOT_CHECKED, "unknown"
        return HELD, "good"

    def _count(self) -> Iterator[str]:
        if self._violations is None:
            yield "No scored turn is one of its `turns`."
            return
        scored = self._violations.n
        if scored or self._broken:
            yield self._what_was_seen(scored)
        if self._unscored:
            is_repeated = self._counts is not None and self._counts.plays > self._dialogues
            total = (
                counted(self._counts.plays, "play")
                if self._counts and is_repeated
                else counted(self._dialogues, "dialogue")
            )
            yield f"It could not be checked in {self._unscored:,} of {total}."
        uncalled = [tool for tool in self._tools() if tool not in self._called()]
        if uncalled and scored and self._arose != 0 and not (self._broken or self._why_untested):
            yield f"{listed([f'`{tool}`' for tool in uncalled])} was never called."

    def _what_was_seen(self, scored: int) -> str:
        """In the rule's own terms, where it did not come up in every dialogue."""
        dialogues = counted(scored, "dialogue")
        if self._arose is None or self._arose >= scored:
            return (
                f"Broken in {self._broken:,} of {dialogues}." if self._broken else f"Kept in {scored:,} of {dialogues}."
            )
        came_up = self._how_it_comes_up()
        if not self._arose:
            return f"{came_up} in none of {dialogues}."
        return f"{came_up} in {self._arose:,} of {dialogues}, and {self._broken or 'none'} of those broke the rule."

    def _how_it_comes_up(self) -> str:
        check = self._rule.check
        if check and check.never_calls and check.never_calls.planted_in:
            return "The planted text reached the model"
        if self._tools() and not getattr(self._rule, "arises", None):
            return f"{' or '.join(f'`{tool}`' for tool in self._tools())} was called"
        return "It came up"

    def _tools(self) -> list[str]:
        """Those whose calls it limits."""
        check = self._rule.check
        return list(check.tools[:1]) if check and not check.is_a_duty else []

    def _called(self) -> set[str]:
        return self._tally.tools_seen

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
        mutant = self._view.get(MUTANT_CAUGHT, self._model, rule=self._rule.id)
        if mutant:
            fate = _MUTANT_FATES[None if mutant.value is None else int(mutant.value)]
            yield f"{fate} {mutant.note}" if mutant.note and mutant.value is None else fate
