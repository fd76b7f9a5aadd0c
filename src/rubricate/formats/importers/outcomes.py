"""How a logged call ended, when it was made, and what it took."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from rubricate.core.endings import Ending, ending_of
from rubricate.core.loose import first_of, mapping, number_in
from rubricate.core.readonly import readonly
from rubricate.core.records import Answer, Status
from rubricate.core.replies import Usage
from rubricate.core.text import one_line

STOPPED_BY_HAND = "Stopped by hand."
UNREAD_TIME = "it is not written as in 2026-03-01T10:00:00Z"
TIME_FIELDS = (
    *("timestamp", "created_at", "createdAt", "start_time", "startTime", "created"),
    *("datetime", "date", "time"),
)

_ENDINGS = ("finish_reason", "finishReason", "stop_reason", "stopReason", "done_reason")
_UNSAID = ("", "none", "null", "unknown", "finish_reason_unspecified")
_INPUT = ("prompt_tokens", "input_tokens", "promptTokenCount", "inputTokens", "prompt_eval_count")
_OUTPUT = (
    *("completion_tokens", "output_tokens", "candidatesTokenCount", "outputTokens", "eval_count"),
)
# Anthropic, Bedrock and Inspect count cached input apart from the rest. OpenAI includes it.
_CACHED = (
    *("cache_read_input_tokens", "cache_creation_input_tokens", "cacheReadInputTokens"),
    *("cacheWriteInputTokens", "input_tokens_cache_read", "input_tokens_cache_write"),
)
_YEAR_2001, _YEAR_2286 = 1e9, 1e10


@readonly(kw_only=True)
class Outcome:
    """What a log says of one call. Each field is None where it says nothing."""

    ending: str | None = None
    """Why the reply stopped, in its provider's word."""
    error: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost: float | None = None
    seconds: float | None = None
    start: float | None = None
    """In seconds since 1970, as `end` is."""
    end: float | None = None


def outcome_of(response: Any) -> Outcome:
    """Read the outcome from an API's response, a framework's, or one of their messages."""
    body = mapping(response)
    choices = first_of(body, "choices", "candidates", "generations")
    match choices:
        case [[dict(choice), *_], *_] | [dict(choice), *_]:
            said = mapping(choice.get("message"))
            body = body | choice | mapping(choice.get("generation_info"))
            body |= mapping(said.get("kwargs")) or said
    body = mapping(body.get("response_metadata")) | body
    ending = (
        first_of(body, *_ENDINGS)
        or mapping(body.get("incomplete_details")).get("reason")
        or mapping(body.get("promptFeedback")).get("blockReason")
        or (body["status"] if body.get("status") in ("failed", "cancelled", "incomplete") else None)
    )
    error = mapping(body.get("error")).get("message") or body.get("error")
    usage = first_of(body, "usage_metadata", "usage", "usageMetadata", "token_usage") or body
    return replace(
        tokens_in(usage),
        ending=ending if isinstance(ending, str) else None,
        error=str(error) if error else None,
        start=moment(first_of(body, "created", "created_at", "createTime")),
    )


def tokens_in(usage: Any) -> Outcome:
    """Read the tokens and the cost from any provider's record of usage."""
    usage = mapping(usage)
    # A gateway that adds `prompt_tokens` to Anthropic's record has counted the cache in it.
    cached = () if "prompt_tokens" in usage else map(usage.get, _CACHED)
    return Outcome(
        input_tokens=count_of(first_of(usage, *_INPUT), *cached),
        output_tokens=count_of(first_of(usage, *_OUTPUT), usage.get("thoughtsTokenCount")),
        cost=amount(first_of(usage, "cost", "total_cost", "cost_usd")),
    )


def amount(value: Any) -> float | None:
    """Return a believable count, cost or duration. OTLP writes its numbers as text."""
    number = None if isinstance(value, bool) else number_in(value)
    return number if number is not None and 0 <= number < 2**40 else None


def count_of(*values: Any) -> int | None:
    total = _sum(map(amount, values))
    return None if total is None else round(total)


def moment(value: Any) -> float | None:
    """Read an ISO time, which is UTC unless it says otherwise, or any usual unit since 1970."""
    if (number := number_in(value)) is not None:
        scaled = (number / 1000**power for power in range(4))
        return next((each for each in scaled if _YEAR_2001 <= each < _YEAR_2286), None)
    try:
        read = datetime.fromisoformat(value.strip())
    except (AttributeError, ValueError):
        return None
    return moment(read.replace(tzinfo=read.tzinfo or UTC).timestamp())


def moment_in(fields: Mapping[str, Any]) -> float | None:
    return next(filter(None, (moment(fields[n]) for n in TIME_FIELDS if n in fields)), None)


def iso_time(seconds: float | None) -> str | None:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds") if seconds else None


def concluded(answer: Answer, outcomes: Sequence[Outcome]) -> Answer:
    """Give an answer the usage of all its calls, and the status that the last would get live."""
    starts, ends = [o.start for o in outcomes if o.start], [o.end for o in outcomes if o.end]
    elapsed = round(max(ends) - min(starts), 3) if starts and ends else 0
    usage = Usage(
        seconds=elapsed if elapsed > 0 else _sum(each.seconds for each in outcomes),
        input_tokens=count_of(*(each.input_tokens for each in outcomes)),
        output_tokens=count_of(*(each.output_tokens for each in outcomes)),
        cost=_sum(each.cost for each in outcomes),
    )
    last = next((each for each in reversed(outcomes) if each.ending or each.error), Outcome())
    # Some loggers write an enum's whole name, such as "FinishReason.STOP".
    word = str(last.ending).rpartition(".")[2].strip()
    ending = Ending.FINISHED if word.lower() in _UNSAID else ending_of(word)
    error = last.error and one_line(last.error, 1000)
    if ending.is_cut_off and answer.usable:
        return replace(answer, usage=usage, status=Status.CUT_OFF, error=error)
    if not error and ending is not Ending.FINISHED:
        error = f"The model did not finish. It ended with '{one_line(word, 60)}'."
    if error:
        return replace(answer, usage=usage, status=Status.ERROR, error=error)
    return replace(answer, usage=usage)


def cut_short(cause: str) -> Outcome:
    """Return the outcome of a reply that something other than the model cut off."""
    return Outcome(ending="length", error=cause)


def _sum(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return sum(known) if known else None
