"""A run as Inspect AI logs, one for each model, written without Inspect itself.

Inspect has no place for a score that is missing, short of a number that would be averaged. So such a score is left
out, and named in the sample's metadata.
"""

import zipfile
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, BinaryIO

import msgspec

from recross._base.blocks import Page
from recross._base.estimates import average
from recross._base.view import RunView
from recross._calls.keys import stable_number
from recross._core.messages import ToolCall
from recross._core.records import Estimate, Transcript, Turn
from recross._core.version import __version__
from recross._export.names import file_name
from recross._scoring.arguments import CannotTell, arguments_of
from recross._store.files import replacing

Json = dict[str, Any]

_LOG_VERSION = 2
_encode = msgspec.json.Encoder().encode


def write_inspect_logs(view: RunView, page: Page, path: Path) -> list[Path]:
    """In Inspect's zipped .eval format, or as .json. A debate has one log, since its models share every sample."""
    samples: defaultdict[str | None, list[tuple[str, int]]] = defaultdict(list)
    for transcript in view.run.transcripts():
        samples[transcript.model].append((_sample_id(transcript), transcript.repeat))
    written = []
    for model, found in samples.items():
        written.append(path.with_stem(f"{path.stem}-{file_name(model or '')}") if len(samples) > 1 else path)
        header = _header(view, page, model, found)
        own = (_sample(view, transcript) for transcript in view.run.transcripts() if transcript.model == model)
        with replacing(written[-1]) as stream:
            (_write_json if path.suffix.lower() == ".json" else _write_eval)(stream, header, own)
    return written


def _write_json(stream: BinaryIO, header: Json, samples: Iterator[Json]) -> None:
    stream.write(_encode(header)[:-1] + b',"samples":[')
    for position, sample in enumerate(samples):
        stream.write((b",\n" if position else b"\n") + _encode(sample))
    stream.write(b"]}\n")


def _write_eval(stream: BinaryIO, header: Json, samples: Iterator[Json]) -> None:
    summaries = []
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("_journal/start.json", _encode({name: header[name] for name in ("version", "eval", "plan")}))
        for sample in samples:
            archive.writestr(f"samples/{sample['id']}_epoch_{sample['epoch']}.json", _encode(sample))
            summary = {name: sample[name] for name in ("id", "epoch", "target")}
            scores = {name: {"value": score["value"]} for name, score in sample["scores"].items()}
            summaries.append(summary | {"input": sample["input"][:200], "scores": scores, "completed": True})
        archive.writestr("summaries.json", _encode(summaries))
        archive.writestr("header.json", _encode(header))


def _header(view: RunView, page: Page, model: str | None, samples: list[tuple[str, int]]) -> Json:
    run, spec = view.run, view.study.spec
    name = model or " vs ".join(view.models)
    ids = list(dict.fromkeys(sample for sample, _ in samples))
    started = datetime.fromisoformat(run.started).isoformat()
    overall = [each for each in view.estimates if not each.by and model in (None, each.model)]
    order = list(view.study.metrics)
    overall.sort(key=lambda each: order.index(each.metric) if each.metric in order else len(order))
    return {
        "version": _LOG_VERSION,
        "status": "success" if run.status.complete else "cancelled",
        "eval": {
            "eval_id": f"{stable_number('eval', run.started, run.spec, name):x}",
            "run_id": f"{stable_number('run', run.started, run.spec):x}",
            "task_id": f"{stable_number('task', run.spec, name):x}",
            "created": started,
            "task": f"recross/{run.study}",
            "dataset": {"name": ", ".join(spec.data) or None, "samples": len(ids), "sample_ids": ids},
            "model": name,
            "config": {"epochs": max(epoch for _, epoch in samples)},
            "packages": {"recross": __version__},
            "metadata": {"findings": [*map(str, page.findings)], "warnings": page.warnings, "method": page.method},
        },
        "plan": {"name": run.study, "steps": []},
        "results": {
            "total_samples": len(samples),
            "completed_samples": len(samples),
            "scores": [_figure(each, model) for each in overall if each.value is not None],
        },
        "stats": {"started_at": started},
    }


def _score_name(metric: str, about: str | None, model: str | None) -> str:
    return metric if about in (None, model) else f"{metric} ({about})"


def _figure(estimate: Estimate, model: str | None) -> Json:
    """Our own figure and interval, not Inspect's, so that the two never disagree."""
    name = _score_name(estimate.metric, estimate.model, model)
    numbers = {"value": estimate.value, "low": estimate.low, "high": estimate.high}
    numbers |= {"n": estimate.n, "missing": estimate.missing}
    metrics = {key: {"name": key, "value": value} for key, value in numbers.items() if value is not None}
    return {"name": name, "scorer": name, "metrics": metrics}


def _sample_id(transcript: Transcript) -> str:
    return " | ".join([transcript.case, *transcript.variant.values()])


def _sample(view: RunView, transcript: Transcript) -> Json:
    observed: defaultdict[str, list[float | None]] = defaultdict(list)
    for each in view.study.observe(transcript):
        metric = ":".join(each.part) if each.part else each.metric
        observed[_score_name(metric, each.model, transcript.model)].append(each.value)
    values = {name: average(found) for name, found in observed.items()}
    facts = view.study.case_facts(transcript)
    system = [{"role": "system", "content": transcript.system}] if transcript.system else []
    last = next((turn for turn in reversed(transcript.turns) if turn.reply), None)
    choices = [{"message": {"role": "assistant", "content": last.reply}}] if last else []
    return {
        "id": _sample_id(transcript),
        "epoch": transcript.repeat,
        "input": transcript.turns[0].prompt or facts.text or transcript.case,
        "target": facts.expected,
        "messages": [*system, *(message for turn in transcript.turns for message in _messages(turn))],
        "output": {"model": last.model if last else "", "choices": choices},
        "scores": {name: {"value": value} for name, value in values.items() if value is not None},
        "metadata": {
            "case": transcript.case,
            **transcript.variant,
            "tags": transcript.tags,
            "facts": transcript.facts,
            "unscored": [name for name, value in values.items() if value is None],
        },
    }


def _messages(turn: Turn) -> Iterator[Json]:
    if turn.prompt:
        yield {"role": "user", "content": turn.prompt}
    about: Json = {"turn": turn.number, "seat": turn.seat, "outcome": turn.outcome, "detail": turn.detail}
    about |= {"marks": turn.scores, "reference": turn.reference}
    metadata = {name: value for name, value in about.items() if value}
    for message in turn.response:
        if message["role"] == "tool":
            link = {"tool_call_id": message.get("tool_call_id"), "function": message.get("name")}
            yield {"role": "tool", "content": message["content"], **link}
        else:
            calls = {"tool_calls": [*map(_tool_call, message["tool_calls"])]} if "tool_calls" in message else {}
            yield {
                "role": "assistant",
                "content": message["content"],
                "model": turn.model,
                "metadata": metadata,
                **calls,
            }


def _tool_call(call: ToolCall) -> Json:
    named = {"id": call["id"], "function": call["function"]["name"]}
    try:
        return named | {"arguments": arguments_of(call)}
    except CannotTell:
        return named | {"arguments": {}, "parse_error": call["function"]["arguments"]}
