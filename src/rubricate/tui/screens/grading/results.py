"""The keys that show the session's results, and how far to trust its judges."""

from rubricate.project import judges, runs, scorecards
from rubricate.render.blocks import Block
from rubricate.tui import keys
from rubricate.tui.keys import Key
from rubricate.tui.screens.grading.browsing import BrowsingPage
from rubricate.tui.screens.matrix import MatrixScreen
from rubricate.tui.screens.reading import ReportScreen


class ResultKeys(
    BrowsingPage,
    heading="Results and judges",
    shared_keys=[keys.EXPORT, keys.AUDIT, keys.CALIBRATION, keys.WORKBENCH],
):
    @Key("summary", "i", "Summary by category and difficulty", "summary")
    def action_summary(self) -> None:
        def report() -> list[Block]:
            workspace, session = self.workspace, self.session
            scores = runs.score_summary(workspace, session) if session.has_criteria else []
            return scores + scorecards.overview(workspace, session)

        self.app.push_screen(ReportScreen(self.runner, "Summary", report))

    @Key("compare", "M", "Compare the models in a matrix")
    def action_compare(self) -> None:
        self.app.push_screen(MatrixScreen([self.runner]))

    @Key("reveal", "H", "Reveal the models' names, if they are hidden")
    async def action_reveal(self) -> None:
        await runs.reveal_models(self.runner)
        self.reload()

    @Key("why", "w", "Ask a quick judge for its reason")
    def action_why(self) -> None:
        judges.explain(*self.gradable())
