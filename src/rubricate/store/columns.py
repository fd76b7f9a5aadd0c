"""What each result of a session can be filtered and split by."""

import json
from collections.abc import Iterator, Mapping
from datetime import date
from functools import cache

from rubricate.core.projects import WEEK
from rubricate.core.sessions import SessionInfo
from rubricate.render.names import model_labels
from rubricate.store import tallies
from rubricate.store.connection import Connection


def values(db: Connection, session: SessionInfo, name: str) -> Iterator[tuple[str, str]]:
    """Yield each result's id, with its text in an imported or built-in column, or else "".

    A week is by the log's own time, else by a column of that name, else by the session's start.
    """
    labels = model_labels(tallies.by_model(db, session.id), session.settings.hide_models)
    name = name.casefold()
    for result_id, model, repeat, logged_at, category, difficulty, columns in db.rows(
        "SELECT results.id, model, repeat, logged_at, category, difficulty, "
        "json_extract(spec, '$.columns') FROM results JOIN tests USING (session_id, position) "
        "WHERE session_id = ?",
        session.id,
    ):
        own = own_columns(json.loads(columns or "{}"), model, repeat)
        value = next((text for key, text in own.items() if key.casefold() == name), "")
        if name == WEEK and (logged_at or not value):
            value = _week((logged_at or session.created_at)[:10])
        built_in = {"model": labels[model], "category": category, "difficulty": difficulty}
        yield result_id, built_in.get(name) or value


def joined_columns(
    stored: Mapping[str, str], row: Mapping[str, str], model: str, repeat: int
) -> dict[str, str]:
    """Add a later row's columns to its test's. Each that differs is kept as `NAME (MODEL)`.

    A blank cell differs too, or it would take the value of the first row.
    """
    differing = {
        f"{name} ({_whose(model, repeat)})": row.get(name, "")
        for name in (*own_columns(stored, model, repeat), *row)
        if stored.get(name, "") != row.get(name, "")
    }
    return {**stored, **{name: "" for name in row if name not in stored}, **differing}


def own_columns(columns: Mapping[str, str], model: str, repeat: int) -> dict[str, str]:
    """Give one result's columns, from those of a test that several rows of a file share."""
    whose = _whose(model, repeat)
    return {
        name: columns.get(f"{name} ({whose})", text)
        for name, text in columns.items()
        if not (name.endswith(")") and name.rpartition(" (")[0] in columns)
    }


def _whose(model: str, repeat: int) -> str:
    return model if repeat == 1 else f"{model}, {repeat}"


@cache
def _week(day: str) -> str:
    return f"{date.fromisoformat(day):%G-W%V}"
