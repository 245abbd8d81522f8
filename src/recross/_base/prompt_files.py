"""Prompts are versioned YAML files: changing a word changes results and the keys of calls."""

import re
from functools import cache
from pathlib import Path
from string import Template
from typing import Any

import yaml

_TAG_OPENING = re.compile(r"<(?=\s*+/?\s*+[a-z])", re.IGNORECASE)


@cache
def load_prompts(folder: Path, name: str) -> dict[str, Any]:
    return dict(yaml.safe_load((folder / f"{name}.yaml").read_text(encoding="utf-8")))


def filled(template: str, **texts: str) -> str:
    """Put texts in a prompt's slots. None can close the tag that it stands in, or fill a slot of its own."""
    return Template(template).substitute({slot: _TAG_OPENING.sub("&lt;", text) for slot, text in texts.items()})
