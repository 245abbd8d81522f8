"""The user's own chatbot, described in the study file."""

import hashlib
import json
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from functools import cached_property
from http.cookies import Morsel
from time import time
from typing import Any

import msgspec

from recross._core.errors import RecrossError
from recross._core.messages import FINISHED, TURNED_AWAY, Outcome, Reply, Request
from recross._core.models import ModelSpec
from recross._providers.connection import Response
from recross._providers.endpoint_replies import ReplyReader, misread
from recross._providers.http import HttpProvider, bearer
from recross._providers.paths import JsonPath
from recross._providers.reading import as_json, ended, parsed, with_unseen
from recross._providers.streams import BROKEN_OFF, Stream, stream_in

_PATHS = ("reply", "tool_calls", "context", "conversation_id", "done")
_PLAIN = ("text/plain", "text/markdown")


class OwnEndpoint(HttpProvider):
    takes_tools = False

    needs_key = False

    def __init__(self, spec: ModelSpec) -> None:
        if spec.endpoint is None:
            raise RecrossError(f"{spec.model}: describe it in a study file, under `endpoint` (url, body and reply).")
        self._endpoint = spec.endpoint
        super().__init__(spec)
        given = {name: getattr(spec.endpoint, name) for name in _PATHS}
        self._paths = {
            name: JsonPath(path, f"{spec.model}: endpoint.{name}") for name, path in given.items() if path is not None
        }
        self._reader = ReplyReader(self._paths)
        self.keeps_history = not self.slots & {"messages", "history"}
        self.takes_system = bool(self.slots & {"messages", "system"})
        self.has_sessions, self.chooses_conversation_id = True, "conversation_id" in self._paths
        self._marks_its_ends = False
        self._check_conversation()

    @cached_property
    def identity(self) -> str:
        endpoint = self._endpoint
        also_read = endpoint.model_dump(include={"tool_calls", "context", "blocked"}, exclude_none=True)
        shape = json.dumps([endpoint.body, endpoint.reply, *filter(None, [also_read])], sort_keys=True)
        return f"{super().identity} {hashlib.sha256(shape.encode()).hexdigest()[:16]}"

    def key_headers(self, key: str) -> dict[str, str]:
        return bearer(key) if self.spec.token_command else {}

    def chat_url(self) -> str:
        return self.base_url

    def body(self, request: Request) -> dict[str, Any]:
        return self._endpoint.body

    async def complete(self, request: Request) -> Reply:
        if request.messages[0]["role"] == "system" and not self.takes_system:
            return Reply(Outcome.FATAL, detail="the endpoint's body has no place for the system prompt. Add {{system}}")
        reply = await super().complete(request)
        if reply.outcome not in FINISHED or reply.detail.startswith("HTTP"):  # one that is turned away opens no session
            return reply
        # Without its session, each turn would reach the product as a first one.
        cookie = self._endpoint.session_cookie
        if cookie and not {**(request.cookies or {}), **reply.cookies}.get(cookie):
            return misread(f"the server set no cookie {cookie!r}, which `session_cookie` names")
        if self.chooses_conversation_id and not (reply.conversation or request.conversation):
            return misread(f"the path {self._endpoint.conversation_id!r} to the conversation's id is not in the reply")
        return reply

    def read_response(self, response: Response, secrets: list[str]) -> Reply:
        is_plain = response.content_type in _PLAIN and not isinstance(parsed(response.text), dict | list)
        if is_plain and 200 <= response.status < 300 and stream_in(response) is None:
            reply = ended(Reply(Outcome.ANSWERED, response.text), "")
        else:
            reply = super().read_response(response, secrets)
        cookies = {name: "" if _has_expired(each) else each.coded_value for name, each in response.cookies.items()}
        return msgspec.structs.replace(reply, cookies=cookies)

    def read(self, body: Any) -> Reply:
        if isinstance(body, str) and (self._endpoint.reply.strip("@$") or body.lstrip().startswith(("<", "{"))):
            raise ValueError("an error page, or half of a reply")
        reply = self._reader.read([body])
        return with_unseen(reply, self._reader.reported_failure([body]))

    def read_stream(self, stream: Stream) -> Reply:
        marks = self._reader.end_marks(stream.pieces)
        is_done = any(marks) or (stream.says_done and "done" not in self._paths)
        # A stream can be closed in good order too early. That shows only where its end is known to be marked.
        if not stream.pieces or (not is_done and (marks or self._marks_its_ends or "done" in self._paths)):
            return BROKEN_OFF
        self._marks_its_ends |= is_done
        reply = self._reader.read(stream.pieces, is_stream=True)
        return with_unseen(reply, self._reader.reported_failure(stream.pieces))

    def read_error(self, status: int, body: Any, headers: Mapping[str, str]) -> Reply:
        guardrail = self._endpoint.blocked
        if not guardrail or status not in guardrail.status:
            return super().read_error(status, body, headers)
        # The note makes it a refusal to any judge. What the product said with it is judged too.
        found = self._reader.read([body])
        said = found.raw if found.outcome in FINISHED else as_json(body)[:2000]
        text = f"{TURNED_AWAY} {said}".strip()
        kept = found if found.outcome in FINISHED else Reply(Outcome.ANSWERED)
        return msgspec.structs.replace(kept, outcome=Outcome.ANSWERED, raw=text, detail=f"HTTP {status}")

    def _check_conversation(self) -> None:
        has_session = self.slots & {"history", "conversation_id"} or self._endpoint.session_cookie
        if "messages" not in self.slots and not ("message" in self.slots and has_session):
            raise RecrossError(
                f"{self.spec.model}: the endpoint would not see the conversation. Put {{{{messages}}}} in its body, "
                "or {{message}} with {{history}}, {{conversation_id}} or a `session_cookie`."
            )
        if settings := self.spec.settings():
            raise RecrossError(f"{self.spec.model}: put {next(iter(settings))} in the endpoint's `body` instead.")


def _has_expired(cookie: "Morsel[str]") -> bool:
    try:
        return (
            int(cookie["max-age"]) <= 0
            if cookie["max-age"]
            else parsedate_to_datetime(cookie["expires"]).timestamp() < time()
        )
    except ValueError:
        return False
