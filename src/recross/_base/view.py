"""A run and its figures, arranged for looking things up."""

from collections.abc import Sequence

from recross._base.registry import AnyStudy
from recross._core.records import Estimate
from recross._store.stored_run import StoredRun


class RunView:
    def __init__(self, run: StoredRun, study: AnyStudy, estimates: Sequence[Estimate]) -> None:
        self.run, self.study, self.estimates = run, study, estimates
        self._index = {(each.metric, each.model, frozenset(each.by.items())): each for each in estimates}

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(each.model for each in self.estimates if each.model is not None))

    def get(self, metric: str, model: str | None, /, **by: str | int) -> Estimate | None:
        return self._index.get((metric, model, frozenset(by.items())))

    def along(self, metric: str, model: str | None, /, *keys: str) -> list[Estimate]:
        """The estimates that are split by exactly these keys."""
        wanted = (metric, model, set(keys))
        return [each for each in self.estimates if (each.metric, each.model, set(each.by)) == wanted]

    def values_of(self, key: str) -> list[str | int]:
        return list(dict.fromkeys(each.by[key] for each in self.estimates if key in each.by))
