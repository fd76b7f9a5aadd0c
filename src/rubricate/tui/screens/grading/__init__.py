"""The grading screen, with a module for each task that its keys do."""

from rubricate.tui.screens.grading.screen import GradingScreen

__all__ = ["GradingScreen"]
