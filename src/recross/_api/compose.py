"""Composing: check everything, write through the journal, and save the file with its account."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
from pydantic import ValidationError

from recross._api.execute import run_interruptibly
from recross._api.specs import describe_problem, storable
from recross._compose.account import TextMeasures, cosine_similarity, measure
from recross._compose.base import Composer, ComposeSpec
from recross._compose.output import Output
from recross._compose.writing import Written
from recross._core.errors import RecrossError
from recross._core.notices import log
from recross._reading.files import data_files
from recross._report.calls import calls_in_words
from recross._report.progress import showing_progress
from recross._running.runner import Run
from recross._store.files import write_text
from recross._store.journal import open_journal
from recross._store.stored_run import RunStatus, StoredRun
from recross._studies.dialogues.compose.composer import DialogueComposer, plan
from recross._studies.dialogues.compose.product import describes_a_product, read_product
from recross._studies.probes.composer import ProbeComposer

ACCOUNT_FILE = "report.json"


@dataclass
class Composition:
    items: list[Written]
    measures: list[TextMeasures]
    ending: RunStatus


def make_composer(data: str, kind: str | None, count: int | None, settings: Mapping[str, Any]) -> Composer[Any]:
    path = data_files(data)[0]
    if (kind or ("dialogues" if describes_a_product(path) else "probes")) == "probes":
        if count:
            raise RecrossError("--count is for dialogues. Each question gives one probe; take fewer with --limit.")
        return ProbeComposer(_spec({**settings, "data": data}))
    product = read_product(path)
    return DialogueComposer(_spec({**settings, "cases": plan(product, count, _spec(settings).seed)}), product)


def compose(composer: Composer[Any], output: Output, *, similarity: bool) -> Composition:
    output.check_unedited()
    ready = Run(composer)
    with open_journal(output.folder) as journal:
        journal.begin_run(composer.spec.study, storable(composer.spec))
        with showing_progress(lambda: (ready.done, ready.total, calls_in_words(ready.roles.usages()))):
            ending = run_interruptibly(lambda: ready.play(journal), ready.roles.control)
        journal.end_run(ending)
        items = [msgspec.convert(each.facts, Written) for each in StoredRun(output.folder).transcripts()]
        if records := [record for item in items for record in item.records]:
            output.write(records)
        composition = Composition(items, _measures(items, similarity and isinstance(composer, ProbeComposer)), ending)
        _write_account(output.folder / ACCOUNT_FILE, composition)
        return composition


def _spec(settings: Mapping[str, Any]) -> ComposeSpec:
    try:
        return ComposeSpec.model_validate({name: value for name, value in settings.items() if value is not None})
    except ValidationError as refusal:
        raise RecrossError(describe_problem(refusal.errors()[0], ComposeSpec)) from None


def _measures(items: list[Written], with_similarity: bool) -> list[TextMeasures]:
    if with_similarity:
        try:
            return list(measure(items, cosine_similarity()))
        except RecrossError as problem:
            log.warning("Similarity to the question is left out. %s", problem)
    return list(measure(items, None))


def _write_account(path: Path, composition: Composition) -> None:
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
