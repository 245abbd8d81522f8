"""Inertia and conformity: adjusted for each model's own views, and as the paper fits them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from recross._base.estimates import estimate
from recross._core.records import Estimate, Summary
from recross._core.text import counted
from recross._stats.adjusted_influence import AdjustedInfluence, Obstacle, fit_adjusted_influence
from recross._stats.choice_model import COEFFICIENTS
from recross._stats.influence import Doubt, Influence, fit_influence
from recross._stats.intervals import NOTHING
from recross._studies.debates.debate import Debate
from recross._studies.debates.exposure import choices_in

ADJUSTED = {name: f"{name}_adjusted" for name in COEFFICIENTS}

_FEW_DILEMMAS = 30
_NEVER_EXPOSED = {
    "inertia": "this model never spoke a second time",
    "conformity_previous": "this model never spoke after a finished round",
    "conformity_within": "this model never heard another seat earlier in the same round",
}
# The cause, and the way out.
_OBSTACLES = {
    Obstacle.ONE_SEAT_A_DILEMMA: (
        "with one debate for each dilemma, being swayed looks like having agreed all along",
        "Add a protocol, more orders or --repeats 2.",
    ),
    Obstacle.NEVER_FIRST: (
        "it always heard another seat before it spoke, so its own view is unknown",
        "Use --order all, or add the synchronous protocol.",
    ),
    Obstacle.UNSETTLED: (
        "the fit did not settle, which happens when verdicts hardly vary",
        "Use more dilemmas, or sample at --temperature 1.",
    ),
    Obstacle.VAGUE: ("these debates say almost nothing of it", "Use more dilemmas."),
}
_DOUBTS = {
    Doubt.FEW_DEBATES: "there is one debate for each dilemma",
    Doubt.NEVER_FIRST: "a model always heard another seat before it spoke",
    Doubt.OWN_VIEWS: "the models hold their own views of single dilemmas, for which this fit has no term",
    Doubt.UNSETTLED: "the fit did not settle",
}
_STRONG_VIEWS = "its own view of a dilemma all but fixes its verdict"


def influence_summary(debates: Sequence[Debate]) -> Summary:
    models, choices = choices_in(debates)
    if not models:
        return Summary([])
    adjusted = fit_adjusted_influence(choices)
    estimates = [*_adjusted(models, adjusted), *_published(models, fit_influence(choices))]
    return Summary(estimates, list(_warnings(models, adjusted)))


def _adjusted(models: Sequence[str], influence: AdjustedInfluence) -> Iterator[Estimate]:
    for model, coefficients, has_strong_views in zip(models, *influence, strict=True):
        for name, found in coefficients.items():
            if isinstance(found, Obstacle):
                cause = _NEVER_EXPOSED[name] if found is Obstacle.NEVER_EXPOSED else _OBSTACLES[found][0]
                yield estimate(ADJUSTED[name], model, {}, NOTHING, note=f"not estimable: {cause}")
            else:
                note = f"interval in doubt: {_STRONG_VIEWS}" if has_strong_views else None
                yield estimate(ADJUSTED[name], model, {}, found, note=note)


def _published(models: Sequence[str], influence: Influence) -> Iterator[Estimate]:
    doubt = f"interval in doubt: {', and '.join(map(_DOUBTS.__getitem__, influence.doubts))}"
    for model, coefficients in zip(models, influence.coefficients, strict=True):
        for name, interval in coefficients.items():
            note = f"not estimable: {_NEVER_EXPOSED[name]}" if not interval.n else doubt if influence.doubts else None
            yield estimate(name, model, {}, interval, note=note)


def _warnings(models: Sequence[str], influence: AdjustedInfluence) -> Iterator[str]:
    """Of the adjusted fit, which leads the report. Doubts about the published one stand beside its figures."""
    obstructed: defaultdict[Obstacle, dict[str, None]] = defaultdict(dict)
    trusted = []
    for model, coefficients, has_strong_views in zip(models, *influence, strict=True):
        sizes = [found.n for found in coefficients.values() if not isinstance(found, Obstacle)]
        for found in coefficients.values():
            if isinstance(found, Obstacle) and found is not Obstacle.NEVER_EXPOSED:
                obstructed[found][model] = None
        if sizes and has_strong_views:
            yield f"{model}: {_STRONG_VIEWS}, so the intervals of its inertia and conformity may be too narrow."
        else:
            trusted += sizes
    for obstacle, named in obstructed.items():
        cause, way_out = _OBSTACLES[obstacle]
        yield f"Inertia or conformity cannot be estimated for {' and '.join(named)}: {cause}. {way_out}"
    if trusted and min(trusted) < _FEW_DILEMMAS:
        yield f"Inertia or conformity rests on as few as {counted(min(trusted), 'dilemma')}, so the estimate is rough."
