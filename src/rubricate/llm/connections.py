"""HTTP: where a model's requests go, and one pool of connections for each server."""

import asyncio
import os
import re
import ssl
from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing, asynccontextmanager
from functools import cache
from typing import Any
from urllib.parse import urlsplit

import aiohttp
import httpx
from aiohttp.http import HttpProcessingError
from httpx_aiohttp import AiohttpTransport, HttpxAiohttpClient

from rubricate.core.models import Model
from rubricate.core.providers import PROVIDERS, Endpoint, is_loopback, origin, usual_url
from rubricate.llm import failures
from rubricate.llm.failures import CallFailed, NoKey, diagnose
from rubricate.llm.framing import Garbled, parse
from rubricate.llm.reply import MOST_BYTES

_CONNECT_SECONDS = 10
# The transport lets some of aiohttp's own errors through.
_HTTP_ERRORS = (
    httpx.RequestError,
    httpx.InvalidURL,
    aiohttp.ClientError,
    HttpProcessingError,
    OSError,
)
# After "@", a model's own name may have a version or a preset, but nothing like these.
_MISTYPED_URL = re.compile(
    r"@\s*(?:https?\b|\[|[\w.-]+/(?:v1|api)\b|[\w-]+(?:\.[\w-]+)*\.(?!gguf)[a-z]{2,}(?:[:/]|$))",
    re.I,
)
_parsed = cache(httpx.URL)


class _NoCookies(httpx.Cookies):
    def extract_cookies(self, response: httpx.Response) -> None:
        """No request sends a cookie, so reading them from every response would be wasted."""


class _Pool(HttpxAiohttpClient):
    cookies: Any = _NoCookies()


class Connections:
    def __init__(self) -> None:
        self._pools: dict[tuple[str, bool], httpx.AsyncClient] = {}

    async def aclose(self) -> None:
        while self._pools:
            await self._pools.popitem()[1].aclose()

    @asynccontextmanager
    async def request(
        self, endpoint: Endpoint, url: str, headers: Mapping[str, str], body: str | None = None
    ) -> AsyncIterator[httpx.Response]:
        """Give a successful response, with its body still to be read."""
        merged = {
            "accept": "*/*",
            "content-type": "application/json",
            "user-agent": "rubricate",
            **headers,
            **{name.lower(): value for name, value in endpoint.model.headers.items()},
        }
        method = "GET" if body is None else "POST"
        has_responded = False
        try:
            request = httpx.Request(method, _parsed(url), headers=merged, content=body)
            async with aclosing(await self._send(endpoint, request)) as response:
                has_responded = True
                if response.is_informational:
                    raise httpx.RemoteProtocolError("The server switched protocols.")
                if not response.is_success:
                    complaint = await _read_whole(response)
                    raise diagnose(endpoint, response.status_code, complaint, response.headers)
                yield response
        except _HTTP_ERRORS as error:
            raise _failure(endpoint, error, has_responded=has_responded) from error

    async def fetch(
        self,
        endpoint: Endpoint,
        url: str,
        headers: Mapping[str, str],
        patience: float,
        body: str | None = None,
    ) -> object:
        try:
            async with (
                asyncio.timeout(patience),
                self.request(endpoint, url, headers, body) as response,
            ):
                return await _read_whole(response)
        except TimeoutError:
            message = f"{endpoint.url} did not answer in {patience:g} s. Check the server."
            raise CallFailed(message) from None

    async def _send(self, endpoint: Endpoint, request: httpx.Request) -> httpx.Response:
        pool = (endpoint.url, _avoids_proxies(endpoint))
        if pool not in self._pools:
            self._pools[pool] = _new_pool(*pool)
        try:
            return await self._pools[pool].send(request, stream=True)
        except ValueError as error:  # aiohttp will not send a header that holds a line break
            raise httpx.LocalProtocolError(str(error)) from error


async def _read_whole(response: httpx.Response) -> object:
    """Read the body, or its start if it is longer than `MOST_BYTES`."""
    data = bytearray()
    async for chunk in response.aiter_bytes():
        data += chunk
        if len(data) > MOST_BYTES:
            break
    return parsed_or_text(bytes(data))


def parsed_or_text(data: bytes) -> object:
    try:
        return parse(data)
    except Garbled as garbled:
        return str(garbled)


def _new_pool(url: str, direct: bool) -> httpx.AsyncClient:
    parts = urlsplit(url)
    limits = httpx.Limits(max_connections=None)
    try:
        # Loading certificates is slow, so plain HTTP gets a context that trusts nobody.
        verify = _trust() if parts.scheme == "https" else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        return _Pool(
            verify=verify,
            limits=limits,
            # Given a transport of its own, httpx ignores the proxy variables.
            transport=AiohttpTransport(verify, limits=limits) if direct else None,
            timeout=httpx.Timeout(None, connect=_CONNECT_SECONDS),
        )
    except (ImportError, OSError, ValueError, httpx.InvalidURL) as error:
        message = f"Can't connect to {url}. Check the proxy and SSL_CERT variables."
        raise CallFailed(message, lasting=True) from error


def _trust() -> ssl.SSLContext:
    """Trust the system's authorities, and certifi's for a system that has none."""
    import certifi
    import truststore

    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    file, folder = os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR")
    context.load_verify_locations(file or certifi.where(), folder or None)
    return context


def _failure(endpoint: Endpoint, error: Exception, *, has_responded: bool) -> CallFailed:
    if isinstance(error, httpx.InvalidURL | httpx.UnsupportedProtocol):
        message = f"{endpoint.url} is not a usable URL. Write it as http://HOST:PORT/v1."
        return CallFailed(message, lasting=True)
    if isinstance(error.__cause__, aiohttp.ClientConnectorCertificateError):
        return failures.Untrusted(
            f"The certificate of {endpoint.url} is not trusted "
            f"({endpoint.quote(str(error.__cause__.certificate_error))}). Add its authority to the "
            "system's store, or name the authority's file in SSL_CERT_FILE.",
            lasting=True,
        )
    # httpx.ConnectError would not do: the transport raises it for a dropped connection too.
    if isinstance(error, httpx.ConnectTimeout | httpx.ProxyError) or isinstance(
        error.__cause__, aiohttp.ClientConnectorError
    ):
        return failures.Unreachable(
            f"Can't reach {endpoint.url} ({endpoint.quote(str(error)) or 'timed out'}). "
            "Check the address, and that the server is running.",
            lasting=True,
        )
    message = f"The connection to {endpoint.url} broke before the reply ended."
    if has_responded:
        return failures.Transient(f"{message} Try again.")
    # A tunnel or a proxy hangs up like this while the server behind it is away.
    return failures.Unavailable(message)


def _avoids_proxies(endpoint: Endpoint) -> bool:
    """Say whether to go straight to the server. Over plain HTTP, a proxy would read any key."""
    parts = urlsplit(endpoint.url)
    has_secrets = bool(endpoint.key or endpoint.model.headers)
    return is_loopback(parts.hostname) or (has_secrets and parts.scheme == "http")


def endpoint_for(model: Model) -> Endpoint:
    """Find a model's server and key. A provider's own key goes only to its usual server."""
    if model.base_url is None and _MISTYPED_URL.search(model.model):
        raise CallFailed(
            f"{model.name} seems to name a server, but not as a URL, so nothing was sent. "
            "Write PROVIDER:MODEL@https://HOST/v1.",
            lasting=True,
        )
    provider = PROVIDERS[model.provider]
    usual = usual_url(provider)
    url = model.base_url or usual
    assert url is not None
    # A key that is meant for a gateway goes to no URL in a model's name.
    is_public_api = usual == provider.base_url and origin(url) == origin(usual or "")
    is_usual_server = model.base_url is None or is_public_api
    key_env = model.key_env or (provider.key_env if is_usual_server else None)
    if key_env is None:
        return Endpoint(model, url)
    key = os.environ.get(key_env, "").strip()
    if not key:
        # A variable may name a server of the user's own, which says so if it wants a key.
        if model.key_env or (provider.needs_key and usual == provider.base_url):
            raise NoKey(f"{model.name} needs a key. Set {key_env}.", lasting=True)
        return Endpoint(model, url, key_env=key_env)
    if not (key.isascii() and key.isprintable()):
        raise NoKey(f"{key_env} holds characters that no key has. Set it again.", lasting=True)
    return Endpoint(model, url, key, key_env)
