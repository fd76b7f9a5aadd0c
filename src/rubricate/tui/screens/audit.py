"""Grading blind: one answer, one criterion, and nothing that gives the verdict away."""

from typing import Any

from textual.app import ComposeResult

from rubricate.core.errors import UserError
from rubricate.grading.graded import Graded
from rubricate.grading.verdicts import Verdict
from rubricate.measure.audit import Audit
from rubricate.measure.wording import DEFAULT_WIDTH
from rubricate.project.session import Session
from rubricate.render.blocks import Paragraph, as_lines
from rubricate.render.lines import Line
from rubricate.runs.marks import Change
from rubricate.tui.keys import Key
from rubricate.tui.page import titled
from rubricate.tui.screens.dialogs import Option, Picker
from rubricate.tui.screens.question import QuestionPage
from rubricate.tui.widgets.base import ReportView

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


class AuditScreen(QuestionPage):
    VIEW = "audit"

    def __init__(self, session: Session, audit: Audit, *, second: bool = False) -> None:
        """A second grader is asked the draws that others have answered."""
        super().__init__(session)
        self._audit, self._second = audit, second
        self._result = ReportView()
        self._width = DEFAULT_WIDTH
        self._asked: tuple[Graded, Verdict] | None = None
        self._has_labelled = self._ended = False

    @property
    def is_asking(self) -> bool:
        return self._asked is not None

    def body(self) -> ComposeResult:
        yield self.asking
        yield self._result

    def title_row(self, width: int) -> Line:
        name = "blind audit, as second grader" if self._second else "blind audit"
        if self._asked is None:
            return titled(f"{self.session.title} · {name} · result", width)
        return titled(f"{self.session.title} · {name}", width, "esc ends it for now")

    def reload(self) -> None:
        asked = self.session.audit.next_question(self._audit, second=self._second)
        was_asking, self._asked = self.asking.display, None if self._ended else asked
        self.asking.display, self._result.display = bool(self._asked), not self._asked
        self.top.redraw()
        if self._asked:
            status = self.session.audit.status(self._audit, self._asked[1], self._width)
            # The rate so far would tell a second grader how the first one leans.
            self.show_question(lambda width: [] if self._second else as_lines(status(width), width))
            return
        self.key_bar.offer(dict.fromkeys(_WHILE_ASKING, False))
        if was_asking:
            self._result.show([Paragraph("Working it out…", "muted")])
        self.in_background(
            lambda: self.session.audit.result(self._audit, self._width, second=self._second),
            self._result.show,
        )

    def question(self) -> tuple[Graded, Verdict]:
        if self._asked is None:
            raise UserError("Nothing is being asked. esc goes back.")
        return self._asked

    def stored(self, change: Change) -> None:
        # Undoing needs little help to go back: the claim is once more the first without a label.
        self.remember(change, go_back=lambda: setattr(self, "_ended", False))
        self.reload()

    async def give_rating(self, rating: Any) -> None:
        change = await self.session.audit.label(*self.question(), rating)
        self._has_labelled = True
        self.stored(change)

    @Key("cant-tell", "U", "I can't tell. It widens the interval", "unsure")
    async def action_cant_tell(self) -> None:
        await self.give_rating(None)

    @Key("second-grader", "", "Label the draws that other graders answered, or go back to new ones")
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
        if self._asked and self._has_labelled and not self.has_class("-whole"):
            self._ended = True
            self.reload()
        else:
            super().action_back()

    @Key("target-width", "", "Choose how narrow an interval to aim for")
    def action_target_width(self) -> None:
        async def aim(width: str) -> None:
            self._width = float(width)
            self.reload()

        options = [Option(str(width), f"±{width * 50:g} points") for width in _WIDTHS]
        self.ask(Picker("Aim for", options, current=str(self._width)), aim)
