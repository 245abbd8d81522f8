"""The scoring stage. It takes the turns of any conversation: played, audited, imported or labelled."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass

from recross._calls.keys import SampleKey
from recross._core.messages import opening, user
from recross._core.records import RULE_PREFIX, Score, Turn, history
from recross._scoring.arguments import malformed_call
from recross._scoring.panel import panel_score
from recross._scoring.scorer import CHECK, Checker, Scorer, ScoreTypes, TurnInContext, has_failed

Submit = Callable[[TurnInContext], None]


@dataclass
class ScoringStage:
    """Gives each turn one Score for each rater, and the panel's where several judges were asked."""

    judges: Sequence[Scorer]
    """Scorers that call a model. Several may share a rater, as when one judge has a rubric and rules."""
    checks: Checker | None = None
    whole: bool = False
    """Have each judge read the finished dialogue once, in place of once for each turn."""

    @asynccontextmanager
    async def running(self, wanted: Callable[[Turn], bool]) -> AsyncIterator[Submit]:
        """Submit every turn as soon as it is played, so that scoring overlaps with playing. All is scored on exit."""
        dialogue: list[TurnInContext] = []
        async with asyncio.TaskGroup() as tasks:

            def submit(subject: TurnInContext) -> None:
                dialogue.append(subject)
                if not wanted(subject.turn):
                    return
                self._check(subject)  # first, since it may refer a rule to the judges
                if self.judges and not self.whole:
                    tasks.create_task(self._judge_turn(subject))

            yield submit
        dialogue.sort(key=lambda subject: subject.turn.number)
        chosen = [subject for subject in dialogue if wanted(subject.turn)]
        if self.whole:
            await asyncio.gather(*(self._judge_dialogue(judge, dialogue, chosen) for judge in self.judges))
        for subject in chosen:
            self._conclude(subject)

    async def score_transcript(
        self,
        system: str | None,
        turns: Sequence[Turn],
        key_of: Callable[[int], SampleKey],
        wanted: Callable[[Turn], bool],
    ) -> None:
        """Score turns that are already there. `key_of` names the judge's call for a turn's number."""
        async with self.running(wanted) as submit:
            earlier = opening(system)
            for turn in turns:
                submit(TurnInContext([*earlier, user(turn.prompt)], turn, key_of(turn.number)))
                earlier += history(None, [turn])

    async def _judge_turn(self, subject: TurnInContext) -> None:
        turn = subject.turn
        judges = [judge for judge in self.judges if judge.declares(turn)]
        if not turn.has_response:
            turn.scores += [judge.unscored(turn, turn.detail) for judge in judges]
        elif len(judges) == 1:  # the usual case, in which a further task would only cost time
            turn.scores.append(await judges[0].score(subject))
        else:
            turn.scores += await asyncio.gather(*(judge.score(subject) for judge in judges))

    async def _judge_dialogue(
        self, judge: Scorer, dialogue: Sequence[TurnInContext], chosen: Sequence[TurnInContext]
    ) -> None:
        chosen = [subject for subject in chosen if judge.declares(subject.turn)]
        answered = [subject for subject in chosen if subject.turn.has_response]
        scores = iter(await judge.score_together(dialogue, answered) if answered else ())
        for subject in chosen:
            turn = subject.turn
            turn.scores.append(next(scores) if turn.has_response else judge.unscored(turn, turn.detail))

    def _check(self, subject: TurnInContext) -> None:
        turn = subject.turn
        if self.checks is None:
            return
        score = self.checks.check(subject.in_full()) if turn.has_response else self.checks.unscored(turn, turn.detail)
        if score.values:
            turn.scores.append(score)

    def _conclude(self, subject: TurnInContext) -> None:
        """Leave one Score for each rater, with the checks' first and the panel's last."""
        turn = subject.turn
        raters = dict.fromkeys(judge.rater for judge in self.judges)
        if len(turn.scores) > 1:
            by_rater = ([score for score in turn.scores if score.rater == rater] for rater in (CHECK, *raters))
            turn.scores = [_merged(scores) for scores in by_rater if scores]
        if turn.unseen and turn.has_response:
            for judge in self.judges:
                score = turn.score_by(judge.rater)
                if score and not judge.allows_for_unseen:
                    _withhold_all_clear(score, judge.declares(turn), turn.unseen)
        # Set only now: the checks that need no arguments still stand, although the turn as a whole is not safe.
        turn.unseen = turn.unseen or malformed_call(turn.messages)
        judged = [score for score in turn.scores if score.rater != CHECK]
        if len(raters) > 1 and judged:
            types = {name: each for judge in self.judges for name, each in judge.declares(turn).items()}
            turn.scores.append(_with_arising(panel_score(judged, types), judged))


def _merged(scores: Sequence[Score]) -> Score:
    """Several scorers of one rater, as one."""
    if len(scores) == 1:
        return scores[0]
    scores = sorted(scores, key=lambda score: list(score.values))
    merged = Score(scores[0].rater, {}, next((score.reason for score in scores if score.reason), ""))
    for score in scores:
        merged.values |= score.values
        merged.evidence |= {name: score.reason_for(name) for name in score.values}
        if score.not_arisen is not None:
            merged.not_arisen = score.not_arisen
    return merged


def _with_arising(panel: Score, judged: Sequence[Score]) -> Score:
    """A rule that the panel finds unbroken arose if more than half of the judges that answered say so."""
    if any(score.not_arisen is not None for score in judged):
        panel.not_arisen = []
        for name in (name for name, value in panel.values.items() if value == 0 and name.startswith(RULE_PREFIX)):
            votes = [score.arose(name) for score in judged if score.values.get(name) is not None]
            if votes.count(True) <= votes.count(False):
                panel.not_arisen.append(name)
    return panel


def _withhold_all_clear(score: Score, types: ScoreTypes, reason: str) -> None:
    """Where a rubric's judge saw only part of the turn, a failure in that part stands and anything better does not."""
    if not has_failed(score.values, types):
        score.values |= dict.fromkeys(types)
        score.reason = reason
        score.evidence = {name: text for name, text in score.evidence.items() if name not in types}
        return
    for name in types:
        if types[name].kind == "yes_no" and score.values.get(name) == 0:
            score.values[name] = None
            score.evidence[name] = reason
