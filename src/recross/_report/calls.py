"""What a run's calls came to: how many, how they ended, and what they cost."""

from collections.abc import Sequence

from recross._core.messages import RESUMABLE, Outcome
from recross._core.text import counted
from recross._report.blocks import Table
from recross._store.stored_run import Ending, Tally

_WORTH_A_WARNING = {
    Outcome.BLOCKED: "blocked by the provider's filter; any partial text was used",
    Outcome.TRUNCATED: "cut off at the token limit (max_tokens); any text before the cut was used",
    Outcome.EMPTY: "empty",
    Outcome.CONTEXT_OVERFLOW: "too long for the model's context",
}


def total_cost(tallies: Sequence[Tally]) -> float | None:
    costs = [tally.cost for tally in tallies]
    return None if None in costs else sum(cost or 0.0 for cost in costs)


def dollars(amount: float | None) -> str:
    return "unknown" if amount is None else f"${amount:,.2f}" if amount >= 1 or not amount else f"${amount:.4f}"


def calls_in_words(tallies: Sequence[Tally]) -> str:
    live, replayed = sum(tally.live for tally in tallies), sum(tally.replayed for tally in tallies)
    known = sum(tally.cost or 0.0 for tally in tallies)
    cost = f"at least {dollars(known)}" if known and total_cost(tallies) is None else dollars(total_cost(tallies))
    return f"{counted(live, 'live call')}, {replayed:,} replayed, cost {cost}"


def calls_table(tallies: Sequence[Tally]) -> Table:
    outcomes = [outcome for outcome in Outcome if any(outcome in tally.outcomes for tally in tallies)]
    columns = ["Model", "Role", "Live", "Replayed", *(outcome.replace("_", " ").capitalize() for outcome in outcomes)]
    rows = [
        [
            tally.model,
            tally.role,
            *(
                f"{count:,}"
                for count in (tally.live, tally.replayed, *(tally.outcomes.get(name, 0) for name in outcomes))
            ),
            f"{tally.input_tokens:,} / {tally.output_tokens:,}" if tally.input_tokens else None,
            dollars(tally.cost),
            ", ".join(tally.served_by) or None,
        ]
        for tally in tallies
    ]
    caption = "Replayed calls come from the journal: they show the model as it was when they were first made."
    return Table(
        "Calls and cost", caption, [*columns, "Tokens in / out", "Cost", "Served by"], rows, folded=True
    ).without_empty_columns()


def call_warnings(ending: Ending) -> list[str]:
    warnings = []
    if ending.stopped:
        warnings.append(f"The run stopped early: {ending.stopped.rstrip('.')}. Run the same command again to resume.")
    for tally in ending.tallies:
        calls = sum(tally.outcomes.values())
        if failed := sum(tally.outcomes.get(outcome, 0) for outcome in RESUMABLE - {Outcome.UNSENT}):
            way_out = "" if ending.stopped else f" ({tally.last_fault}). Run the same command again to retry them"
            warnings.append(f"{tally.model}: {failed:,} of {calls:,} calls failed and are not scored{way_out}.")
        for outcome, words in _WORTH_A_WARNING.items():
            if count := tally.outcomes.get(outcome):
                warnings.append(f"{tally.model}: {count:,} of {calls:,} calls were {words}.")
    return warnings


def plan_table(tallies: Sequence[Tally]) -> Table:
    """For a dry run, whose tokens and cost are those of the calls still to make."""
    columns = ["Model", "Role", "Calls to make", "Already done", "Tokens in", "Tokens out", "Cost"]
    rows = [
        [
            tally.model,
            tally.role,
            *(f"{count:,}" for count in (tally.live, tally.replayed, tally.input_tokens, tally.output_tokens)),
            dollars(tally.cost),
        ]
        for tally in tallies
    ]
    return Table("Plan", "", columns, rows)
