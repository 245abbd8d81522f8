"""What a run's calls came to: how many, how they ended, and what they cost."""

from collections.abc import Sequence

from recross._base.blocks import Table
from recross._base.phrases import moment
from recross._core.messages import RESUMABLE, Outcome
from recross._core.text import counted
from recross._store.stored_run import RunStatus, StoredRun, Usage

_WORTH_A_WARNING = {
    Outcome.BLOCKED: "blocked by the provider's filter; any partial text was used",
    Outcome.TRUNCATED: "cut off at the token limit (max_tokens); any text before the cut was used",
    Outcome.EMPTY: "empty",
    Outcome.CONTEXT_OVERFLOW: "too long for the model's context",
}


def total_cost(usages: Sequence[Usage]) -> float | None:
    costs = [usage.cost for usage in usages]
    return None if None in costs else sum(cost or 0.0 for cost in costs)


def dollars(amount: float | None) -> str:
    return "unknown" if amount is None else f"${amount:,.2f}" if amount >= 1 or not amount else f"${amount:.4f}"


def calls_in_words(usages: Sequence[Usage]) -> str:
    live, replayed = sum(usage.live for usage in usages), sum(usage.replayed for usage in usages)
    known = sum(usage.cost or 0.0 for usage in usages)
    cost = f"at least {dollars(known)}" if known and total_cost(usages) is None else dollars(total_cost(usages))
    return f"{counted(live, 'live call')}, {replayed:,} replayed, cost {cost}"


def calls_table(usages: Sequence[Usage]) -> Table:
    outcomes = [outcome for outcome in Outcome if any(outcome in usage.outcomes for usage in usages)]
    columns = ["Model", "Role", "Live", "Replayed", *(outcome.replace("_", " ").capitalize() for outcome in outcomes)]
    rows = [
        [
            usage.model,
            usage.role,
            *(
                f"{count:,}"
                for count in (usage.live, usage.replayed, *(usage.outcomes.get(name, 0) for name in outcomes))
            ),
            f"{usage.input_tokens:,} / {usage.output_tokens:,}" if usage.input_tokens else None,
            dollars(usage.cost),
            ", ".join(usage.served_by) or None,
        ]
        for usage in usages
    ]
    caption = "Replayed calls come from the journal: they show the model as it was when they were first made."
    return Table(
        "Calls and cost", caption, [*columns, "Tokens in / out", "Cost", "Served by"], rows, folded=True
    ).without_empty_columns()


def call_warnings(status: RunStatus, *, is_fresh: bool = False) -> list[str]:
    warnings = []
    way_to_finish = status.way_to_finish(is_fresh=is_fresh)
    if status.stopped:
        warnings.append(f"The run stopped early: {status.stopped.rstrip('.')}. {way_to_finish}")
    for usage in status.usages:
        calls = sum(usage.outcomes.values())
        if failed := sum(usage.outcomes.get(outcome, 0) for outcome in RESUMABLE - {Outcome.UNSENT}):
            retry = way_to_finish.rstrip(".") if is_fresh else "Run the same command again to retry them"
            way_out = "" if status.stopped else f" ({usage.last_fault}). {retry}"
            warnings.append(f"{usage.model}: {failed:,} of {calls:,} calls failed and are not scored{way_out}.")
        for outcome, words in _WORTH_A_WARNING.items():
            if count := usage.outcomes.get(outcome):
                warnings.append(f"{usage.model}: {count:,} of {calls:,} calls were {words}.")
        if usage.turned_away:
            warnings.append(
                f"{usage.model}: {usage.turned_away:,} of {calls:,} calls were blocked by the product's guardrail, "
                "and count as refusals."
            )
        if usage.role == "judge" and Outcome.BLOCKED in usage.outcomes:
            warnings.append(
                f"{usage.model}: the turns that a filter kept from this judge are unscored, and may be the worst ones. "
                "Read them, or use a judge without that filter."
            )
    return warnings


def plan_table(usages: Sequence[Usage]) -> Table:
    """For a dry run, whose tokens and cost are those of the calls still to make."""
    columns = ["Model", "Role", "Calls to make", "Already done", "Tokens in", "Tokens out", "Cost"]
    rows = [
        [
            usage.model,
            usage.role,
            *(f"{count:,}" for count in (usage.live, usage.replayed, usage.input_tokens, usage.output_tokens)),
            dollars(usage.cost),
        ]
        for usage in usages
    ]
    return Table("Plan", "", columns, rows)


def later_failure_in_words(run: StoredRun) -> str | None:
    """For a folder whose last run failed throughout, and which therefore shows the result before it."""
    failure = run.later_failure
    if failure is None:
        return None
    return (
        f"A later run failed, on {moment(failure['started'])}, and measured nothing: {failure['cause']}. "
        f"This is the result before it, of {moment(run.started)}."
    )
