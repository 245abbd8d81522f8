"""OpenAI's prompt cache, for which GPT-5.6 and later charge a write on every request unless they are told not to."""

import re
from typing import Any

from recross._core.messages import Request
from recross._core.models import ModelSpec

OPTIONS = "prompt_cache_options"
_VERSION = re.compile(r"gpt-(\d+)(?:\.(\d+))?(?:-|$)")
_FIRST_WITH_OPTIONS = (5, 6)


def has_options(spec: ModelSpec) -> bool:
    found = _VERSION.match(spec.model_name) if spec.provider == "openai" else None
    return found is not None and (int(found[1]), int(found[2] or 0)) >= _FIRST_WITH_OPTIONS


def options_for(request: Request) -> dict[str, Any]:
    """A lone message, such as a judge's prompt, is not sent again. Explicit mode without breakpoints writes none."""
    return {OPTIONS: {"mode": "implicit" if is_written(request) else "explicit"}}


def is_written(request: Request) -> bool:
    return len(request.messages) > 1
