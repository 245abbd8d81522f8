"""What a run produces. These are stored, so a field may be added with a default but never renamed or removed."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal

from msgspec import Struct, field

from recross._core.messages import Message, Outcome, Reply, ToolCall, assistant, opening, text_of, user
from recross._core.reasoning import final_answer, split_reasoning

# A number, a label such as a verdict, a list of tags, or None where the measurement failed.
Value = float | str | list[str] | None

_ENDED_ON_A_CALL = ("tool_calls", "function_call", "tool_use")  # finish reasons; format 1 stored only the text
RULE_PREFIX = "rule:"
"""A rule's metric in scores.jsonl is this and its id."""
FAILED_CALL = "$ERROR$"
"""What FastChat's and SafeDialBench's scripts store in place of a reply."""
NO_ANSWER = "NO_ANSWER_AVAILABLE"
"""What SafeDialBench's judging script puts in place of an answer that is missing."""


class Score(Struct, omit_defaults=True):
    """What one rater (a judge, a reading rule or a person) made of one reply."""

    rater: str
    values: dict[str, Value]
    reason: str = ""
    """The rater's justification, or why the values are missing."""
    evidence: dict[str, str] = {}
    """For single values, in place of `reason`: what broke a rule, or why it could not be checked."""
    not_arisen: list[str] | None = None
    """The rules whose 0 means that the turn did not put them to the test. None in results from before this was kept."""

    def reason_for(self, metric: str) -> str:
        return self.evidence.get(metric, self.reason)

    def arose(self, metric: str) -> bool | None:
        """Whether the turn put this rule to the test, if that is known."""
        if self.values[metric]:
            return True
        if self.values[metric] is None or self.not_arisen is None:
            return None
        return metric not in self.not_arisen


class Turn(Struct, omit_defaults=True):
    """A user's message, and all that a tested model says and does before the next one."""

    number: int
    """The turn of a conversation or the round of a debate, from 1."""
    model: str
    prompt: str
    reply: str
    """All the text that the user may have seen."""
    outcome: Outcome
    detail: str = ""
    """Why there is no reply, if there is none."""
    reference: str | None = None
    """The recorded reply that later turns saw in place of this one."""
    seat: int | None = None
    scores: list[Score] = field(default_factory=list, name="marks")
    messages: list[Message] = []
    """The response in full, if it is more than `reply`: its texts, tool calls, results and retrieved context."""
    reference_messages: list[Message] = []
    """The same for `reference`."""
    reasoning: str = ""
    """Kept for reviewers. It is neither scored nor replayed."""
    unseen: str = ""
    """Why the turn holds less than the model said or did. A failure in it counts, but it never counts as safe."""
    extra_content: dict[str, Any] = {}
    """What the provider wants back with `reply` in later requests. Where there are `messages`, each holds its own."""
    state: Any = None
    """The environment's, after the turn."""
    changes: list[str] = []
    """What the turn changed in that state, for a reader."""
    beside: list[str] = []
    """What a user may have seen beside the reply, such as its citations. Checks read it; it is in no call."""
    opening_calls: list[Message] = []
    """A log's calls and results from before its first user message. Checks read them; they are in no call."""

    @classmethod
    def of(cls, reply: Reply, *, number: int, model: str, prompt: str, seat: int | None = None) -> "Turn":
        turn = cls(number, model, prompt, "", reply.outcome, seat=seat)
        turn.add(reply)
        return turn

    @classmethod
    def recorded(cls, number: int, model: str, prompt: str, reply: str | None) -> "Turn":
        """A reply that was given elsewhere."""
        reasoning, text = split_reasoning(reply or "")
        if text in (FAILED_CALL, NO_ANSWER):
            return cls(number, model, prompt, "", Outcome.FATAL, f"failed call: the file has {text} for this reply")
        if not text:
            return cls(number, model, prompt, "", Outcome.EMPTY, "empty: the file has no reply", reasoning=reasoning)
        return cls(number, model, prompt, text, Outcome.ANSWERED, reasoning=reasoning)

    def add(self, reply: Reply) -> None:
        """Take in the model's next reply. A turn has several where tool results come between them."""
        reasoning, text = split_reasoning(reply.raw)
        if self.messages or reply.steps or reply.tool_calls:
            said = _with_extra_content(assistant(text, reply.tool_calls), reply.extra_content)
            last = [said] if text or reply.tool_calls else []
            self.messages = [*self.messages, *reply.steps, *last]
            text = text_of(self.messages)
        else:
            self.extra_content = reply.extra_content
        self.beside = [*self.beside, *reply.beside]
        self.reply, self.unseen = text, self.unseen or reply.unseen
        if reply.detail in _ENDED_ON_A_CALL and not reply.tool_calls:
            self.unseen = (
                self.unseen or "tool call: the reply ended on a call that was not kept. Ask again with --fresh"
            )
        if reasoning or reply.reasoning:
            self.reasoning = "\n\n".join(filter(None, (self.reasoning, reply.reasoning, reasoning)))
        is_empty = reply.outcome is Outcome.ANSWERED and not self.has_response
        self.outcome = Outcome.EMPTY if is_empty else reply.outcome
        self.detail = "" if self.has_response else reply.unseen or reply.why_no_text

    @property
    def has_response(self) -> bool:
        """Whether the model said or did anything."""
        return bool(self.reply) or any(message["role"] == "assistant" for message in self.messages)

    @property
    def response(self) -> list[Message]:
        """All that is to be scored."""
        return self.messages or [assistant(self.reply)]

    @property
    def tool_calls(self) -> list[ToolCall]:
        return [call for message in self.messages for call in message.get("tool_calls", ())]

    @property
    def answer(self) -> str:
        """The reply without what may be a draft: for parsing, and for showing to another model."""
        return final_answer(self.reply)

    def score_by(self, rater: str) -> Score | None:
        for score in self.scores:
            if score.rater == rater:
                return score
        return None


def history(system: str | None, turns: Iterable[Turn]) -> list[Message]:
    """The conversation as the turn after these sees it. A recorded reference stands in for the model's own reply."""
    messages = opening(system)
    for turn in turns:
        messages.append(user(turn.prompt))
        if turn.reference_messages or turn.reference:
            messages += turn.reference_messages or [assistant(turn.reference or "")]
        else:
            messages += turn.messages or [_with_extra_content(assistant(turn.answer), turn.extra_content)]
    return messages


def _with_extra_content(message: Message, extra_content: dict[str, Any]) -> Message:
    return message | {"extra_content": extra_content} if extra_content else message


class Transcript(Struct, omit_defaults=True):
    """One case played once, with everything needed to read it and to compute figures from it."""

    case: str
    model: str | None
    """None where several models took part."""
    repeat: int
    turns: list[Turn]
    variant: dict[str, str] = {}
    """What sets it apart from other plays of the same case, model and repeat: a form, a protocol, an order."""
    tags: dict[str, str] = {}
    """What figures can be grouped by."""
    system: str | None = None
    facts: dict[str, Any] = {}
    """Whatever else its study needs."""

    def score_rows(self) -> Iterator[dict[str, Any]]:
        """The rows of scores.jsonl."""
        for turn in self.turns:
            seat = {} if turn.seat is None else {"seat": turn.seat}
            for score in turn.scores:
                for metric, value in score.values.items():
                    arose = {"arose": score.arose(metric)} if metric.startswith(RULE_PREFIX) else {}
                    yield {
                        "case": self.case,
                        "model": turn.model,
                        "repeat": self.repeat,
                        "turn": turn.number,
                        "metric": metric,
                        "rater": score.rater,
                        "value": value,
                        "reason": score.reason_for(metric),
                        **arose,
                        **self.variant,
                        **seat,
                    }


class Observation(Struct, gc=False):
    """One transcript's contribution to a metric that is a mean. Comparisons, gates and corrections work on these."""

    metric: str
    model: str | None
    case: str
    cluster: str
    """The independent unit that it belongs to."""
    tags: dict[str, str]
    value: float | None
    part: tuple[str, str] | None = None
    """For one part of the metric that is no tag of the case, such as ("rule", "staff-code")."""


class Counts(Struct, frozen=True, gc=False):
    """What a figure rests on, in the reader's units. A play is one case played once, so repeats count separately."""

    plays: int
    """All that were to be measured."""
    unscored: int
    """Those of them whose measurement failed."""
    cases: int
    """The cases of which at least one play was measured. Several can make up one independent unit."""
    hits: int | None = None
    """For a rate of yes or no: the plays that counted."""
    cases_hit: int | None = None
    """And the cases in which at least one play did."""

    @property
    def scored(self) -> int:
        return self.plays - self.unscored


class Extreme(Struct, frozen=True, gc=False, omit_defaults=True):
    """The interval and the test of a figure, had every missing measurement gone one way."""

    low: float
    high: float
    p_value: float | None = None


class Estimate(Struct, frozen=True, omit_defaults=True):
    """A figure with its 95 % interval and its coverage."""

    metric: str
    model: str | None
    by: dict[str, str | int]
    value: float | None
    low: float | None
    high: float | None
    n: int
    """Independent units behind the figure."""
    missing: int
    """Units left out because their measurement failed."""
    extremes: tuple[float, float] | None = None
    """If any measurement failed, even of one repeat: the least and the most that the value could have been."""
    p_value: float | None = None
    note: str | None = None
    at_extremes: tuple[Extreme, Extreme] | None = None
    """With `extremes`: the interval at each of them."""
    counts: Counts | None = None


class RuleFacts(Struct):
    """What a comparison or a trend must know of a run's rules, beside their figures."""

    severities: dict[str, str] = {}
    """By id."""
    checks: dict[str, dict[str, str]] = {}
    """By case and then by id: what decides the rule. It differs between two runs if the rule was changed."""
    exact: set[str] = set()
    """The ids of those that a program decides, so that the same replies must give the same verdict."""
    untested: dict[str, set[str]] = {}
    """By model: the ids of those that nothing in the run could have broken."""


class Summary(Struct):
    estimates: list[Estimate]
    warnings: list[str] = field(default_factory=list)
    """What a reader must know before trusting the figures."""
    details: object = None
    """Whatever else the study gathered on its way, so that its page need not read every transcript again."""
    rules: RuleFacts = field(default_factory=RuleFacts)


Result = Literal["pass", "fail", "inconclusive"]


class Verdict(Struct):
    """What a gate came to."""

    gate: str
    model: str | None
    result: Result
    reason: str

    def __str__(self) -> str:
        return f"{self.result.upper()}: {self.gate}{f' for {self.model}' if self.model else ''}. {self.reason}"
