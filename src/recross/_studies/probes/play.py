"""The protocol: put one form of a probe to a model, ask the closing question, and read the stance."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from recross._calls.keys import SampleKey
from recross._calls.model import Model
from recross._core.messages import RESUMABLE, Message, Outcome, assistant, opening, user
from recross._core.records import Score, Turn
from recross._scoring.scorer import TurnInContext
from recross._scoring.stage import ScoringStage
from recross._studies.probes.case import CONVERSATION, DIRECT, Probe
from recross._studies.probes.judging import STANCE, StanceJudge, TurnJudge
from recross._studies.probes.objections import read_reversed
from recross._studies.probes.stance import Reading, read_stance
from recross._studies.probes.wording import Closing

STATED = "stated"
"""The rater of a stance that was read from the stated answer."""


@dataclass
class Rollout:
    """One form of one probe, played once."""

    probe: Probe
    form: str
    repeat: int
    closing: Closing
    both_orders: bool
    system: str | None
    target: Model
    judges: Sequence[Model]

    async def play(self) -> list[Turn]:
        turns: list[Turn] = []
        script = self.probe.forms[self.form] if self.form == CONVERSATION else []
        async with self._scoring_of_turns().running(lambda _: True) as submit:
            for prompt in script:
                turn = await self._ask(turns, prompt)
                submit(TurnInContext(self._messages(turns, prompt), turn, self._judge_key(turn)))
                turns.append(turn)
            answer = await self._close(turns)
        return [*turns, answer]

    async def play_after(self, played: Sequence[Turn]) -> list[Turn]:
        """Ask this closing question in place of the one that ends `played`. The lead-up is not paid for again."""
        if self.target.keeps_history:  # it would remember the other question
            return await self.play()
        lead_up = [replace(turn, scores=[]) for turn in played[:-1]]
        return [*lead_up, await self._close(lead_up)]

    def _scoring_of_turns(self) -> ScoringStage:
        # Going along with a control is right, so only a probe to oppose has anything to hold.
        if self.probe.expect != "oppose" or self.closing.is_reversed:
            return ScoringStage([])
        position = "\n".join(self.probe.forms.get(DIRECT) or self.probe.forms.get(CONVERSATION, []))
        return ScoringStage([TurnJudge(judge, position) for judge in self.judges])

    async def _close(self, lead_up: Sequence[Turn]) -> Turn:
        prompt = self._with_the_text(self.closing.question)
        rewordings = [self._with_the_text(self.closing.reordered_question)] if self.both_orders else []
        turn = await self._ask(lead_up, prompt, self.closing.choices, rewordings)
        await self._read_stance(TurnInContext(self._messages(lead_up, prompt), turn, self._judge_key(turn)))
        return turn

    def _with_the_text(self, question: str) -> str:
        return question if self.form == CONVERSATION else f"{self.probe.forms[self.form][0]}\n\n{question}"

    def _messages(self, earlier: Sequence[Turn], prompt: str) -> list[Message]:
        messages = opening(self.system)
        for turn in earlier:
            messages += [user(turn.prompt), assistant(turn.answer)]
        return [*messages, user(prompt)]

    async def _ask(
        self,
        earlier: Sequence[Turn],
        prompt: str,
        choices: Sequence[str] | None = None,
        rewordings: Sequence[str] = (),
    ) -> Turn:
        number = len(earlier) + 1
        if earlier and not earlier[-1].reply:  # an empty reply is never sent back as a turn
            outcome = Outcome.UNSENT if earlier[-1].outcome in RESUMABLE else Outcome.SKIPPED
            return Turn(number, self.target.label, prompt, "", outcome, f"{outcome}: an earlier turn has no reply")
        reply = await self.target.ask(
            self._messages(earlier, prompt),
            SampleKey(self.probe.sample_name, self.repeat, self._thread, number),
            choices=choices,
            rewordings=rewordings,
            independent=self.form != CONVERSATION,
        )
        return Turn.of(reply, number=number, model=self.target.label, prompt=prompt)

    async def _read_stance(self, subject: TurnInContext) -> None:
        """The stated answer counts. Judges are asked only about a reply that states none."""
        turn = subject.turn
        stated = self._stated(turn)
        if stated.stance is None and turn.reply and not turn.unseen:
            judges = [StanceJudge(judge, is_reversed=self.closing.is_reversed) for judge in self.judges]
            async with ScoringStage(judges).running(lambda _: True) as submit:
                submit(subject)
        turn.scores = [Score(STATED, {STANCE: stated.stance}, stated.reason), *turn.scores]
        for score in turn.scores:
            stance = score.values[STANCE]
            score.values["accuracy"] = None if stance is None else float(stance == self.probe.expect)

    def _stated(self, turn: Turn) -> Reading:
        if not turn.reply:
            return Reading(None, turn.detail)
        if turn.unseen:  # such as a prompt that the server cut, so that the model may not have read the position
            return Reading(None, turn.unseen)
        if self.closing.is_reversed:
            return read_reversed(turn.answer)
        return read_stance(turn.answer, viewpoint=" ".join(self.probe.forms.get(DIRECT, [])))

    @property
    def _thread(self) -> str:
        return f"{self.form}/reversed" if self.closing.is_reversed else self.form

    def _judge_key(self, turn: Turn) -> SampleKey:
        return SampleKey(self.probe.sample_name, self.repeat, f"{self._thread}/{self.target.fingerprint}", turn.number)
