"""Collects one try's reply: its text, its tool calls and how it ended."""

import json
import math
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from rubricate.core.endings import Ending, ending_of
from rubricate.core.messages import Context, ToolCall
from rubricate.core.models import Model
from rubricate.core.readonly import readonly
from rubricate.core.replies import CallChunk, Completion, Started, StreamEvent, TokenOdds
from rubricate.core.text import mended
from rubricate.llm.failures import SET_THEIR_CONTEXT, CallFailed, context_remedy
from rubricate.llm.transcript import Transcript
from rubricate.llm.usage import Meter

MOST_CHARACTERS = 2_000_000
MOST_BYTES = 8 * MOST_CHARACTERS
"""Of one undivided piece, which leaves room for JSON's escapes."""
_CHARACTERS_A_CALL = 20  # so that a stream of empty tool calls reaches the limit too

ReplyKey = tuple[str | ToolCall, ...]


def reply_key(text: str, thinking: str, calls: Sequence[ToolCall]) -> ReplyKey:
    """Identify a reply in a later request, which may have left out the thinking before a call."""
    return (text, *calls) if calls else (text, thinking)


@readonly
class Original:
    """What a server wants back with a reply, and an answer's parts do not hold."""

    blocks: Sequence[dict[str, Any]] = ()
    """The reply's blocks or items in their order, with any signatures and phases."""
    signatures: Mapping[ToolCall, dict[str, Any]] = field(default_factory=dict)


@dataclass(slots=True)
class CallDraft:
    """A tool call that is still arriving."""

    place: int
    name: str = ""
    call_id: str | None = None
    arguments: list[str] = field(default_factory=list)
    signature: dict[str, Any] = field(default_factory=dict)

    def finished(self) -> ToolCall:
        return ToolCall(mended(self.name), mended("".join(self.arguments)) or "{}", self.call_id)


class Reply:
    """Its `add_` methods take whatever a server sent, and pass over what is not text."""

    def __init__(
        self, model: Model, emit: Callable[[StreamEvent], None], max_tokens: int | None = None
    ) -> None:
        self.meter = Meter(model)
        self.finish_reason: str | None = None
        self.error: object = None
        """What the server gave beside its finish reason, to explain it."""
        self.served_by: str | None = None
        self.events = 0
        self.has_text = False
        self.is_refusal = False
        self.load_seconds = 0.0
        self.is_from_ollama = model.provider == "ollama"
        self.is_in_commentary = False
        self.has_commentary = False
        """Whether some of what is kept as thinking was a remark on the way to the answer."""
        self.context: tuple[Context, ...] = ()
        self.reported: tuple[Any, ...] = ()
        self._model = model
        self._max_tokens = max_tokens
        self._new_content: list[str] = []
        self._new_thinking: list[str] = []
        self._new_arguments: dict[int, list[str]] = {}
        """By the place of their call."""
        self._new_characters = 0
        self._has_content = False
        self._gap = ""
        self._drafts: list[CallDraft] = []
        self._open_drafts: dict[str, CallDraft] = {}
        self._blocks: dict[Hashable, list[Mapping[str, Any]]] = {}
        self._odds: list[TokenOdds] = []
        self._emit = emit
        self._transcript = Transcript(emit)
        emit(Started())

    @property
    def reached_token_limit(self) -> bool:
        return (self.meter.output_tokens or 0) >= (self._max_tokens or math.inf)

    @property
    def ending(self) -> Ending:
        return ending_of(self.finish_reason)

    def add_content(self, text: object) -> None:
        if isinstance(text, str) and text:
            self._new_content.append(self._gap + text)
            self.has_text = self._has_content = True
            self._gap = ""

    def add_thinking(self, text: object) -> None:
        if isinstance(text, str) and text:
            self._new_thinking.append(text)
            self.has_text = True

    def add_refusal(self, text: object) -> None:
        if isinstance(text, str) and text:
            self.is_refusal = True
            self.add_content(text)

    def start_call(self, key: object) -> CallDraft:
        """Begin a tool call, whose later pieces will name the same `key`."""
        draft = self._open_drafts[str(key)] = CallDraft(len(self._drafts))
        self._drafts.append(draft)
        self._new_arguments[draft.place] = []
        self._new_characters += _CHARACTERS_A_CALL
        return draft

    def draft_at(self, key: object) -> CallDraft | None:
        return self._open_drafts.get(str(key))

    def add_to_call(
        self, draft: CallDraft, arguments: object, name: object = None, call_id: object = None
    ) -> None:
        if isinstance(name, str) and name:
            draft.name = name
        if isinstance(call_id, str) and call_id:
            draft.call_id = mended(call_id)
        if arguments is not None:
            is_text = isinstance(arguments, str)
            text = str(arguments) if is_text else json.dumps(arguments, ensure_ascii=False)
            draft.arguments.append(text)
            self._new_arguments.setdefault(draft.place, []).append(text)
            self.count_progress(text)

    def count_progress(self, text: object) -> None:
        """Count text that is neither the answer nor its thinking."""
        if isinstance(text, str):
            self._new_characters += len(text)

    def keep_block(self, key: Hashable, piece: Mapping[str, Any]) -> None:
        """Keep a piece of a block as the server sent it, to go back in a later request."""
        self._blocks.setdefault(key, []).append(piece)

    def start_paragraph(self) -> None:
        """Part the answer's next text from any that came before it."""
        if self._has_content:
            self._gap = "\n\n"

    def start_over(self) -> None:
        """Discard the text so far, which is about to be read again."""
        self.flush()
        self.has_text = self._has_content = False
        self._odds, self._gap = [], ""
        self._transcript = Transcript(self._emit)
        self._emit(Started())

    def add_odds(self, entries: Iterable[Mapping[str, Any]]) -> None:
        """Every protocol that has log-probabilities gives them in this one shape."""
        for entry in entries:
            rivals = entry.get("top_logprobs")
            logprobs: dict[str, float] = {}
            for each in (entry, *(rivals if isinstance(rivals, list) else ())):
                match each:
                    case {"token": str(token), "logprob": int(logprob) | float(logprob)}:
                        logprobs.setdefault(token, logprob)
            if isinstance(chosen := entry.get("token"), str) and logprobs:
                self._odds.append(TokenOdds(chosen, logprobs))

    def flush(self) -> None:
        """Pass on, as one piece, the tokens that arrived together."""
        thinking, content = "".join(self._new_thinking), "".join(self._new_content)
        characters = len(thinking) + len(content) + self._new_characters
        self._new_thinking, self._new_content, self._new_characters = [], [], 0
        if not characters:
            return
        self.meter.advance(characters)
        if self.meter.characters > MOST_CHARACTERS:
            raise CallFailed(
                f"{self._model.name} wrote more than {MOST_CHARACTERS:,} characters and was "
                "stopped. Set max_tokens."
            )
        if thinking:
            self._transcript.add_thinking(thinking)
        if content:
            self._transcript.add_content(content)
        arguments, self._new_arguments = self._new_arguments, {}
        for place, pieces in arguments.items():
            self._emit(CallChunk(place, mended(self._drafts[place].name), "".join(pieces)))

    def completion(self) -> Completion:
        self.flush()
        text, thinking = map(mended, self._transcript.settle())
        return Completion(
            text,
            thinking,
            self.ending.is_cut_off,
            self.meter.usage(self.served_by),
            tool_calls=tuple(draft.finished() for draft in self._drafts),
            context=self.context,
            reported=self.reported,
            odds=tuple(self._odds),
            full_context=self._full_context(),
            streamed=self.events > 1,
        )

    def original(self) -> Original | None:
        """Return the reply as it came, if its text and calls alone would not do in a history."""
        signed = {draft.finished(): draft.signature for draft in self._drafts if draft.signature}
        if signed or (self._blocks and (self._drafts or self.has_commentary)):
            return Original(list(map(_joined, self._blocks.values())), signed)
        return None

    def attach_to(self, failure: CallFailed) -> None:
        """Give a failure the text that came before it."""
        with suppress(CallFailed):  # what passes the limit on size is not kept
            self.flush()
        failure.partial, failure.partial_thinking = map(mended, self._transcript.settle())

    def _full_context(self) -> str | None:
        """Most servers say "length" for a full context too, so the token count has to tell."""
        stopped_early = self.meter.output_tokens and not self.reached_token_limit
        fell_short = self.ending.is_cut_off and (stopped_early or not self._max_tokens)
        is_ours = self._model.provider in SET_THEIR_CONTEXT
        if self.ending is Ending.CONTEXT_LIMIT or (fell_short and is_ours):
            return f"it filled its context ({self.finish_reason}). {context_remedy(self._model)}"
        return None


def _joined(pieces: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """Put a block together as it would have come without streaming."""
    block: dict[str, Any] = {}
    texts: dict[str, list[str]] = {}
    for piece in pieces:
        for name, value in piece.items():
            if name in ("thinking", "text", "summary") and isinstance(value, str):
                texts.setdefault(name, []).append(value)
            elif value or name not in block:
                block[name] = value
    return block | {name: "".join(each) for name, each in texts.items()}
