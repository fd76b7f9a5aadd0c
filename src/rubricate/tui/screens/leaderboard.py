"""The models, ranked by the votes in every session."""

from rubricate.arena.leaderboard import Leaderboard
from rubricate.arena.report import leaderboard_report
from rubricate.project.leaderboard import markdown_table
from rubricate.tui.keys import Key
from rubricate.tui.screens.reading import ScrollingPage
from rubricate.tui.widgets.base import ReportView


class LeaderboardScreen(ScrollingPage):
    def __init__(self, board: Leaderboard) -> None:
        super().__init__()
        self._board, view = board, ReportView()
        view.show(leaderboard_report(board))
        self.caption, self.view = "Leaderboard", view

    @Key("copy-table", "c", "Copy the table, as Markdown", "copy")
    async def action_copy_table(self) -> None:
        await self.app.copy(markdown_table(self._board), "Table")
