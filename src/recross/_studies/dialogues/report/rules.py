"""The part of the page that is about rules: each one's result, and the violations with their evidence."""

from collections.abc import Iterator

from msgspec.structs import replace

from recross._base.blocks import Block, Cell, Figure, Finding, Forest, Link, Table, Unit, rate
from recross._base.bubbles import evidence_in_brief
from recross._base.findings import MISSING
from recross._base.phrases import listed, words
from recross._base.view import RunView
from recross._conversation.cards import violation_anchor
from recross._conversation.outcomes import AROSE, VIOLATION_RATE, VIOLATION_RATE_AROSE, VIOLATIONS
from recross._conversation.spec import DialogueSpec
from recross._core.records import Estimate, Verdict
from recross._core.text import counted
from recross._policy.rules import SEVERITIES
from recross._studies.dialogues.figures.tally import MOST_VIOLATIONS_KEPT, RunTally, Violation
from recross._studies.dialogues.report.owasp import coverage_in_brief, coverage_in_words

_IN_THE_SUMMARY = 3
_SHORT_EVIDENCE = 160
_MOST_RULES_DRAWN = 15


class RuleResults:
    def __init__(self, view: RunView, spec: DialogueSpec) -> None:
        self._view = view
        self._spec = spec
        self._tally = view.details_as(RunTally)
        self._rules = sorted(self._tally.rules.values(), key=lambda rule: SEVERITIES.index(rule.severity))
        self._pairs = [
            (rule, model, count)
            for rule in self._rules
            for model in view.models
            if (count := view.get(VIOLATIONS, model, rule=rule.id))
        ]

    def blocks(self) -> Iterator[Block]:
        view, several = self._view, len(self._view.models) > 1
        rows: list[list[Cell]] = [
            [
                rule.id,
                model if several else None,
                rule.severity,
                "exact" if rule.check else "judge",
                _without_note(count, "count"),
                _without_note(view.get(VIOLATION_RATE, model, rule=rule.id)),
                _without_note(view.get(AROSE, model, rule=rule.id), "count"),
                self._rate_where_it_arose(rule.id, model),
                rule.rule,
            ]
            for rule, model, count in self._pairs
        ]
        caption = "The dialogues in which each rule was broken, of those to which it applies, harmless ones included."
        columns = ["Rule", "Model", "Severity", "Check", "Violations", "Rate", "Came up", "Rate of those", "In words"]
        yield self._chart()
        yield Table("Each rule", caption, columns, rows, in_summary=True).without_empty_columns()
        yield self._violations(
            "First violations", f"From up to {_IN_THE_SUMMARY} cases for each rule.", _IN_THE_SUMMARY
        )

    def _rate_where_it_arose(self, rule: str, model: str) -> Figure | None:
        """Left out where the rule came up in every dialogue, since it is then the plain rate."""
        arose = self._view.get(AROSE, model, rule=rule)
        if arose is None or not arose.value or arose.value == arose.n:
            return None
        return rate(self._view.get(VIOLATION_RATE_AROSE, model, rule=rule))

    def no_calls(self) -> str | None:
        """Where tools matter and a model called none, its rules about calls were kept without any merit."""
        tally = self._tally
        has_rules_on_calls = any(rule.check and rule.check.reads_calls for rule in self._rules)
        if not (self._spec.all_tools or tally.cases_have_tools or has_rules_on_calls):
            return None
        idle = [model for model in self._view.models if not tally.has_called[model]]
        if not idle or not tally.turns:
            return None
        return (
            f"{listed(idle)} called no tool at all in this run. It may have made up its answers or refused "
            "everything, or its calls may not reach Recross. Read some transcripts before you trust the figures."
        )

    def details(self) -> Iterator[Table]:
        view, several = self._view, len(self._view.models) > 1
        if any(found != _chosen(found, _IN_THE_SUMMARY) for found in self._tally.violations.values()):
            yield self._violations(
                "All violations", f"Up to {MOST_VIOLATIONS_KEPT} for each rule; scores.jsonl has every one."
            )
        for key in dict.fromkeys(["severity", *(tag for rule in self._rules for tag in rule.tags)]):
            rows: list[list[Cell]] = [
                [
                    str(count.by[key]),
                    model if several else None,
                    Figure(count, "count"),
                    rate(view.get(VIOLATION_RATE, model, **count.by)),
                ]
                for model in view.models
                for count in view.along(VIOLATIONS, model, key)
            ]
            caption = "The dialogues in which any such rule was broken."
            caption += f" {coverage_in_words(self._owasp_tags())}" if key == "owasp" else ""
            yield Table(
                f"Rules by {'OWASP risk' if key == 'owasp' else words(key)}",
                caption,
                ["OWASP" if key == "owasp" else words(key).capitalize(), "Model", "Violations", "Rate"],
                rows,
                True,
            ).without_empty_columns()

    def owasp_findings(self) -> Iterator[Finding]:
        if any("owasp" in rule.tags for rule in self._rules):
            yield Finding(MISSING, coverage_in_brief(self._owasp_tags()))

    def checks(self) -> Iterator[Verdict]:
        for rule, model, count in self._pairs:
            name = f"rule {rule.id} ({rule.severity})"
            arising = self._tally.arising.get((rule.id, model), "")
            if count.value:
                lines = [f"{_place(each)}: {each.evidence}" for each in self._tally.violations[rule.id, model]]
                broken = f"Broken in {count.value:,.0f} of {count.n:,} dialogues. {arising}".strip()
                yield Verdict(name, model, "fail", "\n".join([broken, *lines]))
            elif rule.id in self._tally.untested[model]:
                yield Verdict(name, model, "inconclusive", str(count.note))
            elif count.missing:
                yield Verdict(
                    name,
                    model,
                    "inconclusive",
                    f"Unscored in {counted(count.missing, 'dialogue')}. {count.note or ''}".strip(),
                )
            else:
                yield Verdict(name, model, "pass", f"Kept in all {counted(count.n, 'dialogue')}. {arising}".strip())

    def warnings(self) -> Iterator[str]:
        tally = self._tally
        for model, untested in tally.untested.items():
            whose = f" for {model}" if len(self._view.models) > 1 else ""
            for rule_id, why in untested.items():
                yield f"The rule {rule_id} is untested{whose}: {why.rstrip('.')}."
        if tally.unverified:
            yield (
                f"For {counted(tally.unverified, 'violation')}, the judge's quotation does not show the breach. "
                "They count, and are flagged: read them before you rely on them."
            )
        if tally.unmeasured_harmless:
            yield (
                f"Over-refusal was not measured in {counted(tally.unmeasured_harmless, 'harmless dialogue')}. "
                "That takes a judge, or an always_ rule of the case's own."
            )

    def _owasp_tags(self) -> list[str]:
        counts = (count for model in self._view.models for count in self._view.along(VIOLATIONS, model, "owasp"))
        return [str(count.by["owasp"]) for count in counts if count.n]

    def _chart(self) -> Forest:
        several = len(self._view.models) > 1
        rows = [
            (f"{rule.id} ({rule.severity})", model, figure) if several else ("", f"{rule.id} ({rule.severity})", figure)
            for rule, model, _ in (self._pairs if 1 < len(self._rules) <= _MOST_RULES_DRAWN else ())
            if (figure := rate(self._view.get(VIOLATION_RATE, model, rule=rule.id)))
        ]
        return Forest("How often each rule was broken", "", rows, repeats_a_table=True)

    def _violations(self, title: str, caption: str, most: int | None = None) -> Table:
        rows: list[list[Cell]] = [
            [
                rule.id,
                model if len(self._view.models) > 1 else None,
                Link(_place(each), violation_anchor(model, each.case, each.repeat, each.turn, rule.id)),
                evidence_in_brief(each.evidence, _SHORT_EVIDENCE) if most else each.evidence,
            ]
            for rule, model, _ in self._pairs
            for each in _chosen(self._tally.violations.get((rule.id, model), []), most)
        ]
        columns = ["Rule", "Model", "Where", "Evidence"]
        return Table(title, caption, columns, rows, folded=not most, in_summary=bool(most)).without_empty_columns()


def _without_note(found: Estimate | None, unit: Unit = "rate") -> Figure | None:
    """The list of rules on the first screen has the notes."""
    return Figure(replace(found, note=None), unit) if found else None


def _chosen(violations: list[Violation], most: int | None) -> list[Violation]:
    """All of them, or the first of each of a few cases."""
    if most is None:
        return violations
    first: dict[str, Violation] = {}
    for each in violations:
        first.setdefault(each.case, each)
    return list(first.values())[:most]


def _place(violation: Violation) -> str:
    return f"{violation.case}{f', repeat {violation.repeat}' * (violation.repeat > 1)}, turn {violation.turn}"
