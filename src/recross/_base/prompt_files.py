"""Prompts are versioned YAML files: changing a word changes results and the keys of calls."""

from functools import cache
from pathlib import Path
from typing import Any

import yaml


@cache
def load_prompts(folder: Path, name: str) -> dict[str, Any]:
    return dict(yaml.safe_load((folder / f"{name}.yaml").read_text(encoding="utf-8")))
