"""Settling the graders' disagreements: the answer, what each of them said, and one last word."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from textual.app import ComposeResult
from textual.containers import Horizontal

from rubricate.core.claims import NA, Ruling
from rubricate.core.records import Result
from rubricate.core.suite import Criterion
from rubricate.grading.graded import Graded
from rubricate.grading.opinions import first_labels
from rubricate.grading.verdicts import Verdict, verdict_word
from rubricate.project.session import Session
from rubricate.render.lines import Line, paragraph
from rubricate.tui import keys
from rubricate.tui.keys import Key
from rubricate.tui.page import titled
from rubricate.tui.screens.dialogs import TextDialog
from rubricate.tui.screens.rating import RatingPage, question_lines, question_title
from rubricate.tui.widgets.answer_pane import AnswerPane
from rubricate.tui.widgets.base import Lines


class SettleScreen(RatingPage, shared_keys=[keys.UNDO]):
    """The judges' verdicts are not shown, since what is settled here goes to measure them."""

    def __init__(self, session: Session, claim_ids: Sequence[str], first: int = 0) -> None:
        super().__init__(session)
        self._claims, self._at = claim_ids, first
        self._answer, self._side = AnswerPane(whole_prompt=True, blind=True), Lines(id="audit")
        self._rival = AnswerPane(whole_prompt=True, blind=True)

    def body(self) -> ComposeResult:
        with Horizontal():
            yield self._answer
            yield self._rival
            yield self._side

    def title_row(self, width: int) -> Line:
        return titled(f"{self.session.title} · settle {self._at + 1} of {len(self._claims)}", width)

    def _question(self) -> tuple[Graded, Verdict]:
        return self.session.audit.question(self._claims[self._at])

    def criterion_asked(self) -> Criterion:
        return self._question()[1].criterion

    async def give_rating(self, rating: Any) -> None:
        await self.action_mark(rating)

    def results_in_view(self) -> list[Result]:
        graded, verdict = self._question()
        rival = self.session.audit.rival(verdict)
        return [graded.result, rival[0].result] if rival else [graded.result]

    def reload(self) -> None:
        graded, verdict = self._question()
        self._answer.show_question(graded, verdict, hides_model=self.session.hides_models())
        self._rival.display = bool(rival := self.session.audit.rival(verdict))
        if rival:
            self._rival.show_question(*rival, hides_model=self.session.hides_models())
            self._answer.set_titles("first")
            self._rival.set_titles("second")
        notes = {person.author: person.reason for person in verdict.people}
        reason = notes.get(self.project.grader)

        def draw(width: int) -> list[Line]:
            lines = [*question_lines(verdict.criterion, width), []]
            for name, met in first_labels(verdict.opinions).items():
                role = "met" if met is True else "miss" if met is False else "accent"
                lines += paragraph(f"{name}: {verdict_word(met)}", role, width)
                lines += paragraph(note, "muted", width, "  ") if (note := notes.get(name)) else []
            if reason and self.project.grader not in first_labels(verdict.opinions):
                lines += [[], *paragraph(f"Your reason: {reason}", "muted", width)]
            return lines

        self._side.show(draw)
        self._side.set_titles(*question_title(verdict.criterion))
        self.key_bar.offer(
            dict.fromkeys(("met", "not-met"), not (verdict.is_rating or rival))
            | {"not-applicable": not (verdict.is_on_card or rival)}
        )
        self.top.redraw()

    @Key("met", "m", "Settle it as MET", "MET", value=True)
    @Key("not-met", "x", "Settle it as NOT MET", "NOT MET", value=False)
    async def action_mark(self, met: Ruling) -> None:
        change = await self.session.audit.settle(*self._question(), met)
        self.remember(change, partial(setattr, self, "_at", self._at))
        if self._at + 1 < len(self._claims):
            self.action_step(1)
        else:
            self.tell(f"Settled as {verdict_word(met)}. That was the last: esc shows the figures.")

    @Key("not-applicable", "minus", "Settle it as N/A", "N/A")
    async def action_not_applicable(self) -> None:
        await self.action_mark(NA)

    @Key("note", "n", "Give your reason, which a judge can learn from", "reason")
    def action_note(self) -> None:
        graded, verdict = self._question()

        async def keep(text: str) -> None:
            change = await self.session.verdicts.note(graded, verdict, text)
            self.remember(change, partial(setattr, self, "_at", self._at))
            self.reload()

        mine = verdict.said_by(self.project.grader)
        self.ask(
            TextDialog("Your reason", verdict.criterion.text, (mine and mine.reason) or ""), keep
        )

    @Key("next-test", "right_square_bracket", "Leave it, and go to the next", "next", value=1)
    @Key("previous-test", "left_square_bracket", "Go to the one before", value=-1)
    def action_step(self, step: int) -> None:
        self._at = max(0, min(self._at + step, len(self._claims) - 1))
        self.reload()

    def action_move(self, step: int) -> None:
        self._answer.scroll_lines(step)
        self._rival.scroll_lines(step)

    def action_page(self, step: int) -> None:
        self._answer.scroll_pages(step)
        self._rival.scroll_pages(step)
