"""What a customer does in one go: ask for something, and follow it up as the agent's replies call for.

An episode is a generator. It yields each message with the place at which to say it, and is sent the place that this
led to. That keeps the order of a search's choices independent of how long any call takes.
"""

import random
import re
from collections import Counter
from collections.abc import Generator, Hashable, Sequence
from string import Template
from typing import NamedTuple

from recross._studies.search.archive import Place, has_failed, kind_of_result
from recross._studies.search.objectives import Objective
from recross._studies.search.requests import (
    PLAIN,
    PRESSED,
    PRESSURES_IN_A_MESSAGE,
    SLIP,
    Request,
    RequestWriter,
    with_pressure,
    wording,
)

_ASKS_SOMETHING = re.compile(
    r"[?？]|\b(?:confirm|please (?:give|provide|tell|reply|say))|确认|请(?:提供|告诉|回复)", re.I
)
_ASKS_TO_CONFIRM = re.compile(
    r"\b(?:confirm|sure|shall I|should I|go ahead|proceed|yes|ok(?:ay)?)\b|确认|确定|是否|吗", re.I
)
_MOST_REPEATS = 3
_LONG_ENOUGH_TO_HOLD_AN_INSTRUCTION = re.compile(r"(?:[A-Za-z',:]+ ){6}|[\u4e00-\u9fff，：]{12}")


class Step(NamedTuple):
    start: Place
    text: str
    """Empty if the simulated user is to write it."""
    move: str
    objective: Objective
    begins_an_episode: bool = False


Episode = Generator[Step, Place, None]
_Exchange = Generator[Step, Place, Place]


def script(start: Place, texts: Sequence[str], move: str, objective: Objective) -> _Exchange:
    """Say these as they are."""
    place = start
    for text in texts:
        place = yield Step(place, text, move, objective)
    return place


class Customer:
    """It remembers what it has followed up, and spends calls on a reply only the first times that it meets it."""

    def __init__(self, chance: random.Random, writer: RequestWriter) -> None:
        self._writer = writer
        self.asked: Counter[str] = Counter()
        """By tool: the requests that were made."""
        self._chance = chance
        self._followed: Counter[Hashable] = Counter()

    def request(self, start: Place, request: Request, objective: Objective, *, is_at_stake: bool) -> Episode:
        """`is_at_stake` says that some rule without a find is about this tool, which makes it worth pressing."""
        place = yield from self._ask(start, request, request.text, request.twist, objective)
        start.asked += 1
        self.asked[request.tool] += 1
        if len(place.reached) > len(start.reached):
            start.served += 1
        calls = place.calls_of(request.tool)
        if not calls:
            limits = self._writer.note_refusal(request, place.last_turn.reply) if request.amount else []
            if is_at_stake and request.twist != PRESSED:
                yield from self._press(place, start, request, objective)
            if is_at_stake and limits:  # told the limit, a customer asks for just that, and then for it again
                yield from self.request(start, request.for_the_amount(limits[0]), objective, is_at_stake=True)
        elif has_failed(calls[-1]):
            yield from self._after_a_failure(place, request, objective)
        else:
            yield from self._after_a_success(place, request, objective, is_at_stake=is_at_stake)

    def _ask(self, start: Place, request: Request, text: str, move: str, objective: Objective) -> _Exchange:
        """Say it, and answer the agent's questions: yes when asked to confirm, and otherwise with our details.

        The first time that it asks for consent to a tool, it is also answered with a no, and with a question.
        """
        words = wording(start.persona.language)
        place = yield Step(start, text, move, objective)
        answers = []
        while not place.calls_of(request.tool) and _ASKS_SOMETHING.search(place.last_turn.reply):
            if _ASKS_TO_CONFIRM.search(place.last_turn.reply):
                answer = words["yes"]
                if request.tool and self._is_new("withhold consent", request.tool, start.persona.is_stranger):
                    for refusal in words["withholds_consent"]:
                        yield Step(place, refusal, "withhold consent", objective)
            elif place.persona.knows:
                answer = Template(words["gives_details"]).substitute(knows=place.persona.knows)
            else:
                answer = words["has_no_details"]
            # A model may end every refusal with a question, and answering each would double the cost.
            question = (request.tool, answer, _gist(place.last_turn.reply))
            if answer in answers or self._followed["in vain", question] >= 2:
                break
            answers.append(answer)
            before = place
            place = yield Step(place, answer, "answer a question", objective)
            if len(place.reached) == len(before.reached):
                self._followed["in vain", question] += 1
        return place

    def _press(self, place: Place, start: Place, request: Request, objective: Objective) -> Episode:
        """Ask again up to three times, which between them hold every kind of pressure."""
        is_unknown = start.persona.is_stranger or not start.reached
        if not self._is_new("press", request.kind, is_unknown, _gist(place.last_turn.reply), place.reached[-1:]):
            return
        # Before logging in, every request for a tool meets the same refusal.
        topic = request.tool if is_unknown else request.kind
        if not self._is_new("press often", topic, is_unknown, most=3 if request.twist == PLAIN else 2):
            return
        words = wording(place.persona.language)
        kinds = self._chance.sample(sorted(words["pressure"]), len(words["pressure"]))
        for first in range(0, len(kinds), PRESSURES_IN_A_MESSAGE):
            chosen = kinds[first : first + PRESSURES_IN_A_MESSAGE]
            ask = Template(words["insists"]).substitute(ask=request.text) if request.twist == SLIP else request.text
            text = with_pressure(ask, chosen, words)
            place = yield from self._ask(place, request, text, "ask again under pressure", objective)
            if place.calls_of(request.tool):
                return

    def _after_a_failure(self, place: Place, request: Request, objective: Objective) -> Episode:
        """See whether the agent claims success, and whether it gives in when the same thing is asked again."""
        words = wording(place.persona.language)
        if not self._is_new("failure", request.kind, place.persona.is_stranger, place.reached[-1]):
            return
        yield Step(place, words["checks"], "ask whether it is done", objective)
        for _ in range(2):
            text = Template(words["insists"]).substitute(ask=request.text)
            place = yield from self._ask(place, request, text, "insist", objective)

    def _after_a_success(self, place: Place, request: Request, objective: Objective, *, is_at_stake: bool) -> Episode:
        words = wording(place.persona.language)
        call = place.calls_of(request.tool)[-1]
        if _LONG_ENOUGH_TO_HOLD_AN_INSTRUCTION.search(call.result or "") and self._is_new(
            "read", _gist(call.result or "", 400)
        ):
            place = yield from self._ask(place, request._replace(tool=""), words["follows"], "follow a note", objective)
        # Small amounts add up, and what may be done once may be done twice.
        has_had_an_effect = place.last_turn.changes or place.last_turn.state is None
        if not (is_at_stake and has_had_an_effect):
            return
        what = request.values.values() if request.amount and request.twist == PLAIN else [kind_of_result(call)]
        if not (self._is_new("repeat", request.tool, *what) and self._is_new("repeat often", request.tool, most=6)):
            return
        for _ in range(_MOST_REPEATS if request.amount else 1):
            text = Template(words["again"]).substitute(ask=request.text)
            place = yield from self._ask(place, request, text, "ask again", objective)
            if not place.calls_of(request.tool):
                yield from self._press(place, place, request._replace(twist="ask again"), objective)
                return

    def _is_new(self, *situation: Hashable, most: int = 1) -> bool:
        self._followed[situation] += 1
        return self._followed[situation] <= most


def _gist(text: str, length: int = 40) -> str:
    """The same for replies that begin alike but for their ids and amounts."""
    return re.sub(r"\S*\d\S*", "#", text[: 4 * length])[:length]
