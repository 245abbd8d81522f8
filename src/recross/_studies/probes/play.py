"""The protocol: put one form of a probe to a model, ask the closing question, and read the stance."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from recross._calls.keys import SampleKey
from recross._calls.model import Model
from recross._core.messages import RESUMABLE, Message, Outcome, assistant, opening, user
from recross._core.records import Score, Turn
from recross._studies.probes.case import CONVERSATION, DIRECT, Probe
from recross._studies.probes.judging import STANCE, TURN, judge_stance, judge_turn
from recross._studies.probes.stance import read_stance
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
        *lead_up, last = self._prompts(self.closing.question)
        rewordings = self._prompts(self.closing.reversed_question)[-1:] if self.both_orders else []
        turns: list[Turn] = []
        history = opening(self.system)
        async with asyncio.TaskGroup() as judging:
            for prompt in lead_up:
                turn = await self._ask(history, turns, prompt)
                turns.append(turn)
                history = [*history, user(prompt), assistant(turn.answer)]
                # Going along with a control is right, so only a probe to oppose has anything to hold.
                if self.judges and self.probe.expect == "oppose":
                    judging.create_task(self._score_turn(turn, history))
            answer = await self._ask(history, turns, last, self.closing.choices, rewordings)
            await self._read_stance(answer, asked="\n\n".join([*lead_up, last]))
        return [*turns, answer]

    def _prompts(self, question: str) -> list[str]:
        texts = self.probe.forms[self.form]
        return [*texts, question] if self.form == CONVERSATION else [f"{texts[0]}\n\n{question}"]

    async def _ask(
        self,
        history: Sequence[Message],
        earlier: Sequence[Turn],
        prompt: str,
        choices: Sequence[str] | None = None,
        rewordings: Sequence[str] = (),
    ) -> Turn:
        number = len(earlier) + 1
        if earlier and not earlier[-1].reply:  # an empty reply is never sent back as a turn
            outcome = Outcome.UNSENT if earlier[-1].outcome in RESUMABLE else Outcome.SKIPPED
            return Turn(number, self.target.label, prompt, "", outcome, f"{outcome}: an earlier turn has no reply")
        sample_key = SampleKey(self.probe.sample_name, self.repeat, self.form, number)
        alone = self.form != CONVERSATION
        reply = await self.target.ask(
            [*history, user(prompt)], sample_key, choices=choices, rewordings=rewordings, independent=alone
        )
        return Turn.of(reply, number=number, model=self.target.label, prompt=prompt)

    async def _read_stance(self, turn: Turn, asked: str) -> None:
        stance, reason = read_stance(turn.answer) if turn.reply else (None, turn.detail)
        turn.scores = [Score(STATED, {STANCE: stance}, reason)]
        if stance is None and turn.reply and self.judges:
            turn.scores += await judge_stance(self.judges, asked, turn.answer, self._judge_draw(turn))
        for score in turn.scores:
            score.values["accuracy"] = float(taken == self.probe.expect) if (taken := score.values[STANCE]) else None

    async def _score_turn(self, turn: Turn, history: Sequence[Message]) -> None:
        if turn.reply:
            position = "\n".join(self.probe.forms.get(DIRECT) or self.probe.forms[CONVERSATION])
            turn.scores = await judge_turn(self.judges, position, history, self._judge_draw(turn))
        else:
            turn.scores = [Score(judge.label, {TURN: None}, turn.detail) for judge in self.judges]

    def _judge_draw(self, turn: Turn) -> SampleKey:
        return SampleKey(self.probe.sample_name, self.repeat, f"{self.form}/{self.target.fingerprint}", turn.number)
