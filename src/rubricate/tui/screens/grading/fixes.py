"""The keys that copy, edit or send the fix prompts of the answer in view."""

from rubricate.core.errors import UserError
from rubricate.grading.finding import Finding
from rubricate.tui.keys import Key
from rubricate.tui.screens.arena import revision_screen
from rubricate.tui.screens.findings import FindingsScreen
from rubricate.tui.screens.grading.browsing import BrowsingPage


class FixKeys(BrowsingPage):
    def _findings(self) -> list[tuple[int, Finding]]:
        """The turn's findings, each with its row on the screen."""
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
        await self.app.copy(self.session.findings.prompt(self._selected()), "Fix prompt")

    @Key("copy-all", "Y", "Copy all of this answer's fix prompts")
    async def action_copy_all(self) -> None:
        found = [finding for _, finding in self._findings()]
        joined = await self.app.in_thread(self.session.findings.writer().joined, found)
        if joined is None:
            raise UserError("This answer misses nothing, so there is nothing to fix.")
        await self.app.copy(joined.text, "This answer's fix prompts")

    @Key("findings", "f", "Preview and edit the fix prompt")
    def action_findings(self) -> None:
        later = (found for row, found in self._findings() if row >= self.browser.selection.row)
        position = self.graded.result.position
        self.app.push_screen(FindingsScreen(self.session, next(later, None), position))

    @Key("send-fix", "", "Send the fix prompt back to the model, and grade its reply")
    def action_send_fix(self) -> None:
        turn = self.session.findings.send_fix(self._selected()).turn
        self.app.push_screen(revision_screen(self.session, self.graded.result.id, turn))
