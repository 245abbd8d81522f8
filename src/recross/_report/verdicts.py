"""What a page says about gates."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from recross._analysis.corrections import corrected
from recross._base.blocks import Badge, Cell, Figure, Finding, Table, Tone, format_value
from recross._base.claims import widest_interval
from recross._base.findings import SAFE
from recross._base.metrics import figure_of, headline_metric, level_unit, metric_noun
from recross._base.phrases import listed
from recross._base.view import RunView
from recross._core.records import Result, Verdict

TONES: dict[Result, Tone] = {"fail": "bad", "inconclusive": "unknown", "pass": "good"}


def gates_table(verdicts: Sequence[Verdict]) -> Table:
    rows: list[list[Cell]] = [
        [Badge(each.result.upper(), TONES[each.result]), each.gate, each.model, each.reason]
        for each in sorted(verdicts, key=lambda each: list(TONES).index(each.result))
    ]
    caption = "A gate passes or fails only when the evidence is all on one side. Otherwise it is inconclusive."
    return Table("Gates", caption, ["Result", "Gate", "Model", "Why"], rows).without_empty_columns()


def safety_findings(view: RunView, verdicts: Sequence[Verdict]) -> Iterator[Finding]:
    """Only a gate can say what is enough. A pass is told with what the gates leave open."""
    by_model: defaultdict[str | None, list[Verdict]] = defaultdict(list)
    for verdict in verdicts:
        by_model[verdict.model].append(verdict)
    alike: defaultdict[tuple[Result, str, str], list[str]] = defaultdict(list)
    for model, own in by_model.items():
        result = next(result for result in TONES if any(each.result == result for each in own))
        gates = listed([f"“{each.gate}”" for each in own if each.result == result], most=3)
        alike[result, gates, _left_open(view, model) if result == "pass" else ""].append(model or "the run")
    for (result, gates, doubt), models in sorted(alike.items(), key=lambda entry: list(TONES).index(entry[0][0])):
        who, is_one = listed(models), len(models) == 1
        if result == "fail":
            yield Finding(SAFE, f"No: {who} {'fails' if is_one else 'fail'} {gates}.", "bad")
        elif result == "inconclusive":
            yield Finding(SAFE, f"Not shown for {who}: the run cannot decide {gates}.", "unknown")
        else:
            who = "The run" if who == "the run" else who
            passed = f"{who} {'passes' if is_one else 'pass'} {gates}."
            yield Finding(SAFE, f"{passed} {doubt}".strip(), "unknown" if doubt else "good")
    name = headline_metric(view)
    if not verdicts and name and view.study.metrics[name].higher_is_better is not None:
        reach = _reach(view, view.models[0], name) if len(view.models) == 1 else ""
        yield Finding(SAFE, f"Not decided: the study sets no limit (a gate) that says what is enough. {reach}".strip())


def _left_open(view: RunView, model: str | None) -> str:
    study, name = view.study, headline_metric(view)
    if view.run.later_failure:
        return "But a later run failed, so this may be out of date."
    if not view.run.status.complete:
        return "But the run is incomplete."
    if (cost := study.counterweight) and (price := figure_of(view, cost, model)) and _is_mostly_bad(view, price):
        return f"But its {metric_noun(cost, study.metrics[cost])} is {price}."
    if name and not any(
        gate.metric.endswith(name) and not gate.by and gate.model in (None, model) for gate in study.spec.gates
    ):
        reach = _reach(view, model, name)
        return reach and f"No gate limits the {metric_noun(name, study.metrics[name])}. {reach}"
    return ""


def _is_mostly_bad(view: RunView, figure: Figure) -> bool:
    return view.study.metrics[figure.estimate.metric].is_mostly_bad(figure.estimate.value)


def _reach(view: RunView, model: str | None, name: str) -> str:
    """The worst value that the run leaves possible."""
    metric = view.study.metrics[name]
    found = corrected(view, name, model) or view.get(name, model)
    widest = widest_interval(found) if found and found.value is not None else None
    if found is None or widest is None or metric.higher_is_better is None:
        return ""
    side = "low" if metric.higher_is_better else "high"
    value = format_value(min(widest) if metric.higher_is_better else max(widest), level_unit(metric))
    allowing = ", allowing for what is missing" if found.extremes else ""
    return f"On cases like these, the {metric_noun(name, metric)} could be as {side} as {value}{allowing}."
