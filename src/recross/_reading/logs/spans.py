"""One span of a trace, in the same words for every tracing tool."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal

from recross._reading.record import Record, as_text, is_blank

Kind = Literal["model", "tool", "retrieval", "ignored", "other"]

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("chat", "text_completion", "completion", "generate_content", "generation", "llm"), "model"),
    "chat_model": "model",
    **dict.fromkeys(("execute_tool", "tool"), "tool"),
    **dict.fromkeys(("retrieval", "retriever"), "retrieval"),
    **dict.fromkeys(("embedding", "embeddings", "rerank", "reranker", "create_agent"), "ignored"),
}
_REDACTED = "__REDACTED__"  # OpenInference's stand-in for hidden content
THREAD_KEYS = ("thread_id", "session_id", "conversation_id")


@dataclass(slots=True)
class Content:
    """What a span records. A span can record one thing in several ways, so each way is kept until one is chosen."""

    kind: Kind | None = None
    tool: str = ""
    call_id: str = ""
    session: str = ""
    thread: str = ""
    """A session's id that stands only among the product's own metadata."""
    system: Any = None
    inputs: list[Any] = field(default_factory=list)
    outputs: list[Any] = field(default_factory=list)
    offered: list[Any] = field(default_factory=list)
    """Definitions of the tools that the model was offered."""
    setting: str = ""
    """How to make this instrumentation record messages."""

    def add(self, other: "Content") -> None:
        """Fill in what `other` knows besides."""
        if self.kind is None or (self.kind == "other" and other.kind):
            self.kind = other.kind
        self.tool = self.tool or other.tool
        self.call_id = self.call_id or other.call_id
        self.session = self.session or other.session
        self.thread = self.thread or other.thread
        self.system = self.system or other.system
        self.setting = other.setting or self.setting
        self.inputs += [each for each in other.inputs if is_recorded(each) and each not in self.inputs]
        self.outputs += [each for each in other.outputs if is_recorded(each) and each not in self.outputs]
        self.offered += filter(None, other.offered)


@dataclass(slots=True)
class Span:
    id: str
    parent: str
    trace: str
    started: float
    name: str
    failed: bool
    content: Content
    metadata: dict[str, Any] = field(default_factory=dict)


def kind_named(given: Any) -> Kind | None:
    return None if is_blank(given) else _KINDS.get(as_text(given).strip('"').lower(), "other")


def is_recorded(value: Any) -> bool:
    return not is_blank(value) and value != _REDACTED


def children(record: Record, *names: str) -> list[Record]:
    return [record.inner(item) for item in record.items(*names) or []]


def plain_metadata(fields: dict[str, Any]) -> dict[str, Any]:
    """The product's own labels, without what the SDKs add."""
    plain = {name: value for name, value in fields.items() if not isinstance(value, list | dict)}
    return {name: value for name, value in plain.items() if not name.startswith(("ls_", "langgraph_", "LANG"))}


def start_time(record: Record, *names: str) -> float:
    """Seconds since 1970. Only the order matters, and a wrong order would scramble the conversation."""
    text = record.text(*names) or ""
    try:
        if text.isdecimal():
            return float(int(text) / 1000 ** max(0, (len(text) - 8) // 3))  # seconds, or their thousandths
        moment = datetime.fromisoformat(text)
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    except (ValueError, OverflowError):
        raise record.error(
            f"{record.first(*names) or names[0]!r} is {text[:40]!r}, not a time such as 2025-01-31T09:30:00.250Z. "
            "Read the export as it came."
        ) from None
