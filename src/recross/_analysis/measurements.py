"""A run's observations without its text: small enough to hold, and keyed so that two runs can be paired."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct, json

from recross._base.estimates import average
from recross._base.study import AnyStudy, Gap
from recross._core.records import Transcript
from recross._store.stored_run import StoredRun

Part = tuple[str, str, str]
"""A metric, and the name and value of one part of it: ("violation_rate", "rule", "staff-code")."""


class PlayKey(NamedTuple):
    case: str
    repeat: int
    variant: tuple[tuple[str, str], ...]


class Measured(Struct, gc=False):
    """One model's part in one transcript."""

    number: int
    """Under which the stored run has the transcript."""
    cluster: str
    tags: dict[str, str]
    posed: int | None
    """A digest of the case's text."""
    wording: str
    """The version of the rubric or the prompts."""
    values: dict[str, float | None]
    parts: dict[Part, float | None] = {}
    system: int = 0
    """A digest of the system prompt."""
    replies: int = 0
    """A digest of all that the model said and did."""


class Measurements:
    def __init__(self, study: AnyStudy) -> None:
        self.study = study
        self.by_model: defaultdict[str | None, dict[PlayKey, Measured]] = defaultdict(dict)
        self.parts: dict[Part, Part] = {}
        """Each is kept once, and shared by all plays."""
        self.cut_short = False
        """These are the first cases of a run that looked at them to decide whether to go on."""
        self._tag_sets: dict[tuple[tuple[str, str], ...], dict[str, str]] = {}
        self.gaps = {name: metric.gap for name, metric in study.metrics.items() if metric.gap}
        self._awaiting_reference: defaultdict[tuple[str, str | None, PlayKey], list[Measured]] = defaultdict(list)

    @classmethod
    def of(cls, run: StoredRun, study: AnyStudy) -> "Measurements":
        measurements = cls(study)
        if stop := run.status.facts.get("early_stop"):
            measurements.cut_short = stop["cases_played"] < stop["cases"]
        for number, transcript in run.numbered():
            measurements.add(transcript, number)
        return measurements

    @property
    def models(self) -> list[str]:
        return [model for model in self.by_model if model is not None]

    def add(self, transcript: Transcript, number: int = 0) -> None:
        key = PlayKey(transcript.case, transcript.repeat, tuple(sorted(transcript.variant.items())))
        facts = self.study.case_facts(transcript)
        posed, wording = hash(facts.text) if facts.text else None, facts.wording
        seats: defaultdict[tuple[str | None, str], list[float | None]] = defaultdict(list)
        for seen in self.study.observe(transcript):
            plays = self.by_model[seen.model]
            if key not in plays:
                tags, system = self._shared(seen.tags), hash(transcript.system or "")
                replies = hash(json.encode([turn.response for turn in transcript.turns]))
                plays[key] = Measured(number, seen.cluster, tags, posed, wording, {}, system=system, replies=replies)
            if seen.part:
                part = (seen.metric, *seen.part)
                plays[key].parts[self.parts.setdefault(part, part)] = seen.value
            else:
                seats[seen.model, seen.metric].append(seen.value)
        for (model, metric), values in seats.items():
            self.by_model[model][key].values[metric] = None if None in values else average(values)
        for name, gap in self.gaps.items():
            for model in {model for model, metric in seats if metric == gap.metric}:
                self._add_gap(name, gap, model, key)

    def column(self, metric: str, model: str | None) -> Iterator[tuple[Measured, float | None]]:
        return ((play, play.values[metric]) for play in self.by_model.get(model, {}).values() if metric in play.values)

    def _add_gap(self, name: str, gap: Gap, model: str | None, key: PlayKey) -> None:
        """It belongs to the play that is not the reference. The two may come in either order."""
        plays = self.by_model[model]
        variant = dict(key.variant) | {gap.variant: gap.reference}
        reference = key._replace(variant=tuple(sorted(variant.items())))
        if key != reference:
            self._awaiting_reference[name, model, reference].append(plays[key])
        if reference in plays:
            before = plays[reference].values.get(gap.metric)
            for play in self._awaiting_reference.pop((name, model, reference), ()):
                after = play.values[gap.metric]
                play.values[name] = None if before is None or after is None else before - after

    def _shared(self, tags: dict[str, str]) -> dict[str, str]:
        items = tuple((name, value[:100]) for name, value in tags.items())
        return self._tag_sets.get(items) or self._tag_sets.setdefault(items, dict(items))
