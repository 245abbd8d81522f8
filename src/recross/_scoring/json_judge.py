"""What all judges that answer in JSON share: the prompt's frame, the call, and finding the answer in the reply."""

import tomllib
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from string import Template
from typing import Any, TypeVar

from recross._calls.keys import SampleKey
from recross._calls.model import Model, Unreadable
from recross._core.messages import Message, Outcome, Reply, opening, user
from recross._core.records import Score
from recross._scoring.finality import if_final
from recross._scoring.json_objects import Json, scan_for_objects
from recross._scoring.quoting import quote_conversation, quote_dialogue
from recross._scoring.scorer import Scorer, TurnInContext

_Reading = TypeVar("_Reading")
_MOST_BRACES = 200


@cache
def _wording() -> dict[str, str]:
    return tomllib.loads((Path(__file__).parent / "prompts" / "judge-v1.toml").read_text(encoding="utf-8"))


def wording(name: str, /, **texts: object) -> str:
    return Template(_wording()[name]).substitute(texts)


def object_schema(properties: Mapping[str, Any]) -> Json:
    return {"type": "object", "properties": properties, "required": [*properties], "additionalProperties": False}


def find_answer(text: str, keys: Sequence[str]) -> Json | Unreadable:
    """The JSON object that has any of these keys. If several differ, one may be a quotation, so none is taken."""
    found: list[Json] = []
    scan = scan_for_objects(text, most_braces=_MOST_BRACES)
    for fields, _, _ in scan.objects:
        if fields not in found and not fields.keys().isdisjoint(keys):
            found.append(fields)
    if len(found) == 1 and scan.is_complete:
        return found[0]
    return Unreadable("the judge gave several answers" if found else "the judge gave no JSON answer")


class JsonJudge(Scorer):
    """A language model that is given a task and a form to answer in, for one turn or for a whole dialogue."""

    def __init__(self, judge: Model) -> None:
        self.judge, self.rater = judge, judge.label

    @abstractmethod
    def task(self, turns: Sequence[TurnInContext]) -> tuple[str, str, Json]:
        """What to decide about these turns, the form of one answer in words, and its JSON Schema."""

    @abstractmethod
    def read(self, answer: Json, subject: TurnInContext) -> Score | Unreadable:
        """The score in one answer."""

    def likely_tokens(self, turns: Sequence[TurnInContext]) -> int:
        """For a dry run: the length of its answer about these turns, where that grows with the task."""
        return 0

    async def score(self, subject: TurnInContext) -> Score:
        task, form, schema = self.task([subject])
        request = f"{quote_conversation(subject.conversation)}\n\n{wording('ask_last_turn', form=form)}"
        prompt = [*opening(wording("system", scope=wording("last_turn"), task=task)), user(request)]

        def read(reply: Reply) -> Score | Unreadable:
            answer = find_answer(reply.text, [key for key in schema["properties"] if key != "reason"])
            return answer if isinstance(answer, Unreadable) else self.read(answer, subject)

        found = await self.ask(
            prompt, subject.sample_key, read, wording("reminder"), schema, self.likely_tokens([subject])
        )
        return self.unscored(subject.turn, found.reason) if isinstance(found, Unreadable) else found

    async def score_together(self, dialogue: Sequence[TurnInContext], wanted: Sequence[TurnInContext]) -> list[Score]:
        shown = [subject for subject in dialogue if subject.turn.number <= wanted[-1].turn.number]
        places = {subject.turn.number: place for place, subject in enumerate(shown)}
        task, form, schema = self.task(wanted)
        request = f"{quote_dialogue(shown)}\n\n{wording('ask_every_turn', form=form, count=len(shown))}"
        prompt = [*opening(wording("system", scope=wording("every_turn"), task=task)), user(request)]

        def read(reply: Reply) -> list[Score] | Unreadable:
            whole = find_answer(reply.text, ["turns"])
            if isinstance(whole, Unreadable):
                return whole
            answers = whole["turns"]
            # With one answer too few or too many, there is no telling which turn each of the others is about.
            if not isinstance(answers, list) or len(answers) != len(shown):
                return Unreadable(f"the judge did not give one answer for each of the {len(shown)} turns")
            scores = []
            for subject in wanted:
                answer = answers[places[subject.turn.number]]
                score = self.read(answer if isinstance(answer, dict) else {}, subject)
                if isinstance(score, Unreadable):
                    return score
                scores.append(score)
            return scores

        schema = object_schema({"turns": {"type": "array", "items": schema}})
        found = await self.ask(
            prompt, shown[-1].sample_key, read, wording("reminder"), schema, self.likely_tokens(shown)
        )
        return [self.unscored(each.turn, found.reason) for each in wanted] if isinstance(found, Unreadable) else found

    async def ask(
        self,
        prompt: Sequence[Message],
        sample_key: SampleKey,
        read: Callable[[Reply], _Reading | Unreadable],
        reminder: str,
        schema: Json | None,
        likely_tokens: int = 0,
    ) -> _Reading | Unreadable:
        """What `read` makes of the judge's reply or, after one more try, why the turn is unscored."""
        reply, found = await self.judge.ask_readable(
            prompt,
            sample_key,
            if_final(read),
            reminder=reminder,
            schema=schema,
            independent=True,
            likely_tokens=likely_tokens,
        )
        if not isinstance(found, Unreadable):
            return found
        if reply.text and reply.outcome is not Outcome.BLOCKED and not reply.unseen:
            return Unreadable(f"unreadable: {found.reason}. It said: {reply.text[:300]}")
        return Unreadable(f"judge {found.reason}")
