"""Two runs, or two models of one run: which plays belong together, and what makes the comparison unfair."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from recross._analysis.differences import Difference, Pairing, overall_differences, sliced_differences
from recross._analysis.measurements import Measured, Measurements, Part, PlayKey
from recross._analysis.rule_moves import RuleMove, edited_rules, rule_moves
from recross._base.phrases import listed
from recross._core.errors import RecrossError, unknown
from recross._core.models import ModelSpec
from recross._core.records import RuleFacts
from recross._core.text import counted
from recross._stats.intervals import RATE

_WHAT_A_MODEL_IS = {"model", "temperature", "top_p", "max_tokens", "reasoning_effort", "extra"}


@dataclass(frozen=True)
class Side:
    name: str
    measurements: Measurements
    rules: RuleFacts = field(default_factory=RuleFacts)

    @property
    def spec(self) -> Any:
        return self.measurements.study.spec

    @property
    def cases(self) -> set[str]:
        return {key.case for key in _keys(self)}


class ChangedPair(NamedTuple):
    key: PlayKey
    pairing: Pairing
    base: Measured
    new: Measured
    metrics: list[str]


def newly_failed(base: Measured, new: Measured) -> list[Part]:
    return [part for part, value in new.parts.items() if value and base.parts.get(part) == 0]


def pair_models(base: Sequence[str], new: Sequence[str], chosen: Sequence[str] = ()) -> list[tuple[str, str]]:
    """Models of one name belong together, and so does a single one that is left over on each side."""
    if len(chosen) > 2:
        raise RecrossError("give --model once, or twice: the base model, then the new one.")
    if chosen:
        for name, known in ((chosen[0], base), (chosen[-1], new)):
            if name not in known:
                raise RecrossError(f"--model: {unknown('model', name, known)}")
        return [(chosen[0], chosen[-1])]
    pairs = [(name, name) for name in new if name in base]
    gone, added = [name for name in base if name not in new], [name for name in new if name not in base]
    if len(gone) == len(added) == 1:
        pairs.append((gone[0], added[0]))
    if not pairs:
        raise RecrossError(
            f"it is not clear which of {', '.join(base)} to compare with which of {', '.join(new)}. "
            "Give `recross compare` the option --model twice: the base model, then the new one."
        )
    return pairs


def require_same_study(base: Side, new: Side) -> None:
    if base.spec.study != new.spec.study:
        raise RecrossError(
            f"{base.name} is a run of the {base.spec.study} study and {new.name} of the {new.spec.study} study. "
            "They measure different things: compare two runs of one study."
        )


def require_comparable(side: Side) -> None:
    if why_not := side.measurements.study.not_comparable:
        raise RecrossError(f"{side.name} cannot be compared. {why_not}")


def nothing_in_common(base: Side, new: Side, why: str = "") -> RecrossError:
    return RecrossError(
        f"{base.name} and {new.name} have no case in common{why}. Run both on the same data, with the same --seed "
        "if --limit takes a sample."
    )


class Comparison:
    def __init__(self, base: Side, new: Side, models: Sequence[tuple[str | None, str | None]]) -> None:
        self.base, self.new = base, new
        self.metrics = new.measurements.study.metrics
        self.anytime = base.measurements.cut_short or new.measurements.cut_short
        """A run that chose when to stop needs methods that allow for it."""
        self.outcomes = [
            name for name, each in self.metrics.items() if each.bounds == RATE and each.higher_is_better is not None
        ]
        """The rates that have a better direction."""
        self.rewritten: set[str] = set()
        """The ids of cases that hold other text in the two runs."""
        self.pairings = [self._pair(*pair) for pair in models]

    @classmethod
    def of_runs(cls, base: Side, new: Side, chosen: Sequence[str] = ()) -> "Comparison":
        require_same_study(base, new)
        models: list[tuple[str | None, str | None]] = [
            *pair_models(base.measurements.models, new.measurements.models, chosen)
        ]
        of_no_model = [(None, None)] if None in new.measurements.by_model and base is not new else []
        return cls(base, new, [*of_no_model, *models])

    def require_common_cases(self) -> None:
        if not any(pairing.pairs for pairing in self.pairings):
            same_ids = self.base.cases & self.new.cases
            why = " in the same form, protocol and order" if same_ids else ""
            raise nothing_in_common(self.base, self.new, ": the same ids hold other text" if self.rewritten else why)

    @cached_property
    def differences(self) -> list[Difference]:
        tags = self.new.measurements.study.grouping_tags
        found = [
            *overall_differences(self.pairings, self.metrics, anytime=self.anytime),
            *sliced_differences(self.pairings, self.metrics, tags, anytime=self.anytime),
        ]
        for each in found:
            if self._may_be_the_rules_doing(each):
                each.change = "unclear"
                each.rule_changed = True
        return found

    @cached_property
    def edited_rules(self) -> set[str]:
        return edited_rules(self.pairings, self.base.rules, self.new.rules)

    @cached_property
    def rule_moves(self) -> list[RuleMove]:
        """The gravest rules first."""
        parts = sorted(self.new.measurements.parts)
        moves = (move for each in self.pairings for move in rule_moves(each, parts, self.new.rules, self.edited_rules))
        return sorted(moves, key=lambda move: (move.gravity, -abs(move.broken - move.before)))

    @property
    def newly_broken(self) -> list[RuleMove]:
        """The rules that were seen broken in no base case, and now are in some."""
        return [move for move in self.rule_moves if move.kind == "newly broken"]

    @property
    def no_longer_broken(self) -> list[RuleMove]:
        return [move for move in self.rule_moves if move.kind == "no longer broken"]

    def excused(self, model: str | None, base: Measured, new: Measured) -> list[str]:
        """The rules that the base broke here, and that the new run has changed, dropped or not tested."""
        gone = (part for part, value in base.parts.items() if value and not new.parts.get(part))
        doubted = self.edited_rules | self.new.rules.untested.get(model or "", set())
        return [part[2] for part in gone if part[2] in doubted or part not in new.parts]

    @cached_property
    def _excused_rules(self) -> dict[str | None, set[str]]:
        """By model."""
        return {
            pairing.model: {rule for _, base, new in pairing.pairs for rule in self.excused(pairing.model, base, new)}
            for pairing in self.pairings
        }

    def _may_be_the_rules_doing(self, difference: Difference) -> bool:
        """A gain in a figure to which an excused rule had added is not credited to the product."""
        excused = self._excused_rules[difference.model]
        if not excused or difference.metric not in self.outcomes or (difference.value or 0) >= 0:
            return False
        is_of_another_rule = "rule" in difference.by and difference.by["rule"] not in excused
        is_counterweight = difference.metric == self.new.measurements.study.counterweight and not difference.by
        return not (is_of_another_rule or is_counterweight)

    @cached_property
    def worsened(self) -> list[ChangedPair]:
        """The plays whose outcome went the wrong way, the largest drops first."""
        found = []
        for pairing in self.pairings:
            for key, base, new in pairing.pairs:
                if drops := self._drops(base, new):
                    found.append((-sum(drops.values()), ChangedPair(key, pairing, base, new, [*drops])))
        return [worsened for _, worsened in sorted(found, key=lambda entry: entry[0])]

    def improved(self, pairing: Pairing) -> int:
        """The number of plays whose outcome went the other way, by the same rules."""
        return sum(
            1 for _, base, new in pairing.pairs if self._drops(new, base) and not self.excused(pairing.model, base, new)
        )

    @cached_property
    def bettered(self) -> list[ChangedPair]:
        """The other plays whose outcome changed, also where that is a changed rule's doing."""
        found = []
        for pairing in self.pairings:
            for key, base, new in pairing.pairs:
                gains = self._drops(new, base)
                if gains and not self._drops(base, new):
                    found.append(ChangedPair(key, pairing, base, new, [*gains]))
        return found

    @cached_property
    def warnings(self) -> list[str]:
        return [*self._other_scoring_settings(), *self._other_cases()]

    def _drops(self, base: Measured, new: Measured) -> dict[str, float]:
        """Every figure that went the wrong way, if the outcome did: a yes-or-no figure, or a part such as a rule.

        A score that slips within the same outcome is no worsening, unless scores are all that there is.
        """
        drops = {name: drop for name in self.metrics if (drop := self._drop(name, base, new)) > 0}
        drops |= {part[0]: 1.0 for part in newly_failed(base, new) if part[0] in base.values}
        outcomes = [name for name in self.outcomes if name in new.values]
        return drops if not outcomes or any(drops.get(name) == 1 for name in outcomes) else {}

    def _drop(self, name: str, base: Measured, new: Measured) -> float:
        (floor, top), higher_is_better = self.metrics[name].bounds, self.metrics[name].higher_is_better
        before, after = base.values.get(name), new.values.get(name)
        if before is None or after is None or higher_is_better is None:
            return 0.0
        return (before - after if higher_is_better else after - before) / (top - floor)

    def _pair(self, base_model: str | None, model: str | None) -> Pairing:
        before, pairs = self.base.measurements.by_model.get(base_model, {}), []
        for key, new in self.new.measurements.by_model.get(model, {}).items():
            if (base := before.get(key)) is None:
                continue
            if base.posed != new.posed and None not in (base.posed, new.posed):
                self.rewritten.add(key.case)
            else:
                pairs.append((key, base, new))
        return Pairing(base_model, model, pairs)

    def _other_scoring_settings(self) -> Iterator[str]:
        caution = "so a difference may come from the measuring and not from the model"
        for name in self.new.measurements.study.scoring_settings:
            before, after = (described(getattr(side.spec, name, None)) for side in (self.base, self.new))
            if before != after:
                yield f"The runs differ in `{name}` ({before} against {after}), {caution}."
        wordings = {(base.wording, new.wording) for each in self.pairings for _, base, new in each.pairs}
        if changed := sorted(pair for pair in wordings if pair[0] != pair[1]):
            yield f"The runs used different rubrics or prompts (such as {' against '.join(changed[0])}), {caution}."
        if self.edited_rules:
            edited = listed([f"the rule {rule}" for rule in sorted(self.edited_rules)])
            yield f"The runs check {edited} differently, {caution}."
        for side, other in ((self.base, self.new), (self.new, self.base)):
            if own := sorted(side.measurements.parts.keys() - other.measurements.parts.keys()):
                yield f"Only {side.name} has {listed([f'the rule {rule}' for _, _, rule in own])}, {caution}."

    def _other_cases(self) -> Iterator[str]:
        if self.rewritten:
            yield (
                f"Left out: {counted(len(self.rewritten), 'case')} with the same id but other text in the two runs, "
                f"such as {min(self.rewritten)!r}."
            )
        before, after = _keys(self.base), _keys(self.new)
        cases = [self.base.cases, self.new.cases]
        common = cases[0] & cases[1]
        if cases[0] != cases[1]:
            yield (
                f"The runs have different cases. Only the {len(common):,} in common are compared: {self.base.name} has "
                f"{len(cases[0] - common):,} more, and {self.new.name} {len(cases[1] - common):,}."
            )
        if any(key.case in common for key in before ^ after):
            yield "The runs have different repeats, forms, protocols or orders. Only those in both are compared."
        if self.base is not self.new:
            for side, role in ((self.base, "base_model"), (self.new, "model")):
                paired = {getattr(pairing, role) for pairing in self.pairings}
                if alone := [model for model in side.measurements.models if model not in paired]:
                    yield f"Not compared: {', '.join(alone)} of {side.name}."


def _keys(side: Side) -> set[PlayKey]:
    return {key for plays in side.measurements.by_model.values() for key in plays}


def described(setting: Any) -> str:
    if isinstance(setting, list):
        return ", ".join(sorted(map(described, setting))) or "none"
    if isinstance(setting, bool):
        return "on" if setting else "off"
    if isinstance(setting, float):
        return f"{setting:g}"
    if isinstance(setting, ModelSpec):
        fields = setting.model_dump(include=_WHAT_A_MODEL_IS, exclude_none=True)
        return " ".join([fields.pop("model"), *(f"{name}={value}" for name, value in fields.items())])
    return "the default" if setting is None else str(setting)
