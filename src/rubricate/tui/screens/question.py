"""One answer beside one question about it, and nothing that gives the judges' verdict away."""

from collections.abc import Callable
from typing import Any

from textual.containers import Horizontal

from rubricate.core.claims import NA
from rubricate.core.records import Result
from rubricate.core.suite import Criterion
from rubricate.grading.graded import Graded
from rubricate.grading.verdicts import Verdict
from rubricate.project.session import Session
from rubricate.render.lines import Line, paragraph
from rubricate.runs.marks import Change
from rubricate.tui import keys
from rubricate.tui.keys import Key
from rubricate.tui.screens.dialogs import TextDialog
from rubricate.tui.screens.rating import RatingPage, question_lines, question_title
from rubricate.tui.widgets.answer_pane import AnswerPane
from rubricate.tui.widgets.base import Lines


class QuestionPage(RatingPage, shared_keys=[keys.UNDO]):
    """The audit and the settling both ask so, since their answers go to measure the judges."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._answer, self._rival = (AnswerPane(whole_prompt=True, blind=True) for _ in range(2))
        self._side = Lines(id="audit")
        self.asking = Horizontal(self._answer, self._rival, self._side)
        self._in_view: list[Result] = []

    def question(self) -> tuple[Graded, Verdict]:
        raise NotImplementedError

    def stored(self, change: Change) -> None:
        raise NotImplementedError

    def criterion_asked(self) -> Criterion:
        return self.question()[1].criterion

    def results_in_view(self) -> list[Result]:
        return self._in_view

    def show_question(self, below: Callable[[int], list[Line]]) -> None:
        """`below` draws what follows the question, for a width."""
        graded, verdict = self.question()
        rival, hides = self.session.audit.rival(verdict), self.session.hides_models()
        self._in_view = [graded.result, rival[0].result] if rival else [graded.result]
        self._answer.show_question(graded, verdict, hides_model=hides)
        self._rival.display = bool(rival)
        if rival:
            self._rival.show_question(*rival, hides_model=hides)
            self._answer.set_titles("first")
            self._rival.set_titles("second")
        note = self._own_note(verdict)

        def draw(width: int) -> list[Line]:
            noted = paragraph(f"Note: {note}", "muted", width) if note else []
            return [*question_lines(verdict.criterion, width), *noted, [], *below(width)]

        self._side.show(draw)
        self._side.set_titles(*question_title(verdict.criterion))
        self.key_bar.offer(
            dict.fromkeys(("met", "not-met"), not (verdict.is_rating or rival))
            | {"not-applicable": not (verdict.is_on_card or rival)}
        )

    def _own_note(self, verdict: Verdict) -> str:
        mine = verdict.said_by(self.project.grader)
        return (mine and mine.reason) or ""

    @keys.MET
    @keys.NOT_MET
    async def action_mark(self, value: Any) -> None:
        await self.give_rating(value)

    @Key("not-applicable", "minus", "Mark N/A: the criterion does not apply", "N/A")
    async def action_not_applicable(self) -> None:
        await self.give_rating(NA)

    @Key("note", "n", "Give your reason, which a judge can learn from", "note")
    def action_note(self) -> None:
        graded, verdict = self.question()

        async def keep(text: str) -> None:
            self.stored(await self.session.verdicts.note(graded, verdict, text))

        self.ask(TextDialog("Note", verdict.criterion.text, self._own_note(verdict)), keep)
