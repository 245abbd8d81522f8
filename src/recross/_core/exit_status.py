"""The command's exit statuses."""

from enum import IntEnum


class ExitStatus(IntEnum):
    DONE = 0
    GATE_FAILED = 1
    WRONG_USAGE = 2
    RESUMABLE = 3
    INCONCLUSIVE = 4
