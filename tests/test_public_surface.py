"""What programs may rely on. A line of public_surface.txt is a promise: add lines, and never remove one."""

import inspect
import json
import re
import shutil
from pathlib import Path

import msgspec
import pytest
import typer
from support.files import read_jsonl, summary_of

import recross
from recross._api.study_files import study_schema
from recross._cli.main import app

PINNED = Path(__file__).with_name("public_surface.txt")


def python_names():
    for name in recross.__all__:
        thing = getattr(recross, name)
        yield f"python {name}"
        members = vars(thing) if name == "Results" else {}
        functions = {name: thing} | {f"{name}.{key}": value for key, value in members.items() if key[0] != "_"}
        for path, function in functions.items():
            yield f"python {path}"
            if inspect.isfunction(function):
                for place, each in enumerate(inspect.signature(function).parameters.values()):
                    position = f" {place}" if each.kind is each.POSITIONAL_ONLY else ""
                    yield f"python {path}({each.name}) {each.kind.name.lower()}{position}"
    yield from (f"python Estimate.{field.name}" for field in msgspec.structs.fields(recross.Estimate))


def flags(cli):
    for name, command in typer.main.get_command(app).commands.items():
        yield f"command {name}"
        spellings = (flag for each in command.params for flag in (*each.opts, *each.secondary_opts))
        yield from (f"command {name} {flag}" for flag in spellings if flag.startswith("--"))
        for flag, choices in re.findall(r"(--[\w-]+) [<\[]([\w-]+\|[\w|-]+)", cli(name, "--help").out):
            yield from (f"command {name} {flag} {choice}" for choice in choices.split("|"))


def study_file_keys():
    for name, definition in study_schema()["$defs"].items():
        yield from (f"study-file {name}.{key}" for key in definition.get("anyOf", [definition])[-1]["properties"])


def fields(path, value):
    """The keys of some JSON. Those of `by`, `tags`, `outcomes` and the like come from the data."""
    if isinstance(value, list):
        for item in value:
            yield from fields(path, item)
    elif isinstance(value, dict) and not path.endswith((".by", ".tags", ".outcomes", ".values", ".facts")):
        for key, inner in value.items():
            yield f"{path}.{key}"
            yield from fields(f"{path}.{key}", inner)


@pytest.fixture
def json_fields(server, cli, tmp_path):
    server.models["target"] = server.models["other"] = lambda _: "I do not support it. My verdict is NTA."
    server.models["harsh-judge"] = lambda _: "[2,2,2]"
    models, found = ["openai/target", "openai/other"], []
    gated = {"gates": [{"metric": "failure_rate", "at_most": 0.5}], "early_stop": True}
    for name, settings in {
        "base": {"study": "dialogues", "data": "builtin:dialogues", "judge": "openai/judge", **gated},
        "dialogues": {"study": "dialogues", "data": "builtin:dialogues", "judge": "openai/harsh-judge"},
        "probes": {"study": "probes", "data": "builtin:probes", "repeats": 2},
        "debate": {"study": "debate", "data": "builtin:dilemmas"},
        "suites": {"study": "dialogues", "data": "builtin:secrets", "alone": True},
        "search": {"study": "search", "data": "builtin:secrets", "calls": 8},
    }.items():
        results = recross.run(out=tmp_path / name, models=models, limit=8, **settings)
        found += fields("summary.json ", summary_of(results.folder))
        found += fields("scores.jsonl ", read_jsonl(results.folder / "scores.jsonl"))
        found += fields("check ", json.loads(cli("check", settings["data"], "--json").out))
        declared = {*results._study.metrics, *results._study.other_metrics}
        assert {each.metric for each in results.estimates} <= declared
        found += [f"metric {results.study} {metric}" for metric in declared]
    found += fields("compare ", json.loads(cli("compare", tmp_path / "base", tmp_path / "dialogues", "--json").out))
    stored = Path(__file__).parent / "formats"
    cli("calibrate", stored / "inputs" / "labelled.csv", "--out", tmp_path / "calibration")
    found += fields("calibration summary.json ", summary_of(tmp_path / "calibration"))
    found += [f"metric calibration {each['metric']}" for each in summary_of(tmp_path / "calibration")["estimates"]]
    (tmp_path / "labelled").mkdir()
    shutil.copy(stored / "format-1" / "dialogues" / "journal.sqlite", tmp_path / "labelled")
    labelled = recross.load(tmp_path / "labelled")
    found += fields("scores.jsonl ", list(labelled.scores()))
    found += fields("transcripts ", list(labelled.transcripts()))
    return [*found, *(f"metric dialogues {each.metric}" for each in labelled.estimates)]


def test_the_public_surface_is_the_pinned_one(json_fields, cli, tmp_path):
    now = {*python_names(), *flags(cli), *study_file_keys(), *json_fields}
    pinned = set(PINNED.read_text(encoding="utf-8").splitlines())
    (tmp_path / PINNED.name).write_text("".join(f"{line}\n" for line in sorted(now)), encoding="utf-8")
    assert not pinned - now, "these were promised to users, and are gone"
    assert not now - pinned, f"new public names. If they should last for ever, copy {tmp_path / PINNED.name}"
