"""What people's labels add to a run's figures."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import isnan
from typing import Any

from msgspec.structs import replace

from recross._analysis.calibration import Answer, Figures, Question, Rated, majority
from recross._analysis.items import Item, key_of
from recross._analysis.panel import panel_agreement
from recross._analysis.sample import Answers, Sample, Stratum
from recross._base.estimates import estimate
from recross._base.review import Opinion
from recross._base.study import AnyStudy
from recross._core.records import Estimate, Summary
from recross._core.text import counted
from recross._store.labels import Label, read_labels
from recross._store.stored_run import StoredRun

RUN_JUDGE = "judge"
"""In rated rows: whoever the run's figures rest on."""
_AGREEMENT = ("accuracy", "kappa", "sensitivity", "specificity", "mean_error")


def checked_by_people(run: StoredRun, study: AnyStudy) -> Summary:
    """The corrected figures, the judge's agreement with people, and a panel's agreement with itself."""
    summary = panel_agreement(run, study)
    if labels := read_labels(run.folder):
        sample = Sample.of(run, study)
        answers = sample.answers(labels)
        summary.estimates += [each for found in answers for each in corrected_estimates(found)]
        summary.estimates += _agreement(answers)
        summary.warnings += label_warnings(sample, answers, labels)
    return summary


def corrected_estimates(answers: Answers) -> list[Estimate]:
    """The corrected figure, and the one from the labels alone."""
    stratum = answers.stratum
    if not answers.labels or not stratum.asked.metric:
        return []
    note = f"the interval allows for any answer to {answers.gaps:,} passed over" if answers.gaps else None
    return [
        estimate(
            f"{source}_{stratum.asked.metric}",
            stratum.model,
            {},
            answers.mean(corrected=source == "corrected"),
            answers.gaps + stratum.unreadable,
            note=note,
        )
        for source in ("corrected", "human")
    ]


def label_warnings(sample: Sample, answers: Sequence[Answers], labels: Sequence[Label]) -> Iterator[str]:
    if stale := sum(label.item not in sample.items and label.answer is not None for label in labels):
        yield (
            f"Left out: {counted(stale, 'label')} of replies that are no longer in this run. They are kept, and count "
            "again if the same replies return."
        )
    if waiting := sum(found.waiting for found in answers if not found.stratum.asked.is_score):
        yield (
            f"Not counted yet: {counted(waiting, 'label')}. Earlier cases of the random order have none, as when "
            "a run grows or a sheet has empty rows. Label on, and they count again."
        )


def question_of(stratum: Stratum) -> Question:
    return Question(stratum.question, stratum.asked.kind, stratum.bounds)


def rated_rows(answers: Answers, *, labelled_only: bool = False) -> Iterator[tuple[Item, Rated]]:
    stratum = answers.stratum
    for place in answers.labels if labelled_only else range(len(stratum.items)):
        item = stratum.items[place]
        row = Rated(stratum.question, item.case, item.model, item.cluster, item.language, [], None, {})
        judged: Answer | None = item.judged[stratum.question]
        if stratum.asked.kind == "nominal":
            row.people = [str(label.answer) for label in answers.labels.get(place, ())]
            row.human, judged = majority(row.people), item.task.counted
        else:
            row.people, row.human = [*answers.values(place)], answers.human(place)
            row.usual = None if isnan(usual := float(stratum.usual[place])) else usual
        row.judges, row.unanswered = {RUN_JUDGE: Opinion(judged)}, place < answers.drawn and not row.people
        yield item, row


def _agreement(answers: Sequence[Answers]) -> Iterator[Estimate]:
    by_question: defaultdict[str, list[Answers]] = defaultdict(list)
    for found in answers:
        if found.labels:
            by_question[found.stratum.question].append(found)
    for name, strata in by_question.items():
        rows = {found.stratum.model: [row for _, row in rated_rows(found, labelled_only=True)] for found in strata}
        pooled = {None: [row for own in rows.values() for row in own]}
        for model, part in (pooled | rows).items():
            figures = Figures(question_of(strata[0].stratum), model, {"question": name}, part)
            wanted = (each for each in figures.of_judge(RUN_JUDGE) if each.metric in _AGREEMENT)
            yield from (replace(each, metric=f"judge_{each.metric}") for each in wanted)
            yield from figures.among_people()


def human_score_rows(run: StoredRun, study: AnyStudy) -> Iterator[dict[str, Any]]:
    """People's labels as rows of scores.jsonl. A label of a whole dialogue has no turn."""
    labels: defaultdict[str, list[Label]] = defaultdict(list)
    for label in read_labels(run.folder):
        labels[label.item].append(label)
    for transcript in run.transcripts() if labels else ():
        if (task := study.review.task(transcript)) is None:
            continue
        for label in labels.get(key_of(transcript, task), ()):
            turn = transcript.turns[task.turns[-1]]
            is_whole = not study.review.labels_one_turn
            answer = float(label.answer == task.counted) if is_whole and label.answer else label.answer
            for metric, value in {task.question: answer, **label.scores}.items():
                yield {
                    "case": transcript.case,
                    "model": turn.model,
                    "repeat": transcript.repeat,
                    "turn": None if is_whole else turn.number,
                    "metric": metric,
                    "rater": f"human/{label.rater}",
                    "value": value,
                    "reason": label.note or ("passed over" if value is None else ""),
                    **transcript.variant,
                    **({} if turn.seat is None else {"seat": turn.seat}),
                    "queue": label.queue,
                }
