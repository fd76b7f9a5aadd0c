"""What a provider's word for why a reply stopped says of the reply, live or in a log."""

from enum import Enum, auto


class Ending(Enum):
    FINISHED = auto()
    TOKEN_LIMIT = auto()
    CONTEXT_LIMIT = auto()
    BROKE_OFF = auto()
    """The server failed before the end, so another try may do better."""
    STOPPED = auto()
    """A filter ended it, or any other reason that is not known to be good."""

    @property
    def is_cut_off(self) -> bool:
        return self in (Ending.TOKEN_LIMIT, Ending.CONTEXT_LIMIT)


_WORDS = {
    Ending.FINISHED: (
        *("stop", "end_turn", "stop_sequence", "eos", "eos_token", "complete", "completed"),
        *("tool_calls", "tool_call", "tool_use", "function_call"),
    ),
    Ending.TOKEN_LIMIT: ("length", "max_tokens", "max_output_tokens"),
    Ending.CONTEXT_LIMIT: ("model_length", "model_context_window_exceeded"),
    Ending.BROKE_OFF: ("", "error", "failed", "abort", "insufficient_system_resource"),
}
_ENDINGS = {word: ending for ending, words in _WORDS.items() for word in words}


def ending_of(word: str | None) -> Ending:
    return _ENDINGS.get((word or "").lower().replace("-", "_"), Ending.STOPPED)
