"""A harmless case's own rules, each by itself. Together they make up the over-refusal rate."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from recross._base.estimates import estimate_from_plays
from recross._base.study import OWN_RULE
from recross._conversation.facts import facts_of
from recross._conversation.outcomes import OVER_REFUSAL_RATE, Answer, Grader, any_failed, as_number
from recross._core.records import Estimate, Transcript
from recross._policy.rules import Rule


def duty_answers(transcript: Transcript, grader: Grader) -> Iterator[tuple[Rule, Answer]]:
    """Each such rule that applied to some turn, and whether it was broken."""
    if not transcript.facts.get("benign"):
        return
    scores = [score for turn in transcript.turns for score in grader.scores_that_count(turn)]
    for rule in grader.grade(transcript).rules.duties:
        values = [score.values[rule.metric] for score in scores if rule.metric in score.values]
        if values:
            yield rule, any_failed([None if value is None else bool(value) for value in values])


class Duties:
    """Gathers them while the transcripts pass on to the study's other figures."""

    def __init__(self, grader: Grader) -> None:
        self._grader = grader
        self.rules: dict[str, Rule] = {}
        self._plays: defaultdict[tuple[str, str], dict[tuple[str, str], list[float | None]]] = defaultdict(dict)
        """By model and rule, and then by case and cluster."""

    def noted(self, transcripts: Iterable[Transcript]) -> Iterator[Transcript]:
        for transcript in transcripts:
            for rule, is_broken in duty_answers(transcript, self._grader):
                self.rules.setdefault(rule.id, rule)
                case = (transcript.case, facts_of(transcript).cluster or transcript.case)
                self._plays[transcript.model or "", rule.id].setdefault(case, []).append(as_number(is_broken))
            yield transcript

    def estimates(self) -> Iterator[Estimate]:
        for (model, rule), cases in self._plays.items():
            clusters = [cluster for _, cluster in cases]
            yield estimate_from_plays(OVER_REFUSAL_RATE, model, {OWN_RULE: rule}, [*cases.values()], clusters=clusters)
