"""Keeps each model's `reasoning` and `extra` with its session, so that its answers are alike.

It also records which model each name stood for, since an alias can change.
"""

from rubricate.core.model_options import options_of
from rubricate.core.sessions import Tally
from rubricate.runs.events import Notice
from rubricate.runs.identities import identity
from rubricate.runs.runner import Runner
from rubricate.store import sessions, tallies


async def keep_options(runner: Runner) -> None:
    """A model follows the config until it has answered, so that a mistake there can be mended."""
    db, session = runner.db.reader, runner.session
    kept, counts = dict(session.settings.options), tallies.by_model(db, session.id)
    for name in session.settings.live_models:
        called = sessions.candidate(db, session.id, name).model
        current = options_of(runner.workspace.config.model(called))
        if name not in kept or name not in counts or not counts[name].answered:
            kept[name] = current
        elif kept[name] != current:
            runner.emit(
                Notice(f"{name} keeps {kept[name]}, as it began. A new run would use config.toml.")
            )
    kept = {name: options for name, options in kept.items() if options}
    if kept != session.settings.options:
        await runner.change_settings(options=kept)
    identities = dict(session.settings.identities)
    for name in session.settings.live_models:
        tally = counts.get(name, Tally())
        if tally.answered < tally.tests or not tally.answered:
            earlier = identities.get(name, ()) if tally.answered else ()
            identities[name] = tuple(dict.fromkeys((*earlier, identity(runner.model(name)))))
    if identities != session.settings.identities:
        await runner.change_settings(identities=identities)
