"""A conversation or an agent's trace as sections: its steps in order, with what is long folded."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from rubricate.core.messages import (
    Context,
    Media,
    Part,
    Role,
    Step,
    Text,
    Thinking,
    ToolCall,
    ToolResult,
    step_text,
)
from rubricate.core.readonly import readonly
from rubricate.core.text import counted
from rubricate.render.lines import Line, Piece
from rubricate.render.sections import DATA, MARKDOWN, SOURCE, Section

BLANK = Section("")
_SHORT = 160
"""Characters. A result that is no longer is shown whole, beside its label."""
_SHORT_WHEN_CURRENT = 600
_LONGEST_OPEN_SYSTEM = 400


class StepId(NamedTuple):
    message: int
    """An index into the conversation."""
    step: int
    """An index into that message's `steps`."""


@readonly
class ThinkingId:
    message: int
    part: int


@dataclass(slots=True)
class Outline:
    """Builds the sections. A step's text is always in the one section that has its id for a key."""

    opened: Mapping[Hashable, bool]
    """The folds that are not as they start."""
    current: Hashable = None
    as_source: bool = False
    shows_thinking: bool = False
    notes: Mapping[StepId, Sequence[str]] = field(default_factory=dict)
    sections: list[Section] = field(default_factory=list)
    stops: dict[Hashable, int] = field(default_factory=dict)
    """Whatever has a row that a person can go to, in order, with that row's section."""
    folds: dict[Hashable, bool] = field(default_factory=dict)
    """Whether each fold is open."""
    numbers: dict[Hashable, str] = field(default_factory=dict)

    @property
    def _ends_in_prose(self) -> bool:
        return bool(self.sections) and self.sections[-1].syntax in (MARKDOWN, SOURCE)

    def add_prose(self, text: str, role: str = "", key: Hashable = None) -> None:
        self.sections.append(Section(text, role, SOURCE if self.as_source else MARKDOWN, key=key))

    def add_blank(self) -> None:
        if self.sections and self.sections[-1] != BLANK:
            self.sections.append(BLANK)

    def add_fold(self, key: Hashable, is_open: bool, title: Line, preview: str = "") -> None:
        """Add the row that opens and closes something."""
        self.folds[key], self.stops[key] = is_open, len(self.sections)
        label = (_arrow(is_open), *title)
        self.sections.append(Section(preview, "muted", label=label, key=(key, "title")))

    def add_thinking(self, key: ThinkingId, text: str) -> None:
        is_open = self.opened.get(key, self.shows_thinking)
        size = "" if is_open else f" ({counted(len(text), 'character')})"
        self.add_fold(key, is_open, [(f"Thinking{size}", "accent bold")])
        if is_open:
            self.add_prose(text.strip("\n"), "muted italic", key)

    def add_message(
        self, message: int, speaker: Role, parts: Sequence[Part], numbering: str | None = None
    ) -> None:
        """Steps are numbered from 1, after the prefix `numbering`, unless that is None."""
        count = 0
        calls = 0
        for index, part in enumerate(parts or [Text("")]):
            if isinstance(part, Thinking):
                if self._ends_in_prose:
                    self.add_blank()
                self.add_thinking(ThinkingId(message, index), part.content)
                continue
            key = StepId(message, count)
            count += 1
            if numbering is not None:
                self.numbers[key] = f"{numbering}{count}"
            # A result needs no name where it follows the one call that was made.
            self._add_step(key, speaker, part, is_named=calls != 1)
            calls = calls + 1 if isinstance(part, ToolCall) else 0
            self.sections += [Section(f"✎ {note}", "accent") for note in self.notes.get(key, ())]

    def _add_step(self, key: StepId, speaker: Role, step: Step, *, is_named: bool) -> None:
        text = step_text(step)
        is_speech = isinstance(step, Text) and speaker != "tool"
        if self._ends_in_prose or (is_speech and key != StepId(0, 0)):
            self.add_blank()
        self.stops[key] = len(self.sections)
        number = (f"{self.numbers[key]} " if key in self.numbers else "", "muted")
        if isinstance(step, Media):
            state = "ctrl+o shows it" if step.digest else "attached, not kept"
            label = (number, ("▣ ", "warn"), (f"[{step.name}: {state}]", "warn"))
            self.sections.append(Section("", label=label, wraps=True, key=key))
            return
        starts_open = is_speech and (speaker != "system" or len(text) <= _LONGEST_OPEN_SYSTEM)
        is_open = self.folds[key] = self.opened.get(key, starts_open)
        title = (number, _arrow(is_open), *_title(speaker, step, is_named=is_named or is_open))
        data = None if self.as_source else DATA
        if not is_open:
            wraps = not is_speech and self._is_read_in_place(key, step)
            size = "" if wraps or len(text) <= _SHORT else f" {counted(len(text), 'char')} ·"
            folded = (*title, (" " if isinstance(step, ToolCall) else f"{size} ", "muted"))
            self.sections.append(Section(text, "", data, folded, wraps, key))
            return
        self.sections.append(Section("", label=title, key=(key, "title")))
        if not text:
            self.sections.append(Section("(empty)", "muted italic", key=key))
        elif is_speech or isinstance(step, Context):
            self.add_prose(text, key=key)
        else:
            self.sections.append(Section(text, "", data, key=key))

    def _is_read_in_place(self, key: StepId, step: Step) -> bool:
        """Say whether a folded step shows all its text. A call has one row until it is current."""
        size = len(step_text(step))
        if isinstance(step, ToolCall):
            return key == self.current and size <= _SHORT_WHEN_CURRENT
        return size <= _SHORT


def _arrow(is_open: bool) -> Piece:
    return "▾ " if is_open else "▸ ", "accent bold"


def _title(speaker: Role, step: Step, *, is_named: bool) -> Line:
    match step:
        case ToolCall():
            return [(step.name, "keyword bold")]
        case ToolResult():
            name = f" {step.name}" if step.name and is_named else ""
            if step.content.startswith("Error") and not step.failed:  # many logs have no flag
                return [(f"←{name}", "miss bold")]
            if step.failed:
                return [(f"←{name} failed", "miss bold")]
            return [(f"←{name}" if step.content else f"←{name} (empty)", "code bold")]
        case Context():
            return [(f"Context: {step.name}" if step.name else "Context", "code bold")]
    return [(speaker.title(), "accent bold" if speaker == "assistant" else "warn bold")]
