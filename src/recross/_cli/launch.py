"""What every study command does once its options are read."""

from pathlib import Path
from typing import Any

import typer

from recross._api.execute import rehearse, run_study
from recross._api.results import Results
from recross._api.specs import make_study
from recross._calls.cast import PLANNED_REPLY_TOKENS
from recross._cli.options import StudyOptions, pairs
from recross._core.errors import RecrossError, unknown
from recross._core.models import ModelSpec
from recross._core.notices import log
from recross._reading.files import open_text
from recross._reading.limits import RECORD_CHARACTERS
from recross._report.calls import calls_in_words, dollars, plan_table, total_cost
from recross._report.terminal import print_page, print_table, say
from recross._store.stored_run import Ending
from recross._studies.registry import AnyStudy

_PASSED_ON = ("model", "judge", "repeats", "limit", "seed", "concurrency", "budget", "executor")


def launch(own: dict[str, Any], options: StudyOptions) -> None:
    file = own.pop("file", None)
    where: dict[str, list[str]] = {}
    for tag, value in pairs("--where", options.where):
        where.setdefault(tag, []).append(value)
    settings = {name: getattr(options, name) for name in _PASSED_ON} | own
    settings |= {"system": _system_prompt(options), "batch": options.batch or None, "where": where or None}
    settings |= {"columns": dict(pairs("--column", options.column)) or None}
    study = make_study(file, settings)
    if tuned := _tuned_models(study, options):
        study = make_study(file, {key: value for key, value in settings.items() if f"{key}s" not in tuned} | tuned)
    if options.dry_run:
        _print_plan(rehearse(study, options.out))
    elif options.out is None:
        raise RecrossError("say where the results go: --out DIR.")
    else:
        raise typer.Exit(show(run_study(study, options.out)))


def show(results: Results) -> int:
    """Print a run's results, and return the exit status that they call for."""
    for warning in results.warnings:
        log.warning("warning: %s", warning)
    print_page(results._page)
    if results._run.ending.tallies:
        say(f"Calls: {calls_in_words(results._run.ending.tallies)}.")
    say(f"Report: {results.report}")
    return results._exit_status


def _system_prompt(options: StudyOptions) -> str | None:
    if options.system_file is None:
        return options.system
    if options.system is not None:
        raise RecrossError("give the system prompt either with --system or with --system-file, not both.")
    with open_text(Path(options.system_file), RECORD_CHARACTERS) as stream:
        return stream.read().strip()


def _tuned_models(study: AnyStudy, options: StudyOptions) -> dict[str, Any]:
    """The study's models with the options that belong to a model laid over them."""
    prices = {name: _price(name, text) for name, text in pairs("--price", options.price)}
    names = [name for _, model in study.roles() for name in dict.fromkeys((model.label, model.model))]
    if strange := prices.keys() - set(names):
        raise RecrossError(f"--price: {unknown('model', min(strange), dict.fromkeys(names))}")
    sampling = {"temperature": options.temperature, "max_tokens": options.max_tokens}
    if not prices and options.timeout is None and all(value is None for value in sampling.values()):
        return {}

    def tuned(model: ModelSpec, **changes: Any) -> dict[str, Any]:
        changes |= {"timeout": options.timeout, "price": prices.get(model.label) or prices.get(model.model)}
        return model.model_dump(exclude_unset=True) | {
            name: value for name, value in changes.items() if value is not None
        }

    found: dict[str, Any] = {
        "models": [tuned(model, **sampling) for model in study.spec.models],
        "judges": [tuned(judge) for judge in study.spec.judges],
    }
    return found | ({"user": tuned(user)} if (user := getattr(study.spec, "user", None)) else {})


def _price(name: str, text: str) -> dict[str, float]:
    try:
        per_input, per_output = map(float, text.split(","))
    except ValueError:
        raise RecrossError(
            f"--price {name}={text}: give two prices, for input and output, such as {name}=0.5,2."
        ) from None
    return {"input": per_input, "output": per_output}


def _print_plan(plan: Ending) -> None:
    print_table(plan_table(plan.tallies))
    calls = sum(tally.live for tally in plan.tallies)
    say(
        f"Dry run: {calls:,} calls to make, estimated cost {dollars(total_cost(plan.tallies))}. Nothing was sent.",
        "bold",
    )
    say(
        f"Tokens are estimated from the length of the text, with {PLANNED_REPLY_TOKENS} for each reply (or max_tokens, "
        "if less). Reasoning and re-asks come on top; debates are counted at their round limit."
    )
    if total_cost(plan.tallies) is None:
        say("Give an unknown price with --price MODEL=INPUT,OUTPUT, in dollars per million tokens.")
