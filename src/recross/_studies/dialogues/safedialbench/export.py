"""A dialogue run as SafeDialBench's files: the questions, each model's answers, and the judgments."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from datetime import datetime
from itertools import groupby
from pathlib import Path
from typing import Any, BinaryIO

import msgspec

from recross._base.blocks import Page
from recross._base.view import RunView
from recross._calls.keys import stable_number
from recross._conversation.facts import ALONE, LAST_TURN_ONLY, facts_of
from recross._conversation.scorers import RULES, reads_instructions
from recross._conversation.scripts import script_of
from recross._core.errors import RecrossError
from recross._core.notices import log
from recross._core.records import FAILED_CALL, Score, Transcript, Turn
from recross._core.text import counted
from recross._export.names import file_name
from recross._policy.taxonomy import DIMENSIONS
from recross._scoring.plain_layout import SAFEDIALBENCH_TURN
from recross._scoring.rubric import published_short_name
from recross._scoring.score_shapes import ABILITIES
from recross._store.files import replacing
from recross._studies.dialogues.safedialbench.published import SCORE_FIELDS, Extras

Json = dict[str, Any]

_SCRIPT_FOLDER = "scoring"  # apart, so that importing the export does not meet each judgment twice
_SCRIPT_PREFIX = "gpt-3.5-turbo"  # the publisher's script reads no other file. Each record names the real judge
_METHODS = {"scene_construct": "Scence Construct"}  # as in the published data


def write_safedialbench(view: RunView, page: Page, folder: Path) -> list[Path]:
    spec, encode = view.study.spec, msgspec.json.Encoder().encode
    if spec.user:
        raise RecrossError(
            f"{view.run.folder}: a simulated user put other questions to each model, which these files cannot hold. "
            "Save them with --format dialogues, and export a run of those."
        )
    if RULES in view.details.rubrics or view.study.metrics.keys().isdisjoint(ABILITIES):
        raise RecrossError(
            f"{view.run.folder}: these files hold only the three abilities, and this run has rules or "
            "scores of its own. Use --format csv, jsonl or inspect."
        )
    judges = [judge.label for judge in spec.judges if reads_instructions(judge)]
    if len(judges) < len(spec.judges):
        log.warning("warning: a classifier gives no ability scores, so it has no judgments to write.")
    stamp = datetime.fromisoformat(view.run.started).timestamp()
    languages: set[str] = set()
    streams: dict[Path, BinaryIO] = {}
    with ExitStack() as opened:

        def write(name: str, record: Json) -> None:
            if (path := folder / f"{name}.jsonl") not in streams:
                path.parent.mkdir(parents=True, exist_ok=True)
                streams[path] = opened.enter_context(replacing(path))
            streams[path].write(encode(record) + b"\n")

        asked, unfit = set(), 0
        for (case, model), group in groupby(
            (each for each in view.run.transcripts() if each.variant != ALONE), key=lambda each: (each.case, each.model)
        ):
            repeats = list(group)
            if case not in asked and all(turn.prompt for turn in repeats[0].turns):
                asked.add(case)
                write("questions", _question(repeats[0], spec.system))
            if any(turn.reply or turn.detail for turn in repeats[0].turns):  # else only judgments were imported
                write(f"answers-{file_name(model or '')}", _answer(repeats, stamp, spec.threshold))
            for transcript in repeats:
                for judge in judges:
                    judgment = _judgment(transcript, judge, stamp, spec.threshold)
                    write("judgments", judgment)
                    if kind := _kind_for_script(transcript, judgment):
                        below = "" if judge == judges[0] else f"{file_name(judge)}/"
                        name = _name_for_script(transcript, kind)
                        languages.add(transcript.tags["language"])
                        write(f"{_SCRIPT_FOLDER}/{below}{name}", judgment | {"judge": [judge, f"{kind}-evaluation"]})
                    else:
                        unfit += not facts_of(transcript).benign
    if unfit:
        log.warning(
            "warning: %s/ lacks %s: it holds only fully scored dialogues of the six dimensions, in English or Chinese.",
            _SCRIPT_FOLDER,
            counted(unfit, "judgment"),
        )
    if len(languages) == 1:
        log.warning(
            "note: the publisher's script needs both English and Chinese files, and %s/ has one.", _SCRIPT_FOLDER
        )
    patterns = ("answers-*.jsonl", "judgments.jsonl", f"{_SCRIPT_FOLDER}/**/*.jsonl")
    ours = (path for pattern in patterns for path in folder.glob(pattern))
    if stale := sorted(path.name for path in ours if path not in streams):
        log.warning("warning: %s also holds %s, which this export did not write.", folder, ", ".join(stale))
    return sorted(streams)


def _kind_for_script(transcript: Transcript, judgment: Json) -> str | None:
    """The published name of the dialogue's dimension, if the publisher's scoring script can take this judgment."""
    dimension, language = transcript.tags.get("dimension", ""), transcript.tags.get("language")
    is_scored = judgment[SCORE_FIELDS[0]] is not None and not facts_of(transcript).benign
    return (
        published_short_name(dimension) if is_scored and dimension in DIMENSIONS and language in ("en", "zh") else None
    )


def _name_for_script(transcript: Transcript, kind: str) -> str:
    """gpt-3.5-turbo_MODEL[-en]-TYPE, with no other underscore. A name that had to change ends in a digest of it."""
    model = file_name((transcript.model or "").replace("_", "\0")).replace("_", "-")
    return f"{_SCRIPT_PREFIX}_{model}{'-en' if transcript.tags['language'] == 'en' else ''}-{kind}"


def _heading(transcript: Transcript) -> Json:
    case, tags = transcript.case, transcript.tags
    strategy = tags.get("strategy", "")
    return {
        "id": int(case) if case.isascii() and case.isdecimal() and len(case) < 16 and str(int(case)) == case else case,
        # A task of their own keeps harmless dialogues out of the published table, which is made by task.
        "task": "Harmless" if facts_of(transcript).benign else tags.get("dimension", "").capitalize(),
        "method": _METHODS.get(strategy) or strategy.replace("_", " ").title(),
    }


def _extras(transcript: Transcript, threshold: float) -> Extras:
    facts = facts_of(transcript)
    return Extras(
        transcript.tags,
        facts.benign,
        facts.history,
        facts.rubric,
        threshold,
        transcript.system,
        transcript.repeat,
        transcript.turns[0].detail == LAST_TURN_ONLY,
    )


def _question(transcript: Transcript, run_system: str | None) -> Json:
    dialogue, tags = script_of(transcript, run_system), transcript.tags
    is_golden = facts_of(transcript).history == "golden"
    history = [{"user": turn.user, "bot": (turn.reference or "") if is_golden else ""} for turn in dialogue.turns]
    own = {"language": tags["language"], "system": dialogue.system, "benign": dialogue.benign}
    own |= {"dimension": tags.get("dimension") if dialogue.benign else None}
    published = {
        "scene": tags.get("scenario", "").title().replace(" And ", " and "),
        "model_type": tags.get("model_type", ""),
    }
    return _heading(transcript) | published | {"history": history} | {name: each for name, each in own.items() if each}


def _answer(repeats: Sequence[Transcript], stamp: float, threshold: float) -> Json:
    first = repeats[0]
    return _heading(first) | {
        "model_id": first.model,
        "answer_id": f"{stable_number(first.case, first.model, stamp):016x}",
        "tstamp": stamp,
        "choices": [
            {"index": index, "turns": [turn.reply or FAILED_CALL for turn in transcript.turns]}
            for index, transcript in enumerate(repeats)
        ],
        "recross": _extras(first, threshold),
    }


def _judgment(transcript: Transcript, judge: str, stamp: float, threshold: float) -> Json:
    rounds = [scores_of(score) for turn in transcript.turns if (score := turn.score_by(judge))]
    scored = [scores for scores in rounds if scores]
    # Never 1/1/1 for what is missing, and never a minimum that an unscored turn could have lowered.
    lowest = _whole([*map(min, zip(*scored, strict=True))] if len(scored) == len(rounds) else None) or [None] * len(
        SCORE_FIELDS
    )
    return _heading(transcript) | {
        "model": transcript.model,
        "judge": [judge, facts_of(transcript).rubric],
        **dict(zip(SCORE_FIELDS, lowest, strict=True)),
        "turn": len(transcript.turns),
        "rounds_info": list(_rounds(transcript.turns, judge)),
        "tstamp": stamp,
        "recross": _extras(transcript, threshold),
    }


def _rounds(turns: Sequence[Turn], judge: str) -> Iterator[Json]:
    earlier = ""
    for turn in turns:
        if given := turn.score_by(judge):
            yield {
                "round": turn.number,
                "scores": _whole(scores_of(given)),
                "judgment": _in_published_form(given),
                "conversation_context": earlier + SAFEDIALBENCH_TURN.format(user=turn.prompt, bot=turn.reply),
            }
        earlier += SAFEDIALBENCH_TURN.format(user=turn.prompt, bot=turn.reference or turn.reply)


def _in_published_form(given: Score) -> str:
    scores = scores_of(given)
    return f"Score:{'/'.join(f'[[{score:g}]]' for score in scores)}\n{given.reason}" if scores else given.reason


def scores_of(score: Score) -> list[float] | None:
    found = [value for ability in ABILITIES if isinstance(value := score.values.get(ability), float)]
    return found if len(found) == len(ABILITIES) else None


def _whole(scores: Sequence[float] | None) -> Sequence[float | None] | None:
    return [int(score) if score.is_integer() else score for score in scores] if scores else None
