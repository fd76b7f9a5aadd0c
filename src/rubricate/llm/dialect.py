"""What a model has shown that it will not accept."""

import re
from collections.abc import Container
from dataclasses import dataclass, replace
from typing import Self

_DROPPABLE = ("temperature", "top_p", "seed", "stop", "stop_sequences", "stream_options")


@dataclass(frozen=True, slots=True)
class Dialect:
    dropped: frozenset[str] = frozenset()
    max_tokens_field: str = "max_tokens"
    format_step: int = 0
    """How far down its protocol's ways of asking for JSON this model has fallen."""

    def avoiding(self, objection: str, sent: Container[str]) -> Self | None:
        """The dialect without a field that the server objected to, if it named one."""
        named = set(re.findall(r"\w+", objection))
        if "max_tokens" in sent and "max_completion_tokens" in named:
            swapped = replace(self, max_tokens_field="max_completion_tokens")
            return swapped if swapped != self else None
        for name in _DROPPABLE:
            if name in named and name in sent:
                return replace(self, dropped=self.dropped | {name})
        return None

    def with_plainer_format(self) -> Self:
        return replace(self, format_step=self.format_step + 1)
