"""What a piece of text in a table or a record really holds: a name, running text, or a structure written out."""

import ast
import json
import re
import warnings
from typing import Any

from recross._reading import limits

_OPENS_A_MAPPING = re.compile(r"""\s*(?:\[\s*)?\{\s*["']""")
_NAMES_A_SPEAKER = re.compile(
    r"""["'](?:role|from|speaker|type)["']\s*:\s*["'](?:user|human|assistant|gpt|ai|model|bot|system)["']""", re.I
)
_HAN = re.compile("[\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7af]")
_FEWEST_WORDS, _FEWEST_HAN = 4, 8


def is_prose(value: object) -> bool:
    """Whether this reads like something that a person said, and not like a name, a label or a number."""
    if not isinstance(value, str):
        return False
    sample = value.strip()[:200]
    if sample.endswith(("?", "!", "？", "！", "。")) or (sample.endswith(".") and " " in sample):
        return True
    return len(sample.split()) >= _FEWEST_WORDS or len(_HAN.findall(sample)) >= _FEWEST_HAN


def holds_messages(value: object) -> bool:
    """Whether this is text in which chat messages are written out, well formed or not."""
    return isinstance(value, str) and bool(_OPENS_A_MAPPING.match(value) and _NAMES_A_SPEAKER.search(value))


def parsed(text: str) -> Any:
    """The structure in a cell: JSON or, as pandas writes mappings, a Python literal. Raises ValueError."""
    try:
        value = json.loads(text)
    except RecursionError:
        raise ValueError(f"nested more than {limits.NESTING} levels deep") from None
    except ValueError as problem:
        # Not lists of plain text: NumPy writes them without commas, and Python would join their items.
        if not _OPENS_A_MAPPING.match(text):
            raise
        try:
            with warnings.catch_warnings(action="ignore"):  # about escapes in the text
                value = json.loads(json.dumps(ast.literal_eval(text.strip())))
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            raise problem from None
    if limits.is_too_deep(value):
        raise ValueError(f"nested more than {limits.NESTING} levels deep")
    return value


def unpacked(value: Any) -> Any:
    """The list or mapping that a text spells out. Anything else is returned as it is."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        try:
            return parsed(value)
        except ValueError:
            return value
    return value
