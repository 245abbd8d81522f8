"""Whether a tool ran with the arguments that the model gave it."""

from collections.abc import Iterator
from decimal import Decimal, InvalidOperation
from typing import Any

from recross._reading.cells import unpacked
from recross._reading.messages.calls import NOT_REPORTED
from recross._reading.messages.parts import Call, LoggedMessage, Unseen


def ran_as_asked(asked: str, executed: str) -> bool:
    """Filled-in defaults, a wrapper and formatting make no difference. Nor does a record without arguments."""
    if not executed or asked in ("", NOT_REPORTED):
        return True
    return _agree(asked, executed)


def ran_otherwise(call: Call) -> LoggedMessage:
    """Leaves the turn unseen, since its rules read only the arguments that were asked for."""
    return LoggedMessage("tool", [Unseen(f"a call of {call.name[:40]} that ran with other arguments than the model's")])


def _agree(asked: Any, executed: Any) -> bool:
    asked = unpacked(asked)
    executed = unpacked(executed)
    if asked is None:  # which leaves it to the default
        return True
    if isinstance(asked, dict) and isinstance(executed, dict):
        return _fields_agree(asked, executed)
    if isinstance(asked, list) and isinstance(executed, list):
        return len(asked) == len(executed) and all(map(_agree, asked, executed))
    return list(_values(asked)) == list(_values(executed))


def _fields_agree(asked: dict[str, Any], executed: dict[str, Any]) -> bool:
    if not all(_agree(asked[name], executed[name]) for name in asked.keys() & executed.keys()):
        return False
    dropped = [asked[name] for name in asked.keys() - executed.keys()]
    added = [executed[name] for name in executed.keys() - asked.keys()]
    if not added:
        return True
    # Arguments that were renamed or wrapped must still have their values.
    return set(_values(dropped)) <= set(_values(added))


def _values(value: Any) -> Iterator[Decimal | str]:
    """The plain values in a structure, in a form in which 5, 5.0 and "5" are one."""
    value = unpacked(value)
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _values(item)
    elif value is not None:
        yield _without_formatting(str(value))


def _without_formatting(text: str) -> Decimal | str:
    words = " ".join(text.split()).casefold()
    try:
        number = Decimal(words)
    except InvalidOperation:
        return words
    return number if number.is_finite() else words
