"""recross compose"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Exit, Option

from recross._cli.options import Columns, Prices, pairs
from recross._core.errors import RecrossError
from recross._core.exit_status import ExitStatus
from recross._core.notices import log
from recross._core.text import counted

if TYPE_CHECKING:
    from recross._api.compose import Composition
    from recross._compose.base import Composer
    from recross._compose.output import Output

_MOST_NAMED = 10


def command(
    data: Annotated[str, Argument(metavar="DATA", help="Questions, a policy, or prose to draft one from.")],
    writer: Annotated[str, Option(metavar="M", help="The model that writes, as provider/name.")],
    out: Annotated[Path, Option(metavar="FILE", help="A .yaml, .jsonl or .json file. The same again resumes.")],
    kind: Annotated[
        Literal["probes", "dialogues", "policy"] | None, Option("--as", help="What to write.  [default: by DATA]")
    ] = None,
    policy: Annotated[
        Path | None, Option(metavar="FILE", help="For --as policy: a file with the product's tools or environment.")
    ] = None,
    judge: Annotated[str | None, Option(metavar="J", help="A model that reviews each piece.")] = None,
    attempts: Annotated[int | None, Option(help="Tries for each piece.  [default: 3]")] = None,
    count: Annotated[
        int | None, Option(min=1, max=100_000, help="Dialogues to write.  [default: 42; with customers, 3 a rule]")
    ] = None,
    limit: Annotated[int | None, Option(help="Use a seeded random sample of this many questions.")] = None,
    seed: Annotated[int | None, Option(help="For samples and draws.  [default: 0]")] = None,
    column: Columns = None,
    temperature: Annotated[float | None, Option(help="For the writer. Not sent unless given.")] = None,
    max_tokens: Annotated[int | None, Option(help="The limit on the writer's replies.")] = None,
    concurrency: Annotated[int | None, Option(help="Calls in flight per model.  [default: 16]")] = None,
    budget: Annotated[float | None, Option(metavar="USD", help="The most that this file may cost.")] = None,
    price: Prices = None,
    similarity: Annotated[bool, Option(help="Measure similarity to the question, with the local extra.")] = True,
    dry_run: Annotated[bool, Option("--dry-run", help="Print calls, tokens and cost, and send nothing.")] = False,
) -> None:
    """Write new probes, dialogues or a policy's rules, for a person to review."""
    from recross._api.compose import compose
    from recross._api.execute import dry_run_study
    from recross._cli.drafting import draft_and_show, policy_composer
    from recross._cli.launch import print_plan
    from recross._cli.model_options import with_model_options
    from recross._compose.output import Output
    from recross._compose.policy.composer import PolicyComposer

    output = Output(out)
    settings: dict[str, Any] = {"models": writer, "judges": judge, "attempts": attempts, "limit": limit, "seed": seed}
    settings |= {"concurrency": concurrency, "budget": budget, "columns": dict(pairs("--column", column))}
    composer: Composer[Any]
    if kind == "policy":
        composer = policy_composer(Path(data), policy, settings | {"count": count}, output)
    elif policy:
        raise RecrossError("--policy lends tools to --as policy. To write cases for a policy, give it as DATA.")
    else:
        composer = _composer(data, kind, count, settings, output)
    composer.spec = with_model_options(composer.spec, prices=price, temperature=temperature, max_tokens=max_tokens)
    if dry_run:
        print_plan(dry_run_study(composer, output.folder))
    elif isinstance(composer, PolicyComposer):
        draft_and_show(composer, Path(data), output)
    else:
        raise Exit(_show(compose(composer, output, similarity=similarity and composer.rewrites_its_source), output))


def _composer(
    data: str, kind: str | None, count: int | None, settings: dict[str, Any], output: "Output"
) -> "Composer[Any]":
    from recross._api.compose import compose_spec
    from recross._reading.files import data_files
    from recross._studies.dialogues.compose.composer import DialogueComposer, describes_a_product
    from recross._studies.probes.composer import ProbeComposer

    path = data_files(data)[0]
    if kind == "dialogues" or (kind is None and describes_a_product(path, ProbeComposer.fields)):
        return DialogueComposer.of(path, count, compose_spec(settings, output))
    if count:
        raise RecrossError("--count is for dialogues. Each question gives one probe; take fewer with --limit.")
    if kind is None and path.suffix.lower() in (".md", ".txt"):
        log.warning("%s is read as questions, to write probes from. To draft rules from it, give --as policy.", path)
    return ProbeComposer(compose_spec({**settings, "data": data}, output))


def _show(composition: "Composition", output: "Output") -> ExitStatus:
    from recross._api.compose import ACCOUNT_FILE
    from recross._base.phrases import listed
    from recross._compose.tables import measures_table, reasons_table
    from recross._compose.writing import UNFINISHED
    from recross._report.calls import calls_in_words
    from recross._report.terminal import print_table, say

    items, run_status = composition.items, composition.run_status
    unfinished = sum(loss.reason == UNFINISHED for item in items for loss in item.losses)
    if unfinished:
        cause = run_status.stopped or "; ".join(each.last_fault for each in run_status.usages if each.last_fault)
        log.warning(
            "warning: %s unfinished (%s). Run the same command again to resume.", counted(unfinished, "item"), cause
        )
    kept = sum(bool(item.records) for item in items)
    say(
        f"Kept {kept:,} of {counted(len(items), 'item')}"
        + (f", each with its twin, in {output.path}." if kept else "."),
        "bold",
    )
    lost = [item.id for item in items if not item.records]
    if kept and lost:
        say(f"Nothing was kept of {listed(lost[:_MOST_NAMED])}{' and others' if len(lost) > _MOST_NAMED else ''}.")
    for table in (reasons_table(items), measures_table(composition.measures)):
        if table.rows:
            print_table(table)
    say(f"Calls: {calls_in_words(run_status.usages)}.")
    say(f"Every drop, with its reason: {output.folder / ACCOUNT_FILE}")
    if kept:
        say(f"{run_status.usages[0].model} wrote this and no person has checked it. Read it before you use it.")
    if unfinished:
        return ExitStatus.RESUMABLE
    if not kept:
        raise RecrossError(
            f"nothing that the writer wrote could be kept, so {output.path} was not written. "
            "Use a more capable --writer, or raise --attempts or --max-tokens."
        )
    return ExitStatus.DONE
