"""The ways a call can fail, and which of them a server's complaint means."""

import json
import math
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

from rubricate.core.models import Model
from rubricate.core.providers import Endpoint
from rubricate.core.text import one_line

SET_THEIR_CONTEXT = ("ollama", "local")
"""The providers on which `context` in the config has an effect."""


class CallFailed(Exception):
    """Its message is one line that says what happened and what to do, and holds no key."""

    def __init__(self, message: str, *, lasting: bool = False) -> None:
        super().__init__(one_line(message, limit=800))
        self.lasting = lasting
        """Whether every further call to this model will fail too."""
        self.partial = self.partial_thinking = ""

    def as_final(self, message: str, *, lasting: bool = False) -> "CallFailed":
        """Make a failure that is not tried again, and keeps the text that came before this one."""
        final = CallFailed(message, lasting=lasting)
        final.partial, final.partial_thinking = self.partial, self.partial_thinking
        return final


class ContextOverflow(CallFailed):
    """The prompt is longer than the model can take."""


class NoKey(CallFailed):
    """The key's variable holds none, so nothing was sent."""


class KeyRejected(CallFailed):
    """The server wants another key."""


class Untrusted(CallFailed):
    """The server's certificate can't be verified."""


class Silent(CallFailed):
    """Nothing more came within the model's timeout."""


class Refused(CallFailed):
    """The server objects to the request, and may take it in another form."""

    def __init__(self, message: str, *, objection: str, said: str) -> None:
        super().__init__(message)
        self.objection = objection
        """All of the server's error, which may echo a key."""
        self.said = said
        """The server's message, fit to show."""


class Transient(CallFailed):
    """The same request may work in a moment."""

    def __init__(
        self, message: str, *, lasting: bool = False, retry_after: float | None = None
    ) -> None:
        super().__init__(message, lasting=lasting)
        self.retry_after = retry_after


class Unavailable(Transient):
    """No call would get through to this server just now."""

    reason = "is not answering"


class Unreachable(Unavailable):
    reason = "can't be reached"


class Busy(Unavailable):
    """The server itself says to come back, so it is worth a wait even on the first call."""

    reason = "is overloaded"


class RateLimited(Busy):
    reason = "is rate limited"


class Loading(Busy):
    reason = "is loading its model"


_OVERFLOW = re.compile(
    r"context[ _](length|size|window)|prompt is too long|maximum number of tokens", re.I
)
_TOKEN_RATE = re.compile(r"tokens per min|\bTPM\b", re.I)
_NO_QUOTA = re.compile(
    r"insufficient[ _](quota|balance|credits)|credit balance|specified \w+ usage limits", re.I
)
_DAILY_QUOTA = re.compile(r"PerDay|per-day")
_WRONG_KEY = re.compile(
    r"authentication_error|invalid[ _]api[ _]key|api key not valid|pass a valid api key", re.I
)
_UNKNOWN_MODEL = re.compile(
    r"model_not_found|DeploymentNotFound|not a valid model|\"model: |(unknown|no such) model"
    r"|models?\b.{0,100}\b(not found|not exist)",
    re.I,
)
# Requests that the same server would take in another form, though it answers 404.
_OTHER_FORM = re.compile(r"v1/responses endpoint|in v1/responses|No endpoints found that", re.I)
_NO_IMAGES = re.compile(
    r"image(_url)? (input )?is (not|only) supported|(not|that) support (image|vision|multimodal)"
    r"|required for image input|not a multimodal model"
    r"|(unsupported content|unknown variant).{0,20}image",
    re.I,
)
_ONE_REQUEST = re.compile(r"moderation|logprobs")  # forbidden, though the key is good
_WRONG_PATH = re.compile(r"not found|invalid url|unknown (request )?url|cannot post", re.I)
_BAD_SCHEMA = re.compile(r"schema|grammar|response_format", re.I)
_WEB_PAGE = re.compile(r"\s*<(!doctype|html|head|body|h1)", re.I)
_PAGE_TITLE = re.compile(r"<title>([^<]{1,100})</title>", re.I)
_STATUS_BY_TYPE = {
    "invalid_request_error": 400,
    "invalid_prompt": 400,
    "not_found_error": 404,
    "rate_limit_error": 429,
    "rate_limit_exceeded": 429,
    "overloaded_error": 529,
    "server_is_overloaded": 529,
}

_DURATION = re.compile(r"(\d{1,9}(?:\.\d+)?) ?(ms|milli|h|m|s)", re.I)
_UNIT_SECONDS = {"ms": 0.001, "milli": 0.001, "s": 1, "m": 60, "h": 3600}
_WAIT_IN_BODY = re.compile(
    rf"(?:retryDelay\W+|(?:try again|retry) (?:in|after) )((?:{_DURATION.pattern})+)", re.I
)
_RESET_IN_BODY = re.compile(r"X-RateLimit-Reset\W+(\d{1,15})", re.I)


def diagnose(
    endpoint: Endpoint, status: int, body: object, headers: Mapping[str, str] | None = None
) -> CallFailed:
    """`body` is JSON or plain text. Under status 200 it has to say for itself what went wrong."""
    error = _unwrapped(body)
    status = _inner_status(error) if status == 200 else status
    evidence = (error if isinstance(error, str) else json.dumps(error))[:8192]
    said = describe(endpoint, error)
    name = endpoint.model.name
    if status != 429 and _NO_IMAGES.search(evidence):
        return CallFailed(f"{name} can't see images: {said}.")
    failure = (
        _account_failure(endpoint, status, evidence, said)
        or _size_failure(endpoint.model, status, evidence, said)
        or _passing_failure(endpoint, status, evidence, said, headers or {})
        or _address_failure(endpoint, status, evidence, said)
    )
    message = f"{name} refused the request ({status}): {said}."
    return failure or Refused(message, objection=evidence, said=said)


def describe(endpoint: Endpoint, error: object) -> str:
    """Give the server's own words, on one line."""
    match error:
        case str() if is_web_page(error):
            title = _PAGE_TITLE.search(error[:8192])
            return "a web page came back" + (f' ("{endpoint.quote(title[1])}")' if title else "")
        case {"message": str(message), "metadata": {"raw": raw}} if raw:
            # OpenRouter's own message is only "Provider returned error".
            with suppress(TypeError, ValueError, RecursionError):
                raw = json.loads(raw)
            return f"{endpoint.quote(message)}: {describe(endpoint, _unwrapped(raw))}"
        case {"message": str(message)} | {"detail": str(message)} | str(message):
            return endpoint.quote(message) or "no reason given"
        case _:
            return endpoint.quote(json.dumps(error))


def is_web_page(body: object) -> bool:
    return isinstance(body, str) and bool(_WEB_PAGE.match(body))


def context_remedy(model: Model) -> str:
    if model.provider in SET_THEIR_CONTEXT:
        return "Raise context in config.toml."
    return "Shorten the prompt, or use a model with a larger context."


def _account_failure(
    endpoint: Endpoint, status: int, evidence: str, said: str
) -> CallFailed | None:
    name, url = endpoint.model.name, endpoint.url
    if status == 429 and _DAILY_QUOTA.search(evidence):
        remedy = "Resume when it renews, or raise the account's limit."
        return CallFailed(f"{name} has used its daily quota: {said}. {remedy}", lasting=True)
    if status == 402 or _NO_QUOTA.search(evidence):
        remedy = "Add credit to the account."
        return CallFailed(f"{name} has no quota left: {said}. {remedy}", lasting=True)
    remedy = f"Check {endpoint.key_env}." if endpoint.key_env else "Set key_env in config.toml."
    if status == 401 or _WRONG_KEY.search(evidence):
        problem = "rejected the key" if endpoint.key else "wants a key"
        return KeyRejected(f"{url} {problem}: {said}. {remedy}", lasting=True)
    if status == 403 and not _ONE_REQUEST.search(evidence):
        remedy = f"Check what {endpoint.key_env} is allowed to use." if endpoint.key else remedy
        return KeyRejected(f"{url} denied access: {said}. {remedy}", lasting=True)
    return None


def _size_failure(model: Model, status: int, evidence: str, said: str) -> CallFailed | None:
    if (status == 413 or "too large" in evidence) and _TOKEN_RATE.search(evidence):
        return ContextOverflow(
            f"One request to {model.name} is over the account's tokens a minute: {said}. "
            "Shorten the prompt, lower max_tokens or raise the account's limit."
        )
    if status != 429 and _OVERFLOW.search(evidence):
        remedy = context_remedy(model)
    elif status == 413:
        remedy = "Shorten it, or raise the server's limit on the size of a request."
    else:
        return None
    return ContextOverflow(f"The prompt is too long for {model.name}: {said}. {remedy}")


def _passing_failure(
    endpoint: Endpoint, status: int, evidence: str, said: str, headers: Mapping[str, str]
) -> Transient | None:
    name, wait = endpoint.model.name, _asked_wait(headers, evidence)
    if status == 429:
        message = f"{name} is rate limited: {said}."
        return RateLimited(message, retry_after=wait or _time_to_reset(headers, evidence))
    if status == 503 and "loading" in evidence.lower():
        return Loading(f"{endpoint.url} is still loading its model: {said}.", retry_after=wait)
    if status in (503, 529):
        return Busy(f"{name} is overloaded ({status}): {said}.", retry_after=wait)
    if (status < 500 and status not in (408, 409)) or _BAD_SCHEMA.search(evidence):
        return None
    message = f"{name} failed with error {status}: {said}."
    if wait:
        return Busy(message, retry_after=wait)
    # A gateway gives these while the server behind it is away.
    is_gateways = status in (502, 504) or 520 <= status <= 524
    return Unavailable(message) if is_gateways else Transient(message)


def _address_failure(
    endpoint: Endpoint, status: int, evidence: str, said: str
) -> CallFailed | None:
    model, url = endpoint.model, endpoint.url
    if _OTHER_FORM.search(evidence):
        return None
    if _UNKNOWN_MODEL.search(evidence) and model.provider != "app":
        remedy = ", or fetch it with `ollama pull`" if model.provider == "ollama" else ""
        message = f"{url} has no model '{model.model}': {said}. Check the name{remedy}."
    elif status in (404, 405) or 300 <= status < 400:
        message = f"{url} answered {status}: {said}."
        if status != 404 or _WRONG_PATH.search(said) or not evidence.startswith("{"):
            lacks_version = model.provider not in ("app", "ollama") and "/v1" not in url
            message += f" Check the URL{', which often ends in /v1' if lacks_version else ''}."
    else:
        return None
    return CallFailed(message, lasting=True)


def _unwrapped(body: object) -> object:
    match body:
        case {"error": inner} | [{"error": inner}, *_] if inner:
            return inner
        case _:
            return body


def _inner_status(error: object) -> int:
    match error:
        case {"code": int(code)} if 400 <= code < 600:
            return code
        case {"code": str(kind)} if kind in _STATUS_BY_TYPE:
            return _STATUS_BY_TYPE[kind]
        case {"type": str(kind)}:
            return _STATUS_BY_TYPE.get(kind, 500)
        case _:
            return 500


def _asked_wait(headers: Mapping[str, str], evidence: str) -> float | None:
    """Find the seconds to wait, wherever a service gives them."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(ValueError):
            if 0 < (seconds := float(headers.get(name, "")) * unit) < math.inf:
                return seconds
    with suppress(ValueError, OverflowError):
        return _seconds_until(parsedate_to_datetime(headers.get("retry-after", "")).timestamp())
    return _duration(found[1]) if (found := _WAIT_IN_BODY.search(evidence)) else None


def _time_to_reset(headers: Mapping[str, str], evidence: str) -> float | None:
    """Find the seconds until a spent limit renews, for a service that asks for no wait."""
    for limit in ("requests", "tokens"):
        if headers.get(f"x-ratelimit-remaining-{limit}") == "0":
            return _duration(headers.get(f"x-ratelimit-reset-{limit}", ""))
    found = _RESET_IN_BODY.search(evidence)
    with suppress(ValueError):
        reset = float(found[1] if found else headers.get("x-ratelimit-reset", ""))
        # Services give a moment in milliseconds, a moment in seconds or a number of seconds.
        if 0 < reset < 1e9:
            return reset
        return _seconds_until(reset / 1000 if reset > 1e12 else reset)
    return None


def _seconds_until(timestamp: float) -> float | None:
    return seconds if 0 < (seconds := timestamp - time.time()) < math.inf else None


def _duration(text: str) -> float | None:
    """Read a time such as "1m2.5s", "250ms" or "20 seconds"."""
    pieces = _DURATION.findall(text)
    return sum(float(number) * _UNIT_SECONDS[unit.lower()] for number, unit in pieces) or None
