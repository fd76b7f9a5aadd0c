"""The screen that a scored file opens on."""

from functools import partial

from rubricate.core.errors import UserError
from rubricate.project import scorecards, search, verdicts
from rubricate.rubric.search.filters import EXAMPLE, AnswerFilter, read_filter
from rubricate.runs.runner import Runner
from rubricate.tui import keys
from rubricate.tui.keys import Key
from rubricate.tui.screens.dialogs import TextDialog
from rubricate.tui.screens.grading import GradingScreen
from rubricate.tui.screens.reading import ReportScreen


class ScorecardOverview(ReportScreen):
    SHARED_KEYS = (keys.CALIBRATION, keys.RESUME)

    def __init__(self, runner: Runner) -> None:
        report = partial(scorecards.overview, runner.workspace, runner.session)
        super().__init__(runner, "Overview", report)

    @Key("open", "enter", "Read and grade the conversations", "conversations")
    def action_open(self, only: AnswerFilter | None = None) -> None:
        if not verdicts.count_tests(self.runner):
            raise UserError("No conversation is stored yet.")
        self.app.push_screen(GradingScreen(self.runner, only=only))

    @Key("search", "slash", "Open the conversations that pass a filter", "filter")
    def action_search(self) -> None:
        async def narrow(text: str) -> None:
            flags = await self.app.in_thread(search.flags, self.runner)
            only = read_filter(text, flags or ())
            await self.app.in_thread(search.find, self.runner, only)  # stay here if none passes
            self.action_open(only or None)

        self.ask(TextDialog("Filter", f"Every term must hold, as in: {EXAMPLE}"), narrow)
