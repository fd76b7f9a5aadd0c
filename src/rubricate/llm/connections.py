"""HTTP: one pool of connections a server, and its faults as failures."""

import ssl
from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing, asynccontextmanager, suppress
from functools import cache
from ipaddress import ip_address
from urllib.parse import urlsplit
from urllib.request import getproxies

import httpx

from rubricate.llm.diagnosis import diagnose
from rubricate.llm.endpoint import Endpoint
from rubricate.llm.failures import CallFailed, Passing
from rubricate.llm.framing import Garbled, parse
from rubricate.llm.reply import MOST_BYTES
from rubricate.llm.transport import PlainTransport

_CONNECT_SECONDS = 10
_Pool = PlainTransport | httpx.AsyncClient
_parsed = cache(httpx.URL)


class Connections:
    def __init__(self) -> None:
        self._pools: dict[str, _Pool] = {}

    async def aclose(self) -> None:
        while self._pools:
            await self._pools.popitem()[1].aclose()

    @asynccontextmanager
    async def request(
        self, endpoint: Endpoint, url: str, headers: Mapping[str, str], body: bytes | None = None
    ) -> AsyncIterator[httpx.Response]:
        """A successful response, with its body still to be read."""
        merged = {
            "accept": "*/*",
            "content-type": "application/json",
            "user-agent": "rubricate",
            **headers,
            **{name.lower(): value for name, value in endpoint.model.headers.items()},
        }
        method = "GET" if body is None else "POST"
        try:
            request = httpx.Request(method, _parsed(url), headers=merged, content=body)
            async with aclosing(await _send(self._pool(endpoint.url), request)) as response:
                if not response.is_success:
                    retry_after = response.headers.get("retry-after")
                    complaint = await read_whole(response)
                    raise diagnose(endpoint, response.status_code, complaint, retry_after)
                yield response
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            raise Passing(
                f"Can't reach {endpoint.url} ({endpoint.quote(str(error)) or 'timed out'}). "
                "Check the address, and that the server is running.",
                lasting=True,
            ) from error
        except (httpx.InvalidURL, httpx.UnsupportedProtocol) as error:
            message = f"{endpoint.url} is not a usable URL. Write it as http://HOST:PORT/v1."
            raise CallFailed(message, lasting=True) from error
        except (httpx.RequestError, ssl.SSLError) as error:
            message = f"The connection to {endpoint.url} broke before the reply ended. Try again."
            raise Passing(message) from error

    def _pool(self, url: str) -> _Pool:
        if url not in self._pools:
            self._pools[url] = _new_pool(url)
        return self._pools[url]


async def read_whole(response: httpx.Response) -> object:
    """The body as JSON, or else as text."""
    data = bytearray()
    async for chunk in response.aiter_bytes():
        data += chunk
        if len(data) > MOST_BYTES:
            break
    try:
        return parse(bytes(data))
    except Garbled as garbled:
        return str(garbled)


async def _send(pool: _Pool, request: httpx.Request) -> httpx.Response:
    if isinstance(pool, PlainTransport):  # a client would add only cookies and redirects
        return await pool.handle_async_request(request)
    return await pool.send(request, stream=True)


def _new_pool(url: str) -> _Pool:
    parts = urlsplit(url)
    is_direct = _is_loopback(parts.hostname) or not getproxies().keys() - {"no"}
    if is_direct and parts.scheme == "http":
        return PlainTransport(_CONNECT_SECONDS)
    # Loading certificates is slow, so plain HTTP gets a context that trusts nobody.
    verify = parts.scheme == "https" or ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    limits = httpx.Limits(max_connections=None, max_keepalive_connections=None)
    try:
        # Given a transport of its own, httpx ignores the proxy variables.
        transport = httpx.AsyncHTTPTransport(verify=verify, limits=limits) if is_direct else None
        timeout = httpx.Timeout(None, connect=_CONNECT_SECONDS)
        return httpx.AsyncClient(verify=verify, limits=limits, transport=transport, timeout=timeout)
    except (ImportError, OSError, ValueError, httpx.InvalidURL) as error:
        message = f"Can't connect to {url}. Check the proxy and SSL_CERT variables."
        raise CallFailed(message, lasting=True) from error


def _is_loopback(host: str | None) -> bool:
    with suppress(ValueError):
        address = ip_address(host or "")
        return address.is_loopback or address.is_unspecified
    return f".{host}".endswith(".localhost")
