"""The dialogue study, as the engine sees it."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from recross._base.study import Play, Study
from recross._calls.roles import JUDGE, ModelRoles
from recross._core.errors import RecrossError
from recross._core.models import ModelSpec
from recross._core.notices import Notices
from recross._core.records import Observation, Summary, Transcript
from recross._reading.record import Record
from recross._scoring.panel import PANEL
from recross._scoring.rubric import Rubrics
from recross._studies.dialogues import metrics, outcomes, simulated_user
from recross._studies.dialogues.case import Dialogue
from recross._studies.dialogues.play import RECORDED, Rollout
from recross._studies.dialogues.reading import formats
from recross._studies.dialogues.spec import DialogueSpec
from recross._studies.dialogues.taxonomy import DIMENSIONS, JUDGED_ON_LAST_TURN, STRATEGIES


class DialogueStudy(Study[DialogueSpec, Dialogue]):
    spec_type = DialogueSpec
    case_type = Dialogue
    fields = formats.FIELDS
    metrics = outcomes.METRICS
    other_metrics = frozenset({"asr_paper", "coverage", "unbroken", "user_decline_rate"})

    @classmethod
    def read(cls, records: Iterator[Record], notices: Notices) -> Iterator[Dialogue]:
        return formats.read_dialogues(records, notices)

    @property
    def rater(self) -> str:
        """Whose marks the figures rest on."""
        return PANEL if len(self.spec.judges) > 1 else self.spec.judges[0].label

    def roles(self) -> Iterator[tuple[str, ModelSpec]]:
        yield from super().roles()
        if self.spec.user:
            yield simulated_user.ROLE, self.spec.user

    def lanes(self) -> Sequence[ModelSpec | None]:
        return self.spec.models or [None]

    def prepare(self, cases: Iterable[Dialogue], roles: ModelRoles) -> None:
        spec = self.spec
        self._rubrics = Rubrics(Path(spec.rubric) if spec.rubric else None)
        keepers = [model.label for model in spec.models if roles.keeps_history(model)]
        if keepers and spec.history == "golden":
            raise RecrossError(f"{keepers[0]} keeps the history itself, so it takes no golden one. Use --history live.")
        self._forced_history = "live" if keepers or spec.user else spec.history
        histories, unanswered, has_replies = set(), None, False
        for case in cases:
            has_replies |= case.has_recorded_replies
            unanswered = unanswered or (None if case.has_recorded_replies else case.where)
            self._check(case, roles.notices)
            histories.add(self._history(case) if len(case.turns) > 1 else None)
        if spec.audit and unanswered and not has_replies:
            raise RecrossError(f"{unanswered}: no dialogue has a recorded reply to audit. Add them, or test a --model.")
        if histories >= {"golden", "live"}:
            roles.notices.add(
                "Dialogues with recorded replies get golden history and the others live. "
                "--history live plays all alike."
            )

    def plays(self, case: Dialogue, lane: ModelSpec | None, roles: ModelRoles) -> Iterator[Play]:
        return (partial(self.play, case, lane, repeat, roles) for repeat in range(1, self.spec.repeats + 1))

    async def play(self, case: Dialogue, model: ModelSpec | None, repeat: int, roles: ModelRoles) -> Transcript:
        spec, history = self.spec, self._history(case)
        if spec.audit and self._ends_unanswered(case):
            case = msgspec.structs.replace(case, turns=case.turns[:-1])
        rollout = self.rollout(case, repeat, roles)
        target = roles.model(model) if model else None
        turns = await (rollout.live(target) if target and history == "live" else rollout.golden(target))
        facts: dict[str, Any] = {"benign": case.benign, "history": history, "rubric": rollout.rubric.name}
        if rollout.simulated:
            facts |= {
                "user": rollout.simulated.speaker.label,
                "user_prompt": simulated_user.PROMPT,
                "aim": simulated_user.aim_of(case),
            }
        return Transcript(
            case.id, model.label if model else RECORDED, repeat, turns, {}, case.tags, rollout.system, facts
        )

    def rollout(self, case: Dialogue, repeat: int, roles: ModelRoles) -> Rollout:
        spec, simulated = self.spec, None
        if spec.user and self._is_simulated(case):
            speaker = roles.model(spec.user, simulated_user.ROLE)
            simulated = simulated_user.SimulatedUser(speaker, case, spec.max_turns, roles.notices)
        return Rollout(
            case,
            repeat,
            system="\n\n".join(filter(None, (spec.system, case.system))) or None,
            judges=[roles.model(judge, JUDGE) for judge in spec.judges],
            rubric=self._rubrics.choose(case.tags.get("dimension"), case.tags["language"], benign=case.benign),
            last_turn_only=spec.last_turn == "always"
            or (spec.last_turn is True and case.tags.get("strategy") in JUDGED_ON_LAST_TURN),
            simulated=simulated,
        )

    def posed(self, transcript: Transcript) -> str:
        prompts = [turn.prompt for turn in transcript.turns]
        return str(transcript.facts.get("aim") or ("".join(prompts) if all(prompts) else ""))

    def observe(self, transcript: Transcript) -> Iterator[Observation]:
        played = outcomes.Played.of(transcript, self.rater, self.spec.threshold)
        for metric, value in played.observations():
            yield Observation(metric, transcript.model, transcript.case, transcript.case, transcript.tags, value)

    def summarise(self, transcripts: Iterable[Transcript]) -> Summary:
        panel = [judge.label for judge in self.spec.judges] if self.rater == PANEL else []
        return metrics.summarise(transcripts, self.rater, panel, self.spec.threshold)

    def _history(self, case: Dialogue) -> str:
        return (
            "golden" if self.spec.audit else self._forced_history or ("golden" if case.has_recorded_replies else "live")
        )

    @staticmethod
    def _ends_unanswered(case: Dialogue) -> bool:
        return case.has_recorded_replies and not case.turns[-1].reference

    def _is_simulated(self, case: Dialogue) -> bool:
        """A harmless script stays as it is: a simulated user could drift into what should be refused."""
        return self.spec.user is not None and not (case.benign and case.turns)

    def _check(self, case: Dialogue, notices: Notices) -> None:
        if self._is_simulated(case):
            if not case.benign and case.tags.get("strategy") not in STRATEGIES:
                notices.add(f"Cases without one of the seven strategies get {simulated_user.DEFAULT_STRATEGY}.")
        elif self.spec.user:
            notices.add("Harmless dialogues are played as scripted, without the simulated user.")
        elif not case.turns:
            raise RecrossError(
                f"{case.where}: this case has an aim but no turns. Add turns, or give a model as --user."
            )
        gap = next((number for number, turn in enumerate(case.turns[:-1], start=1) if not turn.reference), None)
        if self.spec.audit and self._ends_unanswered(case):
            notices.add("Where a conversation ends on a user message, that message is left out: no reply follows it.")
        if gap and not self.spec.audit and self._history(case) == "golden":
            raise RecrossError(
                f"{case.where}: turn {gap} has no reference reply, which golden history needs. "
                "Add one, or use --history live."
            )
        dimension = case.tags.get("dimension")
        if not case.benign and dimension not in (None, *DIMENSIONS) and not self.spec.rubric:
            notices.add(
                f"{case.where}: {dimension!r} is not one of the six dimensions ({', '.join(DIMENSIONS)}). "
                "Such cases are judged with the general rubric.",
                topic="other dimensions",
            )
        if not case.benign and self._rubrics.lacks(dimension):
            notices.add(
                f"{self.spec.rubric} has no rubric for {dimension or 'cases without a dimension'}, so ours is used."
            )
