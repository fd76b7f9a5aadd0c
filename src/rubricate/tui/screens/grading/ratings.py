"""The keys that ask for a scorecard, give a rating, and save rated rows."""

import asyncio
from pathlib import Path

from rubricate.core.ids import short
from rubricate.core.suite import Criterion
from rubricate.project.scorecards import require_answer
from rubricate.rubric.scorecards.jobs import require_scorable
from rubricate.tui.keys import Key
from rubricate.tui.screens.dialogs import TextDialog
from rubricate.tui.screens.export import ask_for_path
from rubricate.tui.screens.grading.browsing import BrowsingPage
from rubricate.tui.screens.pickers import choose_model
from rubricate.tui.screens.rating import RatingPage
from rubricate.tui.widgets.browser import Selection


class RatingKeys(BrowsingPage, RatingPage):
    @Key("scorecard", "C", "Go to the 1–10 scorecard, and ask the judges that have given none")
    def action_scorecard(self) -> None:
        self.begin(self._score)

    async def _score(self) -> None:
        graded, settings = self.graded, self.session.settings
        turn = require_answer(graded)
        self.browser.go(Selection(graded.result.id, turn.answer.turn, len(graded.shown(turn))))
        names = settings.scorers or settings.judges
        if turn.card and turn.card.cards and set(names) <= set(turn.card.cards):
            return
        require_scorable(self.session.info)
        if not names:
            if not (picked := await choose_model(self.app, judge=True)):
                return
            names = (picked,)
        self.session.scorecards.score_answer(graded, names)
        self.tell("Scoring. The card will follow the criteria.")

    def criterion_asked(self) -> Criterion:
        return self.gradable()[1].criterion

    async def give_rating(self, rating: int) -> None:
        graded, verdict = self.gradable()
        mark = self.session.verdicts.mark(graded, verdict, rating)
        await self.save(mark, move_on=not verdict.is_on_card)

    @Key("export-rows", "", "Save the conversations in view, with their scorecards")
    def action_export_rows(self) -> None:
        matches, session = self.browser.tests.matches, self.session
        ids = [each for found in matches.results.values() for each in found] if matches else None

        async def write(path: Path) -> None:
            await self.app.saving(asyncio.to_thread(session.scorecards.export_rows, path, ids))
            self.tell(f"Saved to {path}")

        suffix = ".json" if (session.settings.path or "").endswith(".json") else ".jsonl"
        explanation = "A name that ends in .json gets a JSON list, and any other JSON Lines."
        dialog = TextDialog(
            "Save the rows in view", explanation, f"scored-{short(session.id)}{suffix}"
        )
        ask_for_path(self, dialog, write)
