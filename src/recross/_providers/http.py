"""What all providers reached over HTTP share: the connection, the key, and turning faults into outcomes."""

import json
import os
import re
from abc import abstractmethod
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit, urlunsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
import msgspec

from recross._core.errors import RecrossError
from recross._core.messages import Outcome, Reply, Request
from recross._core.models import ModelSpec
from recross._core.secrets import public_url, redact, secrets_in_url
from recross._core.text import well_formed
from recross._core.version import __version__
from recross._providers.base import CallFailed, Provider
from recross._providers.faults import fault

_ABOUT_THE_SCHEMA = re.compile(
    r"response_?format|json_?schema|json_object|output_config|response_?mime_?type|structured|json mode", re.IGNORECASE
)


class HttpProvider(Provider):
    key_variables: tuple[str, ...] = ()
    url_variables: tuple[str, ...] = ()
    default_url = ""
    needs_key = True

    def __init__(self, spec: ModelSpec) -> None:
        super().__init__(spec)
        self.base_url = spec.base_url or _from_environment(self.url_variables) or self.default_url
        self._check_url()
        self._key_variables = (spec.api_key_env,) if spec.api_key_env else self.key_variables
        self.key = _from_environment(self._key_variables)
        self.secrets = [self.key, *secrets_in_url(self.base_url)]
        self._session: aiohttp.ClientSession | None = None
        self._chat_url = ""
        self._takes_schema = True

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_session": None}  # a copy on a Ray worker opens its own

    @abstractmethod
    def headers(self) -> dict[str, str]:
        """The headers of every request, the key among them."""

    @abstractmethod
    def chat_url(self) -> str: ...

    @abstractmethod
    def body(self, request: Request) -> dict[str, Any]:
        """The JSON to post. It holds no setting that the user did not choose, unless the API demands it."""

    @abstractmethod
    def read(self, body: Any) -> Reply:
        """The reply in a 200. It may raise on a body of the wrong shape."""

    def read_error(self, status: int, body: Any, headers: Mapping[str, str]) -> Reply:
        return fault(status, body, headers)

    @property
    def identity(self) -> str:
        return f"{self.spec.model} at {public_url(self.base_url)}"

    def check_credentials(self) -> None:
        # A server that the study file gives by its address may well take no key.
        needed = self.spec.api_key_env or (self.needs_key and not self.spec.base_url)
        if needed and not self.key:
            variable = self._key_variables[0]
            if not re.fullmatch(r"[A-Z_][A-Z0-9_]*", variable):  # perhaps a key pasted in place of its name
                variable = "the variable that api_key_env names"
            raise RecrossError(
                f"{self.spec.model}: no API key. Set {variable} (to anything, if the server takes none)."
            )
        if not all(value.isascii() and value.isprintable() for value in self.headers().values()):
            raise RecrossError(f"{self.spec.model}: the key holds a line break or a stray character. Set it again.")

    def url(self, path: str, query: str = "") -> str:
        parts = urlsplit(self.base_url)
        joined = "&".join(filter(None, (parts.query, query)))
        return urlunsplit((parts.scheme, parts.netloc, parts.path.rstrip("/") + path, joined, ""))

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

    async def _chat(self, request: Request) -> Reply:
        self._chat_url = self._chat_url or self.chat_url()
        try:
            return self.read_safely(await self.exchange("POST", self._chat_url, self.body(request)))
        except CallFailed as failure:
            return failure.reply

    def read_safely(self, body: Any) -> Reply:
        """The reply in a 200, given as text or parsed, with nothing in it that cannot be stored."""
        try:
            reply = self.read(json.loads(body) if isinstance(body, str) else body)
        except (LookupError, TypeError, AttributeError, ValueError, RecursionError):
            return Reply(Outcome.RETRYABLE, detail=well_formed(f"a 200 that holds no reply: {str(body)[:200]}"))
        return msgspec.structs.replace(reply, raw=well_formed(reply.raw), detail=well_formed(reply.detail))

    async def exchange(self, method: str, url: str, content: Mapping[str, Any] | aiohttp.FormData | None = None) -> str:
        """Make one request and return the text of a 2xx, free of our secrets. Anything else raises CallFailed."""
        data: Any = content
        if isinstance(content, Mapping):
            data = aiohttp.BytesPayload(msgspec.json.encode(content), content_type="application/json")
        try:
            # A redirect could carry the key to another host.
            async with self._connection().request(method, url, data=data, allow_redirects=False) as response:
                text = redact((await response.read()).decode("utf-8", "replace"), self.secrets)
        except (aiohttp.ClientError, OSError) as problem:
            cause = redact(str(problem) or type(problem).__name__, self.secrets)
            detail = f"no reply from {public_url(self.base_url)} ({cause})"
            raise CallFailed(Reply(Outcome.RETRYABLE, detail=detail)) from None
        if 200 <= response.status < 300:
            return text
        reply = self.read_error(response.status, _parsed(text), response.headers)
        detail = well_formed(redact(reply.detail, self.secrets))
        reply = msgspec.structs.replace(reply, raw=well_formed(reply.raw), detail=detail)
        raise CallFailed(reply, batch_is_lost=response.status == 404)

    async def close(self) -> None:
        if self._session:
            await self._session.close()

    def _connection(self) -> aiohttp.ClientSession:
        if self._session is None:
            address = urlsplit(self.base_url)
            # Looked up once: aiohttp's own trust_env would do it in a thread on every request.
            proxy = None if proxy_bypass(address.hostname or "") else getproxies().get(address.scheme)
            self.secrets += secrets_in_url(proxy or "")
            headers = {"User-Agent": f"recross/{__version__}", **self.headers()}
            if address.username:
                headers.pop("Authorization", None)  # the URL's own credentials fill that header
            self._session = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(limit=0),
                headers=headers,
                proxy=proxy,
                cookie_jar=aiohttp.DummyCookieJar(),
                timeout=aiohttp.ClientTimeout(total=None),  # the call layer keeps the time
            )
        return self._session

    def _check_url(self) -> None:
        way_out = f"Set {' or '.join((*self.url_variables[:1], 'its address in the study file'))}"
        try:
            address = urlsplit(self.base_url)
            usable = address.scheme in ("http", "https") and bool(address.hostname) and address.port != 0
        except ValueError:
            usable = False
        if not usable:
            raise RecrossError(f"{self.spec.model}: no usable address. {way_out}, starting with http:// or https://.")


def merged(body: dict[str, Any], extra: Mapping[str, Any] | None) -> dict[str, Any]:
    """The body with the user's further fields laid over it, level by level."""
    for name, value in (extra or {}).items():
        both_nested = isinstance(value, Mapping) and isinstance(body.get(name), dict)
        body[name] = merged(dict(body[name]), value) if both_nested else value
    return body


def count(usage: Any, *path: str) -> int | None:
    """A token count from a usage report, where any level may be absent."""
    for name in path:
        usage = usage.get(name) if isinstance(usage, dict) else None
    return usage if type(usage) is int else None


def finished(outcome: Outcome, text: str) -> Outcome:
    """A call that ended normally with no text is empty, not answered."""
    return Outcome.EMPTY if outcome is Outcome.ANSWERED and not text.strip() else outcome


def _from_environment(names: tuple[str, ...]) -> str:
    return next((value for name in names if (value := os.environ.get(name, "").strip())), "")


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text
