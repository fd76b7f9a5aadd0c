"""The grading screen's selection, the keys that move it, and the saving of a change to it."""

from collections.abc import Awaitable
from functools import partial

from textual.app import ComposeResult

from rubricate.core.errors import NotSaved, UserError
from rubricate.core.records import Result
from rubricate.grading.graded import Graded
from rubricate.grading.verdicts import Verdict
from rubricate.project.session import Session
from rubricate.render.lines import Line, cropped, length
from rubricate.rubric.search.filters import AnswerFilter, Matches
from rubricate.runs.marks import Change
from rubricate.runs.report import run_title
from rubricate.tui import keys
from rubricate.tui.keys import Key
from rubricate.tui.screens.viewing import ViewingPage
from rubricate.tui.widgets.browser import LAST, Browser, Selection, selection_of

_DOUBTS_BETWEEN_COUNTS = 10
"""Counting the wrong verdicts that are left reads the whole session."""


class BrowsingPage(ViewingPage, shared_keys=[keys.PANE]):
    AUTO_FOCUS = "CriteriaPane"

    def __init__(
        self, session: Session, selection: Selection | None = None, only: Matches | None = None
    ) -> None:
        """With `only`, it opens on those matches, and Escape goes straight back."""
        super().__init__(session)
        self.browser = Browser(session, selection, self._moved)
        self._doubts_seen: set[str] = set()
        self._opened_with = only
        self._is_just_read = not session.busy
        """The first `reload` need not read again what the browser has just read."""

    def body(self) -> ComposeResult:
        yield self.browser

    def on_mount(self) -> None:
        if self._opened_with:
            self.browser.show_only(self._opened_with)

    @property
    def graded(self) -> Graded:
        return self.browser.graded

    @property
    def verdict(self) -> Verdict | None:
        return self.browser.verdict

    def results_in_view(self) -> list[Result]:
        return [self.graded.result]

    def title_row(self, width: int) -> Line:
        result, by_model = self.graded.result, self.browser.tallies
        only = self.browser.tests.filter
        tag = cropped([(f"[{only}] ", "accent bold")], width // 3) if only else []
        letter = self.browser.tests.line_of(result).model if self.browser.hides_models else None
        return tag + run_title(
            self.session.info, result, by_model, self.busy_sign, width - length(tag), letter
        )

    def _moved(self) -> None:
        self.top.redraw()
        self.key_bar.offer(self._fitting_keys())

    def _fitting_keys(self) -> dict[str, bool]:
        """Say whether each key is of use just now, most useful first."""
        verdict, answered = self.verdict, self.browser.turn.answer.usable
        gradable = (
            answered and self.browser.shows_criteria and verdict is not None and not verdict.void
        )
        decided = gradable and verdict is not None and verdict.machine is not None
        unmarked = gradable and not decided and not (verdict and verdict.criterion.scale)
        return {
            "stop": self.graded.result.id in self.session.streams,
            "accept": decided,
            "override": decided,
            "met": unmarked,
            "not-met": unmarked,
            "copy-fix": verdict is not None and verdict.missed,
            "note": answered,
            "add-criterion": answered and verdict is None,
            "next-step": self.browser.answer.has_steps,
            "next-test": self.browser.tests.count > 1,
            "next-model": len(self.browser.tallies) > 1,
            "list": not self.browser.tests.display or not self.browser.shows_criteria,
            "reference": bool(self.browser.turn.turn.reference),
            "fold": self.browser.answer.has_steps,
            "search": True,
            "answer-again": bool(self.session.settings.live_models),
            "follow-up": answered and bool(self.session.settings.live_models),
            "accept-rest": decided,
            "whole-screen": answered,
            "own-score": answered and verdict is None,
            "doubtful": verdict is not None and not verdict.is_on_card,
            "undo": self.can_undo,
        }

    def reload(self) -> None:
        if not self._is_just_read or self.session.busy:
            self.browser.read()
        self._is_just_read = False
        self.browser.go(self.browser.selection)

    def watches(self, result_id: str) -> bool:
        return result_id == self.graded.result.id

    def show_stream(self) -> None:
        self.browser.show_answer()

    # Moving

    def action_move(self, step: int) -> None:
        self.browser.step_in_pane(step)

    def action_page(self, step: int) -> None:
        self.browser.answer.scroll_pages(step)

    @keys.NEXT_TEST
    @keys.PREVIOUS_TEST
    def action_move_test(self, step: int) -> None:
        self.browser.step_test(step)

    @Key("next-model", "right_curly_bracket", "Next model", "model", value=1)
    @Key("previous-model", "left_curly_bracket", "Previous model", value=-1)
    def action_move_model(self, step: int) -> None:
        if not self.browser.step_model(step):
            self.tell("Only one model answered this test.")

    @Key("list", "L", "Go to the list of tests, or back", "list")
    def action_list(self) -> None:
        self.remove_class("-whole")
        self.browser.toggle_list()
        self._moved()

    @Key("reference", "P", "Show or hide the reference answer", "reference")
    def action_reference(self) -> None:
        if not self.browser.turn.turn.reference:
            raise UserError("This turn has no reference answer.")
        self.browser.shows_reference = not self.browser.shows_reference
        self.browser.go(self.browser.selection)

    async def narrow(self, *filters: AnswerFilter) -> None:
        """Show only what matches the first of the filters that anything matches."""
        self.browser.show_only(await self.app.in_thread(self.session.search.find, *filters))

    def action_back(self) -> None:
        first_filter = self._opened_with.filter if self._opened_with else None
        if self.has_class("-whole"):
            self.action_whole_screen()
        elif self.browser.has_class("-listing"):
            self.action_list()
        elif self.browser.tests.filter not in (AnswerFilter(), first_filter):
            self.browser.show_only(None)
        elif not self.browser.criteria.has_focus:
            self.browser.criteria.focus()
        else:
            super().action_back()

    @Key("doubtful", "d", "Go to the most doubtful unreviewed verdict", "doubtful")
    async def action_doubtful(self) -> None:
        seek = partial(self.session.verdicts.most_doubtful, self._doubts_seen)
        found = await self.app.in_thread(seek)
        if found is None and self._doubts_seen:
            self._doubts_seen.clear()
            found = await self.app.in_thread(seek)
        if found is None:
            self.tell("No criterion has a verdict left to review.")
            return
        result_id, claim = found
        self._doubts_seen.add(claim)
        self.browser.go(selection_of(self.session.verdicts.result(result_id), claim))
        if len(self._doubts_seen) % _DOUBTS_BETWEEN_COUNTS == 1:
            count = self.session.audit.when_to_stop
            self.in_background(count, lambda said: self.tell(said) if said else None)

    # Grading

    def gradable(self) -> tuple[Graded, Verdict]:
        if not self.browser.shows_criteria:
            raise NotSaved("The criteria are out of sight, so nothing was marked. Esc shows them.")
        answer = self.browser.turn.answer
        return (self.graded, self.session.verdicts.gradable(self.graded, answer, self.verdict))

    def _stored(self, change: Change | None) -> None:
        self.remember(change, partial(setattr, self.browser, "selection", self.browser.selection))
        self.browser.read()

    async def save(self, change: Awaitable[Change | None], *, move_on: bool = False) -> None:
        """Nothing is drawn as saved until it is on the disk."""
        self._stored(await change)
        if move_on:
            self._move_on()
        else:
            self.browser.go(self.browser.selection)

    def _move_on(self) -> None:
        """A card that follows the criteria is passed over. C goes to it."""
        graded_last = self.graded.shown(self.browser.turn)[-1:]
        if self.browser.turn.card and self.verdict in graded_last:
            self.browser.go_to_row(LAST)
        if not self.browser.step(1):
            self.browser.go(self.browser.selection)
            last = (
                "match" if self.browser.tests.filter else "criterion" if self.verdict else "answer"
            )
            self.tell(f"That was the last {last}. R shows the results.")
