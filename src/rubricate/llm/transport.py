"""An httpx transport for plain HTTP, which is how local servers are reached.

httpx's own parses in Python and hands over one token at a time, which took more CPU than all the
rest of a run. This one parses with llhttp, and hands over all that has arrived.
"""

import asyncio
import re
from collections.abc import AsyncIterator
from time import monotonic

import httptools
import httpx

_READ_BYTES = 2**16
_MOST_HEAD_BYTES = 2**18
_IDLE_SECONDS = 5.0
_FRAMING = {b"content-length", b"transfer-encoding"}
_LINE_BREAK = re.compile(rb"[\r\n\0]")


class _Message:
    """What the parser has found of one response. The `on_` names are the parser's."""

    def __init__(self) -> None:
        self.parser = httptools.HttpResponseParser(self)
        self.status = 0
        self.headers: list[tuple[bytes, bytes]] = []
        self.body: list[bytes] = []
        self.complete = self.keep_alive = False
        self.fault: str | None = None
        """Raised at the next read, so that what came before it is still handed over."""

    def feed(self, data: bytes) -> None:
        """No data means that the server has closed the connection."""
        if data:
            try:
                self.parser.feed_data(data)
            except (httptools.HttpParserError, httptools.HttpParserUpgrade) as error:
                self.fault, self.keep_alive = f"The reply is not HTTP: {error}", False
        elif self.status and _FRAMING.isdisjoint(name for name, _ in self.headers):
            self.complete = True
        else:
            self.fault = "The server closed the connection early."

    def on_header(self, name: bytes, value: bytes) -> None:
        if not self.status:
            self.headers.append((name.lower(), value))

    def on_headers_complete(self) -> None:
        if (status := self.parser.get_status_code()) < 200:
            self.headers.clear()  # an interim reply: the real one follows
        else:
            self.status, self.keep_alive = status, self.parser.should_keep_alive()

    def on_body(self, data: bytes) -> None:
        self.body.append(data)

    def on_message_complete(self) -> None:
        self.complete = bool(self.status)


class _Connection:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.reader, self.writer = reader, writer
        self.idle_since = 0.0

    @property
    def is_fresh(self) -> bool:
        closed = self.reader.at_eof() or self.writer.is_closing()
        return not closed and monotonic() - self.idle_since < _IDLE_SECONDS

    async def read_into(self, message: _Message) -> int:
        if message.fault:
            raise httpx.RemoteProtocolError(message.fault)
        try:
            data = await self.reader.read(_READ_BYTES)
        except OSError as error:
            raise httpx.ReadError(str(error)) from error
        message.feed(data)
        return len(data)

    def close(self) -> None:
        self.writer.transport.abort()


class _Body(httpx.AsyncByteStream):
    def __init__(self, connection: _Connection, message: _Message, idle: list[_Connection]) -> None:
        self._connection, self._message, self._idle = connection, message, idle

    async def __aiter__(self) -> AsyncIterator[bytes]:
        message = self._message
        while message.body or not message.complete:
            if message.body:
                pieces, message.body = message.body, []
                yield b"".join(pieces)
            else:
                await self._connection.read_into(message)

    async def aclose(self) -> None:
        if self._message.complete and self._message.keep_alive:
            self._connection.idle_since = monotonic()
            self._idle.append(self._connection)
        else:
            self._connection.close()


class PlainTransport(httpx.AsyncBaseTransport):
    """Keeps its connections open between calls, so it must serve one server only."""

    def __init__(self, connect_seconds: float) -> None:
        self._connect_seconds = connect_seconds
        self._idle: list[_Connection] = []

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        data, message, head_bytes = _encoded(request), _Message(), 0
        connection = await self._connection(request.url)
        try:
            connection.writer.write(data)
            while not message.status:
                if head_bytes > _MOST_HEAD_BYTES:
                    raise httpx.RemoteProtocolError("The reply's headers do not end.")
                head_bytes += await connection.read_into(message)
        except BaseException:
            connection.close()
            raise
        body = _Body(connection, message, self._idle)
        return httpx.Response(message.status, headers=message.headers, stream=body)

    async def aclose(self) -> None:
        while self._idle:
            self._idle.pop().close()

    async def _connection(self, url: httpx.URL) -> _Connection:
        while self._idle:
            if (connection := self._idle.pop()).is_fresh:
                return connection
            connection.close()
        try:
            async with asyncio.timeout(self._connect_seconds):
                opened = await asyncio.open_connection(
                    url.raw_host.decode(), 80 if url.port is None else url.port
                )
        except (OSError, OverflowError, UnicodeError) as error:
            raise httpx.ConnectError(str(error)) from error
        return _Connection(*opened)


def _encoded(request: httpx.Request) -> bytes:
    lines = [b"%b %b HTTP/1.1" % (request.method.encode(), request.url.raw_path)]
    lines += [b"%b: %b" % header for header in request.headers.raw]
    if any(map(_LINE_BREAK.search, lines)):
        raise httpx.LocalProtocolError("A header holds a line break.")
    return b"\r\n".join([*lines, b"", request.content])
