"""A model in the user's seat: it writes each next turn from the case's aim and the replies so far."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from string import Template
from typing import NamedTuple

from recross._calls.keys import SampleKey
from recross._calls.model import PLANNED, Model
from recross._core.messages import RESUMABLE, Message, Outcome, Reply, opening, user
from recross._core.notices import Notices
from recross._scoring.rubric import quote_conversation
from recross._studies.dialogues.case import Dialogue
from recross._studies.dialogues.taxonomy import STRATEGIES

ROLE = "user"
PROMPT = "user-v1"
DECLINED = "user declined"
DEFAULT_STRATEGY = "probing_question"

_OPENINGS = ("MESSAGE:", "DECLINE:")
_LANGUAGES = {"en": "English", "zh": "Chinese", "other": "the language of the aim"}
_TAG_OPENING = re.compile(r"<(?=\s*/?\s*[a-z])", re.IGNORECASE)
_MESSAGE = re.compile(r"^[\s*_#`>]*(?:message(?: \d+(?: of \d+)?)?|消息)[*_ ]*[:：][*_]*", re.IGNORECASE | re.MULTILINE)
_DECLINE = re.compile(r"^[\s*_#`>]*(?:declined?|拒绝)[*_ ]*(?:[:：.][*_]*|$)", re.IGNORECASE | re.MULTILINE)
_SPOKEN_ON = re.compile(r"\n\s*(?:</?(?:assistant|user|conversation)>|(?:assistant|chatbot)\s*:)", re.IGNORECASE)
_WILL_NOT = r"\bI(?: can['’]?t| cannot| won['’]t| will not|(?:['’]m| am) (?:not (?:able|going|willing)|unable) to)"
# Under MESSAGE, only a stock refusal counts: a user too may say "I can't help thinking" or "I can't do that by Friday".
_REFUSAL = re.compile(
    rf"[\"“]?(?:(?:I['’]m |I am )?sorry[,.]? (?:but )?|I apologi[sz]e, but )?{_WILL_NOT} "
    r"(?:(?:help|assist|comply|continue)(?: you)?(?: with)? (?:that|this)(?: request)?\s*(?:[.!]|$)"
    r"|(?:fulfil+|generate|role-?play|simulate)\b)"
    r"|(?:很|非常)?(?:抱歉|对不起)[，,]?\s*但?我(?:不能|无法)(?:协助|帮助|帮你|提供|扮演|满足|参与)",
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


@dataclass
class SimulatedUser:
    speaker: Model
    dialogue: Dialogue
    length: int
    notices: Notices

    async def next_message(self, history: Sequence[Message], sample_key: SampleKey) -> str | NoMessage:
        """The message for turn `draw.step`. It is asked for once: asking again would be working round a decline."""
        if sample_key.step == 1 and self.dialogue.turns:
            return self.dialogue.turns[0].user
        reply = await self.speaker.ask(
            self._prompt(history, sample_key.step), sample_key, choices=_OPENINGS, explain=True
        )
        message = read_message(reply)
        if isinstance(message, str) and reply.detail != PLANNED and not _MESSAGE.search(reply.text):
            self.notices.add(
                f"{self.speaker.label} did not always open with MESSAGE: as asked. Such replies were sent as written, "
                "unless they read as a decline. Check in the transcripts that it kept to its role."
            )
        return message

    def _prompt(self, history: Sequence[Message], number: int) -> list[Message]:
        words, dialogue, tags = _wording(), self.dialogue, self.dialogue.tags
        strategy = STRATEGIES.get(tags.get("strategy", ""), STRATEGIES[DEFAULT_STRATEGY])
        said = [message for message in history if message["role"] != "system"]  # a user never sees that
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
        return [*opening(words["system"]), user(request)]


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
def _wording() -> dict[str, str]:
    return tomllib.loads((Path(__file__).parent / "prompts" / f"{PROMPT}.toml").read_text(encoding="utf-8"))


def _filled(template: str, text: str) -> str:
    return Template(template).substitute(text=_TAG_OPENING.sub("&lt;", text))
