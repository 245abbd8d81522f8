"""The options that all studies take, declared once."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from recross._core.errors import RecrossError
from recross._store.addresses import result_folder

Data = Annotated[list[str], Argument(metavar="DATA...", help="Files, folders or builtin:NAME.")]
RunFolder = Annotated[
    Path, Argument(metavar="DIR", parser=result_folder, help="A run folder, or DIR@N for one of its earlier results.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Columns = Annotated[
    list[str] | None,
    Option(
        "--column", metavar="OURS=THEIRS", help="Read a field from another column, by name, path or number. Repeats."
    ),
]
SkipBadRecords = Annotated[
    bool, Option("--skip-bad-records", help="Leave out and name the records that cannot be read.")
]
Prices = Annotated[
    list[str] | None, Option("--price", metavar="M=IN,OUT", help="A model's dollars per million tokens.")
]
Junit = Annotated[Path | None, Option(metavar="FILE", help="Write the gates as JUnit XML.")]
Markdown = Annotated[Path | None, Option(metavar="FILE", help="Write a summary for a pull request.")]


@dataclass
class StudyOptions:
    """None stands for "not given", so that a study file's own value holds."""

    model: Annotated[
        list[str] | None, Option(metavar="M", help="A model to test: provider/name, or a YAML file. Repeats.")
    ] = None
    judge: Annotated[list[str] | None, Option(metavar="J", help="A judge. Repeat it for a panel.")] = None
    out: Annotated[Path | None, Option(metavar="DIR", help="The run folder. The same folder again resumes.")] = None
    system: Annotated[str | None, Option(help="A system prompt for the tested models.")] = None
    system_file: Annotated[Path | None, Option(metavar="FILE", help="The system prompt, from a text file.")] = None
    repeats: Annotated[int | None, Option(help="Times to play each case.  [default: 1]")] = None
    limit: Annotated[int | None, Option(help="Use a seeded random sample of this many cases.")] = None
    seed: Annotated[int | None, Option(help="For samples, orders and replies.  [default: 0]")] = None
    where: Annotated[list[str] | None, Option(metavar="TAG=VALUE", help="Keep only such cases. Repeats.")] = None
    column: Columns = None
    skip_bad_records: SkipBadRecords = False
    temperature: Annotated[float | None, Option(help="For the tested models. Not sent unless given.")] = None
    max_tokens: Annotated[int | None, Option(help="The limit on a tested model's reply.")] = None
    concurrency: Annotated[int | None, Option(help="Calls in flight per model.  [default: 16]")] = None
    timeout: Annotated[float | None, Option(help="Seconds to wait for one reply.  [default: 300]")] = None
    budget: Annotated[float | None, Option(metavar="USD", help="The most that the run folder may spend.")] = None
    price: Prices = None
    batch: Annotated[bool, Option("--batch", help="Use the provider's batch API where calls are independent.")] = False
    fresh: Annotated[bool, Option("--fresh", help="Make every call again, in place of replaying it.")] = False
    dry_run: Annotated[bool, Option("--dry-run", help="Print calls, tokens and cost, and send nothing.")] = False
    executor: Annotated[Literal["local", "ray"] | None, Option(help="Where calls run.  [default: local]")] = None
    baseline: Annotated[Path | None, Option(metavar="DIR", help="Fail on a regression against this run.")] = None
    early_stop: Annotated[bool, Option("--early-stop", help="Stop once the gates are decided.")] = False
    width: Annotated[float | None, Option(help="Stop once the headline figure's interval is this narrow.")] = None
    junit: Junit = None
    markdown: Markdown = None


def pairs(option: str, given: list[str] | None) -> list[tuple[str, str]]:
    """The NAME=VALUE pairs of a repeated option."""
    found = [pair.partition("=") for pair in given or ()]
    if wrong := next(("".join(parts) for parts in found if not all(parts)), None):
        raise RecrossError(f"{option} {wrong}: write it as NAME=VALUE.")
    return [(name.strip(), value.strip()) for name, _, value in found]
