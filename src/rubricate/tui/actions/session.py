"""The session as a whole."""

from functools import partial

from rubricate.project import runs
from rubricate.tui.screens.grading import GradingScreen
from rubricate.tui.screens.matrix import MatrixScreen
from rubricate.tui.screens.reading import ReportScreen


def summary(screen: GradingScreen) -> None:
    report = partial(runs.score_summary, screen.workspace, screen.session)
    screen.app.push_screen(ReportScreen(screen.runner, "Summary", report))


def compare(screen: GradingScreen) -> None:
    screen.app.push_screen(MatrixScreen([screen.runner]))


async def reveal(screen: GradingScreen) -> None:
    await runs.reveal_models(screen.runner)
    screen.reload()
