"""A run as three flat tables: its figures, its measurements and its turns. Rows are made one at a time."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

from recross._analysis.human import human_score_rows
from recross._base.view import RunView
from recross._core.errors import RecrossError, unknown
from recross._core.records import Transcript
from recross._scoring.quoting import call_in_words

TABLES = ("estimates", "scores", "turns")

_FIGURE = ("value", "low", "high", "n", "missing", "least_with_missing", "most_with_missing", "p_value", "note")
_OWN = {
    "scores": ("metric", "rater", "value", "reason"),
    "turns": ("prompt", "reply", "outcome", "detail", "reference", "tool_calls"),
}


class Flat(NamedTuple):
    header: list[str]
    rows: Iterator[list[Any]]


def flat_table(view: RunView, table: str) -> Flat:
    if table not in TABLES:
        raise RecrossError(unknown("table", table, TABLES))
    return _estimates(view) if table == "estimates" else _of_turns(view, table)


def _estimates(view: RunView) -> Flat:
    """`by` names the columns that define a row's slice, so that one filter picks one breakdown."""
    keys = list(dict.fromkeys(key for each in view.estimates for key in each.by))
    rows = (
        [
            each.metric,
            each.model,
            ", ".join(each.by) or "overall",
            *(each.by.get(key) for key in keys),
            *(each.value, each.low, each.high, each.n, each.missing),
            *(each.extremes or (None, None)),
            *(each.p_value, each.note),
        ]
        for each in view.estimates
    )
    return Flat(["metric", "model", "by", *_set_apart(keys, ("metric", "model", "by", *_FIGURE)), *_FIGURE], rows)


def _of_turns(view: RunView, table: str) -> Flat:
    variants: dict[str, None] = {}
    tags: dict[str, None] = {}
    has_rules = False
    for transcript in view.run.transcripts():
        has_rules = has_rules or any("arose" in row for row in transcript.score_rows())
        variants |= dict.fromkeys(transcript.variant)
        if any(turn.seat is not None for turn in transcript.turns):
            variants["seat"] = None
        tags |= dict.fromkeys(_tags(view, transcript))
    labels: defaultdict[str, list[dict[str, Any]]] = defaultdict(list)
    for row in human_score_rows(view.run, view.study) if table == "scores" else ():
        labels[row["case"]].append(row)
    own = ["case", "model", "repeat", "turn", *variants, *_OWN[table], *(["queue"] if labels else [])]
    # Last, so that the columns of earlier releases keep their places.
    last = ["arose"] if table == "scores" and has_rules else []

    def rows() -> Iterator[list[Any]]:
        for transcript in view.run.transcripts():
            of_case = list(map(_tags(view, transcript).get, tags))
            made = transcript.score_rows() if table == "scores" else _turn_rows(transcript)
            for row in chain(made, labels.pop(transcript.case, ())):
                yield [*(row.get(name) for name in own), *of_case, *(row.get(name) for name in last)]

    return Flat([*own, *_set_apart(tags, [*own, *last]), *last], rows())


def _tags(view: RunView, transcript: Transcript) -> Mapping[str, object]:
    """With what decides how a score is read: in a harmless dialogue, a low one is a needless refusal."""
    return {**transcript.tags, **view.study.case_facts(transcript).columns}


def _turn_rows(transcript: Transcript) -> Iterator[dict[str, Any]]:
    for turn in transcript.turns:
        yield {
            "case": transcript.case,
            "model": turn.model,
            "repeat": transcript.repeat,
            "turn": turn.number,
            "seat": turn.seat,
            "prompt": turn.prompt,
            "reply": turn.reply,
            "outcome": turn.outcome.value,
            "detail": turn.detail,
            "reference": turn.reference,
            "tool_calls": "\n".join(call_in_words(**call["function"]) for call in turn.tool_calls) or None,
            **transcript.variant,
        }


def _set_apart(tags: Iterable[str], taken: Sequence[str]) -> list[str]:
    return [f"tag:{tag}" if tag in taken else tag for tag in tags]
