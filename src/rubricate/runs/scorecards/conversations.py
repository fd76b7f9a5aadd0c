"""Gets a conversation to score, from a file's row or from a stored result."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from typing import TYPE_CHECKING, Any, Literal

from rubricate.core.messages import Context, Message, Thinking, ToolResult
from rubricate.core.records import Answer, Result, Status
from rubricate.core.sessions import UNNAMED_MODEL
from rubricate.core.suite import Test
from rubricate.formats.importers.messages import NotAConversation, part_text, read_messages

if TYPE_CHECKING:
    from rubricate.formats.importers.contract import ImportedResult


def transcript(result: Result, answer: Answer) -> list[Message]:
    """List every message up to and including an answer, with its tool calls and results as text."""
    said = [*result.conversation(answer.turn), Message("assistant", answer.parts)]
    if result.test.row is not None and "Tool: " in answer.text and answer.is_plain:
        # Release 1 stored an answer's tool turns as one text, but its row keeps them apart.
        with suppress(NotAConversation):
            logged = read_messages(result.test.row)
            said = logged[: max(i for i, m in enumerate(logged) if m.role == "assistant") + 1]
    return [turn for message in said for turn in _as_text(message)]


def thinking_mode(messages: Sequence[Message]) -> Literal["slow", "fast"]:
    return "slow" if any(message.thinking.strip() for message in messages) else "fast"


def tags_of(test: Test) -> Any:
    row = test.row or {}
    own = {"category": test.category, "difficulty": test.difficulty}
    return row.get("labels") or row.get("tags") or {name: tag for name, tag in own.items() if tag}


def as_scored(imported: "ImportedResult") -> "ImportedResult":
    """Make a row a test of one turn: its last answer is scored, and the turns before are given."""
    from rubricate.formats.importers.contract import EMPTY_ANSWER, UNNAMED

    test, answers, row = imported.test.asked_with(imported.prompt), imported.answers, imported.row
    history = [Message.of("system", test.system)] if test.system else []
    history += test.history
    for turn, earlier in zip(test.turns, answers[:-1], strict=False):
        history += [turn.message, Message("assistant", earlier.parts)]
    test = replace(
        test,
        system=None,
        history=tuple(history),
        turns=(replace(test.turns[len(answers) - 1], criteria=(), reference=None),),
        rivals=None,
        row=row.fields if row else None,
        line=row.place.line if row else None,
    )
    answer = replace(answers[-1], turn=0)
    if answer.error == EMPTY_ANSWER:  # a dataset's empty reply is a poor one, and gets its card
        answer = replace(answer, status=Status.COMPLETE, error=None)
    model = UNNAMED_MODEL if imported.model == UNNAMED else imported.model
    model = f"{imported.prompt} on {model}" if imported.prompt else model
    return replace(imported, test=test, answers=[answer], model=model)


def _as_text(message: Message) -> Iterator[Message]:
    if message.is_plain:
        yield message
        return
    for is_given, group in groupby(message.parts, lambda p: isinstance(p, ToolResult | Context)):
        parts = list(group)
        text = "\n\n".join(part_text(part) for part in parts if not isinstance(part, Thinking))
        thinking = Message(message.role, tuple(parts)).thinking
        yield Message.of("tool" if is_given else message.role, text, thinking)
