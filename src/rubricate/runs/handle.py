"""Holds an open session's store, settings and events. It calls no model."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from rubricate.core.model_options import with_only
from rubricate.core.models import Model
from rubricate.core.replies import Wait
from rubricate.core.sessions import SessionInfo, Settings
from rubricate.runs.events import Event
from rubricate.runs.stream import Stream
from rubricate.runs.workspace import Workspace
from rubricate.store import projects, sessions
from rubricate.store.connection import Connection


class SessionHandle:
    def __init__(self, workspace: Workspace, info: SessionInfo) -> None:
        self.workspace, self.db = workspace, workspace.db
        self.id, self.info = info.id, info
        self.listeners: list[Callable[[Event], None]] = []
        self.streams: dict[str, Stream] = {}
        """These answers are in flight, by result id."""
        self.judging: Counter[str] = Counter()
        """It counts the judge calls in flight, by result id."""
        self.waits: dict[str, Wait] = {}
        """It says why calls are held back just now, by server."""
        self.judged = ""
        """It says how far a pass over stored answers has got. A trial moves no tally to show it."""
        self._models: dict[str, Model] = {}

    @property
    def settings(self) -> Settings:
        return self.info.settings

    def emit(self, event: Event) -> None:
        for listener in self.listeners:
            listener(event)

    def model(self, name: str) -> Model:
        """Say how to reach a candidate or a judge."""
        if name not in self._models:
            settings = self.settings
            called = sessions.candidate(self.db.reader, self.id, name).model
            if name in settings.setups and name not in settings.models:
                called = settings.setups[name].model
            if settings.sample:
                model = Model(name, "sample", called)
            else:
                model = self.workspace.config.model(called)
            if kept := settings.options.get(name):
                model = with_only(model, kept)
            self._models[name] = model if called == name else replace(model, name=name)
        return self._models[name]

    async def change_settings(self, **changes: Any) -> None:
        before = self.settings
        info = replace(self.info, settings=replace(before, **changes))

        def store(db: Connection) -> None:
            sessions.save_settings(db, info)
            projects.keep_judges(db, info, before)

        await self.db.write(store)
        self.reread(info)

    def reread(self, info: SessionInfo) -> None:
        """Take the session as it is now stored."""
        self.info = info
        self._models.clear()
