"""The keys that show the session's results, and how far to trust its judges."""

from rubricate.tui import keys
from rubricate.tui.keys import Key
from rubricate.tui.screens.grading.browsing import BrowsingPage
from rubricate.tui.screens.matrix import MatrixScreen
from rubricate.tui.screens.reading import ReportScreen


class ResultKeys(
    BrowsingPage,
    heading="Results and judges",
    shared_keys=[keys.EXPORT, keys.VOTE, keys.AUDIT, keys.CALIBRATION, keys.WORKBENCH],
):
    @Key("summary", "i", "Summary by category and difficulty", "summary")
    def action_summary(self) -> None:
        self.app.push_screen(ReportScreen(self.session, "Summary", self.session.runs.outcome))

    @Key("compare", "M", "Compare the models in a matrix")
    def action_compare(self) -> None:
        self.app.push_screen(MatrixScreen([self.session]))

    @Key("reveal", "H", "Reveal the models' names, if they are hidden")
    async def action_reveal(self) -> None:
        await self.session.change_settings(hide_models=False)
        self.browser.answer.clear()
        self.reload()

    @Key("why", "w", "Ask a quick judge for its reason")
    def action_why(self) -> None:
        self.session.judges.explain(*self.gradable())
