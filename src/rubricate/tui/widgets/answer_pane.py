"""The pane that shows a conversation as one page, down to an answer that may be streaming."""

import re
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

from rubricate.core.messages import Message, Part, Text, Thinking
from rubricate.core.records import Answer, Result, Status
from rubricate.core.suite import UNANSWERED, Per
from rubricate.core.text import counted, one_line
from rubricate.grading.form import is_about_form, needs_source
from rubricate.grading.graded import Graded
from rubricate.grading.notes import notes_on
from rubricate.grading.verdicts import Verdict
from rubricate.render.document import TextPosition
from rubricate.render.sections import DATA, Section, heading
from rubricate.render.steps import Outline, StepId, ThinkingId
from rubricate.runs.hiding import anonymous
from rubricate.runs.stream import Stream
from rubricate.tui.widgets.step_view import StepView

_PROMPT, _COLUMNS = "prompt", "columns"
_FIRST = StepId(0, 0)
_SHORT_PROMPT, _EXCERPT = 240, 120
_CHUNKS_OF_A_CALL = 100
"""Enough to fill the one row that a tool call has while it arrives."""
_FROM_A_BLOCK = re.compile(r"\n *(?:\||```).*", re.DOTALL)  # a table or code, which needs its lines


class TurnStep(NamedTuple):
    turn: int
    step: int
    """An index into the `steps` of that turn's answer."""


class AnswerPane(StepView):
    """A lone prompt folds above its answer. Anything longer is shown message by message."""

    def __init__(self, *, whole_prompt: bool | None = None, blind: bool = False) -> None:
        """By default the prompt is whole only if it is short.

        `blind` leaves out imported columns, which may hold a verdict or a score.
        """
        super().__init__()
        self._whole_prompt, self._blind = whole_prompt, blind
        self._notes: Mapping[TurnStep, Sequence[str]] = {}
        self._result: Result | None = None
        self._opening: list[Message] = []
        """The system prompt and the given history, which come before the first turn."""
        self._shown: Answer | Stream | None = None
        """The answer that ends the page."""
        self._waiting = ""
        self._drawn: Hashable = None
        """All that the sections were made from, so that a key does not make them again."""
        self._place: Hashable = None
        """What the page was last scrolled to, so that a redraw leaves it where the person is."""
        self._left_at: Hashable = None
        """The stop that was in view when the system prompt was opened."""
        self._answer_starts: dict[int, int] = {}
        """The first section of each turn's answer."""
        self._fed: list[str] = []
        self._taken = 0

    def show_answer(
        self, result: Result, answer: Answer, waiting: str = "Not answered yet."
    ) -> None:
        """Show the conversation down to this answer."""
        self._waiting = waiting
        self._show(result, answer, (answer.id, answer.status, waiting))

    def show_question(self, graded: Graded, verdict: Verdict, *, hides_model: bool) -> None:
        """Show what a criterion is asked about, with no sign of where its evidence lies."""
        result = anonymous(graded.result) if hides_model else graded.result
        self.show_answer(result, result.answer(verdict.answer.id))
        self.light([], is_about_form=is_about_form(verdict.criterion))
        self.set_titles(graded.result.test.title)
        is_whole = verdict.criterion.per is Per.CONVERSATION
        self.go_to_turn(None if is_whole else verdict.answer.turn)

    def show_stream(self, result: Result, stream: Stream, *, go_there: bool = True) -> None:
        """Add what has arrived since the last call, and follow it if the end is in view."""
        feed = _feed(stream)
        follows = self.is_at_end or (go_there and stream is not self._shown)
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

    def light_evidence(self, verdict: Verdict | None) -> bool:
        """Go to a verdict's evidence, and say whether it has any."""
        turn = verdict.evidence_turn if verdict else 0
        excerpts = verdict.excerpts(turn) if verdict else []
        passages = [(self._step_id(TurnStep(turn, e.step)), (e.start, e.end)) for e in excerpts]
        self.light(passages, is_about_form=verdict is not None and needs_source(verdict))
        if passages:
            self._place = passages[0]
        return bool(passages)

    def take_notes(self, graded: Graded) -> None:
        """Have each note on a step written under that step, when the page is next shown."""
        current = {turn.answer.id for turn in graded.turns}
        notes: dict[TurnStep, list[str]] = {}
        for note in notes_on(graded):
            if note.step is not None and note.answer_id in current:
                notes.setdefault(TurnStep(note.turn, note.step), []).append(note.text)
        if notes != self._notes:
            self._notes, self._drawn = notes, None

    @property
    def current_turn(self) -> int | None:
        """Give the turn whose prompt or step is marked."""
        if not (isinstance(self.current, StepId | ThinkingId) and self._shown):
            return None
        turn = (self.current.message - len(self._opening)) // 2
        return turn if 0 <= turn <= self._shown.turn else None

    @property
    def current_step(self) -> TurnStep | None:
        """Give the step of an answer that is marked."""
        turn = self.current_turn
        if turn is None or self.current not in self.outline.numbers:
            return None
        assert isinstance(self.current, StepId)
        return TurnStep(turn, self.current.step)

    def go_to_step(self, place: TurnStep) -> None:
        self.go_to(self._step_id(place))

    def go_to_turn(self, turn: int | None) -> None:
        """Scroll to a turn's answer, or for None to the start, unless it was the last gone to."""
        place, self._place = self._place, ("turn", turn)
        if place == self._place or not self._is_conversation:
            return
        if self.current is not None and self.current_turn != turn:
            self.current = None
            self.mark(None)
        if turn is None:
            self.jump_to(0)
        elif (answer := self._answer_starts.get(turn)) is not None:
            self.jump_to_text(TextPosition(answer, 0), rows_above=self.size.height // 3)

    @property
    def has_steps(self) -> bool:
        return super().has_steps or (self._result is not None and _has_tools(self._result))

    @property
    def is_growing(self) -> bool:
        return isinstance(self._shown, Stream) and bool(_feed(self._shown))

    @property
    def _is_conversation(self) -> bool:
        test = self._result.test if self._result else None
        return test is not None and (len(test.turns) > 1 or bool(test.history))

    def move_step(self, by: int) -> bool:
        """Before the first step come any columns."""
        if super().move_step(by):
            return True
        if by > 0 or self.current == _COLUMNS or _COLUMNS not in self.outline.stops:
            return False
        self.go_to(_COLUMNS)
        return True

    def toggle_prompt(self) -> None:
        """In a conversation this opens the system prompt, and comes back when it is folded."""
        if _PROMPT in self.outline.folds:
            self._whole_prompt = not self.outline.folds[_PROMPT]
            self.refill(keep_place=False)
        elif self._result and self._result.system:
            self.opened[_FIRST] = is_open = not self.outline.folds[_FIRST]
            if is_open:
                self._left_at = self.stop_in_view()
            self.refill(keep_place=False)
            if not is_open and self._left_at in self.outline.stops:
                self.jump_to_text(TextPosition(self.outline.stops[self._left_at], 0))

    def toggle_fold(self, key: Hashable) -> None:
        # The prompt's fold is kept from one answer to the next.
        if key == _PROMPT:
            self._whole_prompt = not self.outline.folds[_PROMPT]
        super().toggle_fold(key)

    def _show(self, result: Result, shown: Answer | Stream, state: Hashable) -> bool:
        """Give False if it is on screen already."""
        drawn = (result.id, shown.turn, len(result.answers), self._room_for_prompt, state)
        if drawn == self._drawn:
            return False
        is_same = self._result is not None and self._result.id == result.id
        is_new = shown is not self._shown
        self._result, self._shown, self._drawn = result, shown, drawn
        self._opening = result.conversation(0)[:-1]
        if not is_same:
            self._place = self._left_at = None
        if not is_same or (isinstance(shown, Stream) and is_new):
            self.start_afresh()
        self.refill(keep_place=is_same)
        return True

    @property
    def _room_for_prompt(self) -> int:
        """Count characters by the terminal, so that zooming opens and folds nothing."""
        return max(_SHORT_PROMPT, self.app.size.area // 12)

    def _message_of(self, turn: int) -> int:
        """Give the index of a turn's answer. The message before it is the turn's prompt."""
        return len(self._opening) + 2 * turn + 1

    def _step_id(self, place: TurnStep) -> StepId:
        return StepId(self._message_of(place.turn), place.step)

    def fill(self, outline: Outline) -> None:
        if (result := self._result) is None or (last := self._shown) is None:
            return
        outline.notes = {self._step_id(place): note for place, note in self._notes.items()}
        outline.sections += (Section(f"? Guessed: {guess}", "warn") for guess in result.guesses)
        columns = {} if self._blind else result.test.columns
        if columns:
            _add_columns(outline, columns)
        self._answer_starts = {}
        answers: list[Answer | Stream] = [*result.current_answers()[: last.turn], last]
        for answer in answers:
            if self._is_conversation:
                self._add_request(outline, result, answer.turn)
            else:
                self._add_lone_prompt(outline, result)
            self._answer_starts[answer.turn] = len(outline.sections)
            if isinstance(answer, Stream):
                self._add_stream(outline, result, answer)
            else:
                self._add_answer(outline, result, answer)
        is_over = isinstance(last, Answer) and last.turn + 1 == len(result.test.turns)
        if is_over and self._is_conversation and (unanswered := columns.get(UNANSWERED)):
            outline.add_message(self._message_of(last.turn) + 1, "user", [Text(unanswered)])

    def _add_request(self, outline: Outline, result: Result, turn: int) -> None:
        for index, said in enumerate(self._opening if turn == 0 else ()):
            outline.add_message(index, said.role, said.parts)
        asked = result.test.turns[turn]
        outline.add_message(self._message_of(turn) - 1, "user", asked.message.parts)
        if asked.reference:
            key = ("reference", turn)
            is_open = outline.opened.get(key, self._blind)
            outline.add_fold(key, is_open, [("Reference", "muted bold")])
            if is_open:
                outline.add_prose(asked.reference, "muted")

    def _add_lone_prompt(self, outline: Outline, result: Result) -> None:
        asked, system = result.test.turns[0], result.system or ""
        prompt, room = asked.prompt.strip(), self._room_for_prompt
        is_whole = self._whole_prompt
        if is_whole is None:
            is_whole = len(system) + len(prompt) <= room
        title = "Prompt and system prompt" if system else "Prompt"
        outline.add_fold(_PROMPT, is_whole, [(title, "accent bold")])
        if is_whole and system:
            outline.add_message(0, "system", [Text(system)])
            outline.add_message(1, "user", asked.message.parts)
        elif is_whole or (self._whole_prompt is None and len(prompt) <= room):
            outline.add_prose(prompt, "muted", _PROMPT)
        else:
            excerpt = one_line(_FROM_A_BLOCK.sub(" …", prompt[: _EXCERPT * 4]), _EXCERPT)
            outline.add_prose(excerpt, "muted", _PROMPT)
        if asked.images and not (is_whole and system):
            label = f"▣ {counted(len(asked.images), 'image')}: ctrl+o shows"
            outline.sections.append(
                Section(f"{label} {'them' if asked.images[1:] else 'it'}", "warn")
            )
        if is_whole and asked.reference:
            outline.sections.append(heading("Reference", "muted bold"))
            outline.add_prose(asked.reference, "muted")

    def _add_answer(self, outline: Outline, result: Result, answer: Answer) -> None:
        if answer.status is Status.PENDING:
            outline.add_blank()
            outline.sections.append(Section(self._waiting, "muted italic"))
            return
        if answer.status is Status.ERROR:
            outline.add_blank()
            failed = heading("! Failed, and not scored", "miss bold")
            outline.sections += [failed, Section(answer.error or "")]
        self._add_parts(
            outline, result, answer.turn, answer.parts, "" if answer.usable else "muted"
        )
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
                done = sum(not isinstance(part, Thinking) for part in parts)
                growing = self._step_id(TurnStep(stream.turn, done))
                outline.opened = {**outline.opened, growing: True}
                parts.append(Text(arriving))
            parts += stream.calls_so_far(_CHUNKS_OF_A_CALL)
            self._add_parts(outline, result, stream.turn, parts)
            return
        self._add_parts(outline, result, stream.turn, parts)
        outline.add_blank()
        if arriving:
            outline.sections.append(heading("▾ Thinking…"))
            outline.add_prose(arriving, "muted italic")
        else:
            waiting = "Waiting for the model…" if parts else "Waiting for the first token…"
            outline.sections.append(Section(waiting, "muted italic"))

    def _add_parts(
        self, outline: Outline, result: Result, turn: int, parts: Sequence[Part], role: str = ""
    ) -> None:
        """An answer that is one text has no step's row, unless the messages above it have them."""
        message = self._message_of(turn)
        steps = [part for part in parts if not isinstance(part, Thinking)]
        is_one_text = len(steps) < 2 and all(isinstance(step, Text) for step in steps)
        if steps and (_FIRST in outline.stops or not is_one_text or _has_tools(result)):
            numbering = f"{turn + 1}." if len(result.test.turns) > 1 else ""
            outline.add_message(message, "assistant", parts, numbering)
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
