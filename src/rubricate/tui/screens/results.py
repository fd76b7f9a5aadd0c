"""What a session has come to: the ranking by votes, the scores, and how the models differ."""

from collections.abc import Sequence

from textual.app import ComposeResult

from rubricate.arena.leaderboard import Leaderboard
from rubricate.arena.report import leaderboard_report, ranking
from rubricate.measure.comparison_report import changes_report, comparison_report, margin
from rubricate.project.exports.markdown import as_markdown
from rubricate.project.leaderboard import leaderboard
from rubricate.project.session import Session
from rubricate.render.blocks import Block, Heading, Paragraph
from rubricate.rubric.search.filters import EXAMPLE
from rubricate.tui import keys
from rubricate.tui.keys import Key
from rubricate.tui.screens.dialogs import TextDialog
from rubricate.tui.screens.grading import GradingScreen
from rubricate.tui.session_page import SessionPage
from rubricate.tui.widgets.base import ReportView

_AUDIT = "a blind audit (B)"
_READ = Key("open", "enter", "Read and grade the answers", "read", action="show('answers')")


class ResultsScreen(SessionPage, shared_keys=[_READ, keys.EXPORT, keys.RESUME]):
    VIEW = "summary"

    def __init__(self, session: Session, others: Sequence[Session] = ()) -> None:
        """With `others`, it compares the sessions."""
        super().__init__(session)
        self._others, self._view = others, ReportView()
        self._view.show([Paragraph("Working it out…", "muted")])

    def body(self) -> ComposeResult:
        yield self._view

    def reload(self) -> None:
        self.in_background(self._report, self._view.show)

    def _report(self) -> list[Block]:
        session = self.session
        if self._others:
            return comparison_report(session.audit.compare(*(s.info for s in self._others)))
        blocks, tallies = session.runs.outcome(), session.tallies().values()
        is_graded = any(tally.criteria or tally.scored for tally in tallies)
        if session.info.has_criteria and not is_graded:
            hint = "Nothing is graded yet. Under Failures, G adds a criterion to grade on."
            blocks = [Paragraph(hint, "warn"), *blocks]
        if len(tallies) < 2 or not session.info.has_criteria:
            return blocks
        if is_graded:
            compared = session.audit.compare()
            blocks += [
                Heading("Between the models"),
                *margin(compared, _AUDIT),
                *changes_report(compared),
            ]
        if board := self._board():
            where = "votes" if session.settings.sample else "the votes in every session"
            votes = [Heading(f"Ranked by {where}"), *leaderboard_report(board)]
            return [*votes, Heading("Scores"), *blocks]
        hint = "To rank the models by your own votes, press v. R on Home ranks all that have votes."
        return [*blocks, Paragraph(hint, "muted")]

    def _board(self) -> Leaderboard | None:
        """Give the leaderboard of every session, if this one has a part in it."""
        own = leaderboard(self.project, [self.session.id])
        if self._others or not own.groups:
            return None
        return own if self.session.settings.sample else leaderboard(self.project)

    @Key("search", "slash", "Open the answers that pass a filter", "filter")
    def action_search(self) -> None:
        async def narrow(text: str) -> None:
            only = await self.app.in_thread(self.session.search.read, text)
            matches = await self.app.in_thread(self.session.search.find, only)
            self.app.push_screen(GradingScreen(self.session, only=matches if only else None))

        self.ask(TextDialog("Filter", f"Every term must hold, as in: {EXAMPLE}"), narrow)

    @Key("copy-table", "c", "Copy the ranking or else the results, as Markdown", "copy")
    async def action_copy_table(self) -> None:
        board = await self.app.in_thread(self._board)
        blocks = ranking(board) if board else await self.app.in_thread(self._report)
        text = "".join(map(as_markdown, blocks)).strip()
        await self.app.copy(text, "Leaderboard" if board else "Results")
