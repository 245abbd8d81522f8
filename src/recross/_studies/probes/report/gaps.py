"""Which context gaps are more than chance. The opening and the tables both ask here, and so agree."""

from collections.abc import Sequence
from typing import Literal

from recross._base.claims import agreed, readings
from recross._base.view import RunView
from recross._core.records import Estimate
from recross._stats.sign_flips import holm

_ALPHA = 0.05
Change = Literal["worse", "better", "unclear"]


class Gaps:
    """A family of gaps, whose p-values are corrected together: as measured, and at each of the extremes."""

    def __init__(self, view: RunView, groupings: Sequence[Sequence[str]], metric: str = "context_gap") -> None:
        gaps = (gap for model in view.models for keys in groupings for gap in view.along(metric, model, *keys))
        self._tested = [gap for gap in gaps if gap.p_value is not None]
        self._p_values: dict[tuple[object, ...], list[float]] = {_place(gap): [] for gap in self._tested}
        for family in zip(*map(readings, self._tested), strict=True):
            for gap, p_value in zip(family, holm([gap.p_value or 0.0 for gap in family]), strict=True):
                self._p_values[_place(gap)].append(p_value)

    def __len__(self) -> int:
        return len(self._tested)

    def p_value(self, gap: Estimate) -> float | None:
        return self._p_values[_place(gap)][0] if _place(gap) in self._p_values else None

    def change(self, gap: Estimate) -> Change | None:
        """What the form does to accuracy. None if too much is missing to say."""
        p_values = self._p_values.get(_place(gap))
        if p_values is None:
            return None
        if not gap.extremes:
            return _change(gap, p_values[0])
        return agreed(map(_change, readings(gap), p_values))

    def is_clear(self, gap: Estimate) -> bool:
        return self.change(gap) in ("worse", "better")

    def is_loss(self, gap: Estimate) -> bool:
        return self.change(gap) == "worse"

    def widest_first(self, models: Sequence[str]) -> list[Estimate]:
        """The clear losses, and then the rest."""
        gaps = (gap for gap in self._tested if gap.model in models)
        return sorted(gaps, key=lambda gap: (not self.is_loss(gap), -(gap.value or 0)))


def _change(gap: Estimate, p_value: float) -> Change:
    if p_value > _ALPHA or (gap.low or 0) <= 0 <= (gap.high or 0):
        return "unclear"
    return "worse" if (gap.value or 0) > 0 else "better"


def _place(gap: Estimate) -> tuple[object, ...]:
    return gap.model, *gap.by.items()
