"""Which screen a session opens on."""

from rubricate.session.runner import Runner
from rubricate.tui.screens.grading import GradingScreen
from rubricate.tui.screens.page import Page


def screen_for(runner: Runner) -> Page:
    return GradingScreen(runner)
