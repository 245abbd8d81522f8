"""One HTTP exchange: proxies, certificates, and a limit on what is read."""

import codecs
import os
import ssl
from collections.abc import Mapping
from functools import cached_property
from http.cookies import SimpleCookie
from typing import Any, NamedTuple
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
import msgspec

from recross._core.messages import Outcome, Reply
from recross._core.secrets import public_url, secrets_in_url
from recross._core.version import __version__
from recross._providers.base import CallFailed
from recross._providers.reading import too_large

# Some web frameworks state these by default, whatever the body holds. Any bytes at all are valid in most of them.
_OFTEN_MISSTATED = ("iso-8859-1", "latin-1", "latin1", "windows-1252", "us-ascii")


class Upload(NamedTuple):
    fields: Mapping[str, str]
    file_name: str
    content: bytes


Content = Mapping[str, Any] | Upload | None


class Response(NamedTuple):
    status: int
    headers: Mapping[str, str]
    content_type: str
    text: str
    cookies: SimpleCookie
    unseen: str = ""
    """Why `text` is not all that the body holds."""


class Connection:
    def __init__(self, base_url: str) -> None:
        self._base_url, self._address = base_url, urlsplit(base_url)
        self._session: aiohttp.ClientSession | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Connection, (self._base_url,)  # a copy on a Ray worker opens its own

    @cached_property
    def secrets(self) -> list[str]:
        return secrets_in_url(self._proxy or "")

    async def send(self, method: str, url: str, headers: dict[str, str], content: Content, most_bytes: int) -> Response:
        """Whatever the server answers. If no whole answer comes, this raises CallFailed."""
        if self._address.username:  # the URL's own credentials fill that header
            headers = {name: value for name, value in headers.items() if name.lower() != "authorization"}
        session = self._session or self._open()
        try:
            # A redirect could carry the key to another host.
            async with session.request(
                method, url, headers=headers, data=_payload(content), allow_redirects=False
            ) as response:
                body = await _read(response, most_bytes)
        except (aiohttp.ClientError, OSError) as problem:
            raise CallFailed(self._failure(problem)) from None
        text, unseen = _decoded(body, response.charset)
        return Response(response.status, response.headers, response.content_type, text, response.cookies, unseen)

    async def close(self) -> None:
        if self._session:
            await self._session.close()

    @cached_property
    def _proxy(self) -> str | None:
        # Looked up once: aiohttp's own trust_env would do it in a thread on every request.
        address = self._address
        port = address.port or (443 if address.scheme == "https" else 80)
        is_direct = proxy_bypass(f"{address.hostname}:{port}") or proxy_bypass(address.netloc.rpartition("@")[2])
        return None if is_direct else getproxies().get(address.scheme)

    def _open(self) -> aiohttp.ClientSession:
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, ssl=_system_trust() if self._address.scheme == "https" else True),
            headers={"User-Agent": f"recross/{__version__}"},
            proxy=self._proxy,
            cookie_jar=aiohttp.DummyCookieJar(),  # a shared jar would join all dialogues into one session
            timeout=aiohttp.ClientTimeout(total=None),  # the call layer keeps the time
        )
        return self._session

    def _failure(self, problem: Exception) -> Reply:
        place = public_url(self._base_url)
        if isinstance(problem, aiohttp.ClientConnectorCertificateError):
            return Reply(
                Outcome.FATAL,
                detail=f"the certificate of {place} cannot be verified ({problem.certificate_error}). Add its issuer "
                "to the system's certificate store, or set SSL_CERT_FILE to a file that holds it",
            )
        return Reply(
            Outcome.RETRYABLE,
            detail=f"no whole reply from {place} ({str(problem) or type(problem).__name__})",
            maybe_billed=not isinstance(problem, aiohttp.ClientConnectorError | aiohttp.ClientHttpProxyError),
        )


async def _read(response: aiohttp.ClientResponse, most_bytes: int) -> bytearray:
    body = bytearray()
    while chunk := await response.content.readany():
        body += chunk
        if len(body) > most_bytes:
            response.close()
            raise CallFailed(too_large(most_bytes))
    return body


def _decoded(body: bytearray, charset: str | None) -> tuple[str, str]:
    """The body as text, and `Reply.unseen` if some of its bytes mean nothing in its character set."""
    encodings = [charset or "utf-8", "utf-8"]
    if body.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encodings = ["utf-16"]
    elif body.startswith(codecs.BOM_UTF8) or (charset or "").lower() in _OFTEN_MISSTATED:
        encodings.reverse()
    for encoding in encodings:
        try:
            return body.decode(encoding).removeprefix("\ufeff"), ""
        except (UnicodeError, LookupError):
            continue
    unseen = f"the reply has bytes that are not {(charset or 'UTF-8')[:40]}. Have the server state its charset"
    return body.decode("utf-8-sig", "replace"), unseen


def _payload(content: Content) -> Any:
    if isinstance(content, Upload):
        form = aiohttp.FormData(content.fields)
        form.add_field("file", content.content, filename=content.file_name)
        return form
    if content is None:
        return None
    return aiohttp.BytesPayload(msgspec.json.encode(content), content_type="application/json")


def _system_trust() -> ssl.SSLContext:
    import truststore

    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if bundle := os.environ.get("SSL_CERT_FILE"):  # the stores of macOS and Windows do not read it themselves
        try:
            context.load_verify_locations(bundle)
        except OSError as problem:
            detail = f"SSL_CERT_FILE names {bundle}, which holds no usable certificate ({problem}). Mend or unset it"
            raise CallFailed(Reply(Outcome.FATAL, detail=detail)) from None
    return context
