"""The demo's tour of one job: two rows under the title, which suggest the next key."""

from contextlib import suppress
from typing import NamedTuple

from rubricate.core.errors import UserError
from rubricate.core.text import counted
from rubricate.grading.finding import Finding, MissedCriterion
from rubricate.grading.statistics import FEWEST_LABELS
from rubricate.project import demo
from rubricate.project.session import Session
from rubricate.render.lines import Line, paragraph
from rubricate.tui.page import PageApp
from rubricate.tui.screens.audit import AuditScreen
from rubricate.tui.screens.criteria import CriteriaScreen
from rubricate.tui.screens.dialogs import Option, Picker
from rubricate.tui.screens.findings import FindingsScreen
from rubricate.tui.screens.placed_text import PlacedTextDialog
from rubricate.tui.session_page import SessionPage
from rubricate.tui.widgets.base import Lines

_ROWS, _VOTES = 2, 5
_LOOK_SECONDS = 0.1
_JOBS = (
    Option("models", "Try models", "vote between two, and see them ranked"),
    Option("logs", "Look at an app's answers", "name a failure, and prove its fix"),
    Option("judge", "Check a judge", "grade a few blind, and see if it agrees"),
)
_SAMPLE = "The answers and verdicts are a model-written sample, so no model is needed."


class Step(NamedTuple):
    key: str
    """An action's id, a dialog's own key, or nothing where there is none to press."""
    text: str
    is_last: bool = False


_WAIT = Step("", "the sample is being replayed, which takes a few seconds.")


class Tour:
    """It goes by what is stored and what is in view, so a person may wander or skip ahead."""

    def __init__(self, app: PageApp, session: Session) -> None:
        self._app, self._session = app, session
        self.copied = ""
        """What the person copied last."""
        self._job = ""
        self._end: Step | None = None
        self._said = ("", "", "")
        self._revision, self._progress = app.project.revision(), demo.progress(session)
        app.push_screen(Picker("Which job shall the tour show?", _JOBS, _SAMPLE), self._begin)

    def _begin(self, job: str | None) -> None:
        if job:
            self._job = job
            self._app.set_interval(_LOOK_SECONDS, self._look)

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
        if (revision := page.project.revision()) != self._revision:
            self._revision, self._progress = revision, demo.progress(self._session)
        if (said := self._wording(page)) != self._said:
            self._said = said
            bar.show(lambda width: _lines(*said, width))

    def _wording(self, page: SessionPage) -> tuple[str, str, str]:
        """Give the lead, the key as it is now mapped, and the rest."""
        jobs = {"models": self._voting, "logs": self._fixing, "judge": self._auditing}
        step = self._end or jobs[self._job](page)
        if step.is_last:
            self._end = step
            return "Tour done: ", "", f"{step.text} Home has the other tours."
        if self._app.screen is not page and step.key != "enter":
            return "Tour: ", "", "it carries on when this box closes."
        key = page.key_for(step.key) if step.key in page.key_table() else step.key
        return ("Tour: press ", key, f" {step.text}") if key else ("Tour: ", "", step.text)

    def _voting(self, page: SessionPage) -> Step:
        if (left := _VOTES - self._progress.votes) <= 0:
            if page.VIEW == "summary":
                return Step("", "your votes rank the models. With so few, it is close.", True)
            return Step("summary", "to see the models ranked by your votes.")
        if page.VIEW == "vote":
            other = page.key_for("vote-2")
            return Step("vote-1", f"or {other} for the better answer. {left} more will do.")
        return _WAIT if self._session.busy else Step("vote", "to vote between the two models.")

    def _auditing(self, page: SessionPage) -> Step:
        is_asking = isinstance(page, AuditScreen) and page.is_asking
        if (left := FEWEST_LABELS - self._progress.labels) <= 0:
            if page.VIEW == "calibration":
                return Step("", "this is how far the judges agree with you.", True)
            return Step("calibration", "to see how often the judges were wrong.")
        if is_asking:
            other = page.key_for("not-met")
            return Step("met", f"if the criterion is met, or {other} if not. {left} more will do.")
        if self._session.busy:
            return _WAIT
        return Step("audit", "to grade a few answers without seeing the judges' verdicts.")

    def _fixing(self, page: SessionPage) -> Step:
        progress = self._progress
        if not progress.has_criterion:
            if isinstance(dialog := self._app.screen, PlacedTextDialog) and dialog.weighted:
                return Step("enter", "to take the wording that has recorded verdicts.")
            if "add-criterion" not in page.key_table():
                return Step("answers", "to go back to the answers.")
            fault = "The first answer leaves its result to the last line: how many do?"
            return Step("add-criterion", f"to name a failure as a criterion. {fault}")
        if (finding := self._own_finding(page)) is None:
            return self._way_to_the_fix(page)
        if proof := finding.verification:
            outcome = "is proved" if proof.passed else "does not cover all your own verdicts"
            return Step("", f"the fix {outcome}, in a replay: nothing of yours was tested.", True)
        if progress.criterion not in self.copied:
            return Step("copy-fix", "to copy the prompt, which is for a coding agent.")
        if any(session.busy for session in self._app.project.opened.values()):
            return _WAIT
        return Step("verify", "to verify. The sample replays answers to a fixed system prompt.")

    def _way_to_the_fix(self, page: SessionPage) -> Step:
        if self._session.busy:
            return _WAIT
        if not self._progress.misses:
            return Step("", "by your verdicts no answer misses it, so nothing needs a fix.")
        table = page.rows if isinstance(page, CriteriaScreen) else None
        if table is None or (below := table.rows_to(self._progress.criterion)) is None:
            return Step("criteria", "to see which criteria fail most.")
        if below:
            return Step("next" if below > 0 else "previous", "to reach your criterion.")
        misses = counted(self._progress.misses, "miss", "misses")
        return Step("findings", f"for one fix prompt that covers its {misses}.")

    def _own_finding(self, page: SessionPage) -> Finding | None:
        with suppress(UserError):
            if isinstance(page, FindingsScreen):
                subject = page.finding.subject
                if isinstance(subject, MissedCriterion):
                    return page.finding if subject.criterion == self._progress.criterion else None
        return None


def _lines(lead: str, key: str, rest: str, width: int) -> list[Line]:
    first, *others = paragraph(f"{lead}{key}{rest}", "warn", width, most=_ROWS)
    text, start, end = first[0][0], len(lead), len(lead) + len(key)
    lit = [(text[:start], "warn"), (text[start:end], "accent bold"), (text[end:], "warn")]
    return [lit, *others]
