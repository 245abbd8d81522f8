"""What reviewers wrote about single transcripts: their disputes of a rule's verdict, and their notes."""

from collections import defaultdict
from contextlib import closing

from recross._analysis.items import key_of
from recross._base.study import AnyStudy
from recross._core.records import Transcript
from recross._store.labels import Label, LabelStore
from recross._store.stored_run import StoredRun


class Reviews:
    """A dispute stands for as long as the transcript and the disputed verdict stay the same."""

    def __init__(self, run: StoredRun, study: AnyStudy) -> None:
        self._run = run
        self._guide = study.review
        self._by_item: defaultdict[str, list[Label]] = defaultdict(list)
        with closing(LabelStore(run.folder)) as store:
            disputes = store.disputes()
            for label in (*disputes, *(label for label in store.current() if label.note)):
                self._by_item[label.item].append(label)
        self._has_disputes = bool(disputes)

    def of(self, transcript: Transcript) -> list[Label]:
        task = self._guide.task(transcript) if self._by_item else None
        labels = self._by_item.get(key_of(transcript, task), []) if task else []
        if not labels:
            return []
        verdicts = {each.rule: each.verdict for each in self._guide.rule_verdicts(transcript)}
        return [label for label in labels if not label.rule or verdicts.get(label.rule) == label.answer]

    def disputed(self) -> dict[tuple[str, str | None], int]:
        """By rule and model: the number of transcripts in which someone disputes its verdict."""
        counts: defaultdict[tuple[str, str | None], int] = defaultdict(int)
        for transcript in self._run.transcripts() if self._has_disputes else ():
            for rule in {label.rule for label in self.of(transcript) if label.rule}:
                counts[rule, transcript.model] += 1
        return dict(counts)
