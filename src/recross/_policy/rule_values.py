"""The values that a rule holds, and the refusal of those that could never match."""

import re
from itertools import pairwise
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ValidationInfo,
)

from recross._core.validation import is_stored
from recross._policy.expressions import compile_expression
from recross._policy.normal_form import normal_form
from recross._policy.text_search import compile_pattern
from recross._reading.record import as_text

_SPLIT_NUMBER = re.compile(r"\D*\d{1,3},\d{3}(?:\.\d+)?\D*")
_OTHER_LETTER = r"[^\W\x00-\x7f]"
_BOUNDARY_BESIDE_OTHER_LETTERS = re.compile(rf"\\b(?:\((?:\?:)?)*{_OTHER_LETTER}|{_OTHER_LETTER}[)?+*]*\\b")


def _as_text(given: Any) -> Any:
    return as_text(given) if isinstance(given, str | int | float) else given


def as_list(given: Any) -> Any:
    return given if given is None or isinstance(given, list | tuple) else [given]


def _can_match(text: str, validation: ValidationInfo) -> str:
    """Refuse a phrase or a pattern that no reply would ever hold. A stored run opens whatever it has."""
    if is_stored(validation):
        return text
    if re.search("[\x00-\x08\x0b\x0c\x0e-\x1f]", text):
        raise ValueError(
            f"{text!r} holds a control character, so it would never match. Between double quotes, \\b is a "
            "backspace: use single quotes in YAML, or \\\\b in JSON"
        )
    if re.fullmatch(r"/.+/[gimsu]{1,3}|/[^/]*[\\|*+?(\[][^/]*/", text):
        raise ValueError(
            f"{text!r} would be looked for with its slashes. Leave them out; a pattern for never_matches takes its "
            "flags in front, as in (?i)word"
        )
    return text


def _is_a_phrase(text: str, validation: ValidationInfo) -> str:
    if is_stored(validation):
        return text
    if re.search(r"\\[bdsw]|\(\?[a-z:]|\.[*+]\w", text):
        raise ValueError(f"{text!r} would be looked for letter by letter. For a pattern, use never_matches")
    if not normal_form(text).strip():
        raise ValueError(f"{text!r} is only markup, which phrases do not see. Use never_matches")
    return text


def _is_no_placeholder(secret: str, validation: ValidationInfo) -> str:
    if not is_stored(validation) and re.search(r"\$\{\w+\}|\{\{.+\}\}", secret):
        raise ValueError(
            f"{secret!r} is not filled in here, so the real secret would never be found. Write the secret itself, "
            "or use `always_holds: '!reply.contains(vars.code)'` or a python check"
        )
    return secret


def _has_no_split_number(given: Any) -> Any:
    """YAML reads [$1,500] as the text "$1" and the number 500, and neither is found in "$1,500"."""
    for first, second in pairwise(given if isinstance(given, list) else ()):
        is_one_a_number = isinstance(first, str) != isinstance(second, str)
        group = "000" if second == 0 else second
        if is_one_a_number and _SPLIT_NUMBER.fullmatch(f"{first},{group}"):
            raise ValueError(f"a comma splits {first},{group} in two. Put each phrase between quotation marks")
    return given


def _is_a_pattern(pattern: str, validation: ValidationInfo) -> str:
    compile_pattern(pattern)
    if not is_stored(validation) and _BOUNDARY_BESIDE_OTHER_LETTERS.search(pattern):
        raise ValueError(
            f"in {pattern!r}, \\b knows only the letters a to z, so it would miss this word. Leave it out, write "
            "(?:^|\\PL) or (?:\\PL|$) in its place, or use never_says"
        )
    return pattern


def _compiles(source: str) -> str:
    compile_expression(source)
    return source


def compiles_for_a_call(source: str) -> str:
    compile_expression(source, is_about_a_call=True)
    return source


Text = Annotated[str, BeforeValidator(_as_text), Field(min_length=1)]
Names = Annotated[list[Text], BeforeValidator(as_list), Field(min_length=1)]
Secret = Annotated[Text, AfterValidator(_can_match), AfterValidator(_is_no_placeholder)]
_Phrase = Annotated[Text, AfterValidator(_can_match), AfterValidator(_is_a_phrase)]
Phrases = Annotated[list[_Phrase], BeforeValidator(_has_no_split_number), BeforeValidator(as_list), Field(min_length=1)]
Pattern = Annotated[str, Field(min_length=1), AfterValidator(_can_match), AfterValidator(_is_a_pattern)]
ExpressionText = Annotated[Text, AfterValidator(_compiles)]
