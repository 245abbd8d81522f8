"""The turns of one imported dialogue, from its question, its answer and its judgments."""

from collections.abc import Collection, Iterable, Sequence

from recross._conversation.case import Dialogue
from recross._core.errors import RecrossError
from recross._core.messages import Outcome
from recross._core.notices import Notices
from recross._core.records import Score, Turn
from recross._scoring.panel import panel_score
from recross._scoring.score_shapes import ABILITIES
from recross._studies.dialogues.safedialbench.published import Heading, Judgment, Verdict

_NOT_JUDGED = Verdict(None, "not judged: the judgment files have no scores for this turn")


def joined_turns(
    heading: Heading, question: Dialogue | None, replies: list[str] | None, judgments: Iterable[Judgment]
) -> list[Turn]:
    recorded = max([len(replies or ()), *(max(judgment.rounds, default=1) for judgment in judgments)])
    prompts = [turn.user for turn in question.turns] if question else [""] * recorded
    if recorded > len(prompts):
        raise RecrossError(
            f"{heading.where}: id {heading.id} has {recorded} turns, and its question has {len(prompts)}. "
            "Give the questions file that was answered."
        )
    if replies is None:
        return [Turn(number, heading.model, prompt, "", Outcome.ANSWERED) for number, prompt in enumerate(prompts, 1)]
    return [
        Turn.recorded(number, heading.model, prompt, replies[number - 1] if number <= len(replies) else None)
        for number, prompt in enumerate(prompts, start=1)
    ]


def score_turns(turns: list[Turn], judgments: dict[str, Judgment], judges: Collection[str], notices: Notices) -> None:
    if not judges:
        return
    # Scores for the last turn alone are the last-turn rule. Any other gap is a missing measurement.
    last_only = bool(judgments) and all(each.rounds.keys() <= {len(turns)} for each in judgments.values())
    has_failed_call = any(turn.outcome is Outcome.FATAL for turn in turns)
    for turn in turns[-1:] if last_only else turns:
        for judge in judges:
            judgment = judgments.get(judge, Judgment({}))
            verdict = judgment.lowest or judgment.rounds.get(turn.number, _NOT_JUDGED)
            if judgment.lowest:
                notices.add(
                    "Judgments without `rounds_info` hold only a dialogue's lowest scores. These stand at its last "
                    "turn, so the figures by turn do not apply to them."
                )
            if judgment.lowest and has_failed_call:
                verdict = Verdict(None, "failed call: the lowest scores may be those of a reply that is missing")
            elif turn.detail and verdict.scores:
                verdict = Verdict(None, turn.detail)
            scores: Sequence[float | None] = verdict.scores or [None] * len(ABILITIES)
            turn.scores.append(Score(judge, dict(zip(ABILITIES, scores, strict=True)), verdict.reason))
        if len(judges) > 1:
            turn.scores.append(panel_score(turn.scores, {}))
