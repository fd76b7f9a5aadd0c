"""The arena, with a line in which to type prompts."""

import re
import time

from textual.app import ComposeResult

from rubricate.core.errors import UserError, near_miss
from rubricate.core.files import typed_path
from rubricate.core.images import read_image
from rubricate.core.messages import Media
from rubricate.core.suite import Turn
from rubricate.core.text import counted
from rubricate.project.chat import Chat
from rubricate.render.blocks import Block, Cell, Paragraph, Table
from rubricate.render.names import brief
from rubricate.tui import keys
from rubricate.tui.keys import Key
from rubricate.tui.screens.arena import VOTES, ArenaScreen
from rubricate.tui.widgets.base import ReportView
from rubricate.tui.widgets.prompt_line import PromptLine

_COMMANDS = {
    "/new": ("new_prompt", "Start a new conversation, with any prompt that follows"),
    "/again": ("again", "Answer again"),
    "/system": ("system", "Edit the system prompt"),
    "/image": ("image", "Attach the image file that follows to the next prompt"),
    "/stop": ("stop", "Stop the answers that are arriving"),
    "/undo": ("undo", "Take back your last vote"),
    "/reveal": ("reveal", "Show the names without voting"),
    "/thinking": ("thinking", "Show or fold the thinking"),
    "/grade": ("open", "Grade this answer: notes, criteria and fix prompts"),
    "/leaderboard": ("show('summary')", "Rank the models by your votes"),
}
_NO_SYSTEM = "none"
_PAUSE_SECONDS, _SLOW_FRAME_SECONDS = 0.3, 1.0


class ChatScreen(ArenaScreen):
    AUTO_FOCUS = "PromptLine"

    def __init__(self, chat: Chat) -> None:
        super().__init__(chat.session, chat.round(), lambda place, step: None, view="try-prompt")
        self._chat = chat
        self._typed_at = self._drawn_at = 0.0
        self._images: list[Media] = []
        self._welcome = ReportView()
        self._welcome.can_focus = False
        self.line = PromptLine(_COMMANDS, self._is_for_screen)
        remapped = self.project.config.keys
        self._vote_keys = {k for key in VOTES for k in remapped.get(key.id, key.keys).split(",")}

    def body(self) -> ComposeResult:
        yield self._welcome
        yield from super().body()
        yield self.line

    def _is_for_screen(self, key: str) -> bool:
        is_vote = key in self._vote_keys or key.isdecimal()
        return key == keys.HELP.keys or (self.can_vote and is_vote)

    def reload(self) -> None:
        super().reload()
        self.set_class(not self.round, "-welcome")
        if not self.round:
            self._welcome.show(self._introduction())
        ask = "a follow-up" if self._chat.position is not None else "a prompt"
        ask += f" about {counted(len(self._images), 'image')}," if self._images else ""
        lead = "Vote, or type" if self.can_vote else "Type"
        self.line.placeholder = f"{lead} {ask} or a /command, such as /leaderboard"

    def _introduction(self) -> list[Block]:
        models = ", ".join(map(brief, self.session.settings.models))
        system = [Paragraph(f"System prompt: {text}") for text in [self._chat.system] if text]
        rows: list[list[Cell]] = [
            [(name, "accent bold"), does] for name, (_, does) in _COMMANDS.items()
        ]
        return [Paragraph(f"Your prompt goes to {models}.", "bold"), *system, Table(("", ""), rows)]

    def fitting_keys(self) -> dict[str, bool]:
        fitting = super().fitting_keys()
        return fitting | {"open": False, "new-prompt": self._chat.position is not None}

    def on_input_changed(self) -> None:
        self._typed_at = time.monotonic() if self.line.value else 0.0

    def may_draw_stream(self) -> bool:
        """While the person types, the answers are drawn seldom, so that keys need not wait."""
        now = time.monotonic()
        if now < min(self._typed_at + _PAUSE_SECONDS, self._drawn_at + _SLOW_FRAME_SECONDS):
            return False
        self._drawn_at = now
        return True

    async def on_input_submitted(self) -> None:
        await self.app.attempt(self._submit(self.line.text.rstrip()))

    async def _submit(self, text: str) -> None:
        if not (command := re.fullmatch(r"(/[a-z]+)(?:\s+(.*))?", text, re.DOTALL)):
            await self._send(text.lstrip())
            return
        name, rest = command[1], command[2] or ""
        if name not in _COMMANDS:
            hint = near_miss(name, _COMMANDS) or f" There are {' '.join(_COMMANDS)}."
            raise UserError(f"{name} is not a command.{hint}")
        if name == "/new" and rest:
            self._chat.start_over()
            await self._send(rest)
            return
        if name == "/image":
            self._add_image(rest)
        self.line.take()
        if name == "/system":
            self._set_system(rest)
        elif name != "/image":
            await self.app.run_action(_COMMANDS[name][0], self)

    async def _send(self, prompt: str) -> None:
        """The line is cleared only once the prompt is stored, so that a failure loses no typing."""
        if prompt:
            await self.app.saving(self._chat.send(Turn(prompt, images=(*self._images,) or None)))
            self._images = []
            self.line.take()
            self.go(self._chat.round())

    def _add_image(self, typed: str) -> None:
        """A terminal puts quotes around the name of a file that is dropped on it."""
        self._images = [*self._images, read_image(typed_path(typed.strip("'\"")))] if typed else []
        self.reload()

    def _set_system(self, text: str) -> None:
        if not text:
            self.line.set_text(f"/system {self._chat.system}")
            return
        self._chat.start_over("" if text == _NO_SYSTEM else text)
        self.go(None)

    def action_move(self, step: int) -> None:
        self.line.recall(step)

    @Key("new-prompt", "ctrl+n", "Start a new conversation", "new prompt")
    def action_new_prompt(self) -> None:
        self._chat.start_over()
        self.go(None)

    def action_again(self) -> None:
        self._chat.answer_again()
        self.go(self._chat.round())

    def action_stop(self) -> None:
        for stream in self.session.streams.values():
            stream.stop()
