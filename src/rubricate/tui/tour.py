"""The demo's tour: two rows under the title, which suggest the next key."""

from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum

from rubricate.core.errors import UserError
from rubricate.core.text import counted
from rubricate.grading.finding import Finding, MissedCriterion
from rubricate.grading.statistics import FEWEST_LABELS
from rubricate.project import demo
from rubricate.project.demo import DemoProgress
from rubricate.project.session import Session
from rubricate.render.lines import Line, paragraph
from rubricate.tui.page import PageApp
from rubricate.tui.screens.audit import AuditScreen
from rubricate.tui.screens.criteria import CriteriaScreen, CriteriaTable
from rubricate.tui.screens.findings import FindingsScreen
from rubricate.tui.screens.grading import GradingScreen
from rubricate.tui.screens.placed_text import PlacedTextDialog
from rubricate.tui.session_page import SessionPage
from rubricate.tui.widgets.base import Lines

_ROWS = 2
_LOOK_SECONDS = 0.1


class TourStage(IntEnum):
    READ = 1
    NOTE = 2
    MEASURE = 3
    AUDIT = 4
    FIX = 5
    VERIFY = 6
    DONE = 7


@dataclass(frozen=True, slots=True)
class Suggestion:
    key: str
    """The id of a binding, or a key's own name where a dialog takes it."""
    purpose: str
    """It follows "Press KEY"."""


_BACK = Suggestion("back", "to go back, and the tour carries on.")
_PROVED = (
    "that is the loop. It was a replay, and nothing of yours was tested. "
    "Next, try `rubricate init` or `rubricate import`."
)
_NOT_PROVED = (
    "that is the loop. It was a replay, whose fix does not cover all that your own verdicts "
    "found at fault."
)
_NO_MISS = "by your verdicts no answer misses the new criterion, so there is nothing to fix."


class Tour:
    """It goes by what is stored and what is in view, so a person may wander or skip ahead."""

    _session: Session

    def __init__(self, app: PageApp) -> None:
        self._app = app
        self.copied = ""
        """What the person copied last."""
        self._stage = TourStage.READ
        self._said = ("", "", "")
        self._proved = False
        self._read: tuple[int, DemoProgress] | None = None
        app.set_interval(_LOOK_SECONDS, self._look)
        app.screen_change_signal.subscribe(app, lambda _: self._look())

    def begin(self, session: Session) -> None:
        self._session, self._stage, self.copied = session, TourStage.READ, ""
        self._read = None

    def _look(self) -> None:
        page = self._app.page
        if not isinstance(page, SessionPage) or page.session.id != self._session.id:
            return
        is_shown = self._app.is_running and page.key_bar.is_mounted and page.top.is_attached
        if not is_shown or not self._session.exists():
            return
        if bars := page.query("#tour"):
            bar = bars.first(Lines)
        else:
            bar, self._said = Lines(id="tour"), ("", "", "")
            bar.styles.height, bar.styles.padding = _ROWS, (0, 1)
            page.mount(bar, after=page.top)
        revision = page.project.revision()
        if self._read is None or self._read[0] != revision:
            self._read = revision, demo.progress(self._session)
        progress = self._read[1]
        if (finding := _finding_in_view(page)) and finding.verification:
            self._stage, self._proved = TourStage.DONE, finding.verification.passed
        self._stage = max(self._stage, self._reached(page, progress))
        if (said := self._wording(page, progress)) != self._said:
            self._said = said
            bar.show(lambda width: _lines(*said, width))

    def _reached(self, page: SessionPage, progress: DemoProgress) -> TourStage:
        has_left_audit = progress.labels and not isinstance(page, AuditScreen)
        has_criterion = progress.has_criterion
        reached = {
            TourStage.VERIFY: has_criterion and progress.criterion in self.copied,
            TourStage.FIX: has_criterion and has_left_audit,
            TourStage.AUDIT: has_criterion,
            TourStage.MEASURE: progress.has_note,
            TourStage.NOTE: isinstance(page, GradingScreen) and _has_read(page),
        }
        return next((stage for stage, holds in reached.items() if holds), TourStage.READ)

    def _wording(self, page: SessionPage, progress: DemoProgress) -> tuple[str, str, str]:
        """The stage, the key as it is now mapped, and the rest."""
        if self._stage is TourStage.DONE:
            return "Sample tour, done", "", _PROVED if self._proved else _NOT_PROVED
        stage = f"Sample tour {self._stage.value}/{len(TourStage) - 1}, {self._stage.name.lower()}"
        if isinstance(suggestion := self._suggestion(page, progress), str):
            return stage, "", suggestion
        shown = (keys.split()[0] for keys, bound in page.key_table() if bound.id == suggestion.key)
        return stage, next(shown, suggestion.key), suggestion.purpose

    def _suggestion(self, page: SessionPage, progress: DemoProgress) -> Suggestion | str:
        if self._app.screen is not page:
            return self._in_dialog()
        if self._stage >= TourStage.FIX:
            return self._fixing(page, progress)
        if isinstance(page, AuditScreen) and self._stage is TourStage.AUDIT:
            return _auditing(page, progress)
        if not isinstance(page, GradingScreen):
            return _BACK
        if self._stage is TourStage.READ:
            if page.verdict is None or page.verdict.met is None:
                return "the answers and verdicts are a model-written sample, and are replayed."
            return Suggestion(
                "next", "to read the next verdict, with its evidence lit. All of this is replayed."
            )
        if self._stage is TourStage.AUDIT and page.session.busy:
            return "the sample is still being replayed. Read on until it has finished."
        return {
            TourStage.NOTE: Suggestion(
                "note",
                "to note a fault that no criterion covers. The first answer, for one, "
                "leaves its result to the last line.",
            ),
            TourStage.MEASURE: Suggestion(
                "add-criterion", "to add a criterion, and learn how many answers have that fault."
            ),
            TourStage.AUDIT: Suggestion(
                "audit", "to check the judges, by grading a few answers without their verdicts."
            ),
        }[self._stage]

    def _in_dialog(self) -> Suggestion | str:
        if isinstance(dialog := self._app.screen, PlacedTextDialog):
            if self._stage is TourStage.MEASURE and dialog.weighted:
                return Suggestion("enter", "to take the wording that has recorded verdicts.")
            if self._stage is TourStage.NOTE and not dialog.weighted:
                if "whole answer" not in dialog.chosen.label:
                    return Suggestion("down", "to put the note on the whole answer.")
                return Suggestion("enter", 'once you have typed a note, such as "Result is last".')
        return "it carries on when this box closes."

    def _fixing(self, page: SessionPage, progress: DemoProgress) -> Suggestion | str:
        if not progress.misses:
            return "the sample's judges are still ruling." if page.session.busy else _NO_MISS
        if isinstance(page, GradingScreen):
            return Suggestion("criteria", "to see which criteria fail most.")
        if isinstance(page, CriteriaScreen):
            if (below := page.query_one(CriteriaTable).rows_to(progress.criterion)) is None:
                return _BACK
            if below:
                return Suggestion("next" if below > 0 else "previous", "to reach your criterion.")
            misses = counted(progress.misses, "miss", "misses")
            return Suggestion("findings", f"for one fix prompt that covers its {misses}.")
        finding = _finding_in_view(page)
        subject = finding and finding.subject
        if not isinstance(subject, MissedCriterion) or subject.criterion != progress.criterion:
            return _BACK
        if self._stage is TourStage.FIX:
            return Suggestion("copy-fix", "to copy the prompt, which is for a coding agent.")
        if any(session.busy for session in self._app.project.opened.values()):
            return "replaying the sample's answers…"
        return Suggestion(
            "verify", "to verify. The sample replays answers written for a fixed system prompt."
        )


def _finding_in_view(page: SessionPage) -> Finding | None:
    with suppress(UserError):
        return page.finding if isinstance(page, FindingsScreen) else None
    return None


def _has_read(page: GradingScreen) -> bool:
    """Whether the person has moved from where the session opens."""
    first = page.graded.turns[0].criteria[:1]
    return page.graded.result.position > 0 or bool(page.verdict and [page.verdict] != first)


def _auditing(page: AuditScreen, progress: DemoProgress) -> Suggestion:
    if not page.is_asking:
        return Suggestion("back", "once you have read the result, to go on to a fix.")
    if (left := FEWEST_LABELS - progress.labels) > 0:
        other = next(keys for keys, bound in page.key_table() if bound.id == "not-met")
        return Suggestion(
            "met",
            f"if the criterion is met, or {other} if not. A figure needs {left} more.",
        )
    return Suggestion("back", "to see the true pass rate, and how often the judges were wrong.")


def _lines(stage: str, key: str, rest: str, width: int) -> list[Line]:
    lead = f"{stage}: {'press ' if key else ''}"
    first, *others = paragraph(f"{lead}{key}{' ' if key else ''}{rest}", "warn", width, most=_ROWS)
    text = first[0][0]
    start, end = len(lead), len(lead) + len(key)
    lit = [(text[:start], "warn"), (text[start:end], "accent bold"), (text[end:], "warn")]
    return [lit, *others]
