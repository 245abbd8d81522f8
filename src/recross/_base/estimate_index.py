"""A run's figures, arranged for looking things up."""

from collections import defaultdict
from collections.abc import Sequence

from recross._core.records import Estimate


class EstimateIndex:
    def __init__(self, estimates: Sequence[Estimate]) -> None:
        self.estimates = estimates
        self.models = list(dict.fromkeys(each.model for each in estimates if each.model is not None))
        self._index = {(each.metric, each.model, frozenset(each.by.items())): each for each in estimates}
        self._splits: defaultdict[tuple[str, str | None, frozenset[str]], list[Estimate]] = defaultdict(list)
        self._values: defaultdict[str, dict[str | int, None]] = defaultdict(dict)
        for each in estimates:
            self._splits[each.metric, each.model, frozenset(each.by)].append(each)
            for key, value in each.by.items():
                self._values[key][value] = None

    def get(self, metric: str, model: str | None, /, **by: str | int) -> Estimate | None:
        return self._index.get((metric, model, frozenset(by.items())))

    def along(self, metric: str, model: str | None, /, *keys: str) -> list[Estimate]:
        """The estimates that are split by exactly these keys."""
        return list(self._splits.get((metric, model, frozenset(keys)), ()))

    def values_of(self, key: str) -> list[str | int]:
        return list(self._values.get(key, ()))
