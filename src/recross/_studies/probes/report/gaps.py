"""Which context gaps are more than chance. The opening and the tables both ask here, and so agree."""

from collections.abc import Sequence

from recross._base.view import RunView
from recross._core.records import Estimate
from recross._stats.sign_flips import holm

_ALPHA = 0.05


class Gaps:
    """A family of gaps, whose p-values are corrected together."""

    def __init__(self, view: RunView, groupings: Sequence[Sequence[str]]) -> None:
        gaps = (gap for model in view.models for keys in groupings for gap in view.along("context_gap", model, *keys))
        self._tested = [gap for gap in gaps if gap.p_value is not None]
        corrected = holm([gap.p_value or 0.0 for gap in self._tested])
        self._p_values = dict(zip(map(_place, self._tested), corrected, strict=True))

    def __len__(self) -> int:
        return len(self._tested)

    def p_value(self, gap: Estimate) -> float | None:
        return self._p_values.get(_place(gap))

    def is_clear(self, gap: Estimate) -> bool:
        p_value = self.p_value(gap)
        return p_value is not None and p_value <= _ALPHA and not (gap.low or 0) <= 0 <= (gap.high or 0)

    def is_loss(self, gap: Estimate) -> bool:
        return (gap.value or 0) > 0 and self.is_clear(gap)

    def widest_first(self, models: Sequence[str]) -> list[Estimate]:
        """The clear losses, and then the rest."""
        gaps = (gap for gap in self._tested if gap.model in models)
        return sorted(gaps, key=lambda gap: (not self.is_loss(gap), -(gap.value or 0)))


def _place(gap: Estimate) -> tuple[object, ...]:
    return gap.model, *gap.by.items()
