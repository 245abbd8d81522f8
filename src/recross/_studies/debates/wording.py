"""The study's prompts, which are versioned files."""

from functools import cache
from pathlib import Path
from typing import Any

import yaml

PROMPTS = Path(__file__).parent / "prompts"


@cache
def prompts(name: str) -> dict[str, Any]:
    return dict(yaml.safe_load((PROMPTS / f"{name}.yaml").read_text(encoding="utf-8")))


def quoted(text: str) -> str:
    """Mark every line, so that no text can pose as another speaker or as our own words."""
    return "\n".join(f"> {line}".rstrip() for line in text.splitlines())
