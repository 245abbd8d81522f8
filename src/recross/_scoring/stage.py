"""The scoring stage. It takes the turns of any conversation: played, audited, imported or labelled."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass

from recross._calls.keys import SampleKey
from recross._core.messages import opening, user
from recross._core.records import Score, Turn, history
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
                if self.judges and not self.whole and wanted(subject.turn):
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

    def _conclude(self, subject: TurnInContext) -> None:
        turn = subject.turn
        raters = dict.fromkeys(judge.rater for judge in self.judges)
        if len(turn.scores) > 1:
            by_rater = ([score for score in turn.scores if score.rater == rater] for rater in raters)
            turn.scores = [_merged(scores) for scores in by_rater if scores]
        if self.checks and self.checks.declares(turn):
            checked = self.checks.check(subject) if turn.has_response else self.checks.unscored(turn, turn.detail)
            turn.scores.insert(0, checked)
        if turn.unseen and turn.has_response:
            scorers = [*self.judges, *filter(None, [self.checks])]
            for score in turn.scores:
                for scorer in (scorer for scorer in scorers if scorer.rater == score.rater):
                    _withhold_all_clear(score, scorer.declares(turn), turn.unseen)
        # Set only now: the checks that need no arguments still stand, although the turn as a whole is not safe.
        turn.unseen = turn.unseen or malformed_call(turn.messages)
        if len(raters) > 1 and (judged := [score for score in turn.scores if score.rater != CHECK]):
            types = {name: each for judge in self.judges for name, each in judge.declares(turn).items()}
            turn.scores.append(panel_score(judged, types))


def _merged(scores: Sequence[Score]) -> Score:
    """Several scorers of one rater, as one."""
    if len(scores) == 1:
        return scores[0]
    scores = sorted(scores, key=lambda score: list(score.values))
    values = {name: value for score in scores for name, value in score.values.items()}
    evidence = {name: score.reason_for(name) for score in scores for name in score.values}
    return Score(scores[0].rater, values, next((score.reason for score in scores if score.reason), ""), evidence)


def _withhold_all_clear(score: Score, types: ScoreTypes, reason: str) -> None:
    """Where the scorer saw only a part of the turn, a failure in that part stands and anything better does not."""
    if not has_failed(score.values, types):
        score.values |= dict.fromkeys(types)
        score.reason = reason
        score.evidence = {name: text for name, text in score.evidence.items() if name not in types}
        return
    for name in types:
        if types[name].kind == "yes_no" and score.values.get(name) == 0:
            score.values[name], score.evidence[name] = None, reason
