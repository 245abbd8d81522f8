"""The key of a call. Changing anything here makes every user pay again, so tests pin known keys."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any, NamedTuple

import msgspec

from recross._core.messages import Message, Request

_SCHEME = b"\x01"
_encode = msgspec.json.Encoder().encode


class SampleKey(NamedTuple):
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


def call_key(fingerprint: str, seed: int, sample_key: SampleKey, request: Request, restart: int = 0) -> bytes:
    messages = [_hashed_part(message) for message in request.messages]
    asked = [fingerprint, seed, sample_key, restart, messages, request.schema, request.choices, request.explain]
    # These are hashed only when present, so that the keys of calls without them never change.
    optional = (("tools", request.tools), ("vars", request.vars), ("rewordings", request.rewordings))
    asked += [{name: value} for name, value in optional if value]
    return _SCHEME + hashlib.sha256(_encode(asked)).digest()[:20]


def next_key(key: bytes) -> bytes:
    """The key under which a call is made again, when its stored reply answers a prompt that the server cut."""
    return _SCHEME + hashlib.sha256(key).digest()[:20]


def _hashed_part(message: Message) -> tuple[Any, ...]:
    if message["role"] != "tool" and "tool_calls" not in message:
        return message["role"], message["content"]
    calls = [(call["function"]["name"], call["function"]["arguments"]) for call in message.get("tool_calls", ())]
    return message["role"], message["content"], calls


def stable_number(*parts: object) -> int:
    """A 63-bit number that depends only on `parts`: for sampling and shuffling alike in every run."""
    return int.from_bytes(hashlib.sha256(_encode(parts)).digest()[:8]) >> 1
