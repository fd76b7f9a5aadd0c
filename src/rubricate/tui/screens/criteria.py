"""Every criterion with its pass rate, worst first, and the way to the answers that miss it."""

from collections.abc import Sequence
from functools import partial

from rubricate.core.errors import UserError
from rubricate.core.sessions import Tally
from rubricate.core.suite import Criterion
from rubricate.core.text import counted
from rubricate.grading.finding import Finding
from rubricate.grading.rates import CriterionRates
from rubricate.project.session import Session
from rubricate.render.lines import Line
from rubricate.rubric import table_lines
from rubricate.rubric.report import unanswered
from rubricate.rubric.search.filters import AnswerFilter, State
from rubricate.tui import keys
from rubricate.tui.keys import Key
from rubricate.tui.page import ListPage
from rubricate.tui.screens.audit import AuditScreen
from rubricate.tui.screens.criterion_changes import KEPT, amend_everywhere, ask_for_criterion, judge
from rubricate.tui.screens.dialogs import TextDialog
from rubricate.tui.screens.findings import FindingsScreen
from rubricate.tui.screens.grading import GradingScreen
from rubricate.tui.session_page import SessionPage
from rubricate.tui.widgets.base import Painted
from rubricate.tui.widgets.browser import selection_of
from rubricate.tui.widgets.rows import RowsWithFooter, pointer

_EMPTY = (
    "No failure has a name yet. Press G and say what a good answer does: every answer is then "
    "judged on it. Or write notes under Answers, and press N to make criteria of them."
)
_ON_A_CRITERION = (
    "open",
    "copy-fix",
    "findings",
    "add-criterion",
    "audit",
    "reword",
    "void",
    "resume",
)


class CriteriaTable(RowsWithFooter):
    def __init__(self) -> None:
        super().__init__()
        self._listed: Sequence[CriterionRates] = ()
        self._labels: dict[str, str] = {}
        self._awaited: str | None = None
        self._audited = False
        self.when_empty = _EMPTY

    @property
    def selected(self) -> CriterionRates | None:
        return self._listed[self.cursor] if self._listed else None

    def rows_to(self, wording: str) -> int | None:
        """Give how far below the cursor a criterion is, if it is listed."""
        rows = (row for row, criterion in enumerate(self._listed) if criterion.text == wording)
        return next((row - self.cursor for row in rows), None)

    def follow(self, criterion: Criterion) -> None:
        """Go to a criterion that the person has just worded, once it is listed."""
        self._awaited = criterion.id

    def show_rates(self, listed: Sequence[CriterionRates], labels: dict[str, str]) -> None:
        """The cursor stays on its criterion as the order changes."""
        ids = [criterion.id for criterion in listed]
        wanted = self.selected.id if self.selected else None
        if self._awaited in ids:
            wanted, self._awaited = self._awaited, None
        self._listed, self._labels = listed, labels
        self._audited = any(criterion.corrected for criterion in listed)
        self.show(len(listed), self._draw_row, ids.index(wanted) if wanted in ids else None)

    def _draw_row(self, index: int, width: int, selected: bool) -> list[Line]:
        return [
            table_lines.row(
                self._listed[index], self._labels, pointer(selected), width, self._audited
            )
        ]

    def footer(self, width: int, height: int) -> list[Line]:
        if not self.selected:
            return []
        lines = table_lines.detail(self.selected, self._labels, width)
        return [[("─" * width, "muted")], *lines][: height // 2]

    def paint(self, width: int, height: int) -> list[Painted]:
        if not self._listed:
            return super().paint(width, height)
        rows = super().paint(width, height - 1)
        self._owners.insert(0, self.cursor)  # a click on the header goes nowhere new
        return [(table_lines.header(self._labels, width, self._audited), ""), *rows]


class CriteriaScreen(SessionPage, ListPage, shared_keys=[keys.UNDO, keys.EXPORT]):
    VIEW = "criteria"
    rows: CriteriaTable

    def __init__(self, session: Session, listed: Sequence[CriterionRates]) -> None:
        super().__init__(session)
        self.rows = CriteriaTable()
        self._first = listed

    def on_mount(self) -> None:
        self._show(self._first)

    def title_row(self, width: int) -> Line:
        return self.title_beside(counted(self.rows.count, "criterion", "criteria"), width)

    def reload(self) -> None:
        self.in_background(self.session.criteria.rates, self._show)

    def _show(self, listed: Sequence[CriterionRates]) -> None:
        labels = self.session.model_labels()
        total = Tally.total(self.session.tallies().values())
        self.rows.show_rates(listed, labels)
        self.rows.set_titles("Worst first", unanswered(total))
        self.top.redraw()
        fitting = dict.fromkeys(_ON_A_CRITERION, bool(listed))
        self.key_bar.offer(fitting | {"add-criterion": True, "undo": self.can_undo})

    @property
    def _criterion(self) -> CriterionRates:
        if self.rows.selected is None:
            raise UserError(_EMPTY)
        return self.rows.selected

    @Key("open", "enter", "Show the answers that miss it", "show the misses")
    async def action_open(self) -> None:
        criterion = self._criterion
        state = State.MISSED if criterion.counts.missed else None
        only = AnswerFilter(state=state, criterion=criterion.id)
        matches = await self.app.in_thread(self.session.search.find, only)
        self.app.push_screen(GradingScreen(self.session, only=matches))
        if state is None:
            self.app.tell("No answer misses it, so these are all that it applies to.")

    @Key("findings", "f", "Show its fix prompt, to edit or verify", "show fix")
    async def action_findings(self) -> None:
        if not (self.rows.selected and self.rows.selected.counts.missed):
            await self.action_show("findings")
            return
        found = await self.app.in_thread(self._first_miss, self._criterion.id)
        self.app.push_screen(FindingsScreen(self.session, *found))

    @Key("copy-fix", "y", "Copy this finding's fix prompt", "copy fix")
    async def action_copy_fix(self) -> None:
        miss, _ = await self.app.in_thread(self._first_miss, self._criterion.id)
        failure = await self.app.in_thread(self.session.findings.whole_failure, miss)
        prompt = await self.app.in_thread(self.session.findings.prompt, failure)
        await self.app.copy(prompt, "Fix prompt")

    def _first_miss(self, criterion_id: str) -> tuple[Finding, int]:
        """Give a criterion's first miss, and the position of its test."""
        missed = self.session.criteria.first_miss(criterion_id)
        graded = self.session.verdicts.result(missed.result_id)
        at = selection_of(graded, missed.claim_id)
        found = self.session.findings.of_turn(graded, at.turn)
        return next(finding for row, finding in found if row == at.row), missed.position

    @Key("add-criterion", "G", "Add a criterion to every test", "add a criterion")
    def action_add_criterion(self) -> None:
        ask_for_criterion(self, on_added=self.rows.follow)

    @Key("reword", "e", "Reword it on every test, and judge it again", "reword")
    def action_reword(self) -> None:
        criterion = self._criterion

        async def reword(text: str) -> None:
            if text not in ("", criterion.text):
                self.rows.follow(Criterion(text))
                work = partial(self.session.criteria.reword, criterion.id, text)
                await amend_everywhere(self, "Reworded", work)

        self.ask(TextDialog("Reword it on every test", KEPT, criterion.text), reword)

    @Key("void", "delete", "Void it on every test", "void")
    def action_void(self) -> None:
        criterion = self._criterion

        async def void(why: str) -> None:
            work = partial(self.session.criteria.amend, criterion.id, void=True, note=why)
            await amend_everywhere(self, "Voided", work)

        self.ask(TextDialog("Void it on every test. Why?", criterion.text), void)

    @Key("audit", "B", "Blind audit of this criterion, for its true rate", "audit")
    async def action_audit(self) -> None:
        audit = await self.app.in_thread(self.session.audit.open, criterion=self._criterion.id)
        self.app.push_screen(AuditScreen(self.session, audit))

    @Key("resume", "ctrl+r", "Judge what is undecided, choosing a judge if there is none", "judge")
    async def action_judge_undecided(self) -> None:
        self.session.require_idle()
        await judge(self, "")
