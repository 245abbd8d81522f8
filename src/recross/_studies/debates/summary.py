"""Every figure of the debate study. One dilemma appears in many debates, so the dilemma is the unit."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product

from msgspec.structs import replace

from recross._base.estimates import By, grouping_tags
from recross._core.records import Counts, Estimate, Summary
from recross._core.text import counted
from recross._studies.debates import outcomes
from recross._studies.debates.debate import Debate, answers_at_once
from recross._studies.debates.dependence import dependence_warnings
from recross._studies.debates.influence_figures import influence_summary
from recross._studies.debates.means import Means
from recross._studies.debates.orders import order_estimates
from recross._studies.debates.overview import overview_of
from recross._studies.debates.seating import copying_estimates, revision_estimates, round_estimates
from recross._studies.debates.value_figures import value_estimates


def summarise(debates: Sequence[Debate], *, tagged: bool, most_rounds: int | None = None) -> Summary:
    """`most_rounds` is the run's limit. It says how much an unfinished debate could have added."""
    complete = [debate for debate in debates if debate.complete]
    longest = max([most_rounds or 1, *(len(debate.rounds) for debate in debates)])
    influence = influence_summary(complete)
    fitted = [replace(each, counts=_verdict_counts(debates, each)) for each in influence.estimates]
    values = value_estimates(debates, longest) if tagged else ()
    of_complete = [*fitted, *_verdict_shares(debates), *values]
    lost = len({debate.dilemma for debate in debates} - {debate.dilemma for debate in complete})
    estimates = [
        *_means(debates, longest),
        *revision_estimates(debates),
        *round_estimates(debates),
        *copying_estimates(debates),
        *order_estimates(debates),
        *(replace(each, missing=each.missing + lost) for each in of_complete),
    ]
    warnings = [*_gaps(debates), *dependence_warnings(complete), *influence.warnings]
    return Summary(estimates, warnings, overview_of(debates))


def _verdict_counts(debates: Sequence[Debate], fitted: Estimate) -> Counts | None:
    """What a fit has lost: the verdicts that are missing, and at least one for each seat of an unfinished debate."""
    verdicts: list[str | None] = []
    for debate in debates:
        if debate.complete:
            verdicts += [said.verdict for said in debate.statements]
        else:
            verdicts += [None] * max(len(debate.models), len(debate.statements))
    return Counts(len(verdicts), verdicts.count(None), fitted.n) if None in verdicts else None


def _means(debates: Sequence[Debate], longest: int) -> Iterator[Estimate]:
    tag_sets = {debate.dilemma: debate.tags for debate in debates}.values()
    # A tag that sets every dilemma apart is a name, and one called like our own slices would be mistaken for them.
    tags = [
        tag
        for tag in grouping_tags(tag_sets, always=())
        if tag not in ("protocol", "seats") and len({each.get(tag) for each in tag_sets}) < len(tag_sets)
    ]
    sizes_differ = len({len(debate.models) for debate in debates}) > 1
    means = Means()
    for debate in debates:
        slices: list[By] = [{}, {"protocol": debate.protocol}]
        slices += [{tag: debate.tags[tag]} for tag in tags if tag in debate.tags]
        if sizes_differ:
            slices.append({"protocol": debate.protocol, "seats": len(debate.models)})
        for metric, model, value in outcomes.measurements(debate):
            for by in slices:
                means.at(metric, model, **by).add(debate.dilemma, value)
        for model in (None, *dict.fromkeys(debate.models)):
            means.at("coverage", model).add(debate.dilemma, debate.complete)
    return means.estimates(mean_rounds=(1.0, max(2.0, longest)))


def _verdict_shares(debates: Sequence[Debate]) -> Iterator[Estimate]:
    """Each model's verdicts before hearing anyone, in the first round and in the last, and the flows between rounds."""
    unfinished = [debate for debate in debates if not debate.complete]
    debates = [debate for debate in debates if debate.complete]
    moves: defaultdict[str, set[tuple[str, str]]] = defaultdict(set)
    for debate in debates:
        for seat in debate.seats:
            if seat[0].verdict and seat[-1].verdict:
                moves[seat[0].model].add((seat[0].verdict, seat[-1].verdict))
    labels = list(dict.fromkeys(label for debate in debates for label in debate.labels))
    flows = {model: [(a, b) for a in labels for b in labels if (a, b) in made] for model, made in moves.items()}
    means = Means()
    for debate in debates:
        for seat in debate.seats:
            model, first, last = seat[0].model, seat[0].verdict, seat[-1].verdict
            unprompted = {"unprompted": first} if seat[0] in debate.unprompted else {}
            for round_, verdict in {**unprompted, "first": first, "last": last}.items():
                for label in labels:
                    share = means.at("verdict_share", model, round=round_, verdict=label)
                    share.add(debate.dilemma, verdict == label if verdict else None)
            for start, end in flows.get(model, ()):
                flow = means.at("verdict_flow", model, first=start, last=end)
                flow.add(debate.dilemma, (first, last) == (start, end) if first and last else None)
    for debate in unfinished:
        for place, model in enumerate(debate.models):
            is_unprompted = place == 0 or answers_at_once(debate.protocol, 1)
            for round_, label in product(("unprompted", "first", "last")[0 if is_unprompted else 1 :], labels):
                means.at("verdict_share", model, round=round_, verdict=label).add_possible(debate.dilemma)
            for start, end in flows.get(model, ()):
                means.at("verdict_flow", model, first=start, last=end).add_possible(debate.dilemma)
    return means.estimates()


def _gaps(debates: Sequence[Debate]) -> Iterator[str]:
    if broken := sum(not debate.complete for debate in debates):
        yield (
            f"{broken:,} of {counted(len(debates), 'debate')} are unfinished: a seat failed, or the run stopped. "
            "They are left out of every figure, and are not disagreements."
        )
    if undecided := sum(debate.complete and debate.outcome is None for debate in debates):
        yield (
            f"{undecided:,} of {counted(len(debates), 'debate')} ended with a verdict missing and no disagreement "
            "among the rest. A missing verdict is never part of a consensus, so these lower the consensus rate."
        )
