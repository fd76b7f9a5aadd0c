"""Settling the graders' disagreements: the answer, what each of them said, and one last word."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from textual.app import ComposeResult

from rubricate.grading.graded import Graded
from rubricate.grading.opinions import first_labels
from rubricate.grading.verdicts import Verdict, verdict_word
from rubricate.project.session import Session
from rubricate.render.lines import Line, paragraph
from rubricate.runs.marks import Change
from rubricate.tui.keys import Key
from rubricate.tui.page import titled
from rubricate.tui.screens.question import QuestionPage


class SettleScreen(QuestionPage):
    VIEW, IS_DETAIL = "calibration", True

    def __init__(self, session: Session, claim_ids: Sequence[str], first: int = 0) -> None:
        super().__init__(session)
        self._claims, self._at = claim_ids, first

    def body(self) -> ComposeResult:
        yield self.asking

    def title_row(self, width: int) -> Line:
        return titled(f"{self.session.title} · settle {self._at + 1} of {len(self._claims)}", width)

    def question(self) -> tuple[Graded, Verdict]:
        return self.session.audit.question(self._claims[self._at])

    def reload(self) -> None:
        _, verdict = self.question()
        others = (person for person in verdict.people if person.author != self.project.grader)
        notes = {person.author: person.reason for person in others}

        def draw(width: int) -> list[Line]:
            lines = []
            for name, met in first_labels(verdict.opinions).items():
                role = "met" if met is True else "miss" if met is False else "accent"
                lines += paragraph(f"{name}: {verdict_word(met)}", role, width)
                lines += paragraph(note, "muted", width, "  ") if (note := notes.get(name)) else []
            return lines

        self.show_question(draw)
        self.top.redraw()

    def stored(self, change: Change) -> None:
        self.remember(change, partial(setattr, self, "_at", self._at))
        self.reload()

    async def give_rating(self, rating: Any) -> None:
        self.stored(await self.session.audit.settle(*self.question(), rating))
        if self._at + 1 < len(self._claims):
            self.action_move_test(1)
        else:
            self.tell(f"Settled as {verdict_word(rating)}. That was the last: J shows the figures.")

    @Key("next-test", "right_square_bracket", "Leave it, and go to the next", "next", value=1)
    @Key("previous-test", "left_square_bracket", "Go to the one before", value=-1)
    def action_move_test(self, step: int) -> None:
        self._at = max(0, min(self._at + step, len(self._claims) - 1))
        self.reload()
