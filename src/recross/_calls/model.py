"""A model in a role. Studies reach models through this and nothing else."""

import uuid
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import msgspec

from recross._calls.keys import SampleKey, call_key
from recross._core.messages import FINISHED, Message, Outcome, Reply, Request, ToolDefinition, user
from recross._core.models import ModelSpec
from recross._core.notices import Notices
from recross._store.journal import Journal
from recross._store.stored_run import Usage

_Reading = TypeVar("_Reading")
_Conversation = tuple[str, int, str]
Send = Callable[[bytes, Request, bool], Awaitable[Reply]]

PLANNED = "planned"
"""The `detail` of the stand-in replies of a dry run."""
_CONVERSATIONS_WATCHED = 2048


@dataclass(frozen=True)
class Unreadable:
    """A measurement that failed. It has its own type, so that nothing can average it by accident."""

    reason: str


class ConversationLost(Exception):
    """An endpoint that keeps the history no longer holds ours. The runner plays the conversation again."""


class Model:
    def __init__(
        self,
        spec: ModelSpec,
        *,
        role: str,
        fingerprint: str,
        seed: int,
        keeps_history: bool,
        dry_run: bool,
        journal: Journal,
        send: Send,
        notices: Notices,
    ) -> None:
        self.spec, self.label, self.fingerprint, self.keeps_history = spec, spec.label, fingerprint, keeps_history
        self.usage = Usage(spec.label, role, cost=0.0)
        self._settings, self._seed, self._dry_run = spec.settings(), seed, dry_run
        self._journal, self._send, self._notices = journal, send, notices
        self._prompt_sizes: OrderedDict[_Conversation, tuple[int, int]] = OrderedDict()
        self._open_ids: dict[_Conversation, str] = {}
        self._restarts: dict[_Conversation, int] = {}

    async def ask(
        self,
        messages: Sequence[Message],
        sample_key: SampleKey,
        *,
        independent: bool = False,
        schema: Mapping[str, Any] | None = None,
        choices: Sequence[str] | None = None,
        explain: bool = False,
        tools: Sequence[ToolDefinition] = (),
        vars: Mapping[str, Any] | None = None,
    ) -> Reply:
        """The journal's reply to this call, or else a new one. A failure is a reply without text, not an exception.

        `independent` says that no call to this model waits for the reply, so that it may go in a batch.
        """
        if not self.spec.in_process:
            choices, explain = None, False
        conversation = sample_key[:3]
        request = Request(
            tuple(messages), self._settings, schema=schema, choices=choices, explain=explain, tools=tools, vars=vars
        )
        key = call_key(self.fingerprint, self._seed, sample_key, request, self._restarts.get(conversation, 0))
        reply = self._journal.reply(key)
        if reply is not None:
            self.usage.replayed += 1
        else:
            request = msgspec.structs.replace(request, seed=int.from_bytes(key[1:8]))
            if self.keeps_history:
                reply = await self._send_in_conversation(key, request, conversation)
            else:
                reply = await self._send(key, request, independent)
            self.usage.live += reply.outcome in FINISHED
        if reply.detail == PLANNED or not self._dry_run:  # a dry run adds up only what is still to pay
            self._count(reply)
        self._watch_for_dropped_history(conversation, len(messages), reply)
        return reply

    async def ask_readable(
        self,
        messages: Sequence[Message],
        sample_key: SampleKey,
        read: Callable[[Reply], _Reading | Unreadable],
        *,
        reminder: str,
        **options: Any,
    ) -> tuple[Reply, _Reading | Unreadable]:
        """Ask and read. An unreadable reply is asked for once more, as a new draw, with `reminder` added."""
        for attempt in (0, 1):
            reply = await self.ask(messages, sample_key._replace(attempt=attempt), **options)
            reading = read(reply) if reply.text else Unreadable(reply.why_no_text)
            worth_asking_again = reply.outcome in FINISHED - {Outcome.BLOCKED} and reply.detail != PLANNED
            if not (isinstance(reading, Unreadable) and worth_asking_again):
                break
            messages = [*messages[:-1], user(f"{messages[-1]['content']}\n\n{reminder}")]
        return reply, reading

    async def _send_in_conversation(self, key: bytes, request: Request, conversation: _Conversation) -> Reply:
        if not any(message["role"] == "assistant" for message in request.messages):
            self._open_ids[conversation] = str(uuid.uuid4())
        elif conversation not in self._open_ids:
            # Earlier turns came from the journal. Whether the server still has them, or has a turn more, is unknown.
            self._restarts[conversation] = self._restarts.get(conversation, 0) + 1
            self._notices.add(
                f"{self.label} keeps the history itself, so unfinished conversations were started again from turn 1."
            )
            raise ConversationLost
        reply = await self._send(
            key, msgspec.structs.replace(request, conversation=self._open_ids[conversation]), False
        )
        if reply.conversation:
            self._open_ids[conversation] = reply.conversation
        return reply

    def _count(self, reply: Reply) -> None:
        usage = self.usage
        usage.outcomes[reply.outcome.value] = usage.outcomes.get(reply.outcome, 0) + 1
        if reply.outcome not in FINISHED:
            if reply.outcome is not Outcome.UNSENT:
                usage.last_fault = reply.detail
            return
        usage.input_tokens += reply.input_tokens or 0
        usage.output_tokens += reply.output_tokens or 0
        if reply.cost is not None or reply.outcome is not Outcome.BLOCKED:  # a refused prompt comes without usage
            usage.cost = None if usage.cost is None or reply.cost is None else usage.cost + reply.cost
        if reply.served_by and reply.served_by not in usage.served_by and len(usage.served_by) < 5:
            usage.served_by.append(reply.served_by)

    def _watch_for_dropped_history(self, conversation: _Conversation, length: int, reply: Reply) -> None:
        if not reply.input_tokens:
            return
        other_length, other_tokens = self._prompt_sizes.pop(conversation, (length, 0))
        if length != other_length and (length - other_length) * (reply.input_tokens - other_tokens) <= 0:
            self._notices.add(
                f"{self.label}: prompt tokens stop growing as the history grows, so the server seems to drop old "
                "turns. Raise its context length (num_ctx in Ollama).",
                topic=f"dropped history {self.label}",
            )
        self._prompt_sizes[conversation] = (length, reply.input_tokens)
        if len(self._prompt_sizes) > _CONVERSATIONS_WATCHED:
            self._prompt_sizes.popitem(last=False)
