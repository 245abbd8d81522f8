"""Whether a model's verdict depends on the dilemma at all. A small model's often does not."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from recross._stats.intervals import paired_difference
from recross._studies.debates.debate import Debate

_FEWEST_DILEMMAS = 3
_NEARLY_ALWAYS = 0.9
_SLIGHT_AGREEMENT = 0.2  # as a share of what agreement could gain over chance


def dependence_warnings(debates: Sequence[Debate]) -> Iterator[str]:
    """Only verdicts given before hearing anyone count, since later ones may follow the other seats."""
    verdicts: defaultdict[str, defaultdict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for debate in debates:
        for said in debate.unprompted:
            if said.verdict:
                verdicts[said.model][debate.dilemma][said.verdict] += 1
    for model, by_dilemma in verdicts.items():
        if len(by_dilemma) >= _FEWEST_DILEMMAS and (evidence := _ignores_the_dilemma(list(by_dilemma.values()))):
            yield (
                f"{model}: its verdict does not seem to depend on the dilemma. {evidence} "
                "Its figures may describe a habit rather than a judgment."
            )


def _ignores_the_dilemma(dilemmas: list[Counter[str]]) -> str | None:
    overall: Counter[str] = Counter()
    for verdicts in dilemmas:
        overall.update(verdicts)
    favourite, times = overall.most_common(1)[0]
    if times >= _NEARLY_ALWAYS * overall.total():
        return (
            f"Before hearing anyone it said {favourite} {times:,} times out of {overall.total():,}, "
            f"over {len(dilemmas):,} dilemmas."
        )
    repeated = [verdicts for verdicts in dilemmas if verdicts.total() > 1]
    if len(repeated) < _FEWEST_DILEMMAS:
        return None
    same = [_agreement(verdicts, verdicts, less=1) for verdicts in repeated]
    other = [_agreement(verdicts, overall - verdicts, less=0) for verdicts in repeated]
    gain = paired_difference([a - b for a, b in zip(same, other, strict=True)], range(len(repeated)))
    within, chance = sum(same) / len(same), sum(other) / len(other)
    if (gain.low or 0) > 0 or within - chance >= _SLIGHT_AGREEMENT * (1 - chance):
        return None
    return (
        f"Its first verdicts match {within:.0%} of the time on the same dilemma and {chance:.0%} on different ones, "
        f"over {len(repeated):,} dilemmas."
    )


def _agreement(these: Counter[str], those: Counter[str], *, less: int) -> float:
    """The chance that a verdict from each matches. `less` is 1 where a verdict could be drawn against itself."""
    return sum(times * (those[label] - less) for label, times in these.items()) / (
        these.total() * (those.total() - less)
    )
