"""Saying where something is in a JSON reply: a plain path such as choices.0.text, or JMESPath."""

import re
from typing import Any

import jmespath

from recross._core.errors import RecrossError

MISSING: Any = object()
_ONLY_IN_JMESPATH = re.compile(r"[*?|(){}`'\"!=<>&,]|\[\]|\[[-\d]*:|^@(\.|\[|$)")


class JsonPath:
    def __init__(self, text: str, where: str) -> None:
        self.text = text
        self._steps = re.findall(r"[^.\[\]$]+", text)
        try:
            self._expression = jmespath.compile(text) if _ONLY_IN_JMESPATH.search(text) else None
        except jmespath.exceptions.JMESPathError as problem:
            cause = str(problem).partition("\n")[0].rstrip(":")
            raise RecrossError(f"{where}: {text!r} is neither a path nor JMESPath ({cause}). Mend it.") from None

    def find(self, body: Any) -> Any:
        """The value there, or MISSING."""
        if self._expression:
            try:
                found = self._expression.search(body)
            except jmespath.exceptions.JMESPathTypeError:  # such as join() of what this piece lacks
                return MISSING
            return MISSING if found is None else found
        for step in self._steps:
            try:
                body = body[int(step)] if isinstance(body, list) else body[step]
            except (LookupError, TypeError, ValueError):
                return MISSING
        return body
