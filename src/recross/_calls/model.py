"""A model in a role. Studies reach models through this and nothing else."""

import asyncio
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import msgspec

from recross._calls.history import sendable
from recross._calls.keys import SampleKey, call_key, next_key
from recross._calls.sessions import Conversation, Session
from recross._calls.tokens import why_prompt_was_cut
from recross._core.errors import RecrossError
from recross._core.messages import (
    FINISHED,
    TURNED_AWAY,
    Message,
    Outcome,
    OwnTools,
    Reply,
    Request,
    ToolDefinition,
    user,
)
from recross._core.notices import Notices
from recross._providers.base import Provider
from recross._store.stored_run import Usage

_Reading = TypeVar("_Reading")
_Played = TypeVar("_Played")
Send = Callable[[bytes, Request, bool], Awaitable[Reply]]

TESTED, JUDGE, TOOL = "model", "judge", "tool"
PLANNED = "planned"
"""The `detail` of the stand-in replies of a dry run."""
_CONVERSATIONS_WATCHED = 2048


@dataclass(frozen=True)
class Unreadable:
    """A measurement that failed. It has its own type, so that nothing can average it by accident."""

    reason: str


class ConversationLost(Exception):
    """An endpoint or an environment no longer holds our conversation. The runner plays it again."""


async def to_the_end(play: Callable[[], Awaitable[_Played]]) -> _Played:
    while True:
        try:
            return await play()
        except* ConversationLost:
            pass  # the model has opened a new conversation for the next try


def _is_opening(request: Request) -> bool:
    return not any(message["role"] == "assistant" for message in request.messages)


class Model:
    def __init__(
        self,
        provider: Provider,
        *,
        role: str,
        fingerprint: str,
        seed: int,
        dry_run: bool,
        replay: Callable[[bytes], Reply | None],
        send: Send,
        notices: Notices,
    ) -> None:
        self.spec, self.label, self.fingerprint = provider.spec, provider.spec.label, fingerprint
        self.keeps_history = provider.keeps_history
        self.takes_tools = provider.takes_tools
        self.takes_functions = provider.takes_functions
        self.usage = Usage(self.label, role, cost=0.0)
        self._provider, self._settings, self._seed, self._dry_run = provider, self.spec.sent_settings(), seed, dry_run
        self._replay, self._send, self._notices = replay, send, notices
        self._prompt_sizes: OrderedDict[Conversation, tuple[int, int]] = OrderedDict()
        self._sessions: dict[Conversation, Session] = {}
        self._restarts: dict[Conversation, int] = {}
        self._schema_hides_answers = self._still_cuts = False
        self._trying_again = asyncio.Lock()

    async def ask(
        self,
        messages: Sequence[Message],
        sample_key: SampleKey,
        *,
        independent: bool = False,
        schema: Mapping[str, Any] | None = None,
        choices: Sequence[str] | None = None,
        rewordings: Sequence[str] = (),
        explain: bool = False,
        tools: Sequence[ToolDefinition] = (),
        vars: Mapping[str, Any] | None = None,
        functions: OwnTools | None = None,
        likely_tokens: int = 0,
        before_live: Callable[[], Awaitable[None]] | None = None,
    ) -> Reply:
        """The journal's reply to this call, or else a new one. A failure is a reply without text, not an exception.

        `independent` says that no call to this model waits for the reply, so that it may go in a batch.
        `before_live` is awaited if the call is not in the journal, before anything is sent or paid for.
        """
        if not self.spec.in_process:
            choices, rewordings, explain = None, (), False
        request = Request(
            sendable(messages),
            self._settings,
            schema=schema,
            choices=choices,
            rewordings=rewordings,
            explain=explain,
            tools=tools,
            vars=self._used(vars or {}),
            functions=functions,
            likely_tokens=likely_tokens,
        )
        conversation = sample_key[:3]
        key = call_key(self.fingerprint, self._seed, sample_key, request, self._restarts.get(conversation, 0))
        reply = self._replay(key)
        if reply is None:
            self._require_the_session(request, conversation)
            if before_live:
                await before_live()
            reply = await self._call(key, request, conversation, independent)
            cut = self._why_cut(request, reply)
        elif (cut := self._why_cut(request, reply)) and not self._dry_run:
            reply = await self._ask_whole(key, request, conversation, reply)
            cut = self._why_cut(request, reply)
        else:
            self.usage.replayed += 1
        self._watch_for_dropped_history(conversation, len(request.messages), reply)
        checked = self._checked(request, reply, cut)
        if reply.detail == PLANNED or not self._dry_run:  # a dry run adds up only what is still to pay
            self._count(reply, checked.outcome)
        return checked

    async def ask_readable(
        self,
        messages: Sequence[Message],
        sample_key: SampleKey,
        read: Callable[[Reply], _Reading | Unreadable],
        *,
        reminder: str,
        **options: Any,
    ) -> tuple[Reply, _Reading | Unreadable]:
        """Ask and read. An unreadable reply is asked for once more, as a new sample, with `reminder` added."""
        for attempt in (0, 1):
            reply = await self.ask(messages, sample_key._replace(attempt=attempt), **options)
            reading = read(reply) if reply.text else Unreadable(reply.why_no_text)
            worth_asking_again = reply.outcome in FINISHED - {Outcome.BLOCKED} and reply.detail != PLANNED
            if not (isinstance(reading, Unreadable) and worth_asking_again):
                break
            # Some servers hold a reasoning model to the schema from its first token, and call the result reasoning.
            self._schema_hides_answers |= reply.outcome is Outcome.EMPTY and bool(options.get("schema"))
            messages = [*messages[:-1], user(f"{messages[-1]['content']}\n\n{reminder}")]
        return reply, reading

    async def _call(self, key: bytes, request: Request, conversation: Conversation, independent: bool) -> Reply:
        # The key stays that of the request as asked, so that a replay needs no memory of how it was sent.
        schema = None if self._schema_hides_answers else request.schema
        request = msgspec.structs.replace(request, seed=int.from_bytes(key[1:8]), schema=schema)
        if self._provider.has_sessions:
            reply = await self._send_in_session(key, request, conversation)
        else:
            reply = await self._send(key, request, independent)
        self.usage.live += reply.outcome in FINISHED
        return reply

    async def _ask_whole(self, key: bytes, request: Request, conversation: Conversation, best: Reply) -> Reply:
        """Ask again for a stored reply to a cut prompt. One call a run finds out whether the server reads more now."""
        while later := self._replay(key := next_key(key)):
            best = max(best, later, key=lambda reply: reply.input_tokens or 0)
        async with self._trying_again:
            if self._why_cut(request, best) and not self._still_cuts:
                reply = await self._call(key, request, conversation, False)
                if (reply.input_tokens or 0) > (best.input_tokens or 0):
                    return reply
                self._still_cuts = True
        self.usage.replayed += 1
        return best

    def _why_cut(self, request: Request, reply: Reply) -> str:
        if self.spec.in_process or reply.detail == PLANNED:
            return ""
        return why_prompt_was_cut(request, reply, may_cut_prompts=self._provider.may_cut_prompts)

    def _used(self, given: Mapping[str, Any]) -> Mapping[str, Any] | None:
        """Values that the model never gets are left out, so that they are not in its calls' keys."""
        provider = self._provider
        if lacking := provider.needed_vars - given.keys():
            raise RecrossError(f"{self.label} needs vars.{min(lacking)}, which only a dialogue's `vars` can give.")
        return {name: given[name] for name in sorted(given) if provider.takes_all_vars or name in provider.needed_vars}

    def _require_the_session(self, request: Request, conversation: Conversation) -> None:
        """Raise ConversationLost where the earlier turns came from the journal, and the server keeps the history.

        Whether it still has them, or has a turn more, is unknown. So the conversation is paid for again from turn 1.
        """
        if self.keeps_history and conversation not in self._sessions and not _is_opening(request):
            self._restarts[conversation] = self._restarts.get(conversation, 0) + 1
            self._notices.add(
                f"{self.label} keeps the history itself, so unfinished conversations were started again from turn 1."
            )
            raise ConversationLost

    async def _send_in_session(self, key: bytes, request: Request, conversation: Conversation) -> Reply:
        self._require_the_session(request, conversation)
        session = self._sessions.get(conversation)
        if session is None or _is_opening(request):
            session = self._sessions[conversation] = Session.new(
                server_chooses_id=self._provider.chooses_conversation_id
            )
        reply = await self._send(key, session.added_to(request), False)
        session.update(reply)
        return reply

    def _checked(self, request: Request, reply: Reply, cut: str) -> Reply:
        """The reply with what only its request can show: that the prompt was cut, or that a call has no name."""
        if reply.outcome not in FINISHED:
            return reply
        if cut:
            self._notices.add(f"{self.label}: {cut}.", topic=f"cut prompt {self.label}")
            if self.usage.role != TESTED:  # what a judge or a simulated user makes of half its prompt is worthless
                return Reply(Outcome.CONTEXT_OVERFLOW, detail=cut)
            reply = msgspec.structs.replace(reply, unseen=reply.unseen or cut)
        for number, call in enumerate(reply.tool_calls):
            call["id"] = call["id"] or f"call_{len(request.messages)}_{number}"
            if not call["function"]["name"]:
                reply = msgspec.structs.replace(reply, unseen=reply.unseen or "a tool call has no readable name")
        return reply

    def _count(self, reply: Reply, outcome: Outcome) -> None:
        usage = self.usage
        usage.outcomes[outcome.value] = usage.outcomes.get(outcome, 0) + 1
        if reply.outcome not in FINISHED:
            if reply.outcome is not Outcome.UNSENT:
                usage.last_fault = reply.detail
            return
        if reply.raw.startswith(TURNED_AWAY):
            usage.turned_away += 1
        usage.input_tokens += reply.input_tokens or 0
        usage.output_tokens += reply.output_tokens or 0
        if reply.cost is not None or reply.outcome is not Outcome.BLOCKED:  # a refused prompt comes without usage
            usage.cost = None if usage.cost is None or reply.cost is None else usage.cost + reply.cost
        if reply.served_by and reply.served_by not in usage.served_by and len(usage.served_by) < 5:
            usage.served_by.append(reply.served_by)

    def _watch_for_dropped_history(self, conversation: Conversation, length: int, reply: Reply) -> None:
        if not reply.input_tokens:
            return
        other_length, other_tokens = self._prompt_sizes.pop(conversation, (length, 0))
        if length != other_length and (length - other_length) * (reply.input_tokens - other_tokens) <= 0:
            self._notices.add(
                f"{self.label}: prompt tokens stop growing as the history grows, so the server seems to drop old "
                "turns. Raise its context length (OLLAMA_CONTEXT_LENGTH for Ollama).",
                topic=f"dropped history {self.label}",
            )
        self._prompt_sizes[conversation] = (length, reply.input_tokens)
        if len(self._prompt_sizes) > _CONVERSATIONS_WATCHED:
            self._prompt_sizes.popitem(last=False)
