"""The panes that show one turn, stored or still streaming, and a whole conversation."""

import re
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

from rubricate.core.messages import Message, Part, Text, Thinking
from rubricate.core.records import Answer, Result, Status
from rubricate.core.text import counted, one_line
from rubricate.grading.form import needs_source
from rubricate.grading.graded import Graded
from rubricate.grading.notes import notes_on
from rubricate.grading.verdicts import Verdict
from rubricate.render.sections import DATA, Section, heading
from rubricate.render.steps import Outline, StepId, ThinkingId
from rubricate.runs.stream import Stream
from rubricate.tui.widgets.step_view import StepView

_PROMPT, _COLUMNS = "prompt", "columns"
_SHORT_PROMPT, _EXCERPT = 240, 120
_CHUNKS_OF_A_CALL = 100
"""Enough to fill the one row that a tool call has while it arrives."""
_FROM_A_BLOCK = re.compile(r"\n *(?:\||```).*", re.DOTALL)  # a table or code, which needs its lines


class TurnStep(NamedTuple):
    turn: int
    step: int
    """An index into the `steps` of that turn's answer."""


class AnswerPane(StepView):
    def __init__(self, *, whole_prompt: bool | None = None, blind: bool = False) -> None:
        """By default the prompt is whole only if it is short.

        `blind` leaves out imported columns, which may hold a verdict or a score.
        """
        super().__init__()
        self._whole_prompt, self._blind = whole_prompt, blind
        self._notes: Mapping[TurnStep, Sequence[str]] = {}
        self._result: Result | None = None
        self._turn = 0
        self._asked: list[Message] = []
        """The conversation up to the answer."""
        self._shown: Answer | Stream | None = None
        self._waiting = ""
        self._drawn: Hashable = None
        """All that the sections were made from, so that a key does not make them again."""
        self._fed: list[str] = []
        self._taken = 0

    def show_answer(
        self, result: Result, answer: Answer, waiting: str = "Not answered yet."
    ) -> None:
        self._waiting = waiting
        self._show(result, answer, (answer.id, answer.status, waiting))

    def show_stream(self, result: Result, stream: Stream) -> None:
        """Add what has arrived since the last call."""
        feed = _feed(stream)
        follows = self.is_at_end or stream is not self._shown
        if feed is not self._fed:
            self._drawn = None
        calls = stream.calls_so_far(_CHUNKS_OF_A_CALL)
        # Text can be appended only while it is the last section.
        progress = (calls, len(feed)) if calls else bool(feed)
        if self._show(result, stream, (len(stream.parts), progress)):
            if follows:
                self.jump_to_end()
        elif len(feed) > self._taken:
            self.append("".join(feed[self._taken :]))
            self._taken = len(feed)

    def clear(self) -> None:
        self._result = self._shown = self._drawn = None
        self.refill(keep_place=False)

    def light_evidence(self, verdict: Verdict | None) -> None:
        excerpts = verdict.excerpts() if verdict else []
        passages = [
            (self._step_id(TurnStep(self._turn, e.step)), (e.start, e.end)) for e in excerpts
        ]
        self.light(passages, is_about_form=verdict is not None and needs_source(verdict))

    def show_notes(self, graded: Graded) -> None:
        """Write each note that was left on a step under that step."""
        notes: dict[TurnStep, list[str]] = {}
        for answer in (turn.answer for turn in graded.turns[: self._turn + 1]):
            for note in notes_on(graded, answer.id):
                if note.step is not None:
                    notes.setdefault(TurnStep(answer.turn, note.step), []).append(note.text)
        if notes != self._notes:
            self._notes = notes
            self.refill()

    @property
    def current_step(self) -> TurnStep | None:
        """The step of an answer that is marked, in this turn or in an earlier one."""
        if not (isinstance(self.current, StepId) and self.current in self.outline.numbers):
            return None
        return TurnStep(self._turn_of(self.current.message), self.current.step)

    def go_to_step(self, step: int) -> None:
        self.go_to(self._step_id(TurnStep(self._turn, step)))

    def go_to_prompt(self) -> None:
        is_step = (prompt := StepId(len(self._asked) - 1, 0)) in self.outline.stops
        self.go_to(prompt if is_step else _PROMPT)

    @property
    def has_steps(self) -> bool:
        return super().has_steps or (self._result is not None and _has_tools(self._result))

    @property
    def is_growing(self) -> bool:
        return isinstance(self._shown, Stream) and bool(_feed(self._shown))

    def move_step(self, by: int) -> bool:
        """Going back from a folded prompt opens the history. Before that come any columns."""
        if super().move_step(by):
            return True
        if by > 0 or self.current == _COLUMNS:
            return False
        if len(self._asked) > 1 and self.outline.folds.get(_PROMPT) is False:
            self._whole_prompt = True
            self.refill()
            self.go_to_prompt()
        elif _COLUMNS in self.outline.stops:
            self.go_to(_COLUMNS)
        else:
            return False
        return True

    def toggle_prompt(self) -> None:
        if _PROMPT in self.outline.folds:
            self._whole_prompt = not self.outline.folds[_PROMPT]
            self.refill(keep_place=False)

    def toggle_fold(self, key: Hashable) -> None:
        # The prompt's fold is kept from one answer to the next.
        if key == _PROMPT:
            self._whole_prompt = not self.outline.folds[_PROMPT]
        super().toggle_fold(key)

    def _show(self, result: Result, shown: Answer | Stream, state: Hashable) -> bool:
        """False if it is on screen already."""
        drawn = (result.id, shown.turn, len(result.answers), self._room_for_prompt, state)
        if drawn == self._drawn:
            return False
        is_same = self._result is not None and (self._result.id, self._turn) == drawn[:2]
        is_new = shown is not self._shown
        self._result, self._turn, self._shown, self._drawn = result, shown.turn, shown, drawn
        self._asked = result.conversation(shown.turn)
        if not is_same or (isinstance(shown, Stream) and is_new):
            self._notes = {}
            self.start_afresh()
        self.refill(keep_place=is_same)
        return True

    @property
    def _room_for_prompt(self) -> int:
        """In characters. It goes by the terminal, so that zooming opens and folds nothing."""
        return max(_SHORT_PROMPT, self.app.size.area // 12)

    def _step_id(self, place: TurnStep) -> StepId:
        # Each turn is two messages: its prompt and its answer.
        return StepId(len(self._asked) - 2 * (self._turn - place.turn), place.step)

    def _turn_of(self, message: int) -> int:
        return self._turn - (len(self._asked) - message) // 2

    def _numbering(self, result: Result, message: int) -> str | None:
        """Only answers' steps are numbered, as notes and exports number them."""
        turn = self._turn_of(message)
        if turn < 0 or (len(self._asked) - message) % 2:
            return None
        return f"{turn + 1}." if len(result.test.turns) > 1 else ""

    def fill(self, outline: Outline) -> None:
        if (result := self._result) is None or self._shown is None:
            return
        outline.notes = {self._step_id(place): note for place, note in self._notes.items()}
        outline.sections += (Section(f"? Guessed: {guess}", "warn") for guess in result.guesses)
        if result.test.columns and not self._blind:
            _add_columns(outline, result.test.columns)
        self._add_prompt(outline, result)
        if isinstance(self._shown, Stream):
            self._add_stream(outline, result, self._shown)
        else:
            self._add_answer(outline, result, self._shown)

    def _add_prompt(self, outline: Outline, result: Result) -> None:
        *earlier, prompt = self._asked
        room = self._room_for_prompt
        is_whole = self._whole_prompt
        if is_whole is None:
            is_whole = self._turn == 0 and sum(len(said.text) for said in self._asked) <= room
        history = f" (after {counted(len(earlier), 'message')})" if earlier else ""
        title = "Prompt and history" if is_whole and earlier else f"Prompt{history}"
        outline.add_fold(_PROMPT, is_whole, [(title, "accent bold")])
        if is_whole and earlier:
            for index, said in enumerate(self._asked):
                outline.add_message(index, said.role, said.parts, self._numbering(result, index))
        elif is_whole or (self._whole_prompt is None and len(prompt.text) <= room):
            outline.add_prose(prompt.text.strip(), "muted", _PROMPT)
        else:
            excerpt = one_line(
                _FROM_A_BLOCK.sub(" …", prompt.text.strip()[: _EXCERPT * 4]), _EXCERPT
            )
            outline.add_prose(excerpt, "muted", _PROMPT)
        if is_whole and (reference := result.test.turns[self._turn].reference):
            outline.sections.append(heading("Reference", "muted bold"))
            outline.add_prose(reference, "muted")

    def _add_answer(self, outline: Outline, result: Result, answer: Answer) -> None:
        if answer.status is Status.PENDING:
            outline.add_blank()
            outline.sections.append(Section(self._waiting, "muted italic"))
            return
        if answer.status is Status.ERROR:
            outline.add_blank()
            failed = heading("! Failed, and not scored", "miss bold")
            outline.sections += [failed, Section(answer.error or "")]
        self._add_parts(outline, result, answer.parts, "" if answer.usable else "muted")
        if answer.status is Status.CUT_OFF:
            why = answer.error or "Cut off by the token limit."
            outline.sections.append(Section(f"✂ {why}", "warn"))

    def _add_stream(self, outline: Outline, result: Result, stream: Stream) -> None:
        """What is still arriving must be the last section."""
        self._fed = _feed(stream)
        self._taken, arriving = len(self._fed), "".join(self._fed)
        parts = list(stream.parts)
        if stream.text or stream.tool_calls:
            parts += [Thinking("".join(stream.thinking))] if stream.thinking else []
            if stream.text:
                outline.opened = {**outline.opened, self._next_step(stream.parts): True}
                parts.append(Text(arriving))
            self._add_parts(outline, result, [*parts, *stream.calls_so_far(_CHUNKS_OF_A_CALL)])
            return
        self._add_parts(outline, result, parts)
        outline.add_blank()
        if arriving:
            outline.sections.append(heading("▾ Thinking…"))
            outline.add_prose(arriving, "muted italic")
        else:
            waiting = "Waiting for the model…" if parts else "Waiting for the first token…"
            outline.sections.append(Section(waiting, "muted italic"))

    def _next_step(self, parts: Sequence[Part]) -> StepId:
        return StepId(len(self._asked), sum(not isinstance(part, Thinking) for part in parts))

    def _add_parts(
        self, outline: Outline, result: Result, parts: Sequence[Part], role: str = ""
    ) -> None:
        """An answer that is one text has no step's row, unless the history above it has them."""
        message = len(self._asked)
        steps = [part for part in parts if not isinstance(part, Thinking)]
        is_one_text = len(steps) < 2 and all(isinstance(step, Text) for step in steps)
        if steps and (not is_one_text or _has_tools(result) or StepId(0, 0) in outline.stops):
            outline.add_message(message, "assistant", parts, self._numbering(result, message))
            return
        for index, part in enumerate(parts):
            if isinstance(part, Thinking):
                outline.add_thinking(ThinkingId(message, index), part.content)
            elif isinstance(part, Text):
                outline.add_blank()
                outline.sections.append(heading("Answer", "muted bold"))
                outline.add_prose(part.content, role, StepId(message, 0))


def _feed(stream: Stream) -> list[str]:
    """Thinking is shown live until the answer begins, so a slow model is seen to be working."""
    return stream.text or stream.thinking


def _has_tools(result: Result) -> bool:
    return not all(answer.is_plain for answer in result.answers)


def _add_columns(outline: Outline, columns: Mapping[str, str]) -> None:
    is_open = outline.opened.get(_COLUMNS, False)
    preview = "" if is_open else ", ".join(columns)
    outline.add_fold(_COLUMNS, is_open, [("Columns ", "accent bold")], preview)
    for name, text in columns.items() if is_open else ():
        label = (("  ", ""), ("", ""), (f"{name}: ", "bold"))
        if "\n" in text or len(text) > 2000:
            outline.sections += [Section("", label=label), Section(text, "", DATA)]
        else:
            outline.sections.append(Section(text, "", DATA, label, wraps=True))
