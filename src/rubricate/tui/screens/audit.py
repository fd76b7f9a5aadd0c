"""Grading blind: one answer, one criterion, and nothing that gives the verdict away."""

from typing import Any

from textual.app import ComposeResult
from textual.containers import Horizontal

from rubricate.core.claims import NA, Ruling
from rubricate.core.errors import UserError
from rubricate.core.records import Result
from rubricate.core.suite import Criterion
from rubricate.grading.graded import Graded
from rubricate.grading.verdicts import Verdict
from rubricate.measure.audit import Audit
from rubricate.measure.wording import DEFAULT_WIDTH
from rubricate.project.session import Session
from rubricate.render.blocks import Paragraph, as_lines
from rubricate.render.lines import Line, paragraph
from rubricate.runs.marks import Change
from rubricate.tui import keys
from rubricate.tui.keys import Key
from rubricate.tui.page import titled
from rubricate.tui.screens.dialogs import Option, Picker, TextDialog
from rubricate.tui.screens.rating import RatingPage, question_lines, question_title
from rubricate.tui.widgets.answer_pane import AnswerPane
from rubricate.tui.widgets.base import Lines, ReportView

_WIDTHS = (0.2, 0.15, 0.1, 0.06, 0.04)
_WHILE_ASKING = (
    "met",
    "not-met",
    "not-applicable",
    "cant-tell",
    "note",
    "next-step",
    "whole-screen",
    "fold",
)


class AuditScreen(RatingPage, shared_keys=[keys.UNDO]):
    def __init__(self, session: Session, audit: Audit, *, second: bool = False) -> None:
        """A second grader is asked the draws that others have answered."""
        super().__init__(session)
        self._audit, self._second = audit, second
        self._answer = AnswerPane(whole_prompt=True, blind=True)
        self._side, self._result = Lines(id="audit"), ReportView()
        self._asking = Horizontal(self._answer, self._side)
        self._width = DEFAULT_WIDTH
        self._asked: tuple[Graded, Verdict] | None = None
        self._has_labelled = self._ended = False

    @property
    def is_asking(self) -> bool:
        return self._asked is not None

    def body(self) -> ComposeResult:
        yield self._asking
        yield self._result

    def title_row(self, width: int) -> Line:
        name = "blind audit, as second grader" if self._second else "blind audit"
        if self._asked is None:
            return titled(f"{self.session.title} · {name} · result", width)
        return titled(f"{self.session.title} · {name}", width, "esc ends it for now")

    def reload(self) -> None:
        asked = self.session.audit.next_question(self._audit, second=self._second)
        was_asking, self._asked = self._asking.display, None if self._ended else asked
        self._asking.display, self._result.display = bool(self._asked), not self._asked
        self.top.redraw()
        self.key_bar.offer({} if self._asked else dict.fromkeys(_WHILE_ASKING, False))
        if self._asked:
            self._show_question(*self._asked)
            return
        if was_asking:
            self._result.show([Paragraph("Working it out…", "muted")])
        self.in_background(
            lambda: self.session.audit.result(self._audit, self._width, second=self._second),
            self._result.show,
        )

    def criterion_asked(self) -> Criterion:
        return self._question()[1].criterion

    async def give_rating(self, rating: Any) -> None:
        await self.action_mark(rating)

    def results_in_view(self) -> list[Result]:
        return [self._question()[0].result] if self._asked else []

    def _show_question(self, graded: Graded, verdict: Verdict) -> None:
        self._answer.show_question(graded, verdict, hides_model=self.session.hides_models())
        status = self.session.audit.status(self._audit, verdict, self._width)
        note = self._own_note(verdict)

        def draw(width: int) -> list[Line]:
            lines = question_lines(verdict.criterion, width)
            lines += paragraph(f"Note: {note}", "muted", width) if note else []
            if self._second:  # the rate so far would tell how the first grader leans
                return lines
            return [*lines, [], [], *as_lines(status(width), width)]

        self._side.show(draw)
        self._side.set_titles(*question_title(verdict.criterion))
        self.key_bar.offer(
            dict.fromkeys(("met", "not-met"), not verdict.is_rating)
            | {"not-applicable": not verdict.is_on_card}
        )

    def _own_note(self, verdict: Verdict) -> str:
        mine = verdict.said_by(self.project.grader)
        return (mine and mine.reason) or ""

    def _question(self) -> tuple[Graded, Verdict]:
        if self._asked is None:
            raise UserError("Nothing is being asked. esc goes back.")
        return self._asked

    def _stored(self, change: Change) -> None:
        # Undoing needs little help to go back: the claim is once more the first without a label.
        self.remember(change, go_back=lambda: setattr(self, "_ended", False))
        self.reload()

    @Key("met", "m", "It is MET", "MET", value=True)
    @Key("not-met", "x", "It is NOT MET", "NOT MET", value=False)
    @Key("cant-tell", "c", "I can't tell. It widens the interval", "can't tell", value=None)
    async def action_mark(self, met: Ruling | None) -> None:
        change = await self.session.audit.label(*self._question(), met)
        self._has_labelled = True
        self._stored(change)

    @Key("not-applicable", "minus", "It does not apply", "N/A")
    async def action_not_applicable(self) -> None:
        await self.action_mark(NA)

    @keys.NOTE
    def action_note(self) -> None:
        graded, verdict = self._question()

        async def keep(text: str) -> None:
            self._stored(await self.session.verdicts.note(graded, verdict, text))

        self.ask(TextDialog("Note", verdict.criterion.text, self._own_note(verdict)), keep)

    @Key(
        "second-grader", "s", "Label the draws that other graders answered, or go back to new ones"
    )
    def action_second_grader(self) -> None:
        second = not self._second
        if second and not self.session.audit.next_question(self._audit, second=True):
            raise UserError(
                f"No other grader has answered a draw that {self.project.grader} has not. "
                "Start with --grader NAME to grade as someone else."
            )
        self._second, self._ended = second, False
        self.reload()

    def action_back(self) -> None:
        if self._asked and self._has_labelled:
            self._ended = True
            self.reload()
        else:
            super().action_back()

    @Key("target-width", "w", "Choose how narrow an interval to aim for", "width")
    def action_target_width(self) -> None:
        async def aim(width: str) -> None:
            self._width = float(width)
            self.reload()

        options = [Option(str(width), f"±{width * 50:g} points") for width in _WIDTHS]
        self.ask(Picker("Aim for", options, current=str(self._width)), aim)

    def action_move(self, step: int) -> None:
        (self._answer if self._asked else self._result).scroll_lines(step)

    def action_page(self, step: int) -> None:
        (self._answer if self._asked else self._result).scroll_pages(step)
