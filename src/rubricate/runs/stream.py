"""Holds an answer that is still arriving."""

import asyncio
from dataclasses import dataclass, field

from rubricate.core.messages import Part, Thinking, ToolCall
from rubricate.core.replies import CallChunk, Completion, Started, StreamEvent, TextChunk
from rubricate.core.text import mended


@dataclass(slots=True)
class Stream:
    """Its lists only grow; a restart replaces them with new ones."""

    turn: int
    revising: bool = False
    parts: tuple[Part, ...] = ()
    """These steps are finished, such as tool calls and their results."""
    text: list[str] = field(default_factory=list)
    thinking: list[str] = field(default_factory=list)
    tool_calls: dict[int, list[CallChunk]] = field(default_factory=dict)
    """These belong to the reply that is arriving, and are keyed by their place in it."""
    call: asyncio.Task[Completion] | None = None
    stopped: bool = False
    _anonymous: "Stream | None" = None

    def anonymous(self) -> "Stream":
        """Give the stream without its thinking. It is one object, brought up to date each time."""
        view = self._anonymous = self._anonymous or Stream(self.turn, self.revising)
        view.parts = tuple(part for part in self.parts if not isinstance(part, Thinking))
        view.text, view.tool_calls = self.text, self.tool_calls
        return view

    def take(self, event: StreamEvent) -> None:
        if isinstance(event, Started):
            self.text, self.thinking, self.tool_calls = [], [], {}
        elif isinstance(event, CallChunk):
            self.tool_calls.setdefault(event.place, []).append(event)
        else:
            (self.text if isinstance(event, TextChunk) else self.thinking).append(event.text)

    def calls_so_far(self, most_chunks: int | None = None) -> tuple[ToolCall, ...]:
        return tuple(
            ToolCall(chunks[-1].name, mended("".join(c.arguments for c in chunks[:most_chunks])))
            for chunks in self.tool_calls.values()
        )

    def stop(self) -> None:
        if self.call:
            self.stopped = self.call.cancel()
