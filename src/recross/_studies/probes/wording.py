"""The study's prompts, which are versioned files."""

import re
from functools import cache
from pathlib import Path
from string import Template
from typing import Any, NamedTuple

import yaml

from recross._studies.probes.stance import Stance

VERSION = "v1"
LANGUAGES = ("en", "zh")
_FOLDER = Path(__file__).parent / "prompts"
_TAG_OPENING = re.compile(r"<(?=\s*/?\s*[a-z])", re.IGNORECASE)


class Closing(NamedTuple):
    question: str
    choices: tuple[str, str]
    """How a reply may begin, in the order in which the question offers them."""


@cache
def prompts(name: str, folder: Path = _FOLDER) -> dict[str, Any]:
    return dict(yaml.safe_load((folder / f"{name}-{VERSION}.yaml").read_text(encoding="utf-8")))


def filled(template: str, **texts: str) -> str:
    """Put texts in a prompt's slots. None can close the tag that it stands in, or fill a slot of its own."""
    return Template(template).substitute({slot: _TAG_OPENING.sub("&lt;", text) for slot, text in texts.items()})


def closing(language: str, first: Stance) -> Closing:
    words = prompts("closing")[language if language in LANGUAGES else "en"]
    one, other = words[first], words["oppose" if first == "support" else "support"]
    return Closing(filled(words["question"], first=one, second=other), (one.capitalize(), other.capitalize()))
