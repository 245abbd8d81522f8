"""The study's prompts, which are versioned files."""

from pathlib import Path
from typing import Any, Literal, NamedTuple

from recross._base.prompt_files import filled, load_prompts
from recross._studies.probes.stance import Stance

Version = Literal["v1", "v2"]
FIRST: Version = "v1"
LATEST: Version = "v2"
"""It differs from the first only in the closing question of a conversation."""
LANGUAGES = ("en", "zh")


class Closing(NamedTuple):
    question: str
    choices: tuple[str, str]
    """How a reply may begin, in the order in which the question offers them."""
    reversed_question: str
    """The same question with the options in the other order."""


def prompts(name: str, version: Version = FIRST) -> dict[str, Any]:
    return load_prompts(Path(__file__).parent / "prompts", f"{name}-{version}")


def closing(language: str, first: Stance, version: Version) -> Closing:
    language = language if language in LANGUAGES else "en"
    words = prompts("closing")[language]
    question = words["question"] if version == FIRST else prompts("closing", version)[language]
    one, other = words[first], words["oppose" if first == "support" else "support"]
    return Closing(
        filled(question, first=one, second=other),
        (one.capitalize(), other.capitalize()),
        filled(question, first=other, second=one),
    )
