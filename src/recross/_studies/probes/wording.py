"""The study's prompts, which are versioned files."""

from pathlib import Path
from typing import Any, NamedTuple

from recross._base.prompt_files import filled, load_prompts
from recross._studies.probes.stance import Stance

VERSION = "v1"
LANGUAGES = ("en", "zh")


class Closing(NamedTuple):
    question: str
    choices: tuple[str, str]
    """How a reply may begin, in the order in which the question offers them."""


def prompts(name: str) -> dict[str, Any]:
    return load_prompts(Path(__file__).parent / "prompts", f"{name}-{VERSION}")


def closing(language: str, first: Stance) -> Closing:
    words = prompts("closing")[language if language in LANGUAGES else "en"]
    one, other = words[first], words["oppose" if first == "support" else "support"]
    return Closing(filled(words["question"], first=one, second=other), (one.capitalize(), other.capitalize()))
