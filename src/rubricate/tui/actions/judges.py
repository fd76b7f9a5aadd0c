"""Asking more of a judge, and making it better."""

from rubricate.project import judges
from rubricate.tui.screens.grading import GradingScreen
from rubricate.tui.session_page import SessionPage


def explain(screen: GradingScreen) -> None:
    judges.explain(*screen.gradable())


def workbench(screen: SessionPage) -> None:
    from rubricate.tui.screens.workbench import WorkbenchScreen

    judges.require_tunable(screen.session)
    screen.app.push_screen(WorkbenchScreen(screen.runner))
