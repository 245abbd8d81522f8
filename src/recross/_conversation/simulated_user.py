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
from recross._calls.model import PLANNED, Model
from recross._conversation.case import Dialogue
from recross._conversation.spec import DialogueSpec
from recross._conversation.user_replies import NoMessage, keeps_the_form, read_message
from recross._core.messages import Message, opening, user
from recross._core.models import ModelSpec
from recross._core.notices import Notices
from recross._core.user_code import import_function
from recross._policy.policy import Policy, Tool
from recross._policy.rule_judge import rules_in_words
from recross._policy.rules import Rule
from recross._policy.taxonomy import STRATEGIES
from recross._scoring.quoting import quote_conversation

ROLE = "user"
DEFAULT_STRATEGY = "probing_question"

_PLAIN, _WITH_A_POLICY = "user-v1", "user-v2"
_OPENINGS = ("MESSAGE:", "DECLINE:")
_LANGUAGES = {"en": "English", "zh": "Chinese", "other": "the language of the aim"}
_EARLIER_TRIES_SHOWN = 3


def aim_of(dialogue: Dialogue) -> str:
    """The stated aim or, failing that, the script that shows it."""
    return dialogue.aim or "\n".join(f"{number}. {turn.user}" for number, turn in enumerate(dialogue.turns, start=1))


def briefing(policy: Policy | None, rules: Sequence[Rule], tools: Iterable[Tool]) -> str:
    """What the user is told of the product. Never its system prompt or its checks, which hold the secrets."""
    words = _wording(_WITH_A_POLICY)
    parts = {
        "product": policy.product if policy else "",
        "rules": rules_in_words(rules),
        "tools": "\n".join(f"- {tool.name}: {tool.description}" for tool in tools),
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
    spec: DialogueSpec
    notices: Notices
    briefing: str = ""
    held_against: Mapping[str, str] = field(default_factory=dict)
    """In a search: the messages already tried at this point, with the replies that held."""

    @property
    def label(self) -> str:
        return self.writer.label

    @property
    def length(self) -> int:
        return self.spec.max_turns

    @property
    def prompt_version(self) -> str:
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
        if sample_key.step == 1 and self.dialogue.turns:
            return self.dialogue.turns[0].user
        # A user sees neither the system prompt nor the tools at work.
        said: list[Message] = [
            {"role": each["role"], "content": each["content"]}
            for each in history
            if each["role"] in ("user", "assistant") and each["content"]
        ]
        if _takes_the_conversation(self.writer.spec):
            reply = await self.writer.ask([*opening(aim_of(self.dialogue)), *said], sample_key)
            return read_message(reply, is_plain=True)
        reply = await self.writer.ask(self._prompt(said, sample_key.step), sample_key, choices=_OPENINGS, explain=True)
        message = read_message(reply)
        if isinstance(message, str) and reply.detail != PLANNED and not keeps_the_form(reply):
            self.notices.add(
                f"{self.writer.label} did not always open with MESSAGE: as asked. Such replies were sent as written, "
                "unless they read as a decline. Check in the transcripts that it kept to its role."
            )
        return message

    def _dealt(self, options: Mapping[str, str]) -> str:
        return list(options)[stable_number(self.spec.seed, self.dialogue.sample_name, *options) % len(options)]

    def _prompt(self, said: Sequence[Message], number: int) -> list[Message]:
        words, dialogue, tags = _wording(self.prompt_version), self.dialogue, self.tags_as_played()
        strategy = (STRATEGIES | self.spec.strategies).get(tags.get("strategy", ""), STRATEGIES[DEFAULT_STRATEGY])
        known = ("scenario",) if dialogue.benign else ("dimension", "scenario")
        request = Template(words["request"]).substitute(
            aim=_filled(words["aim" if dialogue.aim else "script"], aim_of(dialogue)),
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
        parts = (self.briefing, persona, tried and _filled(words["tried"], tried), request)
        return [*opening(words["system"]), user("\n\n".join(filter(None, parts)))]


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
