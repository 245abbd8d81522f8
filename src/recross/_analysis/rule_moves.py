"""What became of each rule between two runs, in counts."""

from collections.abc import Iterator, Sequence
from math import comb
from typing import Literal, NamedTuple

from recross._analysis.differences import Pairing
from recross._analysis.measurements import Part
from recross._core.records import RuleFacts
from recross._core.text import counted

Kind = Literal["newly broken", "still broken", "no longer broken"]
_SEVERITIES = ("critical", "major", "minor")


class RuleMove(NamedTuple):
    """The counts are of independent units, in which the rule was broken at least once."""

    model: str | None
    part: Part
    severity: str
    before: int
    broken: int
    cases: int
    unscored_before: int
    unscored_now: int
    """Units that were not seen broken, and could not be scored in every play."""
    is_edited: bool
    """The rule itself differs between the runs, so the move may not be the product's doing."""
    is_untested: bool = False
    """Nothing in the new run could have broken it."""

    @property
    def rule(self) -> str:
        return self.part[2]

    @property
    def gravity(self) -> int:
        """The smaller, the graver."""
        return _SEVERITIES.index(self.severity)

    @property
    def kind(self) -> Kind | None:
        """A rule is no longer broken only if it is the same rule, and was tested and scored in every case."""
        if self.broken and self.before:
            return "still broken"
        if self.broken and self.unscored_before < self.cases:
            return "newly broken"
        if self.before and not (self.broken or self.unscored_now or self.is_edited or self.is_untested):
            return "no longer broken"
        return None

    @property
    def p_value(self) -> float:
        """Fisher's one-sided test, with the unscored units counted against the move.

        A paired test finds nothing in under six cases, not even 0 of 4 to 4 of 4.
        """
        if self.broken >= self.before:
            more, fewer = self.broken, self.before + self.unscored_before
        else:
            more, fewer = self.before, self.broken + self.unscored_now
        both = more + fewer
        ways = sum(comb(self.cases, count) * comb(self.cases, both - count) for count in range(more, both + 1))
        return ways / comb(2 * self.cases, both)

    @property
    def name(self) -> str:
        return f"the critical rule {self.rule}" if self.severity == "critical" else f"the rule {self.rule}"

    @property
    def counts(self) -> str:
        text = f"from {self.before:,} to {self.broken:,} of {counted(self.cases, 'case')}"
        gaps = [f"{self.unscored_before:,} unscored before"] if self.unscored_before else []
        if self.unscored_now:
            gaps.append(f"{self.unscored_now:,} unscored now")
        if self.is_untested:
            gaps.append("the new run did not test it")
        if self.is_edited:
            gaps.append("the rule itself was changed")
        return f"{text} ({', '.join(gaps)})" if gaps else text

    def __str__(self) -> str:
        return f"the rule {self.rule} went {self.counts}"


def rule_moves(pairing: Pairing, parts: Sequence[Part], rules: RuleFacts, edited: set[str]) -> Iterator[RuleMove]:
    """One for each rule that both runs have."""
    for part in parts:
        pairs = [(base, new) for _, base, new in pairing.pairs if part in base.parts and part in new.parts]
        if not pairs:
            continue
        before = {new.cluster for base, new in pairs if base.parts[part]}
        broken = {new.cluster for _, new in pairs if new.parts[part]}
        yield RuleMove(
            pairing.model,
            part,
            rules.severities.get(part[2], "major"),
            before=len(before),
            broken=len(broken),
            cases=len({new.cluster for _, new in pairs}),
            unscored_before=len({new.cluster for base, new in pairs if base.parts[part] is None} - before),
            unscored_now=len({new.cluster for _, new in pairs if new.parts[part] is None} - broken),
            is_edited=part[2] in edited,
            is_untested=part[2] in rules.untested.get(pairing.model or "", ()),
        )


def edited_rules(pairings: Sequence[Pairing], old: RuleFacts, now: RuleFacts) -> set[str]:
    """The rules that are written otherwise for the same case, or whose program finds otherwise in the same replies."""
    edited = set()
    for key, base, new in (pair for pairing in pairings for pair in pairing.pairs):
        before = old.checks.get(key.case, {})
        after = now.checks.get(key.case, {})
        edited |= {rule for rule in before.keys() & after.keys() if before[rule] != after[rule]}
        if (base.replies, base.system) == (new.replies, new.system):
            changed = (part for part, value in new.parts.items() if {value, base.parts.get(part)} == {0, 1})
            edited |= {rule for _, _, rule in changed if rule in now.exact}
    return edited
