"""The questions that add, reword or void a criterion, from whichever screen they are asked."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial

from rubricate.core.errors import UserError
from rubricate.core.readonly import readonly
from rubricate.core.records import Result
from rubricate.core.suite import Criterion, Per
from rubricate.core.text import counted
from rubricate.project.session import Progress, Session
from rubricate.rubric.adding import EVERY_TEST, Reach, require_criteria, typed_criterion
from rubricate.rubric.changes import AmendedEverywhere
from rubricate.runs.workspace import Workspace
from rubricate.tui.screens.pickers import choose_model
from rubricate.tui.screens.placed_text import PlacedText, PlacedTextDialog, TextPlace
from rubricate.tui.screens.progress import with_progress
from rubricate.tui.session_page import SessionPage

KEPT = "The old wording's verdicts are kept, and no longer count."


def ask_for_criterion(
    page: SessionPage,
    in_view: Result | None = None,
    on_added: Callable[[Criterion], None] | None = None,
) -> None:
    """With a result in view, its test and its category are offered besides the session."""
    session = page.session
    require_criteria(session.info)

    async def add(given: PlacedText[Reach]) -> None:
        reach = given.place
        per = Per.TURN if reach.each_turn else Per.CONVERSATION
        criterion = typed_criterion(given.text, given.weight, per, given.when)

        async def added(is_new: bool) -> None:
            if on_added:
                on_added(criterion)
            tests = counted(session.criteria.count_tests(reach), "test")
            said = f"Added to {tests}." if is_new else "That criterion is there already."
            await judge(page, said, criterion, reach)

        work = partial(session.criteria.add, criterion, reach, chose_per=reach.each_turn)
        await with_progress(page, "Adding the criterion", work, added)

    explanation = "Say what a good answer does. The stored answers are judged on it."
    if offered := session.criteria.recorded_wording():
        explanation = (
            "The sample has model-written verdicts for this wording only. "
            "You can clear it with ctrl+u, and grade your own by hand."
        )
    places = [replace(place, text=offered) for place in _reaches(page, in_view)]
    page.ask(PlacedTextDialog("Add a criterion", explanation, places, weighted=True), add)


def _reaches(page: SessionPage, in_view: Result | None) -> Sequence[TextPlace[Reach]]:
    def place(reach: Reach, name: str) -> TextPlace[Reach]:
        tests = counted(page.session.criteria.count_tests(reach), "test")
        return TextPlace(reach, f"{name} ({tests})")

    places = [place(EVERY_TEST, "The whole session")]
    if in_view and (category := in_view.test.category):
        places.append(place(Reach(category=category), f"The category {category}"))
    if in_view:
        places.append(TextPlace(Reach(position=in_view.position), "Only this test"))
    if any(tally.turns > tally.tests for tally in page.session.tallies().values()):
        places.insert(
            1, TextPlace(Reach(each_turn=True), "The whole session, judging each turn apart")
        )
    return places


async def judge(
    page: SessionPage, said: str, criterion: Criterion | None = None, reach: Reach = EVERY_TEST
) -> None:
    """Judge what the stored answers lack, once the session has a judge. `said` is told first."""

    async def start(judges: Sequence[str]) -> None:
        await page.session.criteria.judge_stored(reach, judges)
        page.reload()
        page.tell(f"{said} {_who_judges(page.session, criterion)}".strip())

    async def choose() -> None:
        name = await choose_model(page.app, judge=True)
        await start([name] if name else [])

    if page.session.criteria.can_judge(criterion) or page.session.settings.sample:
        await start([])
    else:
        page.begin(choose)


def _who_judges(session: Session, criterion: Criterion | None) -> str:
    if criterion and criterion.text == session.criteria.recorded_wording():
        return "Replaying the sample's verdicts on it."
    if session.criteria.can_judge(criterion):
        return "Judging the answers."
    if session.settings.sample:
        return "The sample has no recorded verdicts on other wordings, so you grade it."
    return "With no judge, you grade it."


async def amend_everywhere(
    page: SessionPage, done: str, work: Callable[[Progress], Awaitable[AmendedEverywhere]]
) -> None:
    """`done` is the word for it afterwards, such as "Voided"."""

    def amended(change: AmendedEverywhere) -> None:
        page.remember(_Undoable(page, change), lambda: None)
        page.reload()
        page.tell(f"{done} on {counted(change.tests, 'test')}. u undoes it.")

    await with_progress(page, "Changing the criterion on every test", work, amended)


@readonly
class _Undoable:
    """Undoing takes as long as doing did, so it shows its progress too."""

    page: SessionPage
    change: AmendedEverywhere

    async def undo(self, workspace: Workspace) -> None:
        async def work(progress: Progress) -> None:
            try:
                await self.change.undo(workspace, progress)
            except UserError:  # given up in its dialog, after the page has let go of it
                self.page.remember(self, lambda: None)
                raise

        await with_progress(self.page, "Undoing", work, lambda _: self.page.reload())
