"""The kinds of server and program that can stand behind a model's name, and their addresses."""

import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import field, replace
from functools import cache
from ipaddress import ip_address
from typing import Literal
from urllib.parse import urlsplit

from rubricate.core.errors import UserError
from rubricate.core.models import Model
from rubricate.core.readonly import readonly
from rubricate.core.text import one_line

PROMPT_PLACEHOLDER = "{prompt}"
"""It stands for the prompt, as a program's argument or in a `body`."""
MESSAGES_PLACEHOLDER = "{messages}"

_API_VERSION = re.compile(r"\?api-version=[\w.-]+\Z", re.ASCII)
_URL = re.compile(r"""\w+://[^\s"'\\]+""")
_OLLAMA_PORT = 11434
_SHORTEST_SECRET = 8  # a header such as "X-Version: 1" should not blank every 1


@readonly
class Provider:
    name: str
    label: str
    protocol: Literal["chat", "responses", "ollama", "anthropic", "command", "app"]
    base_url: str | None = None
    key_env: str | None = None
    """The variable whose key is sent to the provider's usual server, and to no other."""
    url_env: str | None = None
    """The variable that names another usual server than `base_url`."""
    concurrency: int = 4
    needs_key: bool = True


_OPENAI = Provider(
    "openai", "OpenAI", "chat", "https://api.openai.com/v1", "OPENAI_API_KEY", "OPENAI_BASE_URL"
)
PROVIDERS: Mapping[str, Provider] = {
    provider.name: provider
    for provider in (
        Provider("local", "Built-in model", "chat", concurrency=1),
        Provider(
            "ollama",
            "Ollama",
            "ollama",
            f"http://127.0.0.1:{_OLLAMA_PORT}",
            "OLLAMA_API_KEY",
            "OLLAMA_HOST",
            concurrency=1,
            needs_key=False,
        ),
        Provider("lmstudio", "LM Studio", "chat", "http://127.0.0.1:1234/v1", concurrency=2),
        Provider("llamacpp", "llama.cpp", "chat", "http://127.0.0.1:8080/v1", concurrency=2),
        Provider("vllm", "vLLM", "chat", "http://127.0.0.1:8000/v1"),
        _OPENAI,
        replace(_OPENAI, name="responses", label="OpenAI Responses", protocol="responses"),
        Provider(
            "anthropic",
            "Anthropic",
            "anthropic",
            "https://api.anthropic.com",
            "ANTHROPIC_API_KEY",
            "ANTHROPIC_BASE_URL",
        ),
        Provider(
            "gemini",
            "Gemini",
            "chat",
            "https://generativelanguage.googleapis.com/v1beta/openai",
            "GEMINI_API_KEY",
        ),
        Provider("deepseek", "DeepSeek", "chat", "https://api.deepseek.com/v1", "DEEPSEEK_API_KEY"),
        Provider(
            "openrouter", "OpenRouter", "chat", "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"
        ),
        Provider("cmd", "A program", "command", concurrency=2),
        Provider("app", "Your own app", "app"),
    )
}


@readonly
class Preset:
    """A coding agent's program. `llm.agents` adds its arguments and confines it, or refuses it."""

    command: tuple[str, ...]
    reply_field: str | None = None


COMMAND_PRESETS: Mapping[str, Preset] = {
    "codex": Preset(("codex",)),
    "claude": Preset(("claude",), "result"),
    "gemini": Preset(("gemini",), "response"),
    "agy": Preset(("agy",)),
}


@readonly
class Endpoint:
    """Where a model's requests go, and with which key."""

    model: Model
    url: str
    key: str | None = field(default=None, repr=False)
    key_env: str | None = None

    @property
    def is_azure(self) -> bool:
        return bool(_API_VERSION.search(self.url))

    def address(self, path: str, *, without: tuple[str, ...] = ()) -> str:
        """Give the URL of `path` on this server, after dropping these endings from the base URL."""
        base, mark, query = self.url.partition("?")
        for ending in ("/", path, *without):
            base = base.removesuffix(ending)
        return f"{base}{path}{mark}{query}"

    def quote(self, text: str) -> str:
        """Make a server's words fit to show and store. Some echo the key, or both ends of it."""
        words = [word for value in self.model.headers.values() for word in value.split()]
        secrets = [self.key, *(word for word in words if len(word) >= _SHORTEST_SECRET)]
        for secret in filter(None, secrets):
            text = text.replace(secret, "***")
        text = one_line(text, limit=400)
        if self.key and len(self.key) > _SHORTEST_SECRET:
            ends = (self.key[:_SHORTEST_SECRET], f"*{self.key[-4:]}", f".{self.key[-4:]}")
            text = " ".join(
                "***" if any(end in word for end in ends) else word for word in text.split()
            )
        return text.rstrip(".")


def checked_url(url: str, owner: str) -> str:
    """Give the URL if it is usable. Errors name its `owner`, since the URL may hold a secret."""
    if any(mark in _API_VERSION.sub("", url) for mark in "@?#"):
        raise UserError(
            f"The URL of {owner} holds credentials or a query other than api-version, and URLs are "
            "stored. Use key_env or headers in config.toml."
        )
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or " " in url or not url.isprintable():
        raise UserError(f"The URL of {owner} should look like http://HOST:PORT/v1.")
    return url


def usual_url(provider: Provider) -> str | None:
    if not provider.url_env or not (url := os.environ.get(provider.url_env, "").strip()):
        return provider.base_url
    if provider.name == "ollama" and "://" not in url:
        # Ollama's own clients take a bare host, a bare port or both.
        address, slash, path = url.partition("/")
        host = "127.0.0.1" if address.startswith(":") else ""
        port = "" if re.search(r":\d+\Z", address) else f":{_OLLAMA_PORT}"
        url = f"http://{host}{address}{port}{slash}{path}"
    return checked_url(url, provider.url_env).rstrip("/")


@cache
def origin(url: str) -> str:
    """Give the scheme, host and port, spelt one way."""
    parts = urlsplit(url)
    host = "127.0.0.1" if parts.hostname == "localhost" else parts.hostname
    return f"{parts.scheme}://{host}:{parts.port or (443 if parts.scheme == 'https' else 80)}"


def server_of(model: Model) -> str:
    """Give a key that is equal for models that compete for one server."""
    if model.provider == "cmd":
        return f"cmd:{model.model}"
    url = model.base_url or usual_url(PROVIDERS[model.provider])
    return origin(url) if url else model.provider


def is_loopback(host: str | None) -> bool:
    with suppress(ValueError):
        address = ip_address(host or "")
        return address.is_loopback or address.is_unspecified
    return f".{host}".endswith(".localhost")


def places_of(model: Model) -> set[str]:
    """List the remote servers and the files that a model's name and settings choose.

    A URL in `extra` counts, since a provider may pass the conversation on to it.
    """
    places = set(_URL.findall(json.dumps(dict(model.extra))))
    if url := model.base_url:
        usual = {origin(each) for each in map(usual_url, PROVIDERS.values()) if each}
        if not is_loopback(urlsplit(url).hostname) and origin(url) not in usual:
            places.add(origin(url))
    if model.provider == "local" and model.model.endswith(".gguf"):
        places.add(model.model)
    return places
