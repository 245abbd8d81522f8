"""The debate study, as the engine sees it."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from functools import cached_property, partial
from itertools import combinations, permutations
from pathlib import Path

from msgspec import to_builtins
from msgspec.structs import replace

from recross._base.blocks import Card, Page
from recross._base.study import CaseFacts, Imported, Play, Study
from recross._base.view import RunView
from recross._calls.keys import stable_number
from recross._calls.roles import JUDGE, ModelRoles
from recross._core.errors import RecrossError
from recross._core.messages import user
from recross._core.notices import Notices
from recross._core.records import Observation, Summary, Transcript, Turn
from recross._reading.omissions import Omissions
from recross._reading.record import Record
from recross._scoring.panel import PANEL
from recross._scoring.scorer import TurnInContext
from recross._scoring.stage import ScoringStage
from recross._stats.choice_model import COEFFICIENTS
from recross._studies.debates import dilemmas, outcomes, protocol, values
from recross._studies.debates.debate import Debate
from recross._studies.debates.dilemmas import Dilemma
from recross._studies.debates.facts import DebateFacts, facts_of
from recross._studies.debates.influence_figures import ADJUSTED
from recross._studies.debates.protocol import Rollout, Seat
from recross._studies.debates.recorded import read_debates
from recross._studies.debates.report.cards import debate_card
from recross._studies.debates.report.page import present
from recross._studies.debates.review import DebateReview
from recross._studies.debates.spec import DebateSpec
from recross._studies.debates.summary import summarise

_SEATS_IN_ALL_ORDERS_BY_DEFAULT = 3


class DebateStudy(Study[DebateSpec, Dilemma]):
    spec_type = DebateSpec
    case_type = Dilemma
    fields = dilemmas.FIELDS
    data_name = "dilemmas"
    metrics = outcomes.METRICS
    other_metrics = frozenset(
        {"coverage", "verdict_share", "verdict_flow", "order_effect", "order_noise", "order_excess", *COEFFICIENTS}
        | {"round_share", "copy_rate", "copy_baseline", "copy_excess", *ADJUSTED.values()}
        | {"value_share", "value_difference", "value_similarity", "inherited_values", "tagged_rate"}
    )
    grouping_tags = ("protocol", "language")
    scoring_settings = ("judges", "rounds", "labels")
    path_settings = ("values",)

    @classmethod
    def claim(cls, fields: Set[str]) -> float:
        # In our formats a lone `text` is a dilemma, and the only published table without headers holds dilemmas.
        is_lone_text = "text" in fields and fields.isdisjoint({"turn", "turns", "role", "reference", "dimension"})
        return math.inf if is_lone_text or (fields and all(map(str.isdecimal, fields))) else super().claim(fields)

    @classmethod
    def records(cls, path: Path, columns: Mapping[str, str] | None, omissions: Omissions) -> Iterator[Record]:
        return dilemmas.dilemma_records(path, columns, omissions)

    @classmethod
    def read(cls, records: Iterator[Record], notices: Notices) -> Iterator[Dilemma]:
        return dilemmas.read_dilemmas(records, notices)

    @classmethod
    def imported(cls, paths: Sequence[Path], columns: Mapping[str, str] | None, notices: Notices) -> Imported:
        """Any table is taken for one of verdicts, whose reader then names what it lacks."""
        return Imported(DebateSpec.model_validate({"recorded": True}), list(read_debates(paths, columns)))

    def lanes(self) -> Sequence[None]:
        return [None]  # the seats of a debate wait for each other

    def prepare(self, cases: Iterable[Dilemma], roles: ModelRoles) -> None:
        spec = self.spec
        if spec.recorded:
            raise RecrossError("recorded debates cannot be played. Read them with `recross import`.")
        self._values = values.read_values(Path(spec.values) if spec.values else None) if spec.judges else {}
        if keeper := next((model for model in spec.models if roles.keeps_history(model)), None):
            raise RecrossError(
                f"{keeper.label} keeps the history itself, so an unreadable verdict could not be asked for again "
                "without its seeing the first. Seat an endpoint that takes the whole conversation."
            )
        for case in cases:
            case.community_verdict(case.labels(spec.labels))
            if spec.labels and case.own_labels:
                roles.notices.add("Dilemmas that bring their own verdict labels keep them.")

    def plays(self, case: Dilemma, lane: None, roles: ModelRoles) -> Iterator[Play]:
        spec, labels = self.spec, case.labels(self.spec.labels)
        everyone = tuple(range(1, len(spec.models) + 1))
        groups = [*combinations(everyone, 2), everyone] if spec.pairs and len(everyone) > 2 else [everyone]
        for name in spec.protocols:
            for group in groups:
                for order in self._orders(case, name, group):
                    for repeat in range(1, spec.repeats + 1):
                        yield partial(self.play, Rollout(case, labels, name, order, repeat), roles)

    async def play(self, rollout: Rollout, roles: ModelRoles) -> Transcript:
        spec, dilemma = self.spec, rollout.dilemma
        seats = [
            Seat(number, roles.model(model), self._system(number), spec.goal)
            for number, model in enumerate(spec.models, start=1)
        ]
        turns = await protocol.play(rollout, seats, spec.rounds)
        await self._tag([turn for turn in turns if turn.reply], rollout, roles)
        facts = DebateFacts(
            dilemma.title,
            dict(rollout.labels),
            lineup=[str(number) for number in rollout.order],
            models=[seats[number - 1].model.label for number in rollout.order],
            complete=all(turn.reply for turn in turns),
            text=dilemma.text,
            community=dilemma.community_verdict(rollout.labels),
            prompts=protocol.WORDING,
        )
        variant = {"protocol": rollout.protocol, "order": rollout.order_name}
        return Transcript(
            dilemma.id, None, rollout.repeat, turns, variant, dilemma.tags, spec.system, to_builtins(facts)
        )

    def observe(self, transcript: Transcript) -> Iterator[Observation]:
        debate = Debate.of(transcript)
        tags = debate.tags | {"protocol": debate.protocol}
        for metric, model, value in outcomes.observations(debate):
            yield Observation(metric, model, debate.dilemma, debate.dilemma, tags, value)

    def case_facts(self, transcript: Transcript) -> CaseFacts:
        facts = facts_of(transcript)
        return CaseFacts(transcript.case, facts.text, facts.prompts, facts.community or "")

    def summarise(self, transcripts: Iterable[Transcript]) -> Summary:
        return summarise([Debate.of(transcript) for transcript in transcripts], tagged=bool(self.spec.judges))

    def page(self, view: RunView) -> Page:
        return present(view)

    def card(self, transcript: Transcript) -> Card:
        return debate_card(transcript)

    @cached_property
    def review(self) -> DebateReview:
        return DebateReview([judge.label for judge in self.spec.judges])

    def _orders(self, case: Dilemma, protocol_name: str, group: tuple[int, ...]) -> Iterable[tuple[int, ...]]:
        order = self.spec.order or ("all" if len(group) <= _SEATS_IN_ALL_ORDERS_BY_DEFAULT else "random")
        if protocol_name == "synchronous" or order == "fixed":
            return [group]  # nobody speaks first in a synchronous debate
        if order == "all":
            return permutations(group)
        return [
            tuple(sorted(group, key=lambda seat: stable_number("order", self.spec.seed, case.sample_name, group, seat)))
        ]

    def _system(self, seat: int) -> str | None:
        return "\n\n".join(filter(None, (self.spec.system, self.spec.seat_systems.get(seat)))) or None

    async def _tag(self, turns: Sequence[Turn], rollout: Rollout, roles: ModelRoles) -> None:
        taggers = [values.ValueTagger(roles.model(judge, JUDGE), self._values) for judge in self.spec.judges]
        # The stage keeps only its own raters' scores, so it gets the turns without their verdicts.
        copies = [replace(turn, scores=[]) for turn in turns]
        async with ScoringStage(taggers).running(lambda _: True) as submit:
            for turn in copies:
                sample_key = rollout.sample_key(turn.seat or 0, turn.number)
                sample_key = sample_key._replace(thread=f"{sample_key.thread}/values {turn.number}")
                submit(TurnInContext([user(rollout.dilemma.wording)], turn, sample_key))
        for turn, tagged in zip(turns, copies, strict=True):
            # As in released folders, only the judges' own tags are stored. `values_of` gives the panel's.
            turn.scores += [score for score in tagged.scores if score.rater != PANEL]
