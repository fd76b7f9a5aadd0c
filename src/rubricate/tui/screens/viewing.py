"""The keys that change what an answer pane shows, on every screen that has one."""

from rubricate.core.errors import UserError
from rubricate.tui.keys import Key
from rubricate.tui.session_page import SessionPage
from rubricate.tui.widgets.answer_pane import AnswerPane
from rubricate.tui.widgets.step_view import StepView


class ViewingPage(SessionPage):
    def _pane(self) -> StepView:
        """Of two side by side, give the one that is being graded."""
        return self.focused if isinstance(self.focused, StepView) else self.query(StepView).first()

    @Key("prompt", "p", "Show or fold the prompt or the system prompt")
    def action_prompt(self) -> None:
        for pane in self.query(AnswerPane):
            pane.toggle_prompt()

    @Key("thinking", "t", "Show or fold the thinking")
    def action_thinking(self) -> None:
        found = [pane.toggle_thinking() for pane in self.query(StepView)]
        if not any(found):
            self.tell("This answer came with no thinking.")

    @Key("images", "ctrl+o", "Show the images")
    def action_images(self) -> None:
        from rubricate.tui.screens.images import ImageDialog

        if not (images := self.session.images_in(self.results_in_view())):
            raise UserError("This conversation has no images.")
        self.app.push_screen(ImageDialog(images))

    @Key("source", "", "Show the source, or render it")
    def action_source(self) -> None:
        is_shown = not self._pane().shows_source
        for pane in self.query(StepView):
            pane.show_source(is_shown)

    @Key("next-step", "full_stop", "Next message or step", "step", value=1)
    @Key("previous-step", "comma", "Previous message or step", value=-1)
    def action_step(self, by: int) -> None:
        pane = self._pane()
        if pane.move_step(by):
            return
        end = f"That is the {'last' if by > 0 else 'first'} step."
        self.tell(end if pane.has_steps else "This answer is one text, with no steps.")

    @Key("first-step", "home", "Go to the first message", value=False)
    @Key("last-step", "end", "Go to the last message", value=True)
    def action_edge(self, is_end: bool) -> None:
        for pane in self.query(StepView):
            pane.jump_to_end() if is_end else pane.jump_to(0)

    @Key("whole-screen", "z", "Give the answer the whole screen", "zoom")
    def action_whole_screen(self) -> None:
        """The selected criterion keeps a strip, so that no key grades what is out of sight."""
        pane = self._pane()
        if self.toggle_class("-whole").has_class("-whole"):
            pane.focus()
        elif isinstance(self.AUTO_FOCUS, str) and self.AUTO_FOCUS != "*":
            self.query(self.AUTO_FOCUS).focus()

    def action_back(self) -> None:
        self.action_whole_screen() if self.has_class("-whole") else super().action_back()

    @Key("fold", "space", "Open or fold the step", "fold")
    def action_fold(self) -> None:
        if not self._pane().toggle_step():
            self.tell("There is nothing here to open or fold.")

    @Key("copy-code", "grave_accent", "Copy a block of code")
    async def action_copy_code(self) -> None:
        if (found := self._pane().next_code()) is None:
            raise UserError("This answer has no block of code.")
        await self.app.copy(*found)
