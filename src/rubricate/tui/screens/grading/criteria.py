"""The keys that add a criterion, or change the selected one."""

from functools import partial

from rubricate.grading.graded import Graded
from rubricate.grading.verdicts import Verdict
from rubricate.runs.marks import criterion_ref
from rubricate.tui.keys import Key
from rubricate.tui.screens.criterion_changes import KEPT, amend_everywhere, ask_for_criterion
from rubricate.tui.screens.dialogs import Option, Picker
from rubricate.tui.screens.grading.browsing import BrowsingPage
from rubricate.tui.screens.placed_text import PlacedText, PlacedTextDialog, TextPlace


class CriterionKeys(BrowsingPage):
    @Key("add-criterion", "G", "Add a criterion, and judge it", "add a criterion")
    def action_add_criterion(self) -> None:
        ask_for_criterion(self, self.graded.result)

    def _amendable(self) -> tuple[Graded, Verdict]:
        criterion_ref(verdict := self.verdict)
        assert verdict
        return self.graded, verdict

    async def _reach(self, text: str) -> list[TextPlace[bool]]:
        """Offer this test, and every test if others share it. A place's value says which."""
        graded, verdict = self._amendable()
        shared = await self.app.in_thread(self.session.criteria.is_shared, graded, verdict)
        here = TextPlace(False, "Only on this test", text)
        return [here, TextPlace(True, "On every test that has it", text)] if shared else [here]

    @Key("void", "delete", "Void the criterion for every model, or restore it")
    async def action_void(self) -> None:
        _, verdict = selected = self._amendable()
        if verdict.void:
            await self._restore()
            return

        async def store(given: PlacedText[bool]) -> None:
            if given.place:
                work = partial(
                    self.session.criteria.amend, verdict.criterion.id, void=True, note=given.text
                )
                await amend_everywhere(self, "Voided", work)
            else:
                await self.save(self.session.verdicts.void(*selected, given.text))

        places = await self._reach("")
        self.ask(
            PlacedTextDialog("Void for every model. Why?", verdict.criterion.text, places), store
        )

    async def _restore(self) -> None:
        _, verdict = selected = self._amendable()
        here, *everywhere = await self._reach("")

        async def store(label: str) -> None:
            if label == here.label:
                await self.save(self.session.verdicts.restore(*selected))
            else:
                work = partial(self.session.criteria.amend, verdict.criterion.id, void=False)
                await amend_everywhere(self, "Restored", work)

        if everywhere:
            options = [Option(place.label, place.label) for place in (here, *everywhere)]
            self.ask(Picker("Restore the criterion", options, verdict.criterion.text), store)
        else:
            await store(here.label)

    @Key("reword", "e", "Reword the criterion, and judge it again")
    async def action_reword(self) -> None:
        _, verdict = selected = self._amendable()

        async def store(given: PlacedText[bool]) -> None:
            if not given.place:
                await self.save(self.session.verdicts.reword(*selected, given.text))
            elif given.text not in ("", verdict.criterion.text):
                work = partial(self.session.criteria.reword, verdict.criterion.id, given.text)
                await amend_everywhere(self, "Reworded", work)

        places = await self._reach(verdict.criterion.text)
        places = places[:1] if verdict.void else places
        self.ask(
            PlacedTextDialog("Reword the criterion", f"For every model. {KEPT}", places), store
        )
