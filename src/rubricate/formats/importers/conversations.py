"""What the importers of conversations share: messages as a test's turns, and rows in groups."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from rubricate.core.codec import dump
from rubricate.core.loose import first_of, mapping, objects, parsed
from rubricate.core.messages import Context, Message, Part, Text, Thinking, ToolCall, ToolResult
from rubricate.core.models import Usage
from rubricate.core.records import Answer, Status
from rubricate.core.rows import BadRow, RowPlace
from rubricate.core.suite import UNANSWERED, Criterion, Test, Turn
from rubricate.core.text import one_line, storable
from rubricate.core.tools import Tool
from rubricate.formats.importers.contract import (
    EMPTY_ANSWER,
    UNNAMED,
    ImportedResult,
    ImportedVerdict,
    UnansweredRow,
)
from rubricate.formats.importers.messages import NotAConversation, plain_text

T = TypeVar("T")

NO_PROMPT = "(The request was not recorded.)"

_TITLE = 100
_CUT_OFF = ("length", "max_tokens", "max_output_tokens", "model_length")


class NoAnswer(NotAConversation):
    """The conversation is sound, but nothing in it was answered."""


@dataclass(slots=True)
class LoggedChat:
    """A conversation as an importer gathers it."""

    id: str
    messages: list[Message] = field(default_factory=list)
    model: str | None = None
    columns: dict[str, str] = field(default_factory=dict)
    tools: Any = None
    """Their definitions, as the log has them."""
    ending: str | None = None
    """Why the last reply stopped, in its provider's word."""
    error: str | None = None
    usage: Usage = field(default_factory=Usage)

    def result(self, *, needs_prompt: bool = True) -> ImportedResult:
        """A turn for each request, whose answer is every step up to the next request."""
        messages = list(self.messages)
        if not any(message.role == "assistant" for message in messages):
            raise NoAnswer("has no assistant turn to score")
        start = _first_request(messages)
        if start is None:
            start = _supply_request(messages, needs_prompt)
        prompts, replies = _split(messages[start:])
        columns = dict(self.columns)
        if len(prompts) > len(replies):
            columns[UNANSWERED] = prompts.pop()
        calls: dict[str, str] = {}
        answers = [answer_of(turn, parts, calls) for turn, parts in enumerate(replies)]
        system = "\n\n".join(said.text for said in messages[:start] if said.role == "system")
        test = Test(
            id=storable(self.id),
            name=one_line(prompts[0][: _TITLE * 4], _TITLE) or None,
            system=system or None,
            history=tuple(said for said in messages[:start] if said.role != "system"),
            turns=tuple(map(Turn, prompts)),
            tools=tuple(read_tools(self.tools)) or None,
            columns=columns,
        )
        model = storable(self.model.strip()) if isinstance(self.model, str) else ""
        answers[-1] = self._ended(answers[-1])
        return ImportedResult(test, model or UNNAMED, answers)

    def _ended(self, answer: Answer) -> Answer:
        if self.error:
            return replace(answer, status=Status.ERROR, error=one_line(self.error, 1000))
        if answer.usable and str(self.ending).lower() in _CUT_OFF:
            return replace(answer, status=Status.CUT_OFF, usage=self.usage)
        return replace(answer, usage=self.usage)


def _first_request(messages: Sequence[Message]) -> int | None:
    last = max(index for index, said in enumerate(messages) if said.role == "assistant")
    return next((index for index in range(last) if messages[index].role == "user"), None)


def _supply_request(messages: list[Message], needs_prompt: bool) -> int:
    """An agent may be started by its system prompt alone, or by something that was not logged."""
    start = next(index for index, said in enumerate(messages) if said.role != "system")
    if start:
        messages[start - 1] = replace(messages[start - 1], role="user")
        return start - 1
    if needs_prompt:
        raise NotAConversation("has no user turn before its answer")
    messages.insert(0, Message.of("user", NO_PROMPT))
    return 0


def _split(messages: Sequence[Message]) -> tuple[list[str], list[list[Part]]]:
    """The prompts, and the parts that answer each. Requests that came together are one prompt."""
    prompts: list[list[str]] = []
    replies: list[list[Part]] = []
    waiting: list[Part] = []
    for message in messages:
        is_answered = len(prompts) == len(replies)
        if message.role == "user":
            if is_answered:
                prompts.append([])
            prompts[-1].append(message.text)
            continue
        parts = message.parts if message.role != "system" else (Context(message.text, "system"),)
        if is_answered:
            replies[-1] += parts
        elif message.role == "assistant":
            replies.append([*waiting, *parts])
            waiting = []
        else:
            waiting += parts
    replies[-1] += waiting
    return ["\n\n".join(filter(None, texts)) for texts in prompts], replies


def _named(parts: Iterable[Part], calls: dict[str, str]) -> tuple[Part, ...]:
    """Give each result the name of its call: the one with its id, or else the only tool called."""
    named: list[Part] = []
    latest: set[str] = set()
    for part in parts:
        if isinstance(part, ToolCall):
            follows_call = bool(named) and isinstance(named[-1], ToolCall)
            latest = {*latest, part.name} if follows_call else {part.name}
            calls[part.call_id or ""] = part.name
        elif isinstance(part, ToolResult) and not part.name:
            is_certain = part.call_id or len(latest) == 1
            part = replace(part, name=calls.get(part.call_id or "") if is_certain else None)
        named.append(part)
    return tuple(named)


def answer_of(turn: int, steps: Iterable[Part], calls: dict[str, str]) -> Answer:
    """`calls` has the tool's name for each call's id so far, and gains this answer's."""
    parts = _named(steps, calls)
    said = (part for part in parts if not isinstance(part, Thinking | Context))
    if any(not isinstance(part, Text) or part.content.strip() for part in said):
        return Answer(turn=turn, status=Status.COMPLETE, parts=parts)
    kept = tuple(part for part in parts if not isinstance(part, Text))
    return Answer(turn=turn, status=Status.ERROR, parts=kept, error=EMPTY_ANSWER)


def attempt(place: RowPlace, read: Callable[[], ImportedResult]) -> ImportedResult | BadRow:
    """The result that `read` gives, or else what is wrong with the row at `place`."""
    try:
        return read()
    except NoAnswer as problem:
        return UnansweredRow(place, str(problem))
    except NotAConversation as problem:
        return BadRow(place, str(problem))
    except RecursionError:  # in JSON that a text holds, whose depth nothing has checked
        return BadRow(place, "is nested too deeply")


def graded(
    result: ImportedResult,
    criteria: Sequence[Criterion],
    verdicts: Iterable[ImportedVerdict] = (),
    reference: str | None = None,
) -> ImportedResult:
    """Put criteria on the last turn, since a conversation can only be judged whole at its end."""
    *earlier, last = result.test.turns
    test = replace(result.test, turns=(*earlier, Turn(last.prompt, tuple(criteria), reference)))
    labels = [replace(verdict, turn=len(earlier)) for verdict in verdicts]
    return replace(result, test=test, labels=labels)


def as_columns(fields: Mapping[str, Any], prefix: str = "") -> dict[str, str]:
    """Spare fields as text to show and filter by. A nested one is named by its path."""
    columns: dict[str, str] = {}
    for name, value in fields.items():
        if isinstance(value, dict):
            columns |= as_columns(value, f"{prefix}{name}.")
        elif value not in (None, "", []):
            text = storable(value) if isinstance(value, str) else dump(value)
            columns[storable(prefix + name)] = text
    return columns


def read_tools(written: Any) -> Iterator[Tool]:
    """Tools' definitions in the form of OpenAI, Anthropic, Gemini, Bedrock or MCP."""
    for each in objects(parsed(written)):
        if declared := first_of(each, "functionDeclarations", "function_declarations"):
            yield from read_tools(declared)
            continue
        fields = each | mapping(first_of(each, "function", "toolSpec"))
        schema = mapping(parsed(first_of(fields, "parameters", "input_schema", "inputSchema")))
        if name := plain_text(first_of(fields, "name", "type")):
            yield Tool(name, plain_text(fields.get("description")), schema)


def in_groups(
    read: Callable[[], Iterable[tuple[str, T] | BadRow]],
) -> Iterator[tuple[str, list[T]] | BadRow]:
    """Items by their key, however they are interleaved.

    A first pass finds where each group ends, so that only the unfinished ones are held.
    """
    ends = {item[0]: index for index, item in enumerate(read()) if not isinstance(item, BadRow)}
    groups: dict[str, list[T]] = defaultdict(list)
    for index, item in enumerate(read()):
        if isinstance(item, BadRow):
            yield item
            continue
        key, value = item
        groups[key].append(value)
        if ends.get(key) == index:
            yield key, groups.pop(key)
