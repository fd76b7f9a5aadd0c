"""The screen for each view of a session. Each is imported when first opened, for a quick start."""

from rubricate.core.errors import UserError
from rubricate.core.sessions import Kind
from rubricate.project.session import Session
from rubricate.tui.page import Page, PageApp


def first_screen(session: Session) -> Page:
    views = {Kind.SCORECARDS: "summary", Kind.REVIEW: "findings"}
    return _opened_at_once(views.get(session.info.kind, "answers"), session)


async def screen_for(app: PageApp, view: str, session: Session) -> Page:
    """Read what the screen begins with, so that the keys typed behind it find it filled."""
    match view:
        case "answers" if session.settings.review:
            raise UserError("A review has no answers to grade. Its findings are under Failures.")
        case _ if not session.verdicts.count_tests():
            raise UserError("No answer is stored yet.")
        case "vote":
            from rubricate.tui.screens.arena import ArenaScreen

            draws = await app.in_thread(session.arena.draws)
            return ArenaScreen(session, await app.in_thread(draws, -1, 1), draws, view=view)
        case "criteria":
            from rubricate.tui.screens.criteria import CriteriaScreen

            return CriteriaScreen(session, await app.in_thread(session.criteria.rates))
        case "notes":
            from rubricate.tui.screens.notes import NotesScreen

            return NotesScreen(session, await app.in_thread(session.notes.stored))
        case "audit":
            from rubricate.tui.screens.audit import AuditScreen

            return AuditScreen(session, await app.in_thread(session.audit.open))
        case "history":
            from rubricate.tui.screens.trends import TrendsScreen

            runs = await app.in_thread(app.project.trends.beside, session.info)
            return TrendsScreen(app.project.open(runs[-1]))
    return _opened_at_once(view, session)


def _opened_at_once(view: str, session: Session) -> Page:
    match view:
        case "findings":
            from rubricate.tui.screens.findings import FindingsScreen

            return FindingsScreen(session)
        case "calibration":
            from rubricate.tui.screens.calibration import CalibrationScreen

            return CalibrationScreen(session)
        case "workbench":
            from rubricate.tui.screens.workbench import WorkbenchScreen

            session.judges.require_tunable()
            return WorkbenchScreen(session)
        case "summary":
            from rubricate.tui.screens.results import ResultsScreen

            return ResultsScreen(session)
        case "compare":
            from rubricate.tui.screens.matrix import MatrixScreen

            return MatrixScreen([session])
        case _:
            from rubricate.tui.screens.grading import GradingScreen

            return GradingScreen(session)
