"""Answers side by side, and a vote on them."""

from collections.abc import Callable
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal

from rubricate.arena.rounds import (
    Round,
    criteria_rows,
    facts,
    outcomes,
    retried,
    revision,
    with_revision,
)
from rubricate.arena.voting import Contender, votes_among
from rubricate.core.claims import Preference
from rubricate.core.errors import NotSaved, UserError
from rubricate.core.records import Answer, Result, Status
from rubricate.grading.graded import Graded
from rubricate.grading.verdicts import Verdict
from rubricate.project.session import Session
from rubricate.render.lines import Line, cropped, spread
from rubricate.runs.events import Streamed
from rubricate.runs.hiding import anonymous, anonymous_answer
from rubricate.runs.stream import Stream
from rubricate.tui import keys
from rubricate.tui.keys import Key
from rubricate.tui.screens.dialogs import Option, Picker
from rubricate.tui.screens.viewing import ViewingPage
from rubricate.tui.widgets.answer_pane import AnswerPane
from rubricate.tui.widgets.base import Lines

Beside = Callable[[int, int], Round | None]
"""Gives the round that is a step forward or back from a place."""

_MOST_COLUMNS, _NARROWEST = 4, 38
VOTES = (
    Key("vote-1", "1", "Vote for the first answer", "wins", value=0),
    Key("vote-2", "2", "Vote for the second", "wins", value=1),
    Key("vote-3", "3", "Vote for the third", "wins", value=2),
    Key("vote-4", "4", "Vote for the fourth, and so on up to 9", "wins", value=3),
    Key("vote-tie", "equals_sign", "Vote that they are equally good", "tie", value="tie"),
    Key("vote-bad", "0", "Vote that they are all bad", "all bad", value="both-bad"),
)


class ArenaScreen(ViewingPage, shared_keys=[keys.UNDO]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(str(place + 1), f"vote({place})", show=False) for place in range(4, 9)
    ]

    def __init__(
        self,
        session: Session,
        first: Round | None,
        beside: Beside,
        on_move: Callable[[int], None] | None = None,
        view: str | None = None,
    ) -> None:
        """A list beneath follows by `on_move`, which is told each new place."""
        super().__init__(session)
        self.VIEW, self.IS_DETAIL = view or "answers", view is None
        self.round, self._beside, self._on_move = first, beside, on_move
        self._panes = [AnswerPane(blind=True) for _ in range(_MOST_COLUMNS)]
        self._tabs, self._criteria = Lines(id="tabs"), Lines(id="aligned")
        self._contenders: list[Contender] = []
        self._titles: list[tuple[str, str]] = []
        self._active, self._in_view = 0, range(0)
        self._viewed: set[int] = set()
        """The places of this round that have been on screen."""
        self._seen: set[frozenset[str]] = set()
        """The sets of answers whose names have been shown, so that a vote is no longer blind."""
        self._behind: dict[int, str] = {}
        """The places whose streams have more to draw, with their results' ids."""
        self.can_vote = False
        self._is_hidden = False

    def body(self) -> ComposeResult:
        yield self._tabs
        with Horizontal():
            for pane in self._panes:
                pane.can_focus = False
                yield pane
        yield self._criteria

    def results_in_view(self) -> list[Result]:
        return [each.graded.result for each in self._contenders]

    def title_row(self, width: int) -> Line:
        caption = self.round.caption if self.round else self.session.title
        aside = "blind" if self._is_hidden else ""
        return spread([self.busy_sign, (caption, "bold")], [(aside, "muted")], width)

    def _pane(self) -> AnswerPane:
        return self._panes[self._active - self._in_view.start]

    def _stream(self, place: int) -> Stream | None:
        if not (shown := self.round):
            return None
        side = shown.sides[place]
        stream = self.session.streams.get(side.result_id)
        wanted = (shown.turn, side.pick is revision)
        return stream if stream and (stream.turn, stream.revising) == wanted else None

    @property
    def _answers(self) -> frozenset[str]:
        return frozenset(each.answer.id for each in self._contenders if each.can_stand)

    def reload(self) -> None:
        shown = self.round
        read = self.session.arena.contenders(shown) if shown else []
        # An answer that is being replaced is no longer on screen, and so takes no vote.
        self._contenders = contenders = [
            Contender(each.graded, Answer(turn=each.answer.turn, status=Status.PENDING))
            if self._stream(place)
            else each
            for place, each in enumerate(read)
        ]
        mine = outcomes(contenders, self.project.grader)
        self.can_vote = bool(votes_among(contenders)) and not mine
        is_due = self.can_vote or any(c.answer.status is Status.PENDING for c in contenders)
        is_blind = bool(shown and shown.is_blind and is_due and not mine)
        if not is_blind:
            self._seen.add(self._answers)
        was_hidden = self._is_hidden
        self._is_hidden = self.session.hides_models() or (
            is_blind and not (self._answers and self._answers in self._seen)
        )
        for pane in self._panes if was_hidden != self._is_hidden else ():
            pane.clear()
        judges = {} if is_blind else outcomes(contenders, None)
        sides = shown.sides if shown else ()
        is_named = not self._is_hidden or len({side.result_id for side in sides}) == 1
        self._titles = []
        for place, side in enumerate(sides):
            title = [str(place + 1), mine.get(place) and f"★ {mine[place]}", side.label * is_named]
            below = [] if self._is_hidden else facts(contenders[place])
            below += [f"judge: {judges[place]}"] if judges.get(place) else []
            self._titles.append((" · ".join(filter(None, title)), " · ".join(below)))
        self._criteria.display = not is_blind
        self._criteria.show(partial(criteria_rows, contenders))
        self._lay_out()
        self.top.redraw()
        self.key_bar.offer(self.fitting_keys())

    def fitting_keys(self) -> dict[str, bool]:
        count = len(self._contenders)
        votes = {key.id: self.can_vote for key in VOTES}
        votes |= {f"vote-{n}": self.can_vote and n <= count for n in (3, 4)}
        rest = {"side": count > 1, "next-test": True, "undo": self.can_undo}
        rest["override"] = bool(self._overridable())
        return votes | rest | dict.fromkeys(("next-step", "fold", "whole-screen"), False)

    def on_resize(self) -> None:
        self._lay_out()

    def _lay_out(self) -> None:
        count = len(self._contenders)
        fitting = 1 if self.has_class("-whole") else max(1, self.size.width // _NARROWEST)
        columns = min(count, fitting, _MOST_COLUMNS)
        self._active = min(self._active, max(0, count - 1))
        first = min(self._active - self._active % max(1, columns), count - columns)
        self._in_view = range(first, first + columns)
        self._viewed.update(self._in_view)
        for index, pane in enumerate(self._panes):
            pane.display = index < columns
            pane.set_class(count > 1 and first + index == self._active, "-active")
        self._tabs.display = columns < count
        self._tabs.show(self._draw_tabs)
        self._behind.clear()
        for place in self._in_view:
            self._show(place)

    def _draw_tabs(self, width: int) -> list[Line]:
        line: Line = []
        for place, (title, _) in enumerate(self._titles):
            role = "accent bold" if place in self._in_view else "muted"
            sign = " ◐" if self._stream(place) else ""
            line += cropped([(f" [{title}{sign}]", role)], width // len(self._titles))
        return [line]

    def watches(self, result_id: str) -> bool:
        places = [p for p in self._in_view if self._contenders[p].graded.result.id == result_id]
        self._behind |= dict.fromkeys(places, result_id)
        return bool(places)

    def show_stream(self) -> None:
        """Draw one answer in each frame, in turn, so that no key waits for four to be painted."""
        if self._behind and self.may_draw_stream():
            del self._behind[place := next(iter(self._behind))]
            self._show(place)
        if self._behind:
            self._hear(Streamed(next(iter(self._behind.values()))))

    def may_draw_stream(self) -> bool:
        return True

    def _show(self, place: int) -> None:
        pane, (graded, answer) = self._panes[place - self._in_view.start], self._contenders[place]
        result, stream = graded.result, self._stream(place)
        if self._is_hidden:
            result, answer = anonymous(result), anonymous_answer(answer, result.model)
        if stream:
            pane.show_stream(result, stream.anonymous() if self._is_hidden else stream)
        else:
            waiting = "Waiting its turn…" if self.session.busy else "Not answered."
            pane.show_answer(result, answer, waiting)
            pane.go_to_turn(answer.turn)
        pane.set_titles(*self._titles[place])

    def go(self, shown: Round | None) -> None:
        self.round, self._active, self._viewed = shown, 0, set()
        self.reload()
        if self._on_move and shown:
            self._on_move(shown.place)

    def action_whole_screen(self) -> None:
        self.toggle_class("-whole")
        self._lay_out()

    async def action_vote(self, choice: int | str) -> None:
        if not (shown := self.round) or (isinstance(choice, int) and choice >= len(shown.sides)):
            raise NotSaved("There is no such answer to vote for.")
        standing = (place for place, each in enumerate(self._contenders) if each.can_stand)
        if self.can_vote and (unread := [p for p in standing if p not in self._viewed]):
            self._active = unread[0]
            self._lay_out()
            raise NotSaved(f"Answer {unread[0] + 1} had not been shown. Read it, and then vote.")
        is_sample = shown.is_drawn and self._answers not in self._seen
        vote = choice if isinstance(choice, int) else Preference(choice)
        change = await self.session.arena.vote(self._contenders, vote, is_sample=is_sample)
        self.remember(change, partial(self.go, shown))
        self.reload()
        if shown.is_drawn:
            said = "   ".join(title for title, _ in self._titles)
            following = await self.app.in_thread(self._beside, shown.place, 1)
            self.go(following or shown)
            self.tell(f"Voted: {said}" if following else "That was the last. R ranks them.")

    for vote_key in reversed(VOTES):
        vote_key(action_vote)

    @Key("side", "tab,right", "Go to the next answer", "next answer", value=1)
    @Key("side-back", "shift+tab,left", "Go to the answer before", value=-1)
    def action_side(self, step: int) -> None:
        self._active = (self._active + step) % max(1, len(self._contenders))
        self._lay_out()

    @keys.NEXT_TEST
    @keys.PREVIOUS_TEST
    async def action_move_test(self, step: int) -> None:
        place = self.round.place if self.round else 0
        if not (beside := await self.app.in_thread(self._beside, place, step)):
            raise UserError(f"No {'later' if step > 0 else 'earlier'} test has answers to show.")
        self.go(beside)

    @Key("reveal", "H", "Reveal the models' names, if they are hidden")
    async def action_reveal(self) -> None:
        if self.session.hides_models():
            await self.session.change_settings(hide_models=False)
        self._seen.add(self._answers)
        self.reload()

    @Key("override", "o", "Override it with the opposite, and stay", "override")
    def action_override(self) -> None:
        if not (listed := self._overridable()):
            raise UserError("No verdict is shown here.")

        async def override(chosen: str) -> None:
            change = await self.session.verdicts.override(*listed[int(chosen)][1:])
            self.remember(change, partial(self.go, self.round))
            self.reload()

        options = [
            Option(str(n), v.criterion.text, title) for n, (title, _, v) in enumerate(listed)
        ]
        self.ask(Picker("Override which verdict?", options), override)

    def _overridable(self) -> list[tuple[str, Graded, Verdict]]:
        """The last answer's verdicts come first, since a reply to a fix prompt is the last."""
        sides = (
            [*zip(self._titles, self._contenders, strict=True)] if self._criteria.display else []
        )
        return [
            (title, graded, verdict)
            for (title, _), (graded, answer) in reversed(sides)
            for verdict in graded.attempt(answer).live
            if verdict.acceptable and not verdict.is_rating
        ]

    @Key("open", "enter", "Grade this answer, or write a note on it", "grade")
    def action_open(self) -> None:
        if not self._contenders:
            raise UserError("There is no answer to grade yet.")
        self._seen.add(self._answers)
        self.app.open_answer(*self._contenders[self._active])


def revision_screen(session: Session, result_id: str, turn: int) -> ArenaScreen:
    """Show an answer beside its reply to a fix prompt."""
    shown = with_revision(session.verdicts.result(result_id), turn)
    return ArenaScreen(session, shown, session.arena.next_retried)


def before_and_after(session: Session, graded: Graded, answer: Answer) -> ArenaScreen:
    if not (shown := retried(graded, answer)):
        raise UserError("This turn has only one answer. r answers again.")
    return ArenaScreen(session, shown, session.arena.next_retried)
