"""HTTP itself: the forms that a reply may take, reuse, proxies and TLS."""

import asyncio
import gzip
import socket
from dataclasses import replace

import pytest
import trustme

from rubricate.host.config import Config
from rubricate.llm import connections
from rubricate.llm.failures import CallFailed
from tests.support.server import DONE, Raw, ScriptedServer, Status, delta

OK = b"HTTP/1.1 200 OK\r\n"
BODY = delta("Yes.", finish="stop") + DONE
SIZED = b"Content-Length: %d\r\n\r\n%b" % (len(BODY), BODY)
CHUNKED = b"Transfer-Encoding: chunked\r\n\r\n%x\r\n%b\r\n" % (len(BODY), BODY)

WHOLE = {
    "ended by closing": Raw(b"HTTP/1.0 200 OK\r\n\r\n" + BODY),
    "after interim replies": Raw(
        b"HTTP/1.1 103 Hints\r\nContent-Encoding: gzip\r\n\r\n" + OK + SIZED
    ),
    "with trailers": Raw(OK + CHUNKED + b"0\r\nServer-Timing: x\r\n\r\n"),
    "compressed": Status(200, gzip.compress(BODY), {"Content-Encoding": "gzip"}),
}
BROKEN = {
    "followed by junk": Raw(OK + SIZED + b"junk\r\n"),
    "broken after its end": Raw(OK + CHUNKED + b"not a size\r\n"),
    "shorter than it says": Raw(OK + b"Content-Length: 999\r\n\r\n" + delta("Ye")),
    "endless headers": Raw(OK + b"X-Padding: more\r\n" * 100_000 + SIZED),
    "only an interim reply": Raw(b"HTTP/1.1 100 Continue\r\n\r\n"),
    "an upgrade": Raw(b"HTTP/1.1 101 Go\r\nConnection: upgrade\r\nUpgrade: h2c\r\n\r\n" + BODY),
}


@pytest.mark.parametrize("form", WHOLE)
async def test_a_whole_reply_is_read_at_the_first_try(form, serve, ask):
    server, model = serve(WHOLE[form])
    assert (await ask(model)).text == "Yes."
    assert len(server.requests) == 1


@pytest.mark.parametrize("form", BROKEN)
async def test_a_broken_reply_fails(form, serve, ask):
    _, model = serve(BROKEN[form])
    with pytest.raises(CallFailed, match="broke before the reply ended"):
        await ask(model)


async def test_a_connection_that_the_server_closed_is_replaced(serve, ask):
    server, model = serve("Yes.")
    await ask(model)
    server.connections[0].shutdown(socket.SHUT_RDWR)
    await asyncio.sleep(0)
    assert (await ask(model)).text == "Yes."
    assert len(server.connections) == 2


async def test_a_header_cannot_add_another(serve, ask):
    server, model = serve("Yes.")
    with pytest.raises(CallFailed):
        await ask(replace(model, headers={"X-Team": "red\r\nX-Admin: yes"}))
    assert not server.requests


async def test_another_host_is_reached_through_the_proxy(serve, ask, monkeypatch):
    proxy, _ = serve("Yes.")
    monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
    monkeypatch.setenv("no_proxy", "")
    assert (await ask(Config().model("openai:m@http://gpu.invalid/v1"))).text == "Yes."
    assert proxy.paths == ["http://gpu.invalid/v1/chat/completions"]


@pytest.mark.parametrize("secret", [{"key_env": "GPU_KEY"}, {"headers": {"X-Token": "hush"}}])
async def test_a_proxy_never_sees_a_key_in_plain_http(serve, ask, monkeypatch, secret):
    proxy, _ = serve("From the proxy.")
    _, model = serve("From the server.")
    monkeypatch.setattr(connections, "is_loopback", lambda host: False)
    monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setenv("GPU_KEY", "secret-key")
    assert (await ask(model)).text == "From the proxy."
    assert (await ask(replace(model, **secret))).text == "From the server."


@pytest.mark.parametrize("status", [301, 302, 307, 308])
async def test_a_redirect_is_not_followed(serve, ask, status):
    elsewhere, _ = serve("Yes.")
    _, model = serve(Status(status, "", {"Location": elsewhere.url}), headers={"X-Token": "hush"})
    with pytest.raises(CallFailed, match=f"answered {status}"):
        await ask(model)
    assert not elsewhere.connections


@pytest.mark.parametrize(
    "server", ["gpu.invalid", "gpu.invalid/v1", "gpu/v1", "https:/gpu.invalid", "[::1]:9/v1"]
)
def test_a_mistyped_url_does_not_mean_the_providers_own_server(server):
    with pytest.raises(CallFailed, match="nothing was sent"):
        connections.endpoint_for(Config().model(f"openai:m@{server}"))


@pytest.mark.parametrize(
    "name", ["m@20250514", "m@q4_k_m", "@cf/meta/m-3.1", "m@preset/x", "m@v1.5"]
)
def test_a_models_own_name_may_hold_an_at_sign(name):
    assert connections.endpoint_for(Config().model(f"vllm:{name}")).model.model == name


@pytest.fixture
def over_tls():
    """A model behind TLS, and the authority that signed its certificate."""
    authority = trustme.CA()
    with ScriptedServer(lambda _: "Yes.", authority=authority) as server:
        yield Config().model(f"openai:m@{server.url}"), authority


async def test_https_works_with_a_trusted_certificate(over_tls, ask, monkeypatch):
    model, authority = over_tls
    with authority.cert_pem.tempfile() as path:
        monkeypatch.setenv("SSL_CERT_FILE", path)
        assert (await ask(model)).text == "Yes."


async def test_https_refuses_an_unknown_certificate(over_tls, ask):
    with pytest.raises(
        CallFailed, match=r"The certificate .*CERTIFICATE_VERIFY_FAILED.*SSL_CERT_FILE"
    ):
        await ask(over_tls[0])
