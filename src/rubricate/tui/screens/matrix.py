"""Tests by models, and the way into any two answers side by side."""

from collections.abc import Sequence

from textual.app import ComposeResult

from rubricate.arena.rounds import Round, Side, shuffled
from rubricate.core.errors import UserError
from rubricate.grading.statistics import percent_range
from rubricate.measure.comparison import Comparison, Difference
from rubricate.measure.comparison_report import (
    conclusion,
    grounds,
    runs_cell,
    scope_notes,
)
from rubricate.project.session import Session
from rubricate.render.lines import Line, Piece, paragraph, spread
from rubricate.render.names import score_text
from rubricate.tui.keys import Key
from rubricate.tui.page import ListPage, titled
from rubricate.tui.screens.arena import ArenaScreen
from rubricate.tui.screens.audit import AuditScreen
from rubricate.tui.screens.results import ResultsScreen
from rubricate.tui.session_page import SessionPage
from rubricate.tui.widgets.base import Lines
from rubricate.tui.widgets.rows import Rows, pointer

_TITLES, _CELL = 26, 24


class MatrixScreen(SessionPage, ListPage):
    VIEW = "compare"

    def __init__(self, sessions: Sequence[Session]) -> None:
        super().__init__(sessions[0])
        self._sessions = sessions
        self._head, self.rows = Lines(id="matrix-head"), Rows()
        self._comparison = Comparison((), ())
        self._base, self._column = 0, 1
        self._outdated = True
        self._said: list[Piece] = [("Working it out…", "muted")]

    def body(self) -> ComposeResult:
        yield self._head
        yield self.rows

    def title_row(self, width: int) -> Line:
        return titled("Compare", width, "▲ higher  ▼ lower  ~ flaky")

    def reload(self) -> None:
        self._outdated = True
        self.in_background(self._measure, self._show)

    def _measure(self) -> tuple[Comparison, list[Piece]]:
        """Compare the models, and word the result for the chosen pair. Both can be slow."""
        comparison = self._comparison
        if self._outdated:
            self._outdated = False
            comparison = self.session.audit.compare(*(each.info for each in self._sessions[1:]))
        notes = [(note, "muted") for note in scope_notes(comparison)]
        if len(comparison.columns) < 2:
            alone = "Only one model is here. On Home, + adds another."
            return comparison, [(alone, "bold"), *notes]
        difference = comparison.difference(self._base, self._other(comparison))
        return comparison, [*_verdict(difference), *notes]

    def _show(self, measured: tuple[Comparison, list[Piece]]) -> None:
        self._comparison, self._said = measured
        self._draw_all()

    def _grid(
        self, first: Line, cells: Sequence[Piece], width: int, selected: bool = False
    ) -> Line:
        """Draw the columns that fit, which always include the chosen one."""
        shown = min(len(cells), max(1, (width - _TITLES) // 14))
        room = min(_CELL, (width - _TITLES) // shown)
        start = max(0, self._column - shown + 1)
        line = spread(first, [], min(2 * _TITLES, width - room * shown))
        for index in range(start, start + shown):
            line += spread([pointer(selected and index == self._column), cells[index]], [], room)
        return line

    def _draw(self, index: int, width: int, selected: bool) -> list[Line]:
        row = self._comparison.rows[index]
        cells = [runs_cell(runs, row.cells[self._base]) for runs in row.cells]
        return [self._grid([(f" {row.title}", "")], cells, width, selected)]

    @Key("open", "enter", "Show the base's answer and this one side by side", "side by side")
    def action_open(self) -> None:
        if not self._comparison.rows:
            return
        if not (pairing := self._pairing(self.rows.cursor)):
            raise UserError("This test has only one answer here.")
        self.app.push_screen(ArenaScreen(self.session, pairing, self._beside, self.rows.select))

    @Key("next-model", "right,right_curly_bracket", "Next model", "next model", value=1)
    @Key("previous-model", "left,left_curly_bracket", "Previous model", value=-1)
    def action_column(self, step: int) -> None:
        if self._comparison.columns:
            self._column += step
            self._draw_all()
            self.in_background(self._measure, self._show)

    def _draw_all(self) -> None:
        columns, standings = self._comparison.columns, self._comparison.standings
        self._column = max(0, min(self._column, len(columns) - 1))
        heads = {"": [(column.label, "bold") for column in columns]}
        if any(each.corrected for each in standings):
            heads[" True pass rate"] = [
                (percent_range(s.corrected), "accent bold") for s in standings
            ]
        heads[" Average"] = [
            (score_text(each.score) + (" (base)" if index == self._base else ""), "accent bold")
            for index, each in enumerate(standings)
        ]
        self._head.show(
            lambda width: [
                *(line for text, role in self._said for line in paragraph(text, role, width, " ")),
                [],
                *(self._grid([(name, "accent bold")], row, width) for name, row in heads.items()),
            ]
        )
        self._head.refresh(layout=True)
        self.rows.show(len(self._comparison.rows), self._draw)

    def _other(self, comparison: Comparison) -> int:
        """Give the column that is held against the base."""
        same = self._column == self._base
        return (self._base + 1 if same else self._column) % len(comparison.columns)

    @Key("base", "space", "Measure changes from this model", "make it the base")
    def action_base(self) -> None:
        self._base = self._column
        self.action_column(0)

    @Key("audit", "B", "Blind audit, to correct the difference for the judge's errors", "audit")
    async def action_audit(self) -> None:
        """Audit the session with fewer labels, since the correction needs both."""
        if not (comparison := self._comparison).columns:
            return
        pair = (self._base, self._other(comparison))
        column = comparison.columns[min(pair, key=lambda i: comparison.standings[i].audited)]
        session = next(each for each in self._sessions if each.id == column.session_id)
        audit = await self.app.in_thread(session.audit.open)
        self.app.push_screen(AuditScreen(session, audit))

    def _pairing(self, index: int) -> Round | None:
        row, columns = self._comparison.rows[index], self._comparison.columns
        pair = (self._base, self._other(self._comparison))
        sides = [Side(columns[i].label, run) for i in pair for run in row.cells[i].result_ids[:1]]
        if len(columns) == 1:  # one model: its first two repeats
            runs = row.cells[self._base].result_ids
            sides = [Side(f"Run {number}", run) for number, run in enumerate(runs[:2], 1)]
        if len(sides) < 2:
            return None
        turns = min(len(self.session.verdicts.result(side.result_id).turns) for side in sides)
        sides = shuffled(sides) if self.session.hides_models() else sides
        return Round(row.title, sides, turns - 1, index)

    def _beside(self, index: int, step: int) -> Round | None:
        further = range(index + step, len(self._comparison.rows) if step > 0 else -1, step)
        return next(filter(None, map(self._pairing, further)), None)

    async def action_show(self, view: str) -> None:
        if view == "summary" and (others := self._sessions[1:]):
            self.app.push_screen(ResultsScreen(self.session, others))
        else:
            await super().action_show(view)


def _verdict(difference: Difference) -> list[Piece]:
    said = [(conclusion(difference), "bold"), grounds(difference, "a blind audit (B)")]
    if difference.systems:
        said.append(("The system prompts differ: R shows how, and what moved.", "muted"))
    return [piece for piece in said if piece]
