"""What the importers of conversations share: messages as a test's turns, and rows in groups."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from rubricate.core.codec import dump
from rubricate.core.images import in_prompts, kept
from rubricate.core.loose import first_of, list_items, mapping, objects, parsed
from rubricate.core.messages import (
    Context,
    Media,
    Message,
    Part,
    Text,
    Thinking,
    ToolCall,
    ToolResult,
)
from rubricate.core.opinions import Source
from rubricate.core.records import Answer, Status
from rubricate.core.rows import BadRow, FileRow, RowPlace
from rubricate.core.suite import UNANSWERED, Criterion, Test, Turn
from rubricate.core.text import one_line, storable
from rubricate.core.tools import Tool
from rubricate.formats.importers.contract import (
    EMPTY_ANSWER,
    UNNAMED,
    ImportedResult,
    ImportedVerdict,
    InputFile,
    Results,
    UnansweredRow,
)
from rubricate.formats.importers.messages import (
    NotAConversation,
    as_steps,
    each_turn,
    part_text,
    plain_text,
)
from rubricate.formats.importers.outcomes import Outcome, concluded, iso_time, outcome_of

T = TypeVar("T")
KeyedRows = Iterator[tuple[str, FileRow] | BadRow]

NO_PROMPT = "(The request was not recorded.)"

_TITLE = 100
# How smolagents, ReAct agents and Qwen's template begin what they send in the user's role.
_FROM_A_FRAMEWORK = re.compile(
    r"\s*(?:Observation:|<tool_response>|Call id: |Now proceed and carry out this plan\.)"
)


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
    outcomes: list[tuple[int, Outcome]] = field(default_factory=list)
    """Each with the index of a message in its turn."""
    time: float | None = None
    copied: int = 0
    """How many of the first messages another conversation has. They become its history."""
    guesses: list[str] = field(default_factory=list)
    raw: list[Any] = field(default_factory=list)
    row: FileRow | None = None
    name: str | None = None
    """With None, it is named after its first prompt. With "", it has no name."""
    category: str | None = None
    difficulty: str | None = None
    criteria: Sequence[Criterion] = ()
    """They go on the last turn, since a conversation can only be judged whole at its end."""
    reference: str | None = None
    verdicts: Sequence[ImportedVerdict] = ()
    notes: Sequence[tuple[str, str]] = ()

    def add(self, messages: Iterable[Message], *outcomes: Outcome) -> None:
        """Add messages with their outcomes. A failure is an answer even if nothing was said."""
        self.messages += messages
        if any(each.error for each in outcomes) and self.messages:
            self.messages.append(Message("assistant", ()))
        self.outcomes += ((len(self.messages) - 1, each) for each in outcomes)

    def add_turns(self, turns: Iterable[Any], *, packed: bool = False) -> None:
        """Add messages as a log has them. Each reply may say how it ended and what it took."""
        for fields, messages in each_turn(turns, packed=packed):
            has_more = len(fields) > len(("role", "content"))
            if messages[0].role == "assistant" and (has_more or self.outcomes):
                # A reply that says nothing of its ending makes up for a step that failed before it.
                outcome = outcome_of(fields)
                self.add(messages, replace(outcome, ending=outcome.ending or "stop"))
            else:
                self.messages += messages

    def add_check(self, on: Criterion, author: str, met: bool, reason: str | None = None) -> None:
        """Add a criterion with a harness's verdict on it, which is no person's and no judge's."""
        verdict = ImportedVerdict(0, len(self.criteria), Source.CHECK, author, met, reason)
        self.criteria, self.verdicts = [*self.criteria, on], [*self.verdicts, verdict]

    def insert(self, index: int, messages: Sequence[Message]) -> None:
        self.messages[index:index] = messages
        self.outcomes = [(at + len(messages) * (at >= index), each) for at, each in self.outcomes]

    def result(self, *, needs_prompt: bool = True) -> ImportedResult:
        """Make a turn of each request, whose answer is every step up to the next request."""
        messages = _with_frameworks_as_steps(self.messages)
        if not any(message.role == "assistant" for message in messages):
            raise NoAnswer("has no assistant turn to score")
        start = _first_request(messages, self.copied)
        if start is None:
            start = _supply_request(messages, needs_prompt)
        prompts, replies, turn_of = _split(messages[start:])
        unanswered = {UNANSWERED: prompts.pop()} if len(prompts) > len(replies) else {}
        calls: dict[str, str] = {}
        answers = [answer_of(turn, parts, calls) for turn, parts in enumerate(replies)]
        by_turn = defaultdict(list)
        for index, outcome in self.outcomes:
            place = index + len(messages) - len(self.messages) - start
            if 0 <= place < len(turn_of) and turn_of[place] < len(answers):
                by_turn[turn_of[place]].append(outcome)
        for turn, outcomes in by_turn.items():
            answers[turn] = concluded(answers[turn], outcomes)
        system = "\n\n".join(said.text for said in messages[:start] if said.role == "system")
        name = one_line(prompts[0][: _TITLE * 4], _TITLE) if self.name is None else self.name
        test = Test(
            id=storable(self.id),
            name=name or None,
            category=self.category,
            difficulty=self.difficulty,
            system=system or None,
            history=tuple(as_history(said) for said in messages[:start] if said.role != "system"),
            turns=self._turns(prompts, zip(messages[start:], turn_of, strict=True)),
            tools=tuple(read_tools(self.tools) if self.tools else ()) or None,
            columns=self.columns | unanswered,
        )
        model = storable(self.model.strip()) if isinstance(self.model, str) else ""
        starts = (outcome.start for outcomes in by_turn.values() for outcome in outcomes)
        last = len(prompts) - 1
        return ImportedResult(
            test,
            model or UNNAMED,
            answers,
            labels=[replace(each, turn=last) for each in self.verdicts] if last else self.verdicts,
            notes=self.notes,
            row=self.row,
            logged_at=iso_time(self.time or min(filter(None, starts), default=None)),
            guesses=tuple(dict.fromkeys(self.guesses)),
            raw=self.raw,
        )

    def _turns(self, prompts: list[str], placed: Iterable[tuple[Message, int]]) -> tuple[Turn, ...]:
        """`placed` has each message with its turn."""
        images: dict[int, tuple[Media, ...]] = {}
        for message, turn in placed:
            if sent := in_prompts([message]):
                images[turn] = (*images.get(turn, ()), *sent)
        *earlier, last = prompts
        return (
            *(Turn(prompt, images=images.get(turn)) for turn, prompt in enumerate(earlier)),
            Turn(last, tuple(self.criteria), self.reference, images=images.get(len(earlier))),
        )


def as_history(message: Message) -> Message:
    if message.role != "user":
        return message
    return Turn(_prompt_of(message), images=tuple(kept(message.parts))).message


def _prompt_of(message: Message) -> str:
    """Give a request's text, in which each attachment that is not kept becomes its label."""
    images = kept(message.parts)
    return "\n\n".join(part_text(step) for step in message.steps if step not in images)


def is_from_a_framework(message: Message) -> bool:
    return message.role == "user" and bool(_FROM_A_FRAMEWORK.match(message.text))


def _with_frameworks_as_steps(messages: Sequence[Message]) -> list[Message]:
    marked = list(messages)
    for index, message in enumerate(messages[1:], 1):
        if marked[index - 1].role in ("assistant", "tool") and is_from_a_framework(message):
            marked[index] = Message("tool", as_steps(message))
    return marked


def _first_request(messages: Sequence[Message], copied: int) -> int | None:
    """Find the request that the first answer after the copied messages belongs to."""
    last = max(index for index, said in enumerate(messages) if said.role == "assistant")
    requests = [index for index in range(last) if messages[index].role == "user"]
    if last < copied:
        raise NoAnswer("only repeats another session")
    return next((index for index in requests if index >= copied), max(requests, default=None))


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


def _split(messages: Sequence[Message]) -> tuple[list[str], list[list[Part]], list[int]]:
    """Return the prompts, the parts that answer each, and each message's turn.

    Requests that came together are one prompt.
    """
    prompts: list[list[str]] = []
    replies: list[list[Part]] = []
    waiting: list[Part] = []
    turn_of = []
    for message in messages:
        is_answered = len(prompts) == len(replies)
        if message.role == "user":
            if is_answered:
                prompts.append([])
            prompts[-1].append(_prompt_of(message))
        elif is_answered:
            replies[-1] += as_steps(message)
        elif message.role == "assistant":
            replies.append([*waiting, *message.parts])
            waiting = []
        else:
            waiting += as_steps(message)
        turn_of.append(len(prompts) - 1)
    replies[-1] += waiting
    return ["\n\n".join(filter(None, texts)) for texts in prompts], replies, turn_of


def _named(parts: Iterable[Part], calls: dict[str, str]) -> tuple[Part, ...]:
    """Give each result the name of its call: the one with its id, or else the only tool called."""
    named: list[Part] = []
    latest: set[str] = set()
    for part in parts:
        if isinstance(part, ToolCall):
            follows_call = bool(named) and isinstance(named[-1], ToolCall)
            latest = latest if follows_call else set()
            latest.add(part.name)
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


def attempt(place: RowPlace, read: Callable[..., T], *given: Any) -> T | BadRow:
    """Return what `read` makes of the arguments, or else what is wrong with the row at `place`."""
    try:
        return read(*given)
    except NoAnswer as problem:
        return UnansweredRow(place, str(problem))
    except NotAConversation as problem:
        return BadRow(place, str(problem))
    except RecursionError:  # in JSON that a text holds, whose depth nothing has checked
        return BadRow(place, "is nested too deeply")


def read_each(
    rows: Iterable[FileRow | BadRow], read: Callable[[FileRow], ImportedResult]
) -> Results:
    """Read each row as one result."""
    for row in rows:
        yield row if isinstance(row, BadRow) else attempt(row.place, read, row)


def as_columns(fields: Mapping[str, Any], prefix: str = "") -> dict[str, str]:
    """Make spare fields into text to show and filter by. A nested one is named by its path."""
    columns: dict[str, str] = {}
    for name, value in fields.items():
        if isinstance(value, dict):
            columns |= as_columns(value, f"{prefix}{name}.")
        elif value not in (None, "", []):
            text = storable(value) if isinstance(value, str) else dump(value)
            columns[storable(prefix + name)] = text
    return columns


def read_tools(written: Any) -> Iterator[Tool]:
    """Read tools' definitions in the form of OpenAI, Anthropic, Gemini, Bedrock or MCP."""
    for each in objects([parsed(tool) for tool in list_items(parsed(written))]):
        if declared := first_of(each, "functionDeclarations", "function_declarations"):
            yield from read_tools(declared)
            continue
        fields = each | mapping(first_of(each, "function", "toolSpec"))
        schema = mapping(parsed(first_of(fields, "parameters", "input_schema", "inputSchema")))
        schema = mapping(schema.get("json")) or schema  # as Bedrock wraps it
        if name := plain_text(first_of(fields, "name", "type")):
            yield Tool(name, plain_text(fields.get("description")), schema)


def read_groups(
    keyed: Callable[[], KeyedRows], read: Callable[[str, list[FileRow]], ImportedResult | None]
) -> Results:
    """Read the rows that share a key as one result, or none, however they are interleaved.

    A first pass finds where each group ends, so that only the unfinished ones are held.
    """
    ends = {item[0]: index for index, item in enumerate(keyed()) if not isinstance(item, BadRow)}
    groups: dict[str, list[FileRow]] = defaultdict(list)
    for index, item in enumerate(keyed()):
        if isinstance(item, BadRow):
            yield item
            continue
        key, row = item
        groups[key].append(row)
        if ends.get(key) == index:
            rows = groups.pop(key)
            if result := attempt(rows[0].place, read, key, rows):
                yield result


def keyed_rows(file: InputFile, key: Callable[[dict[str, Any]], Any]) -> KeyedRows:
    """Give each row its key. One that has none is a group by itself."""
    for row in file.rows():
        if isinstance(row, BadRow):
            yield row
        else:
            yield plain_text(key(row.fields)) or file.id_at(row.place), row


def forgiving(rows: Iterable[T | BadRow]) -> Iterator[T | BadRow]:
    """A session that is still open, or was killed, may end in half a line."""
    return (UnansweredRow(r.place, r.problem) if isinstance(r, BadRow) else r for r in rows)
