"""Prompts of one's own: trying one, following one up, and keeping one."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from rubricate.core.files import typed_path
from rubricate.core.suite import Turn
from rubricate.host.files import recall_choices, remember_choices
from rubricate.project import runs
from rubricate.tui.screens.dialogs import PromptDialog, TextDialog
from rubricate.tui.screens.grading import GradingScreen
from rubricate.tui.widgets.browser import LAST


def _ask_for_prompt(
    screen: GradingScreen, title: str, store: Callable[[Turn], Awaitable[runs.OwnPrompt]]
) -> None:
    async def send(turn: Turn) -> None:
        stored = await store(turn)
        if stored.session.id != screen.session.id:
            screen.app.open_session(stored.session, stored.job)
            return
        screen.browser.read()
        screen.browser.go_to_test(stored.position, LAST)
        screen.runner.start(stored.job)

    screen.ask(PromptDialog(title), send)


def try_prompt(screen: GradingScreen) -> None:
    runs.require_models(screen.session)
    _ask_for_prompt(screen, "Try a prompt", partial(runs.try_prompt, screen.runner, screen.graded))


def follow_up(screen: GradingScreen) -> None:
    runs.require_follow_up(screen.session, screen.graded)
    _ask_for_prompt(screen, "Follow up", partial(runs.follow_up, screen.runner, screen.graded))


def add_to_suite(screen: GradingScreen) -> None:
    async def write(name: str) -> None:
        if name:
            path = typed_path(name).absolute()
            await screen.app.saving(asyncio.to_thread(runs.add_to_suite, path, screen.graded))
            remember_choices(suite_file=str(path))
            screen.tell(f"Added to {path}")

    explanation = "It goes at the end, and the rest stays as it is. A new name makes a file."
    offered = runs.own_suite_file(screen.session) or recall_choices().get(
        "suite_file", "suite.yaml"
    )
    screen.ask(TextDialog("Add this test to a suite file", explanation, offered), write)
