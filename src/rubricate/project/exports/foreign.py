"""Takes from an export whatever would let it choose what is run, read or called."""

from dataclasses import replace
from typing import Any

from rubricate.core.findings import Verification
from rubricate.core.judges import SETTINGS
from rubricate.core.opinions import Opinion
from rubricate.core.sessions import SessionInfo
from rubricate.project.exports.export_file import ExportedResult, require


def as_imported(session: SessionInfo, *, is_backup: bool) -> SessionInfo:
    """Give the session as it is stored. It keeps its paths and servers, to show and to export."""
    for setup in session.settings.setups.values():
        if others := sorted(setup.settings.keys() - SETTINGS):
            require(False, f"a judge can't have the setting '{others[0]}'")
    # Only the user may ask for code to be run, and a provisional session would be cleared away.
    settings = replace(session.settings, run_code=False, provisional=False)
    if not is_backup:
        settings = replace(settings, from_file=True, allowed=())
    return replace(session, settings=settings, project=None)


def without_paths_or_servers(incoming: ExportedResult) -> ExportedResult:
    """Fit a result to join a session of the user's own, whose paths and servers are trusted."""
    history = incoming.history
    candidate = history.candidate and replace(
        history.candidate, model=incoming.model, system_file=None
    )
    opinions = [*map(_without_setup, history.opinions)]
    return replace(incoming, history=replace(history, candidate=candidate, opinions=opinions))


def _without_setup(opinion: Opinion[Any]) -> Opinion[Any]:
    """Drop a proof's model and file, which a fix prompt's command would repeat."""
    if not isinstance(opinion.value, Verification):
        return opinion
    return replace(opinion, value=replace(opinion.value, model=None, system_file=None))
