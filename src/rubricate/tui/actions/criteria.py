"""Adding a criterion, changing the selected one, and opening the table of them all."""

from functools import partial

from rubricate.grading.graded import Graded
from rubricate.grading.verdicts import Verdict
from rubricate.project import criteria, verdicts
from rubricate.runs.runner import Runner
from rubricate.tui.screens.criteria import CriteriaScreen
from rubricate.tui.screens.criterion_changes import KEPT, amend_everywhere, ask_for_criterion
from rubricate.tui.screens.dialogs import Option, Picker
from rubricate.tui.screens.grading import GradingScreen
from rubricate.tui.screens.placed_text import PlacedText, PlacedTextDialog, TextPlace
from rubricate.tui.session_page import SessionPage


def add(screen: GradingScreen) -> None:
    ask_for_criterion(screen, screen.graded.result)


async def table(page: SessionPage) -> None:
    listed = await page.app.in_thread(criteria.rates, page.workspace, page.session)
    page.app.push_screen(CriteriaScreen(page.runner, listed))


def _amendable(screen: GradingScreen) -> tuple[Runner, Graded, Verdict]:
    verdicts.criterion_ref(verdict := screen.verdict)
    assert verdict
    return screen.runner, screen.graded, verdict


async def _reach(screen: GradingScreen, text: str) -> list[TextPlace[bool]]:
    """Here, and everywhere if other tests share the criterion. A place's value says which."""
    runner, graded, verdict = _amendable(screen)
    shared = await screen.app.in_thread(criteria.is_shared, runner.workspace, graded, verdict)
    here = TextPlace(False, "Only on this test", text)
    return [here, TextPlace(True, "On every test that has it", text)] if shared else [here]


async def void(screen: GradingScreen) -> None:
    runner, _, verdict = selected = _amendable(screen)
    if verdict.void:
        await _restore(screen)
        return

    async def store(given: PlacedText[bool]) -> None:
        if given.place:
            work = partial(criteria.void_everywhere, runner, verdict.criterion.id, given.text)
            await amend_everywhere(screen, "Voided", work)
        else:
            await screen.save(verdicts.void(*selected, given.text))

    places = await _reach(screen, "")
    screen.ask(
        PlacedTextDialog("Void for every model. Why?", verdict.criterion.text, places), store
    )


async def _restore(screen: GradingScreen) -> None:
    runner, _, verdict = selected = _amendable(screen)
    here, *everywhere = await _reach(screen, "")

    async def store(label: str) -> None:
        if label == here.label:
            await screen.save(verdicts.restore(*selected))
        else:
            work = partial(criteria.restore_everywhere, runner, verdict.criterion.id)
            await amend_everywhere(screen, "Restored", work)

    if everywhere:
        options = [Option(place.label, place.label) for place in (here, *everywhere)]
        screen.ask(Picker("Restore the criterion", options, verdict.criterion.text), store)
    else:
        await store(here.label)


async def reword(screen: GradingScreen) -> None:
    runner, _, verdict = selected = _amendable(screen)

    async def store(given: PlacedText[bool]) -> None:
        if not given.place:
            await screen.save(verdicts.reword(*selected, given.text))
        elif given.text not in ("", verdict.criterion.text):
            work = partial(criteria.reword_everywhere, runner, verdict.criterion.id, given.text)
            await amend_everywhere(screen, "Reworded", work)

    places = await _reach(screen, verdict.criterion.text)
    places = places[:1] if verdict.void else places
    screen.ask(PlacedTextDialog("Reword the criterion", f"For every model. {KEPT}", places), store)
