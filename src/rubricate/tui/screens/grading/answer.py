"""The keys that look behind the answer in view, run its code, or copy it or its fixes."""

from functools import partial

from rubricate.core.errors import UserError
from rubricate.core.records import Purpose
from rubricate.grading.finding import Finding
from rubricate.project.runs import require_code_to_run
from rubricate.render.sections import DATA, Section, heading
from rubricate.tui.keys import Key
from rubricate.tui.screens.arena import before_and_after, revision_screen
from rubricate.tui.screens.dialogs import Option, Picker
from rubricate.tui.screens.findings import FindingsScreen
from rubricate.tui.screens.grading.browsing import BrowsingPage
from rubricate.tui.screens.reading import text_screen

_EXPLANATION = (
    "The Python that models wrote in this session will run on this computer, in a sandbox with no "
    "network and none of your files, for up to {seconds:g} s each. What comes of it decides the "
    "criteria that ask whether the code works."
)


class AnswerKeys(BrowsingPage):
    @Key("copy-answer", "c", "Copy the raw answer")
    async def action_copy_answer(self) -> None:
        if not (answer := self.browser.turn_in_hand.answer).text:
            raise UserError("There is no answer to copy yet.")
        which = f" of turn {answer.turn + 1}" if len(self.graded.turns) > 1 else ""
        await self.app.copy(answer.text, f"Answer{which}")

    @Key("run-code", "", "Run the code in the answers, in a sandbox")
    def action_run_code(self) -> None:
        graded = self.graded
        require_code_to_run(graded)

        async def answered(choice: str) -> None:
            if choice == "yes":
                self.session.runs.run_code(graded)
                self.tell("Running the code…")

        options = [Option("yes", "Yes, run it"), Option("no", "No")]
        explanation = _EXPLANATION.format(seconds=self.project.config.code_timeout)
        self.ask(Picker("Run the code in this session's answers?", options, explanation), answered)

    @Key("raw-replies", "", "Show the judges' raw replies, and an imported trace's raw record")
    async def action_raw_replies(self) -> None:
        result_id, answer = self.graded.result.id, self.browser.turn.answer
        sections = []
        rated = self.verdict is not None and self.verdict.is_on_card
        purpose = Purpose.SCORECARD if rated else Purpose.CRITERIA
        calls = self.session.verdicts.judge_calls(result_id, answer, purpose)
        records = await self.app.in_thread(partial(self.session.search.raw_records, result_id))
        if not calls and not records:
            raise UserError("No judge has been asked about this answer.")
        for call in calls:
            if call.sent:
                sections += [heading(f"Sent to {call.judge}"), Section(f"{call.sent}\n")]
            sections.append(heading(call.judge))
            if call.error:
                sections.append(Section(call.error, "miss"))
            sections.append(Section(call.reply + "\n"))
        for version in dict.fromkeys(call.version for call in calls if call.sent):
            judge = self.session.scorecards.judge_version(version)
            sections += [heading(f"System prompt of {judge.name}"), Section(judge.instructions)]
        if records and self.session.settings.hide_models:
            records = []
            sections.append(Section("The raw record is hidden while the models are.", "muted"))
        for number, record in enumerate(records, 1):
            sections += [heading(f"Record {number} of {len(records)}"), Section(record, "", DATA)]
        title = "The judges' raw replies" if calls else "The raw record"
        self.app.push_screen(text_screen(title, sections))

    @Key("before-and-after", "b", "Show this answer beside its correction or its last attempt")
    def action_before_and_after(self) -> None:
        answer = self.browser.turn_in_hand.answer
        self.app.push_screen(before_and_after(self.session, self.graded, answer))

    @Key("reveal", "H", "Reveal the models' names, if they are hidden")
    async def action_reveal(self) -> None:
        await self.session.change_settings(hide_models=False)
        self.browser.answer.clear()
        self.reload()

    @Key("why", "w", "Ask a quick judge for its reason")
    def action_why(self) -> None:
        self.session.judges.explain(*self.gradable())

    def _findings(self) -> list[tuple[int, Finding]]:
        """List the turn's findings, each with its row on the screen."""
        browser = self.browser
        shown, claims = self.graded.shown(browser.turn), [v.claim for v in browser.rows]
        found = self.session.findings.of_turn(self.graded, browser.selection.turn)
        return [(claims.index(shown[index].claim), finding) for index, finding in found]

    def _selected(self) -> Finding:
        for row, finding in self._findings():
            if row == self.browser.selection.row:
                return finding
        raise UserError("This criterion is not missed, so there is nothing to fix.")

    @Key("copy-fix", "y", "Copy this finding's fix prompt", "copy fix")
    async def action_copy_fix(self) -> None:
        prompt = await self.app.in_thread(lambda: self.session.findings.prompt(self._selected()))
        await self.app.copy(prompt, "Fix prompt")

    @Key("copy-all", "Y", "Copy all of this answer's fix prompts")
    async def action_copy_all(self) -> None:
        found = [finding for _, finding in self._findings()]
        joined = await self.app.in_thread(self.session.findings.writer().joined, found)
        if joined is None:
            raise UserError("This answer misses nothing, so there is nothing to fix.")
        await self.app.copy(joined.text, "This answer's fix prompts")

    @Key("findings", "f", "Preview and edit the fix prompt")
    async def action_findings(self) -> None:
        listed = await self.app.in_thread(self._findings)
        later = (found for row, found in listed if row >= self.browser.selection.row)
        position = self.graded.result.position
        self.app.push_screen(FindingsScreen(self.session, next(later, None), position))

    @Key("send-fix", "", "Send the fix prompt back to the model, and grade its reply")
    def action_send_fix(self) -> None:
        turn = self.session.findings.send_fix(self._selected()).turn
        self.app.push_screen(revision_screen(self.session, self.graded.result.id, turn))
