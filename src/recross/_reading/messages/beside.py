"""What stands beside the text of a reply: citations, which a user may see, and text under names that we do not know."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from recross._core.text import well_formed
from recross._reading.record import field_name

CITATIONS = ("annotations", "citations", "search_results", "groundingmetadata", "citationmetadata")
"""The fields in which vendors list what a reply cites."""

# Gemini repeats the reply in its supports, and sends a style sheet as its entry point.
_NOT_SHOWN_OF_A_CITATION = re.compile(r"(^|_)(type|id|index)$|^encrypted|^groundingsupports$|^searchentrypoint$")
_BOOKKEEPING = re.compile(
    r"(^|_)(ids?|uuid|type|kind|role|name|object|model|index|status|state|phase|channel|recipient|source|reason|at)$"
    r"|(message|item|trace|span|run|request|response|session|conversation|thread|user|model|agent|call)id$"
    r"|(finish|stop|done)reason$|(created|updated)(at)?$|(time|timestamp|version|signature|fingerprint)$"
    r"|^(lang|language|locale|date|sender|author|parsed|internal|extras?|extra_content|cache_control)$"
    r"|reasoning|thinking|thought|provider|metadata|usage|logprobs|encrypted"
)


def cited_in(holder: Any) -> list[str]:
    """The addresses, titles and quotations that a message, or one part of it, cites."""
    if not isinstance(holder, Mapping):
        return []
    listed = [value for name, value in holder.items() if field_name(str(name)) in CITATIONS]
    if not listed:
        return []
    return [well_formed(text) for text in _texts(listed, _NOT_SHOWN_OF_A_CITATION)]


def holds_unknown_text(name: str, value: Any) -> bool:
    """Whether a field that nothing reads holds text, however short. Only known bookkeeping does not count."""
    if field_name(name) in CITATIONS:
        return False
    return any(_texts({name: value}, _BOOKKEEPING))


def _texts(value: Any, skipped: re.Pattern[str]) -> Iterator[str]:
    """Every text in a structure, but for those under the names to be skipped."""
    if isinstance(value, str) and value.strip():
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item, skipped)
    elif isinstance(value, Mapping):
        for name, inner in value.items():
            if not skipped.search(field_name(str(name))):
                yield from _texts(inner, skipped)
