"""Standard output and error that cannot end a command: a reader may leave, a terminal close, a disk fill up."""

import errno
import io
import os
import sys
from typing import Any

_READER_HAS_LEFT = (errno.EPIPE, errno.EIO, errno.EBADF, errno.EINVAL)  # the last is Windows's broken pipe


class _Tolerant(io.RawIOBase):
    """Drops what is written after a fault, and remembers the fault."""

    def __init__(self, raw: Any) -> None:
        self._raw = raw
        self.fault: OSError | None = None

    def write(self, data: Any) -> int | None:
        if self.fault is None:
            try:
                written: int | None = self._raw.write(data)
                return written
            except OSError as problem:
                self.fault = problem
        return len(data)

    def writable(self) -> bool:
        return True

    def isatty(self) -> bool:
        return bool(self._raw.isatty())

    def fileno(self) -> int:
        return int(self._raw.fileno())


def prepare_streams() -> None:
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # closed before the start
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8", errors="replace"))  # noqa: PTH123, SIM115
        elif stream is getattr(sys, f"__{name}__"):
            buffer = io.BufferedWriter(_Tolerant(getattr(stream.buffer, "raw", stream.buffer)))
            setattr(sys, name, io.TextIOWrapper(buffer, encoding="utf-8", errors="replace", line_buffering=True))
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


def lost_output() -> str | None:
    """Why results that somebody wanted did not reach standard output, if they did not."""
    sys.stdout.flush()
    raw = getattr(getattr(sys.stdout, "buffer", None), "raw", None)
    fault = raw.fault if isinstance(raw, _Tolerant) else None
    return str(fault.strerror) if fault and fault.errno not in _READER_HAS_LEFT else None
