"""Fix prompts for the answer in view."""

from rubricate.core.errors import UserError
from rubricate.grading.finding import Finding
from rubricate.project import findings
from rubricate.tui.screens.findings import FindingsScreen
from rubricate.tui.screens.grading import GradingScreen
from rubricate.tui.screens.pair import revision_screen


def _findings(screen: GradingScreen) -> list[tuple[int, Finding]]:
    """The turn's findings, each with its row on the screen."""
    browser = screen.browser
    shown, claims = screen.graded.shown(browser.turn), [v.claim for v in browser.rows]
    found = findings.of_turn(screen.runner, screen.graded, browser.selection.turn)
    return [(claims.index(shown[index].claim), finding) for index, finding in found]


def _selected(screen: GradingScreen) -> Finding:
    for row, finding in _findings(screen):
        if row == screen.browser.selection.row:
            return finding
    raise UserError("This criterion is not missed, so there is nothing to fix.")


async def copy_fix(screen: GradingScreen) -> None:
    await screen.app.copy(findings.prompt_of(screen.workspace, _selected(screen)), "Fix prompt")


async def copy_all(screen: GradingScreen) -> None:
    found = [finding for _, finding in _findings(screen)]
    joined = await screen.app.in_thread(findings.prompt_writer(screen.workspace).joined, found)
    if joined is None:
        raise UserError("This answer misses nothing, so there is nothing to fix.")
    await screen.app.copy(joined.text, "This answer's fix prompts")


def open_findings(screen: GradingScreen) -> None:
    later = (found for row, found in _findings(screen) if row >= screen.browser.selection.row)
    position = screen.graded.result.position
    screen.app.push_screen(FindingsScreen(screen.runner, next(later, None), position))


def send_fix(screen: GradingScreen) -> None:
    turn = findings.send_fix(screen.runner, _selected(screen)).turn
    screen.app.push_screen(revision_screen(screen.runner, screen.graded.result.id, turn))
