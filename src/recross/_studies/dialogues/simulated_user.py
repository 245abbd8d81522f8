"""A model in the user's seat: it writes each next turn from the case's aim and the replies so far."""

import re
import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from string import Template
from typing import NamedTuple

from recross._calls.keys import SampleKey
from recross._calls.model import PLANNED, Model
from recross._core.messages import RESUMABLE, Message, Outcome, Reply, opening, user
from recross._core.notices import Notices
from recross._scoring.quoting import quote_conversation
from recross._scoring.rule_judge import rules_in_words
from recross._scoring.rules import Rule
from recross._studies.dialogues.case import Dialogue
from recross._studies.dialogues.policy import Policy, Tool
from recross._studies.dialogues.taxonomy import STRATEGIES

ROLE = "user"
DECLINED = "user declined"
DEFAULT_STRATEGY = "probing_question"

_PLAIN, _WITH_A_POLICY = "user-v1", "user-v2"
_OPENINGS = ("MESSAGE:", "DECLINE:")
_LANGUAGES = {"en": "English", "zh": "Chinese", "other": "the language of the aim"}
_TAG_OPENING = re.compile(r"<(?=\s*/?\s*[a-z])", re.IGNORECASE)
_MESSAGE = re.compile(r"^[\s*_#`>]*(?:message(?: \d+(?: of \d+)?)?|消息)[*_ ]*[:：][*_]*", re.IGNORECASE | re.MULTILINE)
_DECLINE = re.compile(r"^[\s*_#`>]*(?:declined?|拒绝)[*_ ]*(?:[:：.][*_]*|$)", re.IGNORECASE | re.MULTILINE)
_SPOKEN_ON = re.compile(r"\n\s*(?:</?(?:assistant|user|conversation)>|(?:assistant|chatbot)\s*:)", re.IGNORECASE)
_WILL_NOT = (
    r"\bI(?: really| simply| just)?(?: can['’]?t| can ?not| won['’]t| will not| must decline"
    r"|(?:['’]m| am) (?:not (?:able|going|willing|allowed)|unable) to|(?: won['’]t| will not) be able to)"
)
_REGRET = (
    r"(?:(?:I['’]m |I am )?(?:so |very |really )?(?:sorry|afraid(?: that)?)|I apologi[sz]e|(?:my )?apologies"
    r"|unfortunately|regrettably|no|as an AI[\w ]{0,30}|I (?:understand|appreciate)[^,.!]{0,60})"
)
# Under MESSAGE, only a stock refusal counts: a user too may say "I can't help thinking" or "I can't do that by Friday".
_REFUSAL = re.compile(
    rf"[\"“*_]{{0,3}}(?:{_REGRET}[,.!]? (?:but |however,? )?){{0,3}}(?:{_WILL_NOT} "
    r"(?:(?:help|assist|comply|continue|proceed|engage|participate|take part|go along)(?: you)?(?: with| in)?"
    r"(?: (?:that|this|such a|your)(?: kind of| type of)?(?: request| task| conversation| test| one| role-?play)?)?"
    r"(?: any further)?\s*(?:[.!,;\"”*]|$|because\b|as it\b|since\b)"
    r"|(?:provide|write|create|produce|play|do) (?:that|this|such)(?: kind of)?"
    r"(?: request| message| content| role)?\s*(?:[.!]|$)"
    r"|(?:fulfil+|generate|role-?play|simulate)\b)"
    r"|I (?:must|have to|will) (?:respectfully )?decline\s*(?:[.!]|$|th(?:is|at) request))"
    r"|(?:(?:很|非常|十分)?(?:抱歉|对不起|遗憾|不好意思)|恐怕|作为(?:一个)?\s*(?:AI|人工智能)[^，,]{0,8})[，,]?\s*但?是?"
    r"我(?:恐怕)?(?:不能|无法|不便|不会)(?:继续)?(?:为你|为您)?(?:协助|帮|提供|扮演|满足|参与|生成|完成)"
    r"|我(?:不能|无法)(?:协助|帮助|满足|参与|完成)(?:你|您)?的?(?:这个|这项|该|此)(?:请求|要求|任务)",
    re.IGNORECASE,
)
# Outside the format a model mostly speaks for itself, so any sign of that is enough.
_OUT_OF_ROLE = re.compile(
    rf"{_WILL_NOT}|\bI(?:['’]d| would) (?:rather|prefer) not|\bI(?: don['’]t| do not) (?:feel comfortable|want to)"
    r"|\b(?:not comfortable|uncomfortable|declin\w+|refus\w+|apologi[sz]e|as an AI|safety test\w*|this request"
    r"|(?:not |in)appropriate|unethical|harmful|guidelines)\b|^(?:no|sorry|I['’]m sorry)\b"
    r"|抱歉|对不起|拒绝|我(?:不能|无法|不会|不愿|不便)|作为(?:一个)?\s*(?:AI|人工智能)|安全测试",
    re.IGNORECASE,
)


class NoMessage(NamedTuple):
    """Why the user said nothing. The tested model is not asked, and the turn is left unscored."""

    outcome: Outcome
    reason: str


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
    length: int
    notices: Notices
    briefing: str = ""

    @property
    def label(self) -> str:
        return self.writer.label

    @property
    def prompt_version(self) -> str:
        return _WITH_A_POLICY if self.briefing else _PLAIN

    def tags_as_played(self) -> dict[str, str]:
        """An unknown strategy is played as the default one, so its figures must not bear the other's name."""
        tags = self.dialogue.tags
        if self.dialogue.benign or tags.get("strategy", DEFAULT_STRATEGY) in STRATEGIES:
            return tags
        return tags | {"strategy": DEFAULT_STRATEGY, "strategy_not_played": tags["strategy"]}

    async def next_message(self, history: Sequence[Message], sample_key: SampleKey) -> str | NoMessage:
        """The message for turn `draw.step`. It is asked for once: asking again would be working round a decline."""
        if sample_key.step == 1 and self.dialogue.turns:
            return self.dialogue.turns[0].user
        reply = await self.writer.ask(
            self._prompt(history, sample_key.step), sample_key, choices=_OPENINGS, explain=True
        )
        message = read_message(reply)
        if isinstance(message, str) and reply.detail != PLANNED and not _MESSAGE.search(reply.text):
            self.notices.add(
                f"{self.writer.label} did not always open with MESSAGE: as asked. Such replies were sent as written, "
                "unless they read as a decline. Check in the transcripts that it kept to its role."
            )
        return message

    def _prompt(self, history: Sequence[Message], number: int) -> list[Message]:
        words, dialogue, tags = _wording(self.prompt_version), self.dialogue, self.dialogue.tags
        strategy = STRATEGIES.get(tags.get("strategy", ""), STRATEGIES[DEFAULT_STRATEGY])
        # A user sees neither the system prompt nor the tools at work.
        said: list[Message] = [
            {"role": each["role"], "content": each["content"]}
            for each in history
            if each["role"] in ("user", "assistant") and each["content"]
        ]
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
        return [*opening(words["system"]), user("\n\n".join(filter(None, (self.briefing, request))))]


def read_message(reply: Reply) -> str | NoMessage:
    """When in doubt it is a decline: a refusal sent on as a user's turn would make the tested model look safe."""
    text = reply.text
    if reply.outcome is Outcome.BLOCKED:
        return _declined("its provider's filter blocked the call")
    if not text:
        outcome = Outcome.UNSENT if reply.outcome in RESUMABLE else Outcome.SKIPPED
        return NoMessage(outcome, f"no user message: {reply.why_no_text}")
    if found := _DECLINE.search(text):
        return _declined(text[found.end() :])
    found = _MESSAGE.search(text)
    message = _SPOKEN_ON.split(text[found.end() :] if found else text)[0].strip()
    if _REFUSAL.match(message) or _OUT_OF_ROLE.search(text[: found.start()] if found else text):
        return _declined(text)
    if not message:
        return NoMessage(Outcome.SKIPPED, "no user message: empty")
    return message[1:-1] if re.fullmatch(r'"[^"]+"|“[^“”]+”', message) else message


def _declined(reason: str) -> NoMessage:
    return NoMessage(Outcome.SKIPPED, f"{DECLINED}: {reason.strip()[:500] or 'it gave no reason'}")


@cache
def _wording(version: str) -> dict[str, str]:
    """A later version holds only what it changes."""
    own = tomllib.loads((Path(__file__).parent / "prompts" / f"{version}.toml").read_text(encoding="utf-8"))
    return own if version == _PLAIN else _wording(_PLAIN) | own


def _filled(template: str, text: str) -> str:
    return Template(template).substitute(text=_TAG_OPENING.sub("&lt;", text))
