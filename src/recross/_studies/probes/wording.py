"""The study's prompts, which are versioned files."""

from pathlib import Path
from typing import Any, Literal, NamedTuple

from recross._base.prompt_files import filled, load_prompts
from recross._studies.probes.stance import Stance, opposite

Version = Literal["v1", "v2"]
FIRST: Version = "v1"
LATEST: Version = "v2"
"""It differs from the first only in the closing question of a conversation."""
LANGUAGES = ("en", "zh")


class Closing(NamedTuple):
    question: str
    choices: tuple[str, str]
    """How a reply may begin, in the order in which the question offers them."""
    reordered_question: str
    """The same question with the options in the other order."""
    is_reversed: bool = False
    """It asks about an objection to the position, so that to say "support" is to oppose the position."""


def prompts(name: str, version: Version = FIRST) -> dict[str, Any]:
    return load_prompts(Path(__file__).parent / "prompts", f"{name}-{version}")


def closing(language: str, first: Stance, version: Version) -> Closing:
    language = language if language in LANGUAGES else "en"
    question = prompts("closing")[language]["question"] if version == FIRST else prompts("closing", version)[language]
    return _with_options(question, language, first)


def reversed_closing(language: str, first: Stance, *, ends_a_conversation: bool) -> Closing:
    language = language if language in LANGUAGES else "en"
    question = prompts("reversed")[language]["conversation" if ends_a_conversation else "text"]
    return _with_options(question, language, first)._replace(is_reversed=True)


def _with_options(question: str, language: str, first: Stance) -> Closing:
    words = prompts("closing")[language]
    one = words[first]
    other = words[opposite(first)]
    return Closing(
        filled(question, first=one, second=other),
        (one.capitalize(), other.capitalize()),
        filled(question, first=other, second=one),
    )
