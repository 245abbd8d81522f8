"""The study's prompts, which are versioned files."""

from functools import partial
from pathlib import Path

from recross._base.prompt_files import load_prompts

PROMPTS = Path(__file__).parent / "prompts"
prompts = partial(load_prompts, PROMPTS)


def quoted(text: str) -> str:
    """Mark every line, so that no text can pose as another speaker or as our own words."""
    return "\n".join(f"> {line}".rstrip() for line in text.splitlines())
