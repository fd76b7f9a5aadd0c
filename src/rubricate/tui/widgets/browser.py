"""The grading screen's three panes, and moving through them. It stores nothing."""

from collections.abc import Callable
from dataclasses import replace

from textual.containers import Horizontal, Vertical

from rubricate.core.claims import Claim, CriterionClaim
from rubricate.core.readonly import readonly
from rubricate.core.records import Answer, Status
from rubricate.core.text import counted
from rubricate.grading.graded import Graded, GradedTurn
from rubricate.grading.verdicts import Verdict
from rubricate.project.session import Session
from rubricate.project.verdicts import missed_by_all
from rubricate.render.sections import MARKDOWN, Section
from rubricate.rubric.search.filters import Matches
from rubricate.runs.criteria_lines import RowOptions
from rubricate.runs.hiding import anonymous, anonymous_answer
from rubricate.tui.widgets.answer_pane import AnswerPane
from rubricate.tui.widgets.criteria_pane import CriteriaPane, is_on_whole
from rubricate.tui.widgets.rows import Rows
from rubricate.tui.widgets.test_list import TestList, short_id
from rubricate.tui.widgets.text_view import TextView

LAST = -1
_FEW_CRITERIA = 2
"""So few fit in a narrow pane, which leaves more room for a conversation."""


@readonly
class Selection:
    result_id: str
    turn: int = 0
    row: int = 0
    claim: Claim[bool] | None = None
    """What is selected, wherever its row goes. `row` chooses only where there is no such claim."""


def selection_of(graded: Graded, claim: str) -> Selection:
    """Find where a criterion is, by its claim id."""
    for turn in graded.turns:
        for row, verdict in enumerate(turn.criteria):
            if verdict.id == claim:
                return Selection(graded.result.id, turn.answer.turn, row, verdict.claim)
    return Selection(graded.result.id)


class Browser(Horizontal):
    """The tests, one conversation, and its criteria."""

    def __init__(
        self, session: Session, selection: Selection | None, on_move: Callable[[], None]
    ) -> None:
        self.tests, self.answer, self.criteria = TestList(session), AnswerPane(), CriteriaPane()
        self.reference = TextView(id="reference")
        self.beside = Vertical(self.criteria, self.reference, id="beside")
        super().__init__(self.tests, self.answer, self.beside)
        self.shows_reference = False
        self.sought = ""
        self._reference: str | None = None
        self._session, self._project, self._on_move = session, session.project, on_move
        self.selection = selection or Selection(self.tests.first().result_id)
        self._searched_at: Selection | None = None
        self.read()
        self.selection = selection or self._opening()

    @property
    def turn(self) -> GradedTurn:
        return self.graded.turns[self.selection.turn]

    @property
    def turn_in_hand(self) -> GradedTurn:
        """Give the turn of the marked step, or else of the selected criterion."""
        marked = self.answer.current_turn
        return self.turn if marked is None else self.graded.turns[marked]

    @property
    def rows(self) -> list[Verdict]:
        return self._rows_of(self.turn)

    def _rows_of(self, turn: GradedTurn) -> list[Verdict]:
        """The selected claim keeps its row, even once late judges have outvoted it."""
        at = self.selection
        is_selected = (self.graded.result.id, turn.answer.turn) == (at.result_id, at.turn)
        claim = at.claim if is_selected else None
        matter = self.graded.overall_that_matter(turn)
        overall = (v for v in turn.overall if v in matter or v.claim == claim)
        return [*turn.criteria, *overall, *turn.ratings]

    @property
    def verdict(self) -> Verdict | None:
        return next((v for v in self.rows if v.claim == self.selection.claim), None)

    def read(self) -> None:
        """Read again what is in view. `go` then draws it."""
        self.graded: Graded = self._session.verdicts.result(self.selection.result_id)
        self.tallies = self._session.tallies()
        self.hides_models = self._session.hides_models()
        self._peers: list[Graded] | None = None
        self.tests.reload()

    def _load(self, result_id: str) -> None:
        if result_id != self.graded.result.id:
            self.graded, self._peers = self._session.verdicts.result(result_id), None

    def _all_rows(self) -> list[Verdict]:
        return [verdict for turn in self.graded.turns for verdict in self._rows_of(turn)]

    def _at(self, verdict: Verdict) -> Selection:
        return Selection(self.graded.result.id, verdict.answer.turn, 0, verdict.claim)

    def _edge(self, step: int) -> Selection:
        """Give the first or the last row. With no rows, the last turn stands for them all."""
        if rows := self._all_rows():
            return self._at(rows[0 if step > 0 else -1])
        return Selection(self.graded.result.id, len(self.graded.turns) - 1)

    def _opening(self) -> Selection:
        """A conversation opens at its first miss, and a lone answer at its first criterion."""
        missed = next((verdict for verdict in self.graded.verdicts() if verdict.missed), None)
        return self._at(missed) if missed and len(self.graded.turns) > 1 else self._edge(1)

    def go(self, selection: Selection) -> None:
        self._load(selection.result_id)
        result, turn = self.graded.result, self.graded.turns[selection.turn]
        self.selection = selection
        claims = [verdict.claim for verdict in self.rows]
        if selection.claim in claims:
            row = claims.index(selection.claim)
        else:
            last = max(0, len(claims) - 1)
            row = last if selection.row == LAST else min(selection.row, last)
        self.selection = Selection(
            result.id, turn.answer.turn, row, claims[row] if claims else None
        )
        self.tests.show_at(result)
        judging = result.id in self._session.judging
        options = RowOptions(self._project.grader, judging, self._missed_by_all())
        rows = self._all_rows()
        self.criteria.show_rows(self.graded, turn, rows, self.verdict, options)
        most = _FEW_CRITERIA if len(self.graded.turns) > 1 else 0
        self.beside.set_class(len(rows) <= most and not self.shows_reference, "-slim")
        self.show_answer()
        self._show_reference()
        self._on_move()

    def go_to_row(self, row: int) -> None:
        """The rows are counted as they are drawn."""
        self.go(replace(self.selection, claim=rows[row].claim if (rows := self.rows) else None))

    def _enter(self, result_id: str, step: int | None = None) -> None:
        """Open a result, or with `step` walk into it from one end. A filter's match wins."""
        self._load(result_id)
        if stops := self._stops(self.graded):
            self.go(stops[-1 if step == -1 else 0])
        else:
            self.go(self._edge(step) if step else self._opening())
        if self.tests.filter.answer:
            self.find(self.tests.filter.answer)

    def _stops(self, graded: Graded) -> list[Selection]:
        """List where the claims that the filter matched are in a result."""
        ids = self.tests.matches.claims.get(graded.result.id, ()) if self.tests.matches else ()
        return [
            Selection(graded.result.id, turn.answer.turn, row, verdict.claim)
            for turn in graded.turns
            for row, verdict in enumerate((*graded.shown(turn), *turn.ratings))
            if verdict.id in ids
        ]

    def _show_reference(self) -> None:
        text = self.turn.turn.reference if self.shows_reference else None
        if text == self._reference:
            return
        self._reference = text
        if self.reference.has_focus and not text:
            self.criteria.focus()
        self.reference.display = bool(text)
        self.reference.show([Section(text or "", syntax=MARKDOWN)])
        self.reference.set_titles("Reference")

    def toggle_list(self) -> None:
        """Go to the test list, or back. On a narrow screen it takes the criteria's place."""
        listing = not (self.tests.has_focus or self.has_class("-listing"))
        self.set_class(listing, "-listing")
        self.screen.set_focus(self.tests if listing else self.criteria)

    @property
    def shows_criteria(self) -> bool:
        return self.criteria.display and self.beside.display

    def show_answer(self) -> None:
        result, answer = self.graded.result, self.turn.answer
        stream = self._session.streams.get(result.id)
        if stream and stream.revising:
            stream = None
        last = self._last_to_show()
        if self.hides_models:
            result, stream = anonymous(result), stream and stream.anonymous()
            answer, last = (anonymous_answer(each, result.model) for each in (answer, last))
        notes = [f"test {self.tests.cursor + 1:,}/{self.tests.count:,}"]
        if (turns := len(self.graded.turns)) > 1:
            notes.append(counted(turns, "turn"))
        if (attempts := sum(a.turn == answer.turn and a.usable for a in result.answers)) > 1:
            notes.append(f"{attempts} attempts")
        if self.turn.turn.reference:
            notes.append("has a reference")
        self.answer.take_notes(self.graded)
        if stream:
            self.answer.show_stream(result, stream, go_there=stream.turn <= answer.turn)
            notes.append("◐ streaming")
        else:
            waiting = (
                "Waiting its turn…" if self._session.busy else "Not answered yet. ctrl+r resumes."
            )
            self.answer.show_answer(result, last, waiting)
            if speed := answer.usage.tokens_per_second:
                notes.append(f"{speed:,.0f} tok/s")
        if self._searched_at != self.selection and not (stream and stream.turn <= answer.turn):
            self._searched_at = None
            self._show_evidence()
        named = f"{short_id(result.test.id)} · " if turns > 1 and result.test.name else ""
        self.answer.set_titles(named + result.test.title, " · ".join(notes))

    def _last_to_show(self) -> Answer:
        """Turns that have not been asked yet are left off the page, unless one is selected."""
        later = (turn.answer for turn in reversed(self.graded.turns[self.selection.turn :]))
        return next((a for a in later if a.status is not Status.PENDING), self.turn.answer)

    def _show_evidence(self) -> None:
        """With no quote to show, go to the turn that the verdict is about, if it is about one."""
        verdict = self.verdict
        if self.answer.light_evidence(verdict) or verdict is None:
            return
        if verdict.evidence_turn != verdict.answer.turn or not is_on_whole(verdict):
            self.answer.go_to_turn(verdict.evidence_turn)

    def _missed_by_all(self) -> frozenset[Claim[bool]]:
        lines = self.tests.pages[self.graded.result.position]
        if len(lines) < 2 or not any(verdict.missed for verdict in self.turn.criteria):
            return frozenset()
        if self._peers is None:
            self._peers = [self._session.verdicts.result(line.result_id) for line in lines]
        return missed_by_all(self._peers, self.selection.turn)

    def step(self, step: int) -> bool:
        """Go to the next or previous criterion that the filter matched. False at either end."""
        at = self.selection
        claims = [verdict.claim for verdict in self.rows]
        row = claims.index(at.claim) if at.claim in claims else at.row
        stops = self._stops(self.graded)[::step]
        here = (at.turn * step, row * step)
        if ahead := [stop for stop in stops if (stop.turn * step, stop.row * step) > here]:
            self.go(ahead[0])
        elif not stops and 0 <= row + step < len(claims):
            self.go_to_row(row + step)
        elif not stops and (beyond := self._rows_beyond(step)):
            self.go(self._at(beyond[0]))
        elif line := self.tests.neighbour(self.graded.result.position, step):
            self._enter(line.result_id, step)
        else:
            return False
        return True

    def _rows_beyond(self, step: int) -> list[Verdict]:
        """Give the rows of the later or the earlier turns, nearest first."""
        rows = self._all_rows()[::step]
        return [row for row in rows if (row.answer.turn - self.selection.turn) * step > 0]

    def step_in_pane(self, step: int) -> None:
        if self.answer.has_focus:
            self.answer.scroll_lines(step)
        elif self.reference.has_focus:
            self.reference.scroll_lines(step)
        elif self.tests.has_focus:
            self.step_test(step)
        else:
            self.step(step)

    def step_test(self, step: int) -> None:
        if line := self.tests.neighbour(self.graded.result.position, step):
            self._enter(line.result_id)

    def step_model(self, step: int) -> bool:
        """Give False where only one model answered this test."""
        ids = [line.result_id for line in self.tests.pages[self.graded.result.position]]
        index = (ids.index(self.selection.result_id) + step) % len(ids)
        at = self.selection
        criterion = at.claim if isinstance(at.claim, CriterionClaim) else None
        self.go(Selection(ids[index], at.turn, at.row, criterion))
        return len(ids) > 1

    def find(self, text: str) -> int:
        """Light the matches in the answer, in place of the evidence, and count them."""
        self._searched_at = self.selection
        return self.answer.find(text) if text else 0

    def show_only(self, matches: Matches | None) -> None:
        """Filter the tests, and go to the first match unless this result is one."""
        self.tests.show_only(matches)
        result = self.graded.result
        if matches is None:
            self.go(self.selection)
        elif result.id in matches.results.get(result.position, ()) and not matches.filter.order:
            self._enter(result.id)
        else:
            self._enter(self.tests.first().result_id)

    def on_rows_clicked(self, event: Rows.Clicked) -> None:
        if event.rows is self.tests:
            self._enter(self.tests.line_at(self.tests.positions[event.index]).result_id)
        elif event.index < len(rows := self._all_rows()):
            self.go(self._at(rows[event.index]))
        self.remove_class("-listing")
        self.criteria.focus()

    def on_resize(self) -> None:
        self.call_after_refresh(lambda: self.go(self.selection))
