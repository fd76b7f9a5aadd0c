"""The grading screen gives verdicts. Each class that it inherits adds one task's keys."""

from rubricate.core.bands import TOP_SCORE
from rubricate.core.claims import NA
from rubricate.grading.values import how_to_grade
from rubricate.project.verdicts import require_answered
from rubricate.tui import keys
from rubricate.tui.keys import Key
from rubricate.tui.screens.dialogs import TextDialog
from rubricate.tui.screens.grading.answer import AnswerKeys
from rubricate.tui.screens.grading.asking import AskingKeys
from rubricate.tui.screens.grading.criteria import CriterionKeys
from rubricate.tui.screens.grading.notes import NoteKeys
from rubricate.tui.screens.grading.ratings import RatingKeys
from rubricate.tui.screens.grading.search import SearchKeys
from rubricate.tui.widgets.browser import LAST


class GradingScreen(
    RatingKeys,
    NoteKeys,
    CriterionKeys,
    AnswerKeys,
    AskingKeys,
    SearchKeys,
    shared_keys=[keys.UNDO, keys.EXPORT],
):
    @Key("accept", "a,enter", "Accept the machine's verdict, and move on", "accept")
    async def action_accept(self) -> None:
        verdict = self.verdict
        if self.browser.has_class("-listing") and not self.browser.shows_criteria:
            self.action_list()
        elif (
            verdict is None
            or verdict.void
            or (not verdict.acceptable and verdict.person is not None)
        ):
            self._move_on()
        else:
            await self.save(self.session.verdicts.accept(*self.gradable()), move_on=True)

    @Key("override", "o", "Override it with the opposite, and stay", "override")
    async def action_override(self) -> None:
        *_, verdict = selected = self.gradable()
        if not verdict.criterion.scale:
            await self.save(self.session.verdicts.override(*selected))
            return
        explanation = f"{how_to_grade(verdict.criterion)} Leave it empty to clear yours."
        dialog = TextDialog(f"Your rating for {verdict.criterion.text}", explanation)
        self.ask(dialog, lambda text: self.save(self.session.verdicts.rate(*selected, text)))

    @keys.MET
    @keys.NOT_MET
    async def action_mark(self, met: bool) -> None:
        await self.save(self.session.verdicts.mark(*self.gradable(), met), move_on=True)

    @Key("not-applicable", "minus", "Mark N/A: the criterion does not apply")
    async def action_not_applicable(self) -> None:
        await self.save(self.session.verdicts.mark(*self.gradable(), NA), move_on=True)

    @Key("accept-rest", "greater_than_sign", "Accept the rest of this answer", "accept the rest")
    async def action_accept_rest(self) -> None:
        selected = self.gradable()
        claims = [verdict.claim for verdict in self.browser.rows]
        change, undecided = await self.session.verdicts.accept_rest(*selected)
        self._stored(change)
        if undecided:
            self.browser.go_to_row(claims.index(undecided[0].claim))
            self.tell(f"This one has no verdict to accept. {how_to_grade(undecided[0].criterion)}")
        else:
            self.browser.go_to_row(LAST)
            self.browser.step(1)

    @Key("own-score", "S", "Give the test your own 0–5 score", "score")
    def action_own_score(self) -> None:
        require_answered(graded := self.graded)
        explanation = (
            f"0 to {TOP_SCORE}. It replaces the computed score. Leave it empty to clear it."
        )
        dialog = TextDialog("Your own score", explanation)
        self.ask(dialog, lambda text: self.save(self.session.verdicts.give_score(graded, text)))
