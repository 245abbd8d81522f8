"""What all providers reached over HTTP share: the address, the key, and turning faults into outcomes."""

import hashlib
import json
import re
from abc import abstractmethod
from collections import deque
from collections.abc import Awaitable, Callable, Mapping
from functools import cached_property, partial
from typing import Any, TypeVar
from urllib.parse import urlsplit, urlunsplit

import msgspec

from recross._core.errors import RecrossError
from recross._core.messages import FINISHED, Cause, Outcome, Reply, Request
from recross._core.models import ModelSpec
from recross._core.secrets import SECRET_NAME, public_url, redact, secrets_in_url, storable_json
from recross._providers import slots
from recross._providers.base import MOST_REPLY_BYTES, CallFailed, Provider
from recross._providers.connection import Connection, Content, Response
from recross._providers.credentials import TokenCommand, from_environment
from recross._providers.faults import embedded_fault, fault
from recross._providers.reading import parsed, storable, with_unseen
from recross._providers.streams import BROKEN_OFF, Stream, stream_in
from recross._providers.tool_names import ToolNames

_Result = TypeVar("_Result")

_ABOUT_THE_SCHEMA = re.compile(
    r"response_?format|json_?schema|json_object|output_config|response_?mime_?type|structured|json mode|text\.format",
    re.IGNORECASE,
)
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_WRONG_SHAPE = (LookupError, TypeError, AttributeError, ValueError, RecursionError)
_MOST_BATCH_BYTES = 2**30
_TOKENS_REMEMBERED = 16


class HttpProvider(Provider):
    key_variables: tuple[str, ...] = ()
    url_variables: tuple[str, ...] = ()
    default_url = ""
    needs_key = True

    def __init__(self, spec: ModelSpec) -> None:
        super().__init__(spec)
        endpoint = spec.endpoint
        given_url = spec.base_url or (endpoint.url if endpoint else "")
        self.base_url = slots.with_variables(given_url) or from_environment(self.url_variables) or self.default_url
        given_headers = (spec.headers or {}) | (endpoint.headers if endpoint else {})
        self._headers = {name: slots.with_variables(value) for name, value in given_headers.items()}
        command = spec.token_command or []
        self._variables = slots.variables_in([given_url, *given_headers.values(), *command])
        self.slots = slots.slots_in([self.base_url, self._headers, endpoint.body if endpoint else {}], spec.model)
        self.needed_vars = frozenset(
            name.removeprefix(slots.VARS) for name in self.slots if name.startswith(slots.VARS)
        )
        self.has_sessions = "conversation_id" in self.slots
        self._key_variables = (spec.api_key_env,) if spec.api_key_env else self.key_variables
        self._key = from_environment(self._key_variables)
        self.token_command = TokenCommand(list(map(slots.with_variables, command))) if command else None
        self._check_description()
        hosts = (urlsplit(self.base_url).hostname or "", "://")
        self._secrets = [
            self._key,
            *secrets_in_url(self.base_url),
            *(value.split()[-1] for name, value in self._headers.items() if value.strip() and SECRET_NAME.search(name)),
            *(value for name in self._variables if not any(map((value := from_environment([name])).count, hosts))),
        ]
        self._tokens: deque[str] = deque(maxlen=_TOKENS_REMEMBERED)
        self._connection = Connection(self.base_url)
        self._takes_schema = True
        self._is_key_named = bool(spec.api_key_env) and "token" not in self.slots

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"token_command": None}  # a copy on a Ray worker gets the token with each request

    def key_headers(self, key: str) -> dict[str, str]:
        """The headers that carry the key, and any other that the API demands."""
        return bearer(key)

    @abstractmethod
    def chat_url(self) -> str: ...

    @abstractmethod
    def body(self, request: Request) -> dict[str, Any]:
        """The JSON to post. It holds no setting that the user did not choose, unless the API demands it."""

    @abstractmethod
    def read(self, body: Any) -> Reply:
        """The reply in a 200. It may raise on a body of the wrong shape."""

    def read_stream(self, stream: Stream) -> Reply:
        return Reply(Outcome.FATAL, detail="Recross reads no streams in this format. Remove `stream` from `extra`")

    def read_error(self, status: int, body: Any, headers: Mapping[str, str]) -> Reply:
        return fault(status, body, headers)

    def read_response(self, response: Response, secrets: list[str]) -> Reply:
        if not 200 <= response.status < 300:
            return self.read_error(response.status, storable_json(parsed(response.text), secrets), response.headers)
        stream = stream_in(response)
        if stream is None:
            return self.read_safely(parsed(response.text))
        if stream.error:
            return embedded_fault(storable_json(stream.error, secrets))
        reply = BROKEN_OFF if stream.is_cut else self.read_stream(stream)
        return with_unseen(reply, stream.why_unseen(reply.raw))

    @cached_property
    def identity(self) -> str:
        # A gateway's headers can choose the model, so they count, apart from those that hold a key.
        routing = sorted(item for item in (self.spec.headers or {}).items() if not SECRET_NAME.search(item[0]))
        routed = f" {hashlib.sha256(json.dumps(routing).encode()).hexdigest()[:16]}" if routing else ""
        return f"{self.spec.model} at {public_url(self.base_url)}{routed}"

    @property
    def server(self) -> str:
        return urlsplit(self.base_url).netloc

    @property
    def secrets(self) -> list[str]:
        return [*self._secrets, *self._tokens, *self._connection.secrets]

    def check_credentials(self) -> None:
        model = self.spec.model
        if unset := [name for name in self._variables if not from_environment([name])]:
            raise RecrossError(f"{model}: set {unset[0]} in the environment or in .env; its settings refer to it.")
        # A server that the study file gives by its address or with headers may well take no key.
        needed = self.spec.api_key_env or (self.needs_key and not self.spec.base_url and not self._headers)
        if self.token_command:
            self.token_command.run()
        elif needed and not self._key:
            variable = self._key_variables[0]
            if not re.fullmatch(r"[A-Z_][A-Z0-9_]*", variable):  # perhaps a key pasted in place of its name
                variable = "the variable that api_key_env names"
            raise RecrossError(f"{model}: no API key. Set {variable} (to anything, if the server takes none).")
        if not all(value.isascii() and value.isprintable() for value in (self._key, *self._headers.values())):
            raise RecrossError(f"{model}: the key or a header holds a line break or a stray character. Set it again.")

    def url(self, path: str, query: str = "") -> str:
        """A path below the address. An address that already ends in a route is taken back to its root."""
        parts = urlsplit(self.base_url)
        root = re.sub(r"/(chat/completions|responses|messages)$", "", parts.path.rstrip("/"))
        return urlunsplit((parts.scheme, parts.netloc, root + path, "&".join(filter(None, (parts.query, query))), ""))

    async def complete(self, request: Request) -> Reply:
        if request.schema is None:
            return await self._chat(request)
        if self._takes_schema:
            reply = await self._chat(request)
            if reply.outcome is not Outcome.FATAL or not _ABOUT_THE_SCHEMA.search(reply.detail):
                return reply
            # Structured output was our wish, not the user's, and the prompt asks for the same shape in words.
            self._takes_schema = False
        return await self._chat(msgspec.structs.replace(request, schema=None))

    def read_safely(self, body: Any) -> Reply:
        """The reply in the parsed body of a 200, whatever its shape."""
        try:
            reply = self.read(body)
            # A fault quotes part of the body, and a key that is cut in two could not be found afterwards.
            return reply if reply.outcome in FINISHED else self.read(storable_json(body, self.secrets))
        except _WRONG_SHAPE:
            return _no_reply(redact(str(body), self.secrets))

    async def exchange(self, method: str, url: str, content: Content = None) -> str:
        """For a batch API: make one request and return the text of a 2xx. Anything else raises CallFailed."""

        async def attempt(key: str) -> str:
            headers = self._all_headers(key, {"token": key})
            response = await self._connection.send(method, url, headers, content, _MOST_BATCH_BYTES)
            if 200 <= response.status < 300:
                return response.text
            raise CallFailed(self.read_response(response, self.secrets), batch_is_lost=response.status == 404)

        try:
            return await self._with_key(attempt)
        except CallFailed as failure:
            failure.reply = storable(failure.reply, self.secrets)
            raise

    async def close(self) -> None:
        await self._connection.close()

    @cached_property
    def _chat_url(self) -> str:
        return self.chat_url()

    async def _chat(self, request: Request) -> Reply:
        names = ToolNames(() if self.spec.endpoint else request.tools)
        try:
            return names.received(await self._with_key(partial(self._post, names.sent(request)), request.token))
        except CallFailed as failure:
            return storable(failure.reply, self.secrets)

    async def _with_key(self, attempt: Callable[[str], Awaitable[_Result]], given: str = "") -> _Result:
        return await (self.token_command.use(attempt) if self.token_command else attempt(given or self._key))

    async def _post(self, request: Request, key: str) -> Reply:
        values = slots.values_of(request, key) if self.slots else {}
        url, body = slots.filled_url(self._chat_url, values) if values else self._chat_url, self.body(request)
        headers = self._all_headers(key, values)
        if request.cookies:
            pairs = [headers.get("cookie"), *(f"{name}={value}" for name, value in request.cookies.items())]
            headers["cookie"] = "; ".join(filter(None, pairs))
        body = slots.filled_body(body, values) if self.spec.endpoint else body
        response = await self._connection.send("POST", url, headers, body, MOST_REPLY_BYTES)
        secrets = [*self.secrets, *(request.cookies or {}).values(), *(c.value for c in response.cookies.values())]
        try:
            reply = storable(with_unseen(self.read_response(response, secrets), response.unseen), secrets)
        except _WRONG_SHAPE:
            reply = _no_reply(redact(response.text, secrets))
        if reply.cause is Cause.UNAUTHORIZED:
            raise CallFailed(reply)
        return reply

    def _all_headers(self, key: str, values: Mapping[str, Any]) -> dict[str, str]:
        if key != self._key and key not in self._tokens:
            self._tokens.append(key)
        # Where the user has said how to sign in, a vendor's key from the environment must not go along.
        signs_in_otherwise = "token" in self.slots or "authorization" in map(str.lower, self._headers)
        ours = self.key_headers("" if signs_in_otherwise and not self._is_key_named else key)
        headers = ours | slots.filled_headers(self._headers, values)
        return {name.lower(): value for name, value in headers.items() if value}

    def _check_description(self) -> None:
        model = self.spec.model
        way_out = f"Set {' or '.join((*self.url_variables[:1], *self._variables[:1], 'its address in the study file'))}"
        try:
            address = urlsplit(self.base_url)
            if "{{" in address.netloc or self.base_url.startswith("{{"):
                raise RecrossError(f"{model}: a slot cannot stand in the URL's host. Move it to the path or the query.")
            usable = address.scheme in ("http", "https") and bool(address.hostname) and address.port != 0
        except ValueError:
            usable = False
        if not usable:
            raise RecrossError(f"{model}: no usable address. {way_out}, starting with http:// or https://.")
        if strange := [name for name in self._headers if not _HEADER_NAME.fullmatch(name)]:
            raise RecrossError(f"{model}: {strange[0]!r} cannot be a header's name. Use letters, digits and hyphens.")
        if "token" in self.slots and not (self.token_command or self._key_variables):
            raise RecrossError(f"{model}: nothing fills {{{{token}}}}. Add a `token_command` or an `api_key_env`.")


def bearer(key: str) -> dict[str, str]:
    return {"authorization": f"Bearer {key}"} if key else {}


def merged(body: dict[str, Any], extra: Mapping[str, Any] | None) -> dict[str, Any]:
    """The body with the user's further fields laid over it, level by level."""
    for name, value in (extra or {}).items():
        both_nested = isinstance(value, Mapping) and isinstance(body.get(name), dict)
        body[name] = merged(dict(body[name]), value) if both_nested else value
    return body


def _no_reply(body: str) -> Reply:
    return Reply(Outcome.RETRYABLE, detail=f"a 200 that holds no reply: {body[:200]}", maybe_billed=True)
