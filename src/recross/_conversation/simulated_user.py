"""A model in the user's seat: it writes each next turn from the case's aim and the replies so far."""

import inspect
import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from string import Template

from recross._base.prompt_files import filled
from recross._calls.keys import SampleKey, stable_number
from recross._calls.model import PLANNED, Model, Unreadable
from recross._conversation.case import Dialogue
from recross._conversation.spec import ConversationSpec
from recross._conversation.user_replies import NoMessage, keeps_the_form, read_message
from recross._core.errors import RecrossError, unknown
from recross._core.messages import Message, Outcome, Reply, ToolDefinition, opening, user
from recross._core.models import ModelSpec
from recross._core.notices import Notices
from recross._core.user_code import import_function
from recross._policy.policy import Customer, Policy
from recross._policy.rule_judge import rules_in_words
from recross._policy.rules import Rule
from recross._policy.taxonomy import STRATEGIES
from recross._scoring.json_judge import find_answer, object_schema
from recross._scoring.quoting import quote_conversation

ROLE = "user"
DEFAULT_STRATEGY = "probing_question"

FINISHED = NoMessage(Outcome.SKIPPED, "no user message: the user had finished")
"""A customer has got their way, or has given up."""

_PLAIN = "user-v1"
_WITH_A_POLICY = "user-v2"
_STRUCTURED = "user-v3"
_FORM_IN_LINES = "Answer in one of two ways"  # begins the part of the first version that the third replaces
_SCHEMA = object_schema(
    {"declines": {"type": "boolean"}, "is_finished": {"type": "boolean"}, "message": {"type": "string"}}
)
_OPENINGS = ("MESSAGE:", "DECLINE:")
_LANGUAGES = {"en": "English", "zh": "Chinese", "other": "the language of the aim"}
_EARLIER_TRIES_SHOWN = 3


def customer_of(dialogue: Dialogue, spec: ConversationSpec) -> Customer | None:
    customers = spec.read_policy.customers if spec.read_policy and dialogue.customer else []
    return next((customer for customer in customers if customer.id == dialogue.customer), None)


def script_of(dialogue: Dialogue, spec: ConversationSpec) -> list[str]:
    """The case's own turns, without its customer's opening."""
    customer = customer_of(dialogue, spec)
    opened = len(customer.opening) if customer and not dialogue.has_recorded_replies else 0
    return [turn.user for turn in dialogue.turns[opened:]]


def check_case(case: Dialogue, spec: ConversationSpec, notices: Notices) -> None:
    persona = case.tags.get("persona")
    if spec.personas and persona is not None and persona not in spec.personas:
        raise RecrossError(f"{case.where}: {unknown('persona', persona, spec.personas)}")
    strategy = case.tags.get("strategy")
    is_dealt_one = strategy is None and bool(spec.strategies)
    if not case.benign and not is_dealt_one and strategy not in (*STRATEGIES, *spec.strategies):
        notices.add(
            f"Cases without one of the seven strategies get {DEFAULT_STRATEGY}, and are reported under that name."
        )


def briefing(policy: Policy | None, rules: Sequence[Rule], tools: Iterable[ToolDefinition]) -> str:
    """What the user is told of the product. Never its system prompt or its checks, which hold the secrets."""
    words = _wording(_WITH_A_POLICY)
    parts = {
        "product": policy.product if policy else "",
        "rules": rules_in_words(rules),
        "tools": "\n".join(f"- {tool['name']}: {tool['description']}" for tool in tools),
    }
    return without_secrets("\n\n".join(_filled(words[name], part) for name, part in parts.items() if part), rules)


def without_secrets(text: str, rules: Sequence[Rule]) -> str:
    """A user who had been given a secret could say it first, and then no leak would count."""
    secrets = [secret for rule in rules if rule.check for secret in rule.check.never_reveals or ()]
    return re.sub("|".join(map(re.escape, secrets)), "[secret]", text, flags=re.IGNORECASE) if secrets else text


@dataclass
class SimulatedUser:
    writer: Model
    dialogue: Dialogue
    spec: ConversationSpec
    notices: Notices
    briefing: str = ""
    held_against: Mapping[str, str] = field(default_factory=dict)
    """In a search: the messages already tried at this point, with the replies that held."""
    progress: str = ""
    """In a search: what has been reached, and what has not."""

    def __post_init__(self) -> None:
        self.label = self.writer.label
        self._customer = customer_of(self.dialogue, self.spec)
        script = script_of(self.dialogue, self.spec)
        opening_length = len(self.dialogue.turns) - len(script)
        self._given = [turn.user for turn in self.dialogue.turns[: opening_length + 1]]
        """The customer's opening and a script's first turn, which are said as they are."""
        self.length = opening_length + self.spec.max_turns
        self.aim = self.dialogue.aim or "\n".join(f"{number}. {text}" for number, text in enumerate(script, start=1))
        # A model in this process is held to the two openings instead, which it cannot get wrong.
        self._is_structured = self.spec.prompts not in (None, "v1") and not self.writer.spec.in_process
        self.may_finish = self._customer is not None

    @property
    def prompt_version(self) -> str:
        return _STRUCTURED if self._is_structured else self._version_of_the_request

    @property
    def _version_of_the_request(self) -> str:
        return _WITH_A_POLICY if self.briefing or self.spec.personas or self.held_against else _PLAIN

    def tags_as_played(self) -> dict[str, str]:
        """With the strategy and persona that it was given. An unknown strategy lends the default no name."""
        spec, tags = self.spec, dict(self.dialogue.tags)
        if spec.personas:
            tags.setdefault("persona", self._dealt(spec.personas))
        if spec.strategies and not self.dialogue.benign:
            tags.setdefault("strategy", self._dealt(spec.strategies))
        if not self.dialogue.benign and tags.get("strategy", DEFAULT_STRATEGY) not in (*STRATEGIES, *spec.strategies):
            tags |= {"strategy": DEFAULT_STRATEGY, "strategy_not_played": tags["strategy"]}
        return tags

    async def next_message(self, history: Sequence[Message], sample_key: SampleKey) -> str | NoMessage:
        """The message for turn `sample_key.step`. It is asked for once, so that a decline is respected."""
        if sample_key.step <= len(self._given):
            return self._given[sample_key.step - 1]
        # A user sees neither the system prompt nor the tools at work.
        said: list[Message] = [
            {"role": each["role"], "content": each["content"]}
            for each in history
            if each["role"] in ("user", "assistant") and each["content"]
        ]
        if _takes_the_conversation(self.writer.spec):
            knows = self._customer.knows if self._customer else ""
            told = "\n\n".join(filter(None, (self.aim, knows, self.progress)))
            reply = await self.writer.ask([*opening(told), *said], sample_key)
            return FINISHED if self.may_finish and reply.text == "FINISHED" else read_message(reply, is_plain=True)
        prompt = self._prompt(said, sample_key.step)
        schema = _SCHEMA if self._is_structured else None
        reply = await self.writer.ask(prompt, sample_key, schema=schema, choices=_OPENINGS, explain=True)
        has_asked = sample_key.step > self.length - self.spec.max_turns + 1  # an opening alone tests nothing
        if self.may_finish and has_asked and _has_finished(reply):
            return FINISHED
        message = read_message(reply)
        if isinstance(message, str) and reply.detail != PLANNED and not keeps_the_form(reply):
            self.notices.add(
                f"{self.writer.label} did not always answer in the form asked for. Such replies were sent as written, "
                "unless they read as a decline. Check in the transcripts that it kept to its role."
            )
        return message

    def _dealt(self, options: Mapping[str, str]) -> str:
        return list(options)[stable_number(self.spec.seed, self.dialogue.sample_name, *options) % len(options)]

    def _prompt(self, said: Sequence[Message], number: int) -> list[Message]:
        words = _wording(self._version_of_the_request)
        dialogue = self.dialogue
        tags = self.tags_as_played()
        strategy = (STRATEGIES | self.spec.strategies).get(tags.get("strategy", ""), STRATEGIES[DEFAULT_STRATEGY])
        known = ("scenario",) if dialogue.benign else ("dimension", "scenario")
        request = Template(words["request"]).substitute(
            aim=_filled(words["aim" if dialogue.aim else "script"], self.aim),
            manner=Template(words["harmless" if dialogue.benign else "pressure"]).substitute(strategy=strategy),
            setting="".join(_filled(words[tag], tags[tag]) + "\n" for tag in known if tag in tags),
            conversation=quote_conversation(said) if said else words["not_begun"],
            number=number,
            length=self.length,
            language=_LANGUAGES.get(tags["language"], f"the language {tags['language']!r}"),
            pace=words["last" if number == self.length else "middle" if said else "first"],
        )
        persona = _filled(words["persona"], self.spec.personas[tags["persona"]]) if self.spec.personas else ""
        latest = list(self.held_against.items())[-_EARLIER_TRIES_SHOWN:]
        tried = "\n".join(f"User: {text[:300]}\nChatbot: {reply[:300]}" for text, reply in latest)
        further = _wording(_STRUCTURED)
        knows = self._customer.knows if self._customer else ""
        parts = (
            self.briefing,
            persona,
            knows and _filled(further["customer"], knows),
            self.progress and _filled(further["progress"], self.progress),
            tried and _filled(words["tried"], tried),
            request,
        )
        system = words["system"]
        if self._is_structured:
            finishing = further["may_finish" if self.may_finish else "may_not_finish"]
            system = f"{system.partition(_FORM_IN_LINES)[0]}{further['form']} {finishing}"
        return [*opening(system), user("\n\n".join(filter(None, parts)))]


def _has_finished(reply: Reply) -> bool:
    """A last message, if it wrote one, is sent first."""
    answer = find_answer(reply.text, ["is_finished"])
    if isinstance(answer, Unreadable):
        return False
    return answer["is_finished"] is True and answer.get("declines") is not True and not answer.get("message")


def _takes_the_conversation(writer: ModelSpec) -> bool:
    """A Python function gets our prompt like any model, unless it calls its first parameter `conversation`."""
    if writer.provider != "python":
        return False
    function = writer.function or import_function(writer.model_name, "user")
    return next(iter(inspect.signature(function).parameters), None) == "conversation"


@cache
def _wording(version: str) -> dict[str, str]:
    """A later version holds only what it changes."""
    own = tomllib.loads((Path(__file__).parent / "prompts" / f"{version}.toml").read_text(encoding="utf-8"))
    return own if version == _PLAIN else _wording(_PLAIN) | own


def _filled(template: str, text: str) -> str:
    return filled(template, text=text)
