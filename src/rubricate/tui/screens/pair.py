"""Two answers side by side, with their criteria aligned and gradable in place."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from textual.app import ComposeResult
from textual.containers import Horizontal

from rubricate.core.errors import UserError
from rubricate.core.records import Answer, Result, Status
from rubricate.grading.graded import Graded, GradedTurn
from rubricate.grading.verdicts import Verdict
from rubricate.project.session import Session
from rubricate.render.lines import Line, paragraph
from rubricate.runs.criteria_lines import paired_lines, turn_title
from rubricate.runs.marks import Change
from rubricate.tui import keys
from rubricate.tui.keys import Key
from rubricate.tui.page import titled
from rubricate.tui.screens.dialogs import TextDialog
from rubricate.tui.screens.viewing import ViewingPage
from rubricate.tui.widgets.answer_pane import AnswerPane
from rubricate.tui.widgets.rows import Rows


def current(graded: Graded, turn: int) -> Answer:
    return graded.turns[turn].answer


def revision(graded: Graded, turn: int) -> Answer:
    """The newest reply to a fix prompt for the current answer."""
    revised = [a for a in graded.result.answers if a.revises == current(graded, turn).id]
    return revised[-1] if revised else Answer(turn=turn, status=Status.PENDING)


@dataclass(frozen=True, slots=True)
class Side:
    label: str
    result_id: str
    pick: Callable[[Graded, int], Answer] = current


@dataclass(frozen=True, slots=True)
class Pairing:
    caption: str
    sides: tuple[Side, Side]
    turns: Sequence[int]
    place: int
    """Where it is among the pairings that `]` and `[` move through."""


Beside = Callable[[int, int], Pairing | None]
"""Gives the pairing that is a step forward or back from a place."""


class PairScreen(ViewingPage, shared_keys=[keys.UNDO]):
    def __init__(
        self,
        session: Session,
        pairing: Pairing,
        beside: Beside,
        on_move: Callable[[int], None] | None = None,
    ) -> None:
        """A list beneath follows by `on_move`, which is told each new place."""
        super().__init__(session)
        self._pairing, self._beside, self._on_move = pairing, beside, on_move
        self._panes = (AnswerPane(whole_prompt=False), AnswerPane(whole_prompt=False))
        self._list = Rows(id="aligned")
        self._active = 1
        self._graded: list[Graded] = []
        self._attempts: dict[int, list[GradedTurn]] = {}
        self._rows: list[tuple[int, list[Verdict | None]]] = []

    def body(self) -> ComposeResult:
        with Horizontal():
            yield from self._panes
        yield self._list

    @property
    def verdict(self) -> Verdict | None:
        return self._rows[self._list.cursor][1][self._active]

    def results_in_view(self) -> list[Result]:
        return [graded.result for graded in self._graded]

    def title_row(self, width: int) -> Line:
        return titled(self._pairing.caption, width)

    def reload(self, row: int | None = None) -> None:
        self._graded = [
            self.session.verdicts.result(side.result_id) for side in self._pairing.sides
        ]
        self._rows = []
        for turn in self._pairing.turns:
            attempts = self._attempts[turn] = [
                graded.attempt(side.pick(graded, turn))
                for side, graded in zip(self._pairing.sides, self._graded, strict=True)
            ]
            # By wording, since two sessions may have run different editions of a suite.
            worded = [{v.criterion.text: v for v in attempt.live} for attempt in attempts]
            rows = [(turn, [side.get(text) for side in worded]) for text in worded[0] | worded[1]]
            self._rows += rows or [(turn, [None, None])]
        self._select(row)

    def _select(self, index: int | None) -> None:
        ids = [(turn, next((v.criterion.id for v in pair if v), None)) for turn, pair in self._rows]
        self._list.show(len(self._rows), self._draw, index, ids=ids)
        for side, pane in enumerate(self._panes):
            pane.set_class(side != self._active, "-other")
        self._panes[self._active].focus()
        turn = self._rows[self._list.cursor][0]
        which = f"turn {turn + 1} · " if len(self._pairing.turns) > 1 else ""
        self._list.set_titles("Criteria", f"{which}• reviewed")
        verdict = self.verdict
        decided = verdict is not None and verdict.machine is not None
        undecided = verdict is not None and not decided
        self.key_bar.offer(
            {
                "accept": decided,
                "override": decided,
                "met": undecided,
                "not-met": undecided,
                "side": True,
                "next-test": True,
            }
        )
        self.show_stream()

    def _draw(self, index: int, width: int, selected: bool) -> list[Line]:
        pair = self._rows[index][1]
        if not any(pair):
            return paragraph("This turn has no criteria.", "muted", width)
        return paired_lines(pair, width, self._active if selected else None)

    def watches(self, result_id: str) -> bool:
        return any(side.result_id == result_id for side in self._pairing.sides)

    def show_stream(self) -> None:
        turn, pair = self._rows[self._list.cursor]
        for index, (side, pane) in enumerate(zip(self._pairing.sides, self._panes, strict=True)):
            result, attempt = self._graded[index].result, self._attempts[turn][index]
            stream = self.session.streams.get(side.result_id)
            if stream and (stream.turn, stream.revising) == (turn, side.pick is revision):
                pane.show_stream(result, stream)
            else:
                pane.show_answer(result, attempt.answer)
                if not pane.light_evidence(pair[index]):
                    pane.go_to_turn(turn)
            pane.set_titles(
                f"▶ {side.label}" if index == self._active else side.label, turn_title(attempt)
            )

    def on_rows_clicked(self, event: Rows.Clicked) -> None:
        self._select(event.index)

    def action_move(self, step: int) -> None:
        self._select(self._list.cursor + step)

    def action_page(self, step: int) -> None:
        for pane in self._panes:
            pane.scroll_pages(step)

    @Key("side", "tab,left,right", "Grade the other side", "other side")
    def action_side(self) -> None:
        self._active = 1 - self._active
        self._select(None)

    @keys.NEXT_TEST
    @keys.PREVIOUS_TEST
    async def action_move_test(self, step: int) -> None:
        if not (pairing := await self.app.in_thread(self._beside, self._pairing.place, step)):
            raise UserError(
                f"No {'later' if step > 0 else 'earlier'} test has two answers to show."
            )
        self._go(pairing, 0, self._active)

    @keys.NOTE
    def action_note(self) -> None:
        """On the selected criterion, or on the answer where its side has none."""
        graded, turn = self._graded[self._active], self._rows[self._list.cursor][0]
        if verdict := self.verdict:
            self.session.verdicts.gradable(graded, verdict.answer, verdict)
            mine = verdict.said_by(self.project.grader)
            dialog = TextDialog("Note", verdict.criterion.text, (mine and mine.reason) or "")
            write = partial(self.session.verdicts.note, graded, verdict)
        else:
            answer = self._attempts[turn][self._active].answer
            dialog = TextDialog("Note", "On the answer", self.session.notes.own(graded, answer))
            write = partial(self.session.notes.write, graded, answer)

        async def store(text: str) -> None:
            self._saved(await write(text), 0)

        self.ask(dialog, store)

    def _go(self, pairing: Pairing, row: int, side: int) -> None:
        self._pairing, self._active = pairing, side
        self.reload(row)
        self.top.redraw()
        if self._on_move:
            self._on_move(pairing.place)

    def _selected(self) -> tuple[Graded, Verdict]:
        if (verdict := self.verdict) is None:
            raise UserError("There is nothing to grade on this side.")
        return self._graded[self._active], verdict

    def _saved(self, change: Change | None, step: int) -> None:
        row = self._list.cursor
        self.remember(change, partial(self._go, self._pairing, row, self._active))
        self.reload(row + step)

    @keys.ACCEPT
    async def action_accept(self) -> None:
        self._saved(await self.session.verdicts.accept(*self._selected()), 1)

    @keys.OVERRIDE
    async def action_override(self) -> None:
        self._saved(await self.session.verdicts.override(*self._selected()), 0)

    @keys.MET
    @keys.NOT_MET
    async def action_mark(self, met: bool) -> None:
        self._saved(await self.session.verdicts.mark(*self._selected(), met), 1)


def revision_screen(session: Session, result_id: str, turn: int) -> PairScreen:
    """An answer beside its reply to a fix prompt."""
    graded = session.verdicts.result(result_id)
    return PairScreen(session, _with_revision(graded, turn), partial(_next_retried, session))


def before_and_after(session: Session, graded: Graded, answer: Answer) -> PairScreen:
    """An answer beside its reply to a fix prompt, or else beside the attempt before it."""
    if not (pairing := _retried(graded, answer)):
        raise UserError("This turn has only one answer. r answers again, and F sends a fix.")
    return PairScreen(session, pairing, partial(_next_retried, session))


def _with_revision(graded: Graded, turn: int) -> Pairing:
    result = graded.result
    sides = (Side("Before", result.id), Side("After the fix prompt", result.id, revision))
    caption = f"Before and after · {result.test.title} · its score stays as it was"
    return Pairing(caption, sides, [turn], result.position)


def _retried(graded: Graded, answer: Answer) -> Pairing | None:
    result = graded.result
    if any(other.revises == answer.id for other in result.answers):
        return _with_revision(graded, answer.turn)
    attempts = [a for a in result.answers if a.turn == answer.turn and a.usable and not a.revises]
    if not (earlier := [attempt for attempt in attempts if attempt.id != answer.id]):
        return None
    before = Side("The attempt before", result.id, lambda *_: earlier[-1])
    sides = (before, Side("The attempt that scores", result.id))
    return Pairing(f"Attempts · {result.test.title}", sides, [answer.turn], result.position)


def _next_retried(session: Session, position: int, step: int) -> Pairing | None:
    each = session.search.answered_twice(position, step)
    found = (_retried(graded, turn.answer) for graded in each for turn in graded.turns)
    return next(filter(None, found), None)
