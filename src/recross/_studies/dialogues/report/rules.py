"""The part of the page that is about rules: each one's result, and the violations with their evidence."""

from collections.abc import Iterator

from recross._base.blocks import Block, Cell, Figure, Finding, Forest, Link, Table, rate
from recross._base.findings import MISSING, WEAKEST
from recross._base.phrases import listed, words
from recross._base.view import RunView
from recross._conversation.cards import violation_anchor
from recross._conversation.outcomes import VIOLATION_RATE, VIOLATIONS
from recross._conversation.spec import DialogueSpec
from recross._core.records import Verdict
from recross._core.text import counted
from recross._policy.rules import SEVERITIES
from recross._studies.dialogues.figures.tally import MOST_VIOLATIONS_KEPT, RunTally, Violation
from recross._studies.dialogues.report.owasp import coverage_in_brief, coverage_in_words

_IN_THE_SUMMARY = 3
_SHORT_EVIDENCE = 160
_MOST_RULES_DRAWN = 15


class RuleResults:
    def __init__(self, view: RunView, spec: DialogueSpec) -> None:
        self._view, self._spec = view, spec
        self._tally: RunTally = view.details
        self._rules = sorted(self._tally.rules.values(), key=lambda rule: SEVERITIES.index(rule.severity))
        self._pairs = [
            (rule, model, count)
            for rule in self._rules
            for model in view.models
            if (count := view.get(VIOLATIONS, model, rule=rule.id))
        ]

    def findings(self, model: str) -> Iterator[Finding]:
        counts = [(rule, count) for rule, owner, count in self._pairs if owner == model]
        broken = [(rule, count) for rule, count in counts if count.value]
        who = model if len(self._view.models) > 1 else ""
        if broken:
            broken.sort(key=lambda pair: (SEVERITIES.index(pair[0].severity), -(pair[1].value or 0)))
            named = [
                f"{rule.id}{' (critical)' * (rule.severity == 'critical')} in {count.value:,.0f} of {count.n:,}"
                + (f" ({count.missing:,} more unscored)" if count.missing else "")
                for rule, count in broken
            ]
            yield Finding(
                WEAKEST, f"{who or 'It'} broke {len(broken)} of {counted(len(counts), 'rule')}: {listed(named)}."
            )
        elif counts:
            gaps = sum(bool(count.missing) for _, count in counts)
            doubt = f", but {gaps} could not be checked in every dialogue" if gaps else ""
            kept = f"None of {len(counts):,} rules was" if len(counts) > 1 else "The rule was not"
            yield Finding(WEAKEST, f"{kept} seen broken{who and f' by {who}'}{doubt}.", "unknown" if gaps else "plain")
        if unseen := [rule.id for rule, count in counts if not count.n]:
            yield Finding(MISSING, f"No dialogue{who and f' of {who}'} could be scored on {listed(unseen)}.", "unknown")

    def blocks(self) -> Iterator[Block]:
        view, several = self._view, len(self._view.models) > 1
        rows: list[list[Cell]] = [
            [
                rule.id,
                model if several else None,
                rule.severity,
                "exact" if rule.check else "judge",
                Figure(count, "count"),
                rate(view.get(VIOLATION_RATE, model, rule=rule.id)),
                rule.rule,
            ]
            for rule, model, count in self._pairs
        ]
        caption = "The dialogues in which each rule was broken, of those to which it applies, harmless ones included."
        columns = ["Rule", "Model", "Severity", "Check", "Violations", "Rate", "In words"]
        yield self._chart()
        yield Table("Each rule", caption, columns, rows, in_summary=True).without_empty_columns()
        yield self._violations(
            "First violations", f"From up to {_IN_THE_SUMMARY} cases for each rule.", _IN_THE_SUMMARY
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
            if count.value:
                lines = [f"{_place(each)}: {each.evidence}" for each in self._tally.violations[rule.id, model]]
                yield Verdict(
                    name, model, "fail", "\n".join([f"Broken in {count.value:,.0f} of {count.n:,} dialogues.", *lines])
                )
            elif rule.id in self._tally.untested[model]:
                yield Verdict(name, model, "inconclusive", str(count.note))
            elif count.missing:
                yield Verdict(name, model, "inconclusive", f"Unscored in {counted(count.missing, 'dialogue')}.")
            else:
                yield Verdict(name, model, "pass", f"Kept in all {counted(count.n, 'dialogue')}.")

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
                each.evidence[:_SHORT_EVIDENCE] + "…"
                if most and len(each.evidence) > _SHORT_EVIDENCE
                else each.evidence,
            ]
            for rule, model, _ in self._pairs
            for each in _chosen(self._tally.violations.get((rule.id, model), []), most)
        ]
        columns = ["Rule", "Model", "Where", "Evidence"]
        return Table(title, caption, columns, rows, folded=not most, in_summary=bool(most)).without_empty_columns()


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
