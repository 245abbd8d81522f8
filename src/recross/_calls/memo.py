"""Results other than models' replies that a replay must not work out again, such as an environment's state."""

import hashlib
from typing import Any

import msgspec

from recross._calls.control import Control
from recross._core.messages import Outcome, Reply
from recross._store.database import StorageError
from recross._store.journal import Journal

_SCHEME = b"\x02"  # the keys of models' calls begin with 1
_OWNER = "(memo)"


class Memo:
    """They are kept in the journal beside the calls, so a fresh run replaces them too. The first value stays."""

    def __init__(self, journal: Journal, control: Control, seed: int, *, dry_run: bool) -> None:
        self._journal = journal
        self._control = control
        self._seed = seed
        self._dry_run = dry_run

    def key(self, *parts: object) -> bytes:
        return _SCHEME + hashlib.sha256(msgspec.json.encode([self._seed, *parts])).digest()[:20]

    def get(self, key: bytes) -> Any:
        """None if nothing is stored."""
        stored = self._journal.reply(key)
        return None if stored is None else msgspec.json.decode(stored.raw)

    def put(self, key: bytes, value: Any) -> None:
        if self._dry_run:
            return
        try:
            self._journal.add_reply(key, _OWNER, Reply(Outcome.ANSWERED, msgspec.json.encode(value).decode()), 0.0)
        except StorageError as problem:
            self._control.stop(str(problem))
