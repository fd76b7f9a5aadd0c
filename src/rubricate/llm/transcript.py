"""Passes a reply's text on as it arrives, with its thinking kept apart."""

import re
from collections.abc import Callable

from rubricate.core.replies import Started, StreamEvent, TextChunk, ThinkingChunk
from rubricate.core.thinking import TAG, TAGS, split_so_far

_TAG_STARTS = sorted({tag[:length] for tag in TAGS for length in range(1, len(tag))})
_TAG_START_AT_END = re.compile(f"(?:{'|'.join(map(re.escape, _TAG_STARTS))})\\Z")
_MOST_HELD = 64
# A tag costs a reading of all the text so far. Later ones wait for the end, to stay linear.
_MOST_REREADS = 16


class Transcript:
    """Text flows straight through. At a tag, `split_so_far` says what should have been shown."""

    def __init__(self, emit: Callable[[StreamEvent], None]) -> None:
        self._emit = emit
        self._content: list[str] = []
        self._reasoning: list[str] = []
        self._shown_answer: list[str] = []
        self._shown_thinking: list[str] = []
        self._held = ""
        self._inside_tags = False
        self._rereads = 0

    def add_thinking(self, text: str) -> None:
        """Add thinking that the server has already set apart."""
        self._reasoning.append(text)
        self._show_thinking(text)

    def add_content(self, text: str) -> None:
        self._content.append(text)
        if self._held:
            text, self._held = self._held + text, ""
        if "<" in text or "[" in text:
            if self._rereads < _MOST_REREADS and TAG.search(text):
                self._rereads += 1
                self.settle()
                return
            if start := _TAG_START_AT_END.search(text):
                text, self._held = text[: start.start()], start[0]
        if self._inside_tags:
            self._show_thinking(text)
        elif self._shown_answer:
            self._show_answer(text)
        elif self._rereads:
            self._show_answer(text.lstrip())
        elif text.isspace() and len(text) < _MOST_HELD:  # an opening tag may follow
            self._held = text + self._held
        else:
            self._show_answer(text)

    def settle(self) -> tuple[str, str]:
        """Bring what was shown into line with all that has come, and return answer and thinking."""
        answer, tagged, self._inside_tags = split_so_far("".join(self._content))
        thinking = "\n\n".join(filter(None, ("".join(self._reasoning).strip(), tagged)))
        self._held = ""
        shown_answer = "".join(self._shown_answer)
        shown_thinking = "".join(self._shown_thinking).lstrip()
        if thinking == shown_thinking.rstrip():
            shown_thinking = thinking
        if not (answer.startswith(shown_answer) and thinking.startswith(shown_thinking)):
            self._emit(Started())
            self._shown_answer, self._shown_thinking = [], []
            shown_answer = shown_thinking = ""
        self._show_thinking(thinking[len(shown_thinking) :])
        self._show_answer(answer[len(shown_answer) :])
        return answer, thinking

    def _show_answer(self, text: str) -> None:
        if text:
            self._shown_answer.append(text)
            self._emit(TextChunk(text))

    def _show_thinking(self, text: str) -> None:
        if text:
            self._shown_thinking.append(text)
            self._emit(ThinkingChunk(text))
