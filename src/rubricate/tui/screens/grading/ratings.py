"""The keys that ask for a scorecard, give a rating, and save rated rows."""

import asyncio
from pathlib import Path

from rubricate.core.ids import short
from rubricate.project.scorecards import require_answer
from rubricate.rubric.scorecards.jobs import require_scorable
from rubricate.tui.keys import Key
from rubricate.tui.screens.dialogs import TextDialog
from rubricate.tui.screens.export import ask_for_path
from rubricate.tui.screens.grading.browsing import BrowsingPage
from rubricate.tui.screens.pickers import choose_model, fetch
from rubricate.tui.widgets.browser import Selection


class RatingKeys(BrowsingPage, heading="Rate"):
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
            picked = await choose_model(self.app, None, judge=True)
            if not (picked and (picked := await fetch(self.app, picked))):
                return
            names = (picked,)
        self.session.scorecards.score_answer(graded, names)
        self.tell("Scoring. The card will follow the criteria.")

    @Key("score-1", "1", "Rate it 1", value=1)
    @Key("score-2", "2", "Rate it 2", value=2)
    @Key("score-3", "3", "Rate it 3", value=3)
    @Key("score-4", "4", "Rate it 4", value=4)
    @Key("score-5", "5", "Rate it 5", value=5)
    @Key("score-6", "6", "Rate it 6", value=6)
    @Key("score-7", "7", "Rate it 7", value=7)
    @Key("score-8", "8", "Rate it 8", value=8)
    @Key("score-9", "9", "Rate it 9", value=9)
    @Key("score-10", "0", "Rate it 10", value=10)
    async def action_rate(self, point: int) -> None:
        await self.save(self.session.verdicts.mark(*self.gradable(), point))

    @Key("export-rows", "D", "Save the conversations in view, with their scorecards")
    def action_export_rows(self) -> None:
        matches, session = self.browser.tests.matches, self.session
        ids = [each for found in matches.results.values() for each in found] if matches else None

        async def write(path: Path) -> None:
            await asyncio.to_thread(session.scorecards.export_rows, path, ids)
            self.tell(f"Saved to {path}")

        suffix = ".json" if (session.settings.path or "").endswith(".json") else ".jsonl"
        explanation = "A name that ends in .json gets a JSON list, and any other JSON Lines."
        dialog = TextDialog(
            "Save the rows in view", explanation, f"scored-{short(session.id)}{suffix}"
        )
        ask_for_path(self, dialog, write)
