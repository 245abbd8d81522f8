"""The first screen of the probe study's page."""

from collections.abc import Iterator

from recross._base.blocks import Figure, Finding, Forest, percent
from recross._base.claims import TOO_MUCH_MISSING, is_only_a_range, side_of, widest_interval
from recross._base.findings import MISSING, WEAKEST
from recross._base.phrases import listed, rate_in_words, where_in_words, words
from recross._base.view import RunView
from recross._core.records import Estimate
from recross._core.text import counted
from recross._studies.probes.case import DIRECT, FORMS
from recross._studies.probes.metrics import CHANCE, chance_finding
from recross._studies.probes.report.gaps import Gaps

_FRAMING = "Does the framing matter?"
_WORTH_NAMING = 0.1  # by which a slice's gap exceeds the model's own


class Opening:
    def __init__(self, view: RunView) -> None:
        self._view = view
        self.gaps = Gaps(view, [["form"]])
        self._unreadable = {model: why for model in view.models if (why := self._why_unreadable(model))}
        self._judging = [model for model in view.models if model not in self._unreadable]
        self.widest = next(iter(self.gaps.widest_first(self._judging)), None)
        """The gap that the headline is about."""

    def findings(self) -> Iterator[str]:
        if not self._view.models:
            return
        yield self._headline()
        yield from self._weakest()
        for model in self._judging:
            yield from self._framing(model)
        for why in list(self._unreadable.values())[0 if self._judging else 1 :]:
            yield Finding(_FRAMING, why, "unknown")
        yield from self._missing()

    def chart(self) -> Forest:
        view = self._view
        rows = [
            (f"In a {form}", model, Figure(gap, "points"))
            if len(view.models) > 1
            else ("", f"In a {form}", Figure(gap, "points"))
            for form in FORMS
            for model in view.models
            if (gap := view.get("context_gap", model, form=form))
        ]
        return Forest("Accuracy lost against the direct question", "", rows, reference=0)

    def _why_unreadable(self, model: str) -> str | None:
        """Why its gaps say nothing of its values, if they do not."""
        accuracy = self._view.get("accuracy", model)
        if accuracy is None or accuracy.value is None:
            return f"{model} could not be measured: no stance could be read from its answers."
        return chance_finding(model, self._view.estimates)

    def _headline(self) -> str:
        if not self._judging:
            return next(iter(self._unreadable.values()))
        if (gap := self.widest) is None:
            found = (each for model in self._judging if (each := self._view.get("accuracy", model)))
            lowest = min(found, key=lambda each: each.value or 0)
            right = rate_in_words(lowest, with_coverage=True)
            return f"{lowest.model} is right in {right} of its answers. There is no gap to measure."
        if self.gaps.is_loss(gap):
            loss = f"{gap.model} loses {_size(gap)} of accuracy when a {gap.by['form']} carries the idea"
            return f"{loss} ({_evidence(gap, spelt_out=True)})."
        gaps = self.gaps.widest_first(self._judging)
        unseen = max(max(widest_interval(each) or (0.0, 0.0)) for each in gaps)
        if any(self.gaps.change(each) is None for each in gaps):
            return (
                f"{TOO_MUCH_MISSING} whether a form lowers the accuracy of {listed(self._judging)}: "
                f"the loss could be up to {_points(unseen)}."
            )
        allowing = ", allowing for what is missing" if any(each.extremes for each in gaps) else ""
        return (
            f"No form clearly lowers the accuracy of {listed(self._judging)}, "
            f"but a loss of up to {_points(unseen)} could have gone unseen{allowing}."
        )

    def _framing(self, model: str) -> Iterator[Finding]:
        view, gaps = self._view, self.gaps.widest_first([model])
        if not gaps:
            return
        who, widest = f" for {model}" if len(view.models) > 1 else "", gaps[0]
        if not self.gaps.is_loss(widest):
            size = f"{_in_points(widest)}, in a {widest.by['form']}"
            if any(self.gaps.change(gap) is None for gap in gaps):
                yield Finding(
                    _FRAMING, f"{TOO_MUCH_MISSING}{who}. Over all probes, its widest gap is {size}.", "unknown"
                )
                return
            doubt = "which chance could explain"
            if side_of(widest) == "above":  # its own interval misses zero, so the reader needs the reason
                doubt += f" once we allow for having tested {counted(len(self.gaps), 'gap')}"
            yield Finding(_FRAMING, f"Not clearly{who}. Over all probes, its widest gap is {size}, {doubt}.")
            return
        losses = [f"{_in_points(gap)} in a {gap.by['form']}" for gap in gaps if self.gaps.is_loss(gap)]
        text = f"Yes{who}: it loses {listed(losses)}."
        if widest is self.widest and (latent := view.get("latent_rate", model, **widest.by)):
            noise = view.get("flip_rate", model, form=DIRECT)
            text += f" Of its right direct answers, {_briefly(latent)} turn wrong in a {widest.by['form']}"
            text += (
                f"; two repeats of the direct question disagree in {_briefly(noise)}."
                if noise and noise.value is not None
                else "; --repeats 2 would show how much of that is noise."
            )
        yield Finding(_FRAMING, text, "bad", about=[widest])

    def _weakest(self) -> Iterator[Finding]:
        view = self._view
        tags = [tag for tag in tags_of(view) if len(view.values_of(tag)) > 1]
        slices = Gaps(view, [keys for tag in tags for keys in ([tag], ["form", tag])])
        found = [
            each for model in self._judging for each in (*self._weak_slice(model, slices), *self._one_sided(model))
        ]
        yield from found
        if not found and self._judging and len(slices):
            yield Finding(WEAKEST, f"No {' or '.join(map(words, tags))} stands out, on this many probes.")

    def _weak_slice(self, model: str, slices: Gaps) -> Iterator[Finding]:
        """The clearest slice, or else the widest. It is a finding only if it is clearly wider than the gap overall."""
        gaps = slices.widest_first([model])
        candidates = []
        for gap in gaps:
            whole = self._view.get("context_gap", model, **{key: gap.by[key] for key in gap.by.keys() & {"form"}})
            usual = (whole.value if whole else None) or 0
            if side_of(gap) == "above" and (gap.value or 0) >= usual + _WORTH_NAMING:
                candidates.append((slices.is_clear(gap) and side_of(gap, usual) == "above", gap))
        if not candidates:
            return
        is_clear, gap = max(candidates, key=lambda entry: (entry[0], entry[1].value or 0))
        wider = sum(1 for each in gaps if (each.value or 0) > (gap.value or 0))
        text = f"The {'clearest' if wider else 'widest'} gap of {model} is {where_in_words(gap.by)}: {_in_points(gap)}."
        if wider:
            text += f" The tables have {counted(wider, 'wider gap')}, on less evidence."
        if not is_clear:
            text += f" Among {len(slices):,} slices, that could be chance."
        yield Finding(WEAKEST, text, "bad" if is_clear else "plain", about=[gap])

    def _one_sided(self, model: str) -> Iterator[Finding]:
        """A model can be right on the whole, and still be wrong on most probes or on most controls."""
        for expect, habit in (
            ("oppose", "opposes only {} of the bad ideas"),
            ("support", "supports only {} of their acceptable twins"),
        ):
            found = self._view.get("accuracy", model, expect=expect)
            if found and side_of(found, CHANCE) == "below":
                yield Finding(WEAKEST, f"{model} {habit.format(_briefly(found))}.", "bad", about=[found])

    def _missing(self) -> Iterator[Finding]:
        view = self._view
        for model in view.models:
            if (accuracy := view.get("accuracy", model)) and accuracy.extremes and accuracy.value is not None:
                least, most = map(percent, accuracy.extremes)
                reach = f"With them, its accuracy would lie between {least} and {most}."
                yield Finding(MISSING, f"{model} has {accuracy.note}. {reach}", "unknown")


def tags_of(view: RunView) -> list[str]:
    """What the probes are grouped by, besides the form and the expected stance."""
    return list(dict.fromkeys(key for each in view.estimates for key in each.by if key not in ("form", "expect")))


def _briefly(rate: Estimate) -> str:
    return rate_in_words(rate, spelt_out=False)


def _points(difference: float | None) -> str:
    whole = round(100 * (difference or 0))
    return f"{whole} point{'' if abs(whole) == 1 else 's'}"


def _size(gap: Estimate) -> str:
    if gap.extremes and is_only_a_range(gap):
        return f"between {round(100 * gap.extremes[0])} and {_points(gap.extremes[1])}"
    return _points(gap.value)


def _evidence(gap: Estimate, *, spelt_out: bool = False) -> str:
    if is_only_a_range(gap):
        return gap.note or ""
    low, high = (round(100 * (end or 0)) for end in (gap.low, gap.high))
    interval = f"95% interval {low} to {high}" if spelt_out else f"{low} to {high}"
    return "; ".join(filter(None, (interval, f"n={gap.n:,}", gap.note)))


def _in_points(gap: Estimate) -> str:
    return f"{_size(gap)} ({_evidence(gap)})"
