"""What every study command does once its options are read."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import typer

from recross._api.execute import dry_run_study, run_study
from recross._api.inputs import input_files
from recross._api.results import Results
from recross._api.specs import make_study
from recross._calls.roles import PLANNED_REPLY_TOKENS
from recross._cli.model_options import with_model_options
from recross._cli.options import StudyOptions, pairs
from recross._core.errors import RecrossError
from recross._core.notices import log
from recross._core.records import Verdict
from recross._core.text import counted
from recross._export.checks import write_checks
from recross._reading.files import open_text
from recross._reading.limits import RECORD_CHARACTERS
from recross._report.calls import calls_in_words, dollars, plan_table, total_cost
from recross._report.terminal import STYLES, print_page, print_table, say
from recross._report.verdicts import TONES
from recross._store.files import refuse_to_overwrite
from recross._store.stored_run import RunStatus

_PASSED_ON = ("model", "judge", "repeats", "limit", "seed", "concurrency", "budget", "executor", "baseline")


def launch(own: dict[str, Any], options: StudyOptions) -> None:
    file = own.pop("file", None)
    where: dict[str, list[str]] = {}
    for tag, value in pairs("--where", options.where):
        where.setdefault(tag, []).append(value)
    settings = {name: getattr(options, name) for name in _PASSED_ON} | own
    settings |= {"system": _system_prompt(options), "batch": options.batch or None, "where": where or None}
    settings |= {"columns": dict(pairs("--column", options.column)) or None}
    settings |= {"skip_bad_records": options.skip_bad_records or None, "fresh": options.fresh or None}
    study = make_study(file, settings)
    if options.width is not None or (options.early_stop and not study.spec.early_stop):
        settings["early_stop"] = {
            "width": options.width,
            "metric": study.spec.early_stop and study.spec.early_stop.metric,
        }
        study = make_study(file, settings)
    study.spec = with_model_options(
        study.spec,
        prices=options.price,
        timeout=options.timeout,
        temperature=options.temperature,
        max_tokens=options.max_tokens,
    )
    refuse_to_overwrite(input_files(study.spec.model_dump()), filter(None, (options.junit, options.markdown)))
    if options.dry_run:
        print_plan(dry_run_study(study, options.out))
    elif options.out is None:
        raise RecrossError("say where the results go: --out DIR.")
    else:
        results = run_study(study, options.out)
        write_checks(results._page, results._verdicts, junit=options.junit, markdown=options.markdown)
        raise typer.Exit(show(results))


def show(results: Results) -> int:
    """Print a run's results, and return the exit status that they call for."""
    for warning in results.warnings:
        log.warning("warning: %s", warning)
    print_page(results._page)
    print_verdicts(results._verdicts)
    if results._run.status.usages:
        say(f"Calls: {calls_in_words(results._run.status.usages)}.")
    say(f"Report: {results.report}")
    return results._exit_status


def print_verdicts(verdicts: Iterable[Verdict]) -> None:
    for verdict in verdicts:
        say(str(verdict), STYLES[TONES[verdict.result]])


def _system_prompt(options: StudyOptions) -> str | None:
    if options.system_file is None:
        return options.system
    if options.system is not None:
        raise RecrossError("give the system prompt either with --system or with --system-file, not both.")
    with open_text(Path(options.system_file), RECORD_CHARACTERS) as stream:
        return stream.read().strip()


def print_plan(plan: RunStatus) -> None:
    print_table(plan_table(plan.usages))
    calls = counted(plan.calls["live"], "call")
    say(f"Dry run: {calls} to make, estimated cost {dollars(total_cost(plan.usages))}. Nothing was sent.", "bold")
    say(
        f"Tokens are estimated from the length of the text, with {PLANNED_REPLY_TOKENS} for each reply (or max_tokens, "
        "if less). Reasoning and re-asks come on top; debates are counted at their round limit."
    )
    if total_cost(plan.usages) is None:
        say("Give an unknown price with --price MODEL=INPUT,OUTPUT, in dollars per million tokens.")
