"""Records and tells which model, with which settings, is behind each name in a session."""

import json
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

from rubricate.core.codec import plain
from rubricate.core.judges import SETTINGS
from rubricate.core.model_options import options_of
from rubricate.core.models import Model
from rubricate.core.sessions import SessionInfo, Tally
from rubricate.masking.secrets import Masking
from rubricate.render.names import brief, is_graded
from rubricate.runs import queries
from rubricate.runs.events import Notice
from rubricate.runs.runner import Runner
from rubricate.store import sessions, tallies
from rubricate.store.connection import Connection


def identity(model: Model) -> str:
    """It leaves out addresses, headers and arguments, which may hold a key."""
    if model.provider in ("cmd", "app"):
        return f"the program {PurePath(model.command[0]).name}" if model.command else "an app"
    return _described(plain(model) | plain(model.sampling) | {"judging": None})


def _settings(fields: Mapping[str, Any]) -> list[str]:
    """A server may take its key in `extra`, so secrets are masked."""
    given = ((name, fields.get(name)) for name in SETTINGS)
    written = [
        f"{name}={value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for name, value in given
        if value not in (None, {})
    ]
    return Masking().secrets().masked(written)


def _described(fields: Mapping[str, Any]) -> str:
    return " ".join([f"{fields['provider']}:{fields['model']}", *_settings(fields)])


def model_identities(db: Connection, session: SessionInfo) -> dict[str, str]:
    """Describe each candidate whose name does not say it all, unless the models are hidden."""
    by_model, settings = tallies.by_model(db, session.id), session.settings
    if settings.sample or (settings.hide_models and not is_graded(by_model.values())):
        return {}
    served = queries.served_by(db, session.id)
    overrides = _overrides(db, session) if settings.models else []
    found = {}
    for name in by_model:
        called = ", then ".join(settings.identities.get(name, ()))
        parts = [f"is {called}"] if called not in ("", brief(name)) else []
        known = {word.partition(":")[2] for word in (*called.split(), brief(name))} | {name}
        if not known.issuperset(served[name]):
            parts.append(f"was served as {', '.join(served[name])}")
        parts += overrides if name in settings.models else []
        if parts:
            found[name] = f"{brief(name)} {', and '.join(parts)}."
    return found


def _overrides(db: Connection, session: SessionInfo) -> list[str]:
    """Say what the suite and the command line set, over each model's own settings."""
    written = queries.samplings(db, session.id, most=2)
    shared = written[0] if len(written) == 1 else {}
    if session.settings.max_tokens:
        shared["max_tokens"] = session.settings.max_tokens
    said = [f"was run with {' '.join(given)}"] if (given := _settings(shared)) else []
    return [*said, "had settings that vary by test"] if len(written) > 1 else said


def judge_identities(db: Connection, session: SessionInfo) -> list[str]:
    """Describe each judge or engine that was called, unless its name says it all."""
    real = (
        (brief(name), _described(fields))
        for name, fields in queries.judges_called(db, session.id)
        if fields.get("provider") not in (None, "cmd", "app", "sample")
    )
    return [f"{name} is {called}." for name, called in dict.fromkeys(real) if called != name]


async def keep_options(runner: Runner) -> None:
    """Keep each model's `reasoning` and `extra`, and what its name stands for, which can change.

    A model follows the config until it has answered, so that a mistake there can be mended. After
    that it keeps them, so that its answers are alike.
    """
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
