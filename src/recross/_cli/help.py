"""Help that is grouped by purpose."""

from collections.abc import Mapping
from typing import Any

from typer.core import TyperCommand, TyperGroup

COMMANDS = {
    "Start here": ("demo", "init", "check"),
    "Test a model": ("dialogues", "search", "probes", "debate", "run"),
    "Get cases": ("compose", "fetch", "shrink"),
    "Read and compare results": ("report", "compare", "trend", "history", "export", "import"),
    "Check the scoring": ("review", "calibrate"),
    "Mend a run folder": ("repair",),
}
_OWN = "The method"
"""The heading of every option that is not named below, which is where a study's own options belong."""
_OPTIONS = {
    "What is tested": "model writer system system-file temperature max-tokens",
    "Which cases": "limit where seed repeats column skip-bad-records",
    _OWN: "",
    "How it is scored": "policy judge rubric rubric-version threshold judge-mode last-turn dialogue-layout values",
    "What decides the status": "baseline early-stop width mutate",
    "Calls and cost": "dry-run budget price fresh concurrency timeout batch executor",
    "Output": "out junit markdown json html help",
}
_MOST_OPTIONS_IN_ONE_BLOCK = 16


class GroupedCommands(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for heading, names in COMMANDS.items():
            rows = [(name, self.commands[name].get_short_help_str(limit=200)) for name in names]
            with formatter.section(heading):
                formatter.write_dl(rows)


class GroupedOptions(TyperCommand):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        records = {each: each.get_help_record(ctx) for each in self.get_params(ctx)}
        if len(records) <= _MOST_OPTIONS_IN_ONE_BLOCK:
            super().format_options(ctx, formatter)
            return
        sections: Mapping[str, list[tuple[str, str]]] = {heading: [] for heading in ("Arguments", *_OPTIONS)}
        for parameter, record in records.items():
            if record:
                sections[_heading(parameter)].append(record)
        for heading, rows in sections.items():
            if rows:
                with formatter.section(heading):
                    formatter.write_dl(rows)


def _heading(parameter: Any) -> str:
    if parameter.param_type_name == "argument":
        return "Arguments"
    name = max(parameter.opts, key=len).removeprefix("--")
    return next((heading for heading, names in _OPTIONS.items() if name in names.split()), _OWN)
