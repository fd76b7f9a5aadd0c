"""The key that writes a note on a criterion, a step or an answer."""

from collections.abc import Awaitable, Callable
from functools import partial

from rubricate.core.records import Answer
from rubricate.runs.marks import Change
from rubricate.tui.keys import Key
from rubricate.tui.screens.grading.browsing import BrowsingPage
from rubricate.tui.screens.placed_text import PlacedTextDialog, TextPlace

Write = Callable[[str], Awaitable[Change]]


class NoteKeys(BrowsingPage):
    @Key("note", "n", "Write a note on the criterion, step or answer", "note")
    def action_note(self) -> None:
        browser, session, graded = self.browser, self.session, self.graded

        def on_answer(answer: Answer, label: str, step: int | None = None) -> TextPlace[Write]:
            store = partial(session.notes.write, graded, answer, step=step)
            return TextPlace(store, label, session.notes.own(graded, answer, step))

        answer = browser.turn_in_hand.answer
        which = f" of turn {answer.turn + 1}" if len(graded.turns) > 1 else ""
        places = [on_answer(answer, f"On the whole answer{which}")]
        verdict = self.verdict
        if verdict and verdict.answer.usable and not verdict.void and browser.shows_criteria:
            mine = verdict.said_by(self.project.grader)
            on_criterion: TextPlace[Write] = TextPlace(
                partial(self.session.verdicts.note, *self.gradable()),
                f"On the criterion: {verdict.criterion.text}",
                (mine and mine.reason) or "",
            )
            places.insert(len(places) if browser.answer.has_focus else 0, on_criterion)
        if marked := browser.answer.current_step:
            turn = f"{marked.turn + 1}." if len(graded.turns) > 1 else ""
            label = f"On step {turn}{marked.step + 1}"
            # A criterion's evidence marks a step too, and then it is the criterion that was chosen.
            quoted = (
                {(verdict.answer.turn, e.step) for e in verdict.excerpts()} if verdict else set()
            )
            chosen = browser.answer.has_focus or marked not in quoted
            on_step = on_answer(graded.turns[marked.turn].answer, label, marked.step)
            places.insert(0 if chosen else len(places), on_step)
        dialog = PlacedTextDialog("Note", "" if len(places) > 1 else places[0].label, places)
        self.ask(dialog, lambda given: self.save(given.place(given.text)))
