"""The keys that ask the model again, or ask it a prompt of one's own."""

import asyncio

from rubricate.core.files import typed_path
from rubricate.host.files import recall_choices, remember_choices
from rubricate.project.chat import Chat
from rubricate.project.suites import add_to_suite
from rubricate.runs.start import own_suite_file
from rubricate.tui import keys
from rubricate.tui.keys import Key
from rubricate.tui.screens.dialogs import TextDialog, confirm
from rubricate.tui.screens.grading.browsing import BrowsingPage


class AskingKeys(BrowsingPage, shared_keys=[keys.RESUME]):
    @Key("answer-again", "r", "Answer again, later turns too", "again")
    def action_answer_again(self) -> None:
        self.session.runs.answer_again(self.graded.result.id, self.browser.turn_in_hand.answer.turn)

    @Key("stop", "s", "Stop this stream, or else all that is running", "stop")
    def action_stop(self) -> None:
        session, result_id = self.session, self.graded.result.id
        if result_id in session.streams or not session.busy:
            session.runs.stop(result_id)
            return

        # It asks, because the key may have been meant for a stream that has just ended.
        def stop() -> None:
            session.stop_jobs()
            self.tell("Stopped. ctrl+r carries on.")

        kept = "Answers and verdicts that have arrived are kept."
        confirm(self, "Stop all that is running?", kept, "stop", stop)

    @Key("try-prompt", "T", "Chat with this session's models", value=False)
    @Key("follow-up", "plus", "Chat on from this answer", "follow up", value=True)
    def action_chat(self, follows: bool) -> None:
        self.app.open_chat(Chat.like(self.session, self.graded, follows=follows))

    @Key("add-to-suite", "", "Write this test to a suite file")
    def action_add_to_suite(self) -> None:
        async def write(name: str) -> None:
            if name:
                path = typed_path(name).absolute()
                await self.app.saving(
                    asyncio.to_thread(add_to_suite, self.project, path, self.graded)
                )
                remember_choices(suite_file=str(path))
                self.tell(f"Added to {path}")

        explanation = "It goes at the end, and the rest stays as it is. A new name makes a file."
        offered = own_suite_file(self.session.info) or recall_choices().get(
            "suite_file", "suite.yaml"
        )
        self.ask(TextDialog("Add this test to a suite file", explanation, offered), write)
