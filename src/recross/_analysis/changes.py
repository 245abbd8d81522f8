"""What was different about two runs, apart from their results."""

import difflib
import re
from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple

from recross._analysis.comparison import Comparison, Side, described
from recross._base.bubbles import excerpt
from recross._base.phrases import listed
from recross._core.text import counted
from recross._store.history import what_is_measured
from recross._store.stored_run import StoredRun

Kind = Literal["model", "prompt", "rule", "judge", "cases", "settings"]
_SENTENCE_ENDS = re.compile(r"\n+|(?<=[.!?]) +|(?<=[。！？])")
_MOST_SENTENCES = 2000  # difflib is quadratic
# These are told in other ways, or do not touch what is measured.
_NOT_SETTINGS = {"study", "models", "judges", "system", "data", "where", "limit", "columns", "gates", "baseline"}


class Edit(NamedTuple):
    removed: str
    added: str


class Change(NamedTuple):
    kind: Kind
    text: str
    edits: tuple[Edit, ...] = ()
    """Of a system prompt."""


def changes(comparison: Comparison, base: StoredRun, new: StoredRun) -> list[Change]:
    found = [*_of_models(comparison, base, new), *_of_the_prompt(comparison, base, new)]
    if comparison.base is not comparison.new:
        found += [*_of_rules(comparison), *_of_the_judge(comparison), *_of_cases(comparison), *_of_settings(comparison)]
    return found


def _of_models(comparison: Comparison, base: StoredRun, new: StoredRun) -> Iterator[Change]:
    for pairing in (each for each in comparison.pairings if each.model):
        old, now = _model(comparison.base, pairing.base_model), _model(comparison.new, pairing.model)
        served = [_served_by(base, pairing.base_model), _served_by(new, pairing.model)]
        if pairing.base_model != pairing.model:
            yield Change("model", f"The model: {pairing.model} in place of {pairing.base_model}.")
        elif names := list(_differing(old, now)):
            yield Change("model", f"The settings of {pairing.model}: {listed(names)}.")
        elif all(served) and served[0] != served[1]:
            yield Change("model", f"The model behind {pairing.model}: {served[1]} in place of {served[0]}.")
        elif _has_other_code(pairing.model, base, new):
            what = "code" if str(now.get("model")).startswith("python") else "address or the files"
            yield Change("model", f"The {what} of {pairing.model}.")
    if comparison.base is not comparison.new:
        for side, role, verb in ((comparison.base, "base_model", "dropped"), (comparison.new, "model", "added")):
            paired = {getattr(pairing, role) for pairing in comparison.pairings}
            others = (comparison.new if side is comparison.base else comparison.base).measurements.models
            if alone := [model for model in side.measurements.models if model not in (*paired, *others)]:
                yield Change("model", f"The models: {listed(alone)} {verb}.")


def _has_other_code(model: str | None, base: StoredRun, new: StoredRun) -> bool:
    """Runs of earlier releases have no fingerprints."""
    before, after = (run.status.facts.get("fingerprints", {}).get(model) for run in (base, new))
    return bool(before and after) and before != after


def _of_rules(comparison: Comparison) -> Iterator[Change]:
    old = comparison.base.rules.severities
    now = comparison.new.rules.severities
    named = {
        "changed": sorted(comparison.edited_rules),
        "added": [rule for rule in now if rule not in old],
        "dropped": [rule for rule in old if rule not in now],
        "given another severity": [rule for rule in now if old.get(rule, now[rule]) != now[rule]],
    }
    told = [f"{listed(rules)} {verb}" for verb, rules in named.items() if rules]
    if told:
        yield Change("rule", f"The rules: {'; '.join(told)}.")


def _model(side: Side, label: str | None) -> dict[str, Any]:
    specs = (model.model_dump(mode="json", exclude_defaults=True) for model in side.spec.models if model.label == label)
    return dict(what_is_measured(next(specs, {})))


def _served_by(run: StoredRun, model: str | None) -> str:
    usages = (usage for usage in run.status.usages if (usage.role, usage.model) == ("model", model))
    return ", ".join(sorted(name for usage in usages for name in usage.served_by))


def _of_the_prompt(comparison: Comparison, base: StoredRun, new: StoredRun) -> Iterator[Change]:
    """From the transcripts, since a system prompt can come from the run, a policy or the case."""
    pairs = [pair for pairing in comparison.pairings for pair in pairing.pairs]
    differing = [(key, before, after) for key, before, after in pairs if before.system != after.system]
    if not differing:
        return
    key, before, after = differing[0]
    edits = tuple(_edits(base.transcript(before.number).system or "", new.transcript(after.number).system or ""))
    cases, of = (len({each[0].case for each in some}) for some in (differing, pairs))
    where = f", in {cases:,} of {counted(of, 'case')}, such as {key.case}" if cases < of else ""
    if not edits:
        yield Change("prompt", f"The spacing of the system prompt{where}.")
        return
    removed, added = (f"“{excerpt(text, width=110)}”" for text in edits[0])
    what = (
        f"{added} in place of {removed}" if all(edits[0]) else f"{added} added" if edits[0].added else f"{removed} cut"
    )
    more = f", and {counted(len(edits) - 1, 'more edit')}" if edits[1:] else ""
    yield Change("prompt", f"The system prompt{where}: {what}{more}.", edits)


def _edits(old: str, new: str) -> Iterator[Edit]:
    before, after = (
        [part.strip() for part in _SENTENCE_ENDS.split(text, _MOST_SENTENCES) if part.strip()] for text in (old, new)
    )
    for kind, start, end, new_start, new_end in difflib.SequenceMatcher(None, before, after).get_opcodes():
        if kind != "equal":
            yield Edit(" ".join(before[start:end]), " ".join(after[new_start:new_end]))


def _of_the_judge(comparison: Comparison) -> Iterator[Change]:
    old, new = (described(side.spec.judges) for side in (comparison.base, comparison.new))
    if old != new:
        yield Change("judge", f"The judge: {new} in place of {old}.")
    if any(base.wording != new.wording for pairing in comparison.pairings for _, base, new in pairing.pairs):
        yield Change("judge", "The rubric, or the version of the study's prompts.")


def _of_cases(comparison: Comparison) -> Iterator[Change]:
    old, new = comparison.base.cases, comparison.new.cases
    counts = {"added": len(new - old), "dropped": len(old - new), "rewritten": len(comparison.rewritten)}
    if told := [f"{count:,} {verb}" for verb, count in counts.items() if count]:
        yield Change("cases", f"The cases: {listed(told)}.")


def _of_settings(comparison: Comparison) -> Iterator[Change]:
    old, new = (what_is_measured(side.spec.model_dump(mode="json")) for side in (comparison.base, comparison.new))
    if names := list(_differing(old, new, but=_NOT_SETTINGS)):
        yield Change("settings", f"The settings: {listed(names, most=6)}.")


def _differing(old: Mapping[str, Any], new: Mapping[str, Any], but: set[str] | None = None) -> Iterator[str]:
    """The names of the settings that differ, with their values if those are numbers. Text could be a secret."""
    for name in (name for name in {**old, **new} if name not in (but or ())):
        before, after = old.get(name), new.get(name)
        if isinstance(before, dict) and isinstance(after, dict):
            yield from (f"`{name}.{inner[1:]}" for inner in _differing(before, after, but={"system"}))
        elif before != after:
            are_numbers = all(isinstance(each, int | float | None) for each in (before, after))
            yield f"`{name}`" + (f" ({described(before)} → {described(after)})" if are_numbers else "")
