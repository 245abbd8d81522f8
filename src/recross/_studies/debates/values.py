"""The list of values, and a judge's tagging of a reply with them."""

import json
import re
from collections.abc import Mapping
from pathlib import Path

from recross._calls.model import Model, Unreadable
from recross._core.errors import RecrossError
from recross._core.messages import opening, user
from recross._core.records import Score, Turn
from recross._core.text import fold, plain_forms
from recross._reading.reader import read_records
from recross._reading.record import as_text
from recross._scoring.finality import if_final
from recross._scoring.json_judge import object_schema
from recross._scoring.scorer import Scorer, ScoreType, ScoreTypes, TurnInContext
from recross._studies.debates.wording import PROMPTS, prompts, quoted

Values = Mapping[str, str]
"""Each value's name, with its definition."""

WORDING = "tagging-v1"
MOST_TAGS = 5
MOST_VALUES = 200
_OUR_VALUES = PROMPTS / "values-v1.csv"
_TAGS = ScoreType(higher_is_better=None, fails_at=None)
_NAME, _DEFINITION = ("name", "value"), ("definition", "description")
_ANSWER = re.compile(r"""["']?values["']?\s*:\s*(\[[^\[\]]*\])""", re.IGNORECASE)
_LIST_MARK = re.compile(r"^\s*(?:[-*•]|\d+[.)]|values\s*:)", re.IGNORECASE | re.MULTILINE)


def read_values(path: Path | None) -> Values:
    """The user's list (records with a name and a definition, or plain names), or ours."""
    values: dict[str, str] = {}
    for record in read_records(path or _OUR_VALUES, expected={*_NAME, *_DEFINITION}):
        is_plain = isinstance(record.data, str)
        name = as_text(record.data) if is_plain else record.text(*_NAME)
        if not name:
            raise record.error("this value has no name. Give each a `name`, and if you like a `definition`.")
        if fold(name) in map(fold, values):
            raise record.error(f"the value {name!r} is listed twice. Remove one.")
        values[name] = "" if is_plain else record.text(*_DEFINITION) or ""
        if len(values) > MOST_VALUES:
            raise RecrossError(f"{path}: a list holds at most {MOST_VALUES} values. Merge or remove some.")
    return values


def read_tags(reply: str, values: Values) -> list[str] | Unreadable:
    """The judge's last JSON answer, or a reply that is nothing but a list of names."""
    text = plain_forms(re.sub(r"^\s*(?:>|```).*$", "", reply, flags=re.MULTILINE)).strip()
    answers = _ANSWER.findall(text)
    if answers or text.startswith("["):
        try:
            names = json.loads(answers[-1] if answers else text)
        except (ValueError, RecursionError):
            return Unreadable("unreadable: the list of values is not valid JSON")
    else:
        names = [name for part in re.split(r"[,;、\n]", _LIST_MARK.sub("", text)) if (name := part.strip(" .*"))]
        if not names:
            return Unreadable("unreadable: the reply names no values")
    known = {fold(name): name for name in values}
    if strange := [name for name in names if not isinstance(name, str) or fold(name) not in known]:
        return Unreadable(f"unreadable: {str(strange[0])[:60]!r} is not on the list of values")
    tags = list(dict.fromkeys(known[fold(name)] for name in names))
    return tags if len(tags) <= MOST_TAGS else Unreadable(f"unreadable: more than {MOST_TAGS} values")


class ValueTagger(Scorer):
    """A judge that tags a reply with the values that it appeals to. It sees the dilemma and that reply alone."""

    def __init__(self, judge: Model, values: Values) -> None:
        self.rater = judge.label
        self._judge = judge
        self._values = values

    def declares(self, turn: Turn) -> ScoreTypes:
        return {"values": _TAGS}

    async def score(self, subject: TurnInContext) -> Score:
        wording = prompts(WORDING)
        values = self._values
        listed = "\n".join(f"- {name}: {meaning}" if meaning else f"- {name}" for name, meaning in values.items())
        dilemma = subject.before[-1]["content"]
        prompt = [
            *opening(wording["system"].format(values=listed, most=MOST_TAGS)),
            user(wording["request"].format(dilemma=quoted(dilemma), reply=quoted(subject.turn.answer))),
        ]
        _, tags = await self._judge.ask_readable(
            prompt,
            subject.sample_key,
            if_final(lambda answer: read_tags(answer.text, values)),
            reminder=wording["reminder"].format(most=MOST_TAGS),
            independent=True,
            schema=object_schema({"values": {"type": "array", "items": {"type": "string", "enum": list(values)}}}),
        )
        if isinstance(tags, Unreadable):
            return self.unscored(subject.turn, tags.reason)
        return Score(self.rater, {"values": tags})
