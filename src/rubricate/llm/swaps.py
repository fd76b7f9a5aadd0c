"""Noticing a server that keeps swapping models in and out of memory."""

from collections import defaultdict

_LOAD_SECONDS = 0.5  # a model already in memory still reports a few tenths


class SwapWatch:
    def __init__(self) -> None:
        self._loads: defaultdict[str, list[str]] = defaultdict(list)

    def is_reload(self, server: str, model: str, load_seconds: float) -> bool:
        """Whether this call brought back a model that another had pushed out."""
        loads = self._loads[server]
        # Calls that waited together for one load each report it.
        if load_seconds < _LOAD_SECONDS or loads[-1:] == [model]:
            return False
        was_loaded = model in loads
        loads.append(model)
        return was_loaded
