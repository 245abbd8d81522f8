"""The key of a call. Changing anything here makes every user pay again, so tests pin known keys."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any, NamedTuple

import msgspec

from recross._core.messages import Request

_SCHEME = b"\x01"
_encode = msgspec.json.Encoder().encode


class Draw(NamedTuple):
    """Which of the many possible replies to one request is meant. Never taken from a counter."""

    case: str
    repeat: int
    thread: str
    """Which of the case's conversations: a form, a seat in a debate, the reply under judgment."""
    step: int
    attempt: int = 0
    """Counts the times that an unreadable reply was asked for again."""


def model_fingerprint(identity: str, settings: Mapping[str, Any], twin: int) -> str:
    """Names a model with its settings. `twin` tells apart identical entries of one study."""
    canonical = json.dumps([identity, settings, twin], sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(canonical.encode()).hexdigest()[:32]


def call_key(fingerprint: str, seed: int, draw: Draw, request: Request, restart: int = 0) -> bytes:
    messages = [(message["role"], message["content"]) for message in request.messages]
    asked = (fingerprint, seed, draw, restart, messages, request.schema, request.choices, request.explain)
    return _SCHEME + hashlib.sha256(_encode(asked)).digest()[:20]


def stable_number(*parts: object) -> int:
    """A 63-bit number that depends only on `parts`: for sampling and shuffling alike in every run."""
    return int.from_bytes(hashlib.sha256(_encode(parts)).digest()[:8]) >> 1
