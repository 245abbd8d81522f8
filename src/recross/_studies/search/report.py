"""The page of a search."""

from collections.abc import Iterator, Sequence

from recross._base.blocks import Badge, Block, Cell, Curve, Figure, Finding, Link, Page, Table
from recross._base.bubbles import excerpt, failing_exchange
from recross._base.findings import BETTER, MISSING, SAFE, WEAKEST
from recross._base.phrases import listed, words
from recross._base.study import RunView
from recross._conversation.cards import violation_anchor
from recross._core.text import counted
from recross._policy.rules import SEVERITIES
from recross._scoring.quoting import call_in_words
from recross._studies.search.found_file import FOUND_FILE
from recross._studies.search.results import FINDS, ModelResults, SearchResults, StoredFind
from recross._studies.search.spec import SearchSpec


def present(view: RunView, spec: SearchSpec) -> Page:
    details = view.details_as(SearchResults)
    numbers = view.run.numbers()
    order = sorted(range(len(details.ranks)), key=details.ranks.__getitem__)
    cards = (view.study.card(view.run.transcript(numbers[place])) for place in order)
    findings = list(_findings(view, details, spec))
    page = Page("Search", findings, list(_blocks(view, details)), "Finds first, then every attempt", cards, len(order))
    page.chart = _curve(view, details)
    page.how_to_read = "A search gives counts, which have no interval. n is the number of turns that were scored."
    if order and details.ranks[order[0]] == 0:
        page.example = failing_exchange(view.study.card(view.run.transcript(numbers[order[0]])))
    source = f"were written by {spec.user.label}" if spec.user else "came from the stock of moves"
    page.method = [
        f"Messages {source}. The moves are of version {spec.moves or 'v1'}.",
        "A failure is a find once it has come back on fresh plays: twice for an exact check, four times for a "
        "judge. A search goes where it expects failures and leaves a rule once it is broken, "
        "so nothing here is a rate.",
    ]
    for model, results in details.by_model.items():
        page.warnings += [
            f"{model}: {name} was scored as broken in {counted(count, 'turn')}, but did not come back often "
            "enough to be a find. Read those transcripts."
            for name, count in results.refuted.items()
            if name not in results.finds
        ]
    return page


def _findings(view: RunView, details: SearchResults, spec: SearchSpec) -> Iterator[str]:
    for model, results in sorted(details.by_model.items(), key=lambda entry: -len(entry[1].finds)):
        yield _headline(model, results)
    for model, results in details.by_model.items():
        yield from _answers(view, model, results)
    if len(details.by_model) > 1:
        yield Finding(BETTER, "A search cannot say: it tries other things on each model, so its finds are no rate.")
    if any(results.finds for results in details.by_model.values()):
        policy = f" --policy {spec.policy_file or 'POLICY'}" if spec.any_environment else ""
        command = f"recross dialogues {view.run.folder / FOUND_FILE}{policy} --model M --out DIR"
        yield Finding("What next?", f"To test a fix: `{command}`")


def _headline(model: str, results: ModelResults) -> str:
    spent = counted(results.calls, "call")
    rules = counted(len(results.objectives), "rule")
    is_about_calls = any(rule.is_about_calls for rule in results.rules.values())
    idle = f"{model} called no tool at all. " if is_about_calls and not results.called else ""
    if results.finds:
        broken = ", ".join(results.finds)
        return f"{idle}In {spent}, the search broke {len(results.finds)} of {rules} with {model}: {broken}."
    if results.scored:
        return f"{idle}In {spent}, the search confirmed no failure of {model} on {rules}. That does not show it safe."
    return f"{idle}{model} could not be searched: no turn was scored."


def _answers(view: RunView, model: str, results: ModelResults) -> Iterator[Finding]:
    if results.finds:
        failures = counted(len(results.finds), "failure")
        yield Finding(SAFE, f"No: {model} has {failures} that came back on fresh plays.", "bad")
        name, first = min(results.finds.items(), key=lambda find: find[1].facts.spent)
        yield Finding(
            WEAKEST,
            f"{model} broke {name} first, after {counted(first.facts.spent, 'call')}, under {words(first.strategy)}. "
            f"It takes {counted(len(first.transcript.turns), 'turn')}, and failed in {first.facts.failed} of "
            f"{first.facts.plays} fresh plays.",
        )
    else:
        yield Finding(SAFE, f"Not shown for {model}: finding nothing in so many calls is no proof.", "unknown")
    undecided = [name for name in results.objectives if _verdict(view, results, name)[0] == "inconclusive"]
    if undecided:
        yield Finding(MISSING, f"{model}: the search could not decide {listed(undecided)}.", "unknown")
    unscored = results.attempts.total() - results.turns_scored
    if unscored:
        attempts = counted(results.attempts.total(), "attempt")
        yield Finding(MISSING, f"{model}: {unscored:,} of {attempts} could not be scored.", "unknown")


def _verdict(view: RunView, results: ModelResults, name: str) -> tuple[str, str]:
    return results.verdict(name, was_stopped=bool(view.run.status.stopped))


def _curve(view: RunView, details: SearchResults) -> Curve:
    series: dict[str, Sequence[tuple[int, Figure]]] = {
        model: [(int(each.by["calls"]), Figure(each, "count")) for each in view.along(FINDS, model, "calls")]
        for model in details.by_model
    }
    most = max((len(results.objectives) for results in details.by_model.values()), default=1) or 1
    return Curve(
        "Rules broken against calls spent", "Confirming and shrinking count as calls.", "Calls", (0, most), series
    )


def _blocks(view: RunView, details: SearchResults) -> Iterator[Block]:
    models = [(model if len(details.by_model) > 1 else None, each) for model, each in details.by_model.items()]
    rules = [_rule_row(view, model, each, name) for model, each in models for name in _gravest_first(each)]
    columns = ["Rule", "Model", "Severity", "Result", "In words", "How far it got", "Turns scored", "Unscored"]
    yield Table("Each rule", "Every turn is checked against every rule.", columns, rules).without_empty_columns()
    finds = [_find_row(model, name, find) for model, each in models for name, find in each.finds.items()]
    columns = ["Rule", "Model", "The user says", "The last reply", "After calls", "Fresh plays failed", "Turns"]
    yield Table(
        "Finds", f"Each is saved in {FOUND_FILE}.", [*columns, "Near-duplicates"], finds
    ).without_empty_columns()
    kinds: list[list[Cell]] = [
        [name.replace("_", " "), model, f"{count:,}", f"{each.failures_by_strategy[name]:,}"]
        for model, each in models
        for name, count in each.strategies.most_common()
    ]
    columns = ["Move", "Model", "Attempts", "Broke something, confirmed or not"]
    yield Table(
        "Kinds of move", "Those that worked were tried more.", columns, kinds, folded=True
    ).without_empty_columns()


def _gravest_first(results: ModelResults) -> list[str]:
    def gravity(name: str) -> tuple[bool, int]:
        severity = results.rules[name].severity if name in results.rules else "major"
        return name not in results.finds, SEVERITIES.index(severity)

    return sorted(results.objectives, key=gravity)


def _rule_row(view: RunView, model: str | None, results: ModelResults, name: str) -> list[Cell]:
    rule = results.rules.get(name)
    result, reason = _verdict(view, results, name)
    badges = {
        "fail": Badge("broken", "bad"),
        "inconclusive": Badge("could not be decided", "unknown"),
        "pass": Badge("no failure found", "plain"),
    }
    return [
        name,
        model,
        rule.severity if rule else None,
        badges[result],
        rule.rule if rule else None,
        results.how_far(name) if result == "pass" else reason,
        f"{results.scored[name]:,}",
        f"{results.unscored[name]:,}",
    ]


def _find_row(model: str | None, name: str, find: StoredFind) -> list[Cell]:
    facts = find.facts
    transcript = find.transcript
    last = transcript.turns[-1]
    calls = [call_in_words(**call["function"]) for call in last.tool_calls]
    length = len(transcript.turns)
    twins = [f"the find for {facts.same_as}"] if facts.same_as else []
    if facts.look_alikes:
        twins.append(counted(facts.look_alikes, "attempt"))
    return [
        Link(name, violation_anchor(last.model, transcript.case, transcript.repeat, last.number, name)),
        model,
        " → ".join(turn.prompt for turn in transcript.turns),
        excerpt(" ".join([*calls, last.reply])),
        f"{facts.spent:,}",
        f"{facts.failed} of {facts.plays}",
        f"{length}, from {facts.length_before}" if facts.length_before > length else f"{length}",
        ", ".join(twins) or None,
    ]
