"""Findings beside their prompts, to accept, change and copy."""

import asyncio
from collections.abc import Awaitable
from contextlib import ExitStack, closing, suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from textual.app import ComposeResult, SuspendNotSupported
from textual.containers import Horizontal

from rubricate.core.errors import UserError
from rubricate.core.findings import Closed, Severity, Verb
from rubricate.fixes.report import finding_lines, location
from rubricate.fixes.setups import Options
from rubricate.grading.finding import Finding, MissedCriterion
from rubricate.host.files import edit_text
from rubricate.project.reviews import ReviewFindings
from rubricate.project.session import Session
from rubricate.render.lines import Line, paragraph, spread
from rubricate.runs.events import Changed
from rubricate.runs.marks import Change
from rubricate.tui import keys
from rubricate.tui.keys import Key
from rubricate.tui.screens.arena import revision_screen
from rubricate.tui.screens.dialogs import Option, Picker, TextDialog
from rubricate.tui.session_page import SessionPage
from rubricate.tui.widgets.finding_view import FindingView
from rubricate.tui.widgets.rows import Divider, Rows

_Listing = tuple[list[Finding], str]
if TYPE_CHECKING:
    from rubricate.runs.runner import Runner

_ON_A_FINDING = ("copy-fix", "verify", "accept", "not-met", "edit", "note", "copy-all", "group")
_READING = "Reading…"
_NONE = "No findings. Each criterion that an answer misses gets a fix prompt here."


def _is_same(one: Finding, other: Finding) -> bool:
    """A miss and the failure that it is part of are the same, in either direction."""
    ours, theirs = one.subject, other.subject
    if other.failure and isinstance(ours, MissedCriterion) and isinstance(theirs, MissedCriterion):
        return ours.failure_id == theirs.failure_id
    return not set(one.claims).isdisjoint(other.claims)


class FindingsScreen(SessionPage, shared_keys=[keys.PANE, keys.RESUME, keys.EXPORT]):
    VIEW = "findings"
    AUTO_FOCUS = "#findings"

    def __init__(
        self, session: Session, selected: Finding | None = None, position: int = 0
    ) -> None:
        super().__init__(session)
        self._writer = self.session.findings.writer()
        self._list, self._detail = Rows(id="findings"), FindingView(self._writer)
        self._findings: list[Finding] = []
        self._selected = selected
        self._position = position
        self._state = _READING
        self._grouped = True
        self._readings = 0
        self._verifying: tuple[Session, asyncio.Task[Any]] | None = None

    def body(self) -> ComposeResult:
        with Horizontal():
            yield self._list
            yield self._detail

    def on_mount(self) -> None:
        self._list.show(1, self._draw)
        # In the app's queue, so that this screen paints meanwhile and keys wait for the list.
        self.app.call_later(lambda: self.app.attempt(self._read()))

    def title_row(self, width: int) -> Line:
        state = [self.busy_sign, (self._state, "bold")]
        if self._verifying:
            progress = self._verifying[0].runs.status()
            state = [("◐ ", "accent"), (f"Verifying: {progress}. V stops", "bold")]
        return spread([(self.session.title, "bold")], state, width)

    @property
    def finding(self) -> Finding:
        if self._selected is None:
            raise UserError("There is no finding here.")
        return self._selected

    def _listing(self) -> _Listing:
        """This runs off the loop."""
        if self._grouped:
            return self.session.findings.failures_near(self._selected)
        if self._selected:
            result_id = self._selected.claims[0].result_id
            self._position = self.session.verdicts.result(result_id).result.position
        return self.session.findings.near(self._position)

    def reload(self) -> None:
        def show(read: tuple[int, _Listing]) -> None:
            # A key press may have started a newer reading meanwhile.
            if read[0] == self._readings:
                self._show(*read[1], hold=True)

        self.top.redraw()
        if self._readings:
            self.in_background(lambda: (self._readings, self._listing()), show)

    async def _read(self) -> None:
        revision = self.project.revision(), self.session.busy
        listing = await self.app.in_thread(self._listing)
        if listing[0] and not self._readings:  # the first prompt loads its template and libraries
            await self.app.in_thread(self._writer.fix, self._selected or listing[0][0])
        self._readings += 1
        self._show(*listing, hold=False)
        if revision != (self.project.revision(), self.session.busy):
            self.reload()

    def _show(self, found: list[Finding], state: str, *, hold: bool) -> None:
        """With `hold`, a finding that has gone stays in view, so that no key lands on another."""
        self._findings, self._state, selected = found, state, self._selected
        index = next((i for i, f in enumerate(found) if selected and _is_same(selected, f)), None)
        if index is None and selected and hold:
            index = min(self._list.cursor, len(found))
            found.insert(index, selected)
            self._state = f"This one is no longer a finding · {state}"
        self._select(self._list.cursor if index is None else index)
        self.top.redraw()

    def _select(self, index: int) -> None:
        self._list.show(max(1, len(self._findings)), self._draw, index)
        self._selected = self._findings[self._list.cursor] if self._findings else None
        self._detail.show_finding(self._selected)
        self.key_bar.offer(dict.fromkeys(_ON_A_FINDING, bool(self._findings)))
        one_by_one = not self._grouped and self.session.info.has_criteria
        self._list.set_titles("Misses, one by one" if one_by_one else "Findings")
        self._detail.set_titles(location(self._selected) if self._selected else "")

    def _draw(self, index: int, width: int, selected: bool) -> list[Line]:
        if not self._findings:
            empty = "None yet." if self.session.busy else _NONE
            return paragraph(empty if self._readings else _READING, "muted", width)
        finding = self._findings[index]
        lines = finding_lines(finding, self._writer.decide(finding), width, selected)
        return [Divider(), *lines] if index else lines

    def on_rows_clicked(self, event: Rows.Clicked) -> None:
        self._select(event.index)

    async def action_move(self, step: int) -> None:
        if self._detail.has_focus:
            self._detail.scroll_lines(step)
            return
        if not 0 <= self._list.cursor + step < len(self._findings):
            await self._read()  # more may lie beyond those that were read
        self._select(self._list.cursor + step)

    async def _save(self, change: Awaitable[Change], *, move_on: bool = False) -> None:
        self.remember(await change, partial(setattr, self, "_selected", self._selected))
        if move_on:
            self._select(self._list.cursor + 1)
        await self._read()

    async def _edit(self, **changes: Any) -> None:
        await self._save(self.session.findings.edit(self.finding, **changes))

    @Key("accept", "a,enter", "Accept the finding as real, and move on", "accept")
    async def action_accept(self) -> None:
        rejected = self.finding.real is False  # a key that moves on keeps a person's own word
        await (self.action_move(1) if rejected else self.action_mark(True))

    @Key("not-met", "x", "Reject it, and move on", "reject", value=False)
    async def action_mark(self, real: bool) -> None:
        await self._save(self.session.findings.mark(self.finding, real=real), move_on=True)

    @Key("note", "n", "Write a note", "note")
    def action_note(self) -> None:
        finding = self.finding
        dialog = TextDialog("Note", finding.title, self.session.findings.own_note(finding))
        self.ask(dialog, lambda text: self._save(self.session.findings.note(finding, text)))

    @keys.UNDO
    async def action_undo(self) -> None:
        await super().action_undo()
        await self._read()

    @Key("copy-fix", "y", "Copy this finding's fix prompt", "copy fix")
    async def action_copy_fix(self) -> None:
        await self.app.copy(
            self._prompt(), "Your edited prompt" if self.finding.edit.text else "Fix prompt"
        )

    @Key("verify", "V", "Verify the fix. While that runs, stop it", "verify")
    async def action_verify(self) -> None:
        if self._verifying:
            self._verifying[1].cancel()
            self.tell("Stopped. Nothing was verified.")
            return
        finding = self.finding
        subject = finding.subject
        if not isinstance(subject, MissedCriterion) or self.session.settings.sample:
            await self._verify(finding)
            return
        last = self.session.findings.last_used()
        model, file = last.model or "", last.system_file or ""

        async def ask_for_file(model: str) -> None:
            hint = "Leave it empty if the fix is in the app's code."
            dialog = TextDialog("Verify with which system prompt file?", hint, file)
            self.ask(dialog, lambda file: self._verify(finding, model, file))

        if subject.setup.model is None:
            hint = "These answers were made elsewhere. Name a model or an app, such as cmd:support."
            self.ask(TextDialog("Verify with which model?", hint, model), ask_for_file)
        elif self.session.findings.needs_system_file(subject):
            await ask_for_file("")
        else:
            await self._verify(finding)

    async def _verify(self, finding: Finding, model: str = "", file: str = "") -> None:
        self.project.config.allow(model)
        verifier = await self.app.in_thread(
            self.session.findings.verifier, finding, Options(model, file)
        )

        app = self.app  # the job outlives this screen if the person leaves it

        session = self.project.open(verifier.session)

        async def job(runner: "Runner") -> None:
            task = asyncio.current_task()
            self._verifying = (session, task) if task else None
            try:
                await verifier.run(runner)
            finally:
                self._verifying = None
            app.tell(verifier.proof.summary, failure=not verifier.proof.passed)

        if session is not self.session:
            session.listeners.append(lambda _: self.session.emit(Changed(None)))
        self._grouped = True  # a failure shows its result
        session.start(job)

    @Key("copy-all", "Y", "Copy each failure's fix prompt", "all")
    async def action_copy_all(self) -> None:
        joined = await self.app.in_thread(self.session.findings.all_prompts)
        first = f"The first {joined.count} fix prompts (`rubricate fixes --grouped` has all)"
        await self.app.copy(joined.text, "All the fix prompts" if joined.complete else first)

    @Key("verb", "", "Change the verb")
    def action_verb(self) -> None:
        self._choose("verb", "Verb", Verb)

    def _choose(self, field: str, title: str, kind: type[Verb | Severity | Closed]) -> None:
        default = "Leave it open" if kind is Closed else "As the rules and the engines have it"
        options = [*(Option(member, member) for member in kind), Option("", default)]
        picker = Picker(title, options, current=getattr(self.finding.edit, field) or "")
        self.ask(picker, lambda picked: self._edit(**{field: kind(picked) if picked else None}))

    def _prompt(self) -> str:
        return self.session.findings.prompt(self.finding)

    @Key("edit", "e", "Edit the prompt in $EDITOR. Saving it empty restores it", "edit")
    async def action_edit(self) -> None:
        self._prompt()  # refuses a finding that has none
        # Closed as if nothing was raised, because an exception would leave the app suspended.
        with closing(ExitStack()) as terminal:
            with suppress(SuspendNotSupported):
                terminal.enter_context(self.app.suspend())
            edited = edit_text(self._writer.body(self.finding))
        if edited is not None:
            await self._edit(text=edited or None)

    @Key("severity", "", "Change the severity")
    def action_severity(self) -> None:
        self._choose("severity", "Severity", Severity)

    @Key("set-aside", "", "Set it aside: won't fix, or already fixed")
    def action_set_aside(self) -> None:
        self._choose("closed", "Set aside as", Closed)

    @Key("group", "g", "List the misses one by one, or grouped again", "group")
    async def action_group(self) -> None:
        self._grouped = not self._grouped
        await self._read()

    @Key("send-fix", "", "Send the prompt back to the model, or recheck a review's code")
    def action_send_fix(self) -> None:
        if isinstance(self.session.findings, ReviewFindings):
            self.tell("Rechecking the working tree…")
            self.session.start(self.session.findings.recheck())
            return
        turn = self.session.findings.send_fix(self.finding).turn
        self.app.push_screen(revision_screen(self.session, self.finding.claims[0].result_id, turn))
