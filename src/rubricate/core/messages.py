"""Messages, and the typed parts that messages and answers are made of."""

from collections.abc import Iterable, Mapping
from dataclasses import field
from typing import Any, Literal, NamedTuple, Self

from rubricate.core.codec import given
from rubricate.core.readonly import readonly
from rubricate.core.text import Span

Role = Literal["system", "user", "assistant", "tool"]

_BETWEEN_PARTS = "\n\n"


@readonly
class Text:
    content: str
    kind: Literal["text"] = "text"


@readonly
class Thinking:
    content: str
    kind: Literal["thinking"] = "thinking"


@readonly
class ToolCall:
    name: str
    arguments: str
    """They are as the model wrote them, which is JSON only if the model got it right."""
    call_id: str | None = None
    kind: Literal["tool_call"] = "tool_call"


@readonly
class ToolResult:
    content: str
    name: str | None = None
    call_id: str | None = None
    failed: bool = False
    kind: Literal["tool_result"] = "tool_result"

    def answers(self, call: ToolCall) -> bool:
        if call.call_id and self.call_id:
            return call.call_id == self.call_id
        return self.name in (None, call.name)


@readonly
class Context:
    """What an app retrieved in order to answer."""

    content: str
    name: str | None = None
    kind: Literal["context"] = "context"


@readonly
class Media:
    """An image, or a placeholder for an attachment that is not kept."""

    name: str
    """For an image, its media type."""
    digest: str | None = None
    """The hash under which an image's bytes are stored."""
    data: bytes | None = field(default=None, compare=False, repr=False)
    """The bytes, only on their way into the store or out of it."""
    kind: Literal["media"] = "media"

    def as_json(self) -> dict[str, str]:
        return given(name=self.name, kind=self.kind, digest=self.digest or None)


Step = Text | ToolCall | ToolResult | Context | Media
"""A part that is graded, which thinking never is."""
Part = Step | Thinking


class Excerpt(NamedTuple):
    """A passage of one step. The step is an index into `steps`."""

    start: int
    end: int
    step: int = 0

    def as_json(self) -> tuple[int, ...]:
        return self if self.step else (self.start, self.end)


def step_text(step: Step) -> str:
    """Give the text that an excerpt of this step points into."""
    if isinstance(step, ToolCall):
        return step.arguments
    return step.digest or step.name if isinstance(step, Media) else step.content


def text_parts(text: str, thinking: str = "") -> tuple[Part, ...]:
    said = (Text(text),) if text else ()
    return (Thinking(thinking), *said) if thinking else said


class HasParts:
    """What is derived from a message's or an answer's parts.

    In JSON, both carry their text and thinking, and `parts` only where those two lose something.
    """

    __slots__ = ()

    parts: tuple[Part, ...]

    @property
    def text(self) -> str:
        return _BETWEEN_PARTS.join([part.content for part in self.parts if isinstance(part, Text)])

    @property
    def thinking(self) -> str:
        thoughts = (part.content for part in self.parts if isinstance(part, Thinking))
        return _BETWEEN_PARTS.join(thoughts)

    @property
    def steps(self) -> list[Step]:
        return [part for part in self.parts if not isinstance(part, Thinking)]

    @property
    def is_plain(self) -> bool:
        if len(self.parts) == 1 and isinstance(only := self.parts[0], Text):
            return bool(only.content)
        return self.parts == text_parts(self.text, self.thinking)

    def quote(self, excerpt: Excerpt) -> str:
        steps = self.steps[excerpt.step : excerpt.step + 1]
        return step_text(steps[0])[excerpt.start : excerpt.end] if steps else ""

    def excerpts(self, spans: Iterable[Span]) -> tuple[Excerpt, ...]:
        """Find where passages of `text` lie among the steps. One may run over several."""
        placed = self._text_steps()
        return tuple(
            Excerpt(max(start, first) - first, min(end, last) - first, step)
            for start, end in spans
            for step, (first, last) in placed.items()
            if start <= last and end >= first
        )

    def spans(self, excerpts: Iterable[Excerpt]) -> list[Span]:
        """Find where excerpts lie in `text`, less those of other steps, such as tool calls."""
        placed = self._text_steps()
        return [
            (placed[step][0] + start, placed[step][0] + end)
            for start, end, step in excerpts
            if step in placed
        ]

    def _text_steps(self) -> dict[int, Span]:
        """Give each text step's place in `text`."""
        placed, start = {}, 0
        for index, step in enumerate(self.steps):
            if isinstance(step, Text):
                placed[index] = (start, start + len(step.content))
                start += len(step.content) + len(_BETWEEN_PARTS)
        return placed

    def parts_as_json(self, text_field: str) -> dict[str, Any]:
        fields: dict[str, Any] = {text_field: self.text, "thinking": self.thinking}
        return fields if self.is_plain else fields | {"parts": self.parts}

    @classmethod
    def __get_pydantic_core_schema__(cls, source: type, handler: Any) -> Any:
        from pydantic_core.core_schema import no_info_before_validator_function

        return no_info_before_validator_function(_with_parts, handler(source))


def _with_parts(fields: object) -> object:
    if not isinstance(fields, Mapping) or "parts" in fields:
        return fields
    text = fields.get("text", fields.get("content", ""))
    parts = [("thinking", fields.get("thinking", "")), ("text", text)]
    return {**fields, "parts": [{"kind": k, "content": said} for k, said in parts if said != ""]}


@readonly
class Message(HasParts):
    role: Role
    parts: tuple[Part, ...]

    @classmethod
    def of(cls, role: Role, text: str, thinking: str = "") -> Self:
        return cls(role, text_parts(text, thinking))

    def as_json(self) -> dict[str, Any]:
        return {"role": self.role, **self.parts_as_json("content")}
