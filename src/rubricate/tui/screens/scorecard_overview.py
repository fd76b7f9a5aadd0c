"""The screen that a scored file opens on."""

from rubricate.core.errors import UserError
from rubricate.project.session import Session
from rubricate.rubric.search.filters import EXAMPLE, AnswerFilter
from rubricate.tui import keys
from rubricate.tui.keys import Key
from rubricate.tui.screens.dialogs import TextDialog
from rubricate.tui.screens.grading import GradingScreen
from rubricate.tui.screens.reading import ReportScreen


class ScorecardOverview(ReportScreen):
    SHARED_KEYS = (keys.CALIBRATION, keys.RESUME)

    def __init__(self, session: Session) -> None:
        report = session.scorecards.overview
        super().__init__(session, "Overview", report)

    @Key("open", "enter", "Read and grade the conversations", "conversations")
    def action_open(self, only: AnswerFilter | None = None) -> None:
        if not self.session.verdicts.count_tests():
            raise UserError("No conversation is stored yet.")
        self.app.push_screen(GradingScreen(self.session, only=only))

    @Key("search", "slash", "Open the conversations that pass a filter", "filter")
    def action_search(self) -> None:
        async def narrow(text: str) -> None:
            only = await self.app.in_thread(self.session.search.read, text)
            await self.app.in_thread(self.session.search.find, only)  # stay here if none passes
            self.action_open(only or None)

        self.ask(TextDialog("Filter", f"Every term must hold, as in: {EXAMPLE}"), narrow)
