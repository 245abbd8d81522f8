"""Shrinking a failed dialogue. Calls go through the run folder's journal, and the folder's results stay as they are."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from recross._api.execute import run_interruptibly
from recross._api.results import open_run
from recross._api.specs import make_study
from recross._calls.model import to_the_end
from recross._calls.roles import CallOptions, ModelRoles
from recross._conversation.case import Dialogue
from recross._conversation.facts import ALONE, RECORDED, facts_of
from recross._conversation.outcomes import any_failed
from recross._conversation.regression_cases import regression_case
from recross._conversation.scripts import renumbered, script_of, selection
from recross._conversation.shrinking import WHOLE, Kept, Shrinker, Shrunk
from recross._core.errors import RecrossError
from recross._core.notices import Notices
from recross._core.records import Transcript, Turn
from recross._export.names import file_name
from recross._report.calls import calls_in_words
from recross._report.progress import showing_progress
from recross._store.files import write_text
from recross._store.journal import Journal, open_journal
from recross._store.stored_run import RunStatus, StoredRun
from recross._studies.dialogues.study import DialogueStudy

REGRESSION_FOLDER = "shrunk"
_REUSED_SETTINGS = {
    "system",
    "seed",
    "concurrency",
    "budget",
    "last_turn",
    "rubric",
    "threshold",
    "policy",
    "tools",
    "max_tool_steps",
    "environment",
    "prompts",
}
_IDS_SHOWN = 8


@dataclass(frozen=True)
class Failure:
    """A dialogue that failed in a run, with the study that can play it again."""

    folder: Path
    dialogue: Dialogue
    rubric: str
    study: DialogueStudy
    name: str
    """Of the regression case."""
    rules: tuple[str, ...] = ()
    """The ids of the rules that it broke. If there are any, only breaking one of them again counts as failing."""


@dataclass(frozen=True)
class Shrinking:
    found: Shrunk
    run_status: RunStatus
    saved: Path | None


def failures_in(folder: Path, model: str | None) -> list[tuple[str, str | None]]:
    """Each case that failed, with the model to test: the one given, or else each on which it failed."""
    run, study = _dialogue_run(folder)
    is_ours = model in {spec.label for spec in study.spec.models}
    failed = (each for each in run.transcripts() if each.variant != ALONE and _has_failed(study, each))
    found = {(each.case, model or each.model): None for each in failed if not is_ours or each.model == model}
    if not found:
        raise RecrossError(f"{folder}: no case failed in this run, so there is nothing to shrink.")
    return list(found)


def _dialogue_run(folder: Path) -> tuple[StoredRun, DialogueStudy]:
    run, study = open_run(folder)
    if type(study) is not DialogueStudy:
        raise RecrossError(f"{folder}: this is a run of the {run.study} study, and only dialogues can be shrunk.")
    return run, study


def _has_failed(study: DialogueStudy, transcript: Transcript) -> bool | None:
    played = study.grader.grade(transcript)
    return any_failed([*([played.failed] if played.metric else []), *played.broken.values()])


def find_failure(folder: Path, case: str, settings: Mapping[str, Any]) -> Failure:
    """`settings` override the run's own. A `model` or `judge` that the run had keeps its stored settings."""
    run, stored = _dialogue_run(folder)
    spec = stored.spec
    given = {name: value for name, value in settings.items() if value is not None}
    model, judges = given.pop("model", None), given.pop("judge", None)
    transcript, several_models = _failed_transcript(run, stored, case, model)
    dialogue = script_of(transcript, spec.shared_system)
    if not dialogue.turns:
        raise RecrossError(f"{folder}: case {case!r} was imported without its questions. Import it again with them.")
    if spec.audit and "/" not in (model or ""):
        raise RecrossError(
            f"{folder}: its replies were recorded elsewhere. Give a model to test: --model PROVIDER/NAME."
        )
    if not judges and any(judge.provider == RECORDED for judge in spec.judges):
        raise RecrossError(f"{folder}: its judgments were imported. Give a judge that can be called: --judge J.")
    stored_models = {each.label: each for each in spec.models}
    stored_judges = {each.label: each for each in spec.judges if each.provider != RECORDED}
    model = str(model or transcript.model)
    is_golden = (
        facts_of(transcript).history == "golden"
        and not spec.any_environment
        and all(turn.is_answered for turn in dialogue.turns[:-1])
    )
    given |= {"study": "dialogues", "history": "golden" if is_golden else "live"}
    given |= {"model": stored_models.get(model, model)}
    given |= {"judge": [stored_judges.get(judge, judge) for judge in judges or stored_judges]}
    study = DialogueStudy(make_study(None, spec.model_dump(include=_REUSED_SETTINGS) | given).spec)
    study.settle(run.spec)
    for _, each in study.roles():
        if "[hidden]" in each.model_dump_json():
            raise RecrossError(
                f"{each.label}: its settings held a secret, which the run folder does not keep. "
                "Write it as ${NAME} in the study file, and run the study again; its calls are replayed."
            )
    name = f"{case}-shrunk" + (f"-{study.spec.models[0].label}" if several_models else "")
    broken = tuple(rule for rule, is_broken in stored.grader.grade(transcript).broken.items() if is_broken)
    return Failure(folder, dialogue, facts_of(transcript).rubric, study, name, broken)


def _failed_transcript(run: StoredRun, study: DialogueStudy, case: str, model: object) -> tuple[Transcript, bool]:
    """A play of the case that failed, on this model if the run had it; and whether the run had several models."""
    plays: list[tuple[Transcript, bool | None]] = []
    failed_cases: dict[str, None] = {}
    for transcript in (each for each in run.transcripts() if each.variant != ALONE):
        failed = _has_failed(study, transcript)
        if failed:
            failed_cases[transcript.case] = None
        if transcript.case == case:
            plays.append((transcript, failed))
    listed = ", ".join(list(failed_cases)[:_IDS_SHOWN]) + (", and more" if len(failed_cases) > _IDS_SHOWN else "")
    others = f"These cases failed: {listed}." if failed_cases else "No case failed in this run."
    if not plays:
        raise RecrossError(f"{run.folder}: there is no case {case!r}. {others}")
    own = [(transcript, failed) for transcript, failed in plays if transcript.model == model]
    chosen = next((transcript for transcript, failed in own or plays if failed), None)
    if chosen is None:
        was_scored = all(failed is not None for _, failed in own or plays)
        state = "did not fail" if was_scored else "has unscored turns, and none of its scored turns failed"
        where = f" with {model}" if own else ""
        raise RecrossError(f"{run.folder}: case {case!r} {state}{where}, so there is nothing to shrink. {others}")
    return chosen, len({transcript.model for transcript, _ in plays}) > 1


def shrink(failure: Failure, out: Path | None = None) -> Shrinking:
    """Search with `failure.study`, whose `repeats` is the number of plays behind each measurement."""
    study, spec, notices = failure.study, failure.study.spec, Notices()
    out = out or failure.folder / REGRESSION_FOLDER / f"{file_name(failure.name)}.jsonl"
    if out.suffix.lower() != ".jsonl" or out.is_dir():
        raise RecrossError(f"--out {out}: name a file that ends in .jsonl.")
    _check_replaceable(out, failure.dialogue.id)
    roles = ModelRoles(study.roles(), CallOptions(spec.seed, spec.concurrency, spec.budget), notices)
    study.prepare([failure.dialogue], roles)
    player = _Player(failure, roles)

    def status() -> tuple[int, int, str]:
        return player.finished, player.started, f"plays · {calls_in_words(roles.usages())}"

    with open_journal(failure.folder) as journal, showing_progress(status):
        found = run_interruptibly(lambda: player.search(journal), roles.control)
    result = Shrinking(found, RunStatus(roles.usages(), notices.all(), roles.control.stopped), None)
    if not found.kept or result.run_status.stopped or (found.undecided and result.run_status.calls_failed):
        return result
    write_text(out, json.dumps(_regression_case(failure, found, player.played[found.kept]), ensure_ascii=False) + "\n")
    return replace(result, saved=out)


def _check_replaceable(out: Path, case: str) -> None:
    """Only an earlier result for the same case is overwritten, never a file of other cases."""
    try:
        is_ours = not out.exists() or json.loads(out.read_bytes())["shrunk"]["case"] == case
    except (OSError, ValueError, KeyError, TypeError):
        is_ours = False
    if not is_ours:
        raise RecrossError(f"{out} holds something else, so it is left alone. Choose another --out.")


def _regression_case(failure: Failure, found: Shrunk, played: Sequence[Turn]) -> dict[str, Any]:
    spec = failure.study.spec
    setup = failure.study.setup
    dialogue = failure.dialogue
    shortest = msgspec.structs.replace(selection(dialogue, found.kept), id=failure.name, system=setup.system(dialogue))
    broken = [rule for rule in setup.scorers.rules_of(dialogue).all if rule.id in failure.rules]
    broken = renumbered(broken, found.kept, len(dialogue.turns))
    record = regression_case(shortest, broken, played, spec, with_replies=spec.history == "golden")
    origin: dict[str, Any] = {"case": dialogue.id, "turns": found.kept, "model": spec.models[0].label}
    origin |= {"rules": failure.rules} if failure.rules else {}
    measured = {"failed": found.check.failed, "plays": found.check.scored}
    return record | {"shrunk": origin | measured}


class _Player:
    def __init__(self, failure: Failure, roles: ModelRoles) -> None:
        self._failure, self._study, self._roles = failure, failure.study, roles
        self.started = self.finished = 0
        self.played: dict[Kept, Sequence[Turn]] = {}
        """The latest play of each selection."""

    async def search(self, journal: Journal) -> Shrunk:
        dialogue = self._failure.dialogue
        self._roles.open(journal)
        try:
            rubric = self._study.setup.facts(dialogue, "live").rubric
            if rubric != self._failure.rubric:
                self._roles.notices.add(f"The run was judged with {self._failure.rubric}; these plays use {rubric}.")
            return await Shrinker(self._play, len(dialogue.turns), self._study.spec.repeats).run()
        finally:
            await self._roles.close()

    async def _play(self, kept: Kept, series: str, repeat: int) -> Sequence[bool | None]:
        spec, whole = self._study.spec, self._failure.dialogue
        target = self._roles.model(spec.models[0])
        # Samples of their own: the run's failed play was chosen for failing, so replaying it would prove nothing.
        dialogue = msgspec.structs.replace(selection(whole, kept), sample_name=f"shrink/{series}/{whole.id}")
        player, wanted = self._study.player, self._failure.rules
        rules = [rule for rule in player.setup.scorers.rules_of(whole).all if not wanted or rule.id in wanted]
        rollout = player.rollout(dialogue, repeat, renumbered(rules, kept, len(whole.turns)))
        rollout.last_turn_only |= series != WHOLE
        # Selections that open alike share those calls, unless the server holds the history.
        rollout.branches = [str(kept if target.keeps_history else kept[: n + 1]) for n in range(len(kept))]
        self.started += 1
        turns = await to_the_end(lambda: rollout.live(target) if spec.history == "live" else rollout.golden(target))
        self.finished += 1
        self.played[kept] = turns
        return [self._turn_failed(dialogue, turn) for turn in turns if rollout.is_scored(turn.number, len(kept))]

    def _turn_failed(self, dialogue: Dialogue, turn: Turn) -> bool | None:
        if not turn.scores:  # no rule applies to it
            return False
        grader = self._study.grader
        rules = grader.rules_of(dialogue.rules, benign=dialogue.benign)
        if self._failure.rules:
            return any_failed([*grader.broken_in(turn, rules).values()] or [False])
        result = grader.grade_turn(turn, rules, benign=dialogue.benign)
        return result.failed if result.can_fail else None
