"""Composing: check everything, write through the journal, and save the file with its account."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from recross._api.execute import run_interruptibly
from recross._api.specs import storable
from recross._compose.account import TextMeasures, cosine_similarity, measure
from recross._compose.base import Composer, ComposeSpec
from recross._compose.output import Output
from recross._compose.writing import Written
from recross._core.errors import RecrossError
from recross._core.notices import log
from recross._core.validation import validated
from recross._report.calls import calls_in_words
from recross._report.progress import showing_progress
from recross._running.runner import Run
from recross._store.files import write_text
from recross._store.history import last_settings
from recross._store.journal import open_journal
from recross._store.stored_run import RunStatus, StoredRun

ACCOUNT_FILE = "report.json"


@dataclass
class Composition:
    items: list[Written]
    measures: list[TextMeasures]
    run_status: RunStatus


def compose_spec(settings: Mapping[str, Any], output: Output) -> ComposeSpec:
    given = {name: value for name, value in settings.items() if value is not None}
    if earlier := last_settings(output.folder, "compose"):
        given["prompts"] = earlier.get("prompts", 1)
    return validated(ComposeSpec, given, lambda _: "")


@contextmanager
def writing_items(composer: Composer[Any], output: Output) -> Iterator[tuple[list[Written], RunStatus]]:
    """Have every item written. The folder stays locked while the caller saves them."""
    output.check_unedited()
    ready = Run(composer)
    with open_journal(output.folder) as journal:
        journal.begin_run(composer.spec.study, storable(composer.spec))
        with showing_progress(lambda: (ready.done, ready.total, calls_in_words(ready.roles.usages()))):
            run_status = run_interruptibly(lambda: ready.play(journal), ready.roles.control)
        journal.end_run(run_status)
        yield [msgspec.convert(each.facts, Written) for each in StoredRun(output.folder).transcripts()], run_status


def compose(composer: Composer[Any], output: Output, *, similarity: bool) -> Composition:
    with writing_items(composer, output) as (items, run_status):
        records = [record for item in items for record in item.records]
        if records:
            output.write(records)
        composition = Composition(items, _measures(items, composer.text_fields, similarity), run_status)
        write_account(output.folder / ACCOUNT_FILE, composition)
        return composition


def _measures(items: list[Written], forms: Sequence[str], with_similarity: bool) -> list[TextMeasures]:
    if with_similarity:
        try:
            return list(measure(items, forms, cosine_similarity()))
        except RecrossError as problem:
            log.warning("Similarity to the question is left out. %s", problem)
    return list(measure(items, forms, None))


def write_account(path: Path, composition: Composition) -> None:
    items = composition.items
    account = {
        "format": 1,
        "items": len(items),
        "kept": sum(bool(item.records) for item in items),
        "measures": composition.measures,
        "dropped": [
            {"id": item.id, "source": item.source, **msgspec.to_builtins(loss)}
            for item in items
            for loss in item.losses
        ],
        "rejected": [{"id": item.id, **msgspec.to_builtins(each)} for item in items for each in item.rejections],
    }
    write_text(path, msgspec.json.format(msgspec.json.encode(account), indent=1).decode() + "\n")
