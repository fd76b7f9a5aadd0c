"""`project.memory`: what a named project keeps, and how its sessions come to have it."""

from dataclasses import replace
from typing import TYPE_CHECKING

from rubricate.core.candidates import Candidate
from rubricate.core.errors import UserError, near_miss
from rubricate.core.ids import short
from rubricate.core.projects import Learned, ProjectInfo, SharedProject
from rubricate.core.sessions import Kind, SessionInfo, Settings, project_name
from rubricate.core.text import counted, one_line
from rubricate.rubric.learned import lacking, learned_in, merged
from rubricate.store import projects, sessions, writes
from rubricate.store.connection import Connection

if TYPE_CHECKING:
    from rubricate.project.project import Project


class Memory:
    def __init__(self, project: "Project") -> None:
        self._project, self._db = project, project.db

    def app(self) -> Candidate | None:
        """Give the app and system prompt that the project last used."""
        info = projects.get(self._db.reader, self._project.name)
        return info.app if info else None

    def learned(self, name: str | None) -> Learned:
        return learned_by(self._db.reader, name)

    def with_judges(self, settings: Settings) -> Settings:
        """Give a new session the project's judges, unless the user named others."""
        return _with_judges(settings, projects.get(self._db.reader, self._project.name))

    def welcome(self, session: SessionInfo, name: str | None = None) -> SessionInfo:
        """Put a new session in the project, if one is named, with its criteria and judges."""
        if not (name := name or self._project.name):
            return session
        self.add(session, name)
        return self.catch_up(session)

    def welcome_export(self, session: SessionInfo, source: SharedProject | None) -> SessionInfo:
        """Put an imported export in the project that is named, or else back in its own."""
        name = self._project.name or session.project or (source and project_name(source.name))
        if not name or session.settings.sample:
            return session
        here = projects.get(self._db.reader, name)
        is_its_own = source is not None and (here is None or here.id == source.id)
        if session.project and session.project.casefold() != name.casefold():
            self._project.tell(f"This session stays in the project {session.project}.")
        elif is_its_own or self._project.name:
            self.add(session, name)
            if source and is_its_own:
                self._db.write_now(lambda db: _restore(db, name, source))
        elif not session.project:
            self._project.tell(f"It is from another project called {name}, so it joins none.")
        return sessions.find(self._db.reader, session.id)

    def add(self, session: SessionInfo, name: str) -> None:
        """Put a session in a project, which is made if it is new. The session is not changed."""
        if session.settings.sample:
            raise UserError("The sample's answers are made up, so it can't join a project.")
        if session.project and session.project.casefold() != name.casefold():
            raise UserError(f"Session {short(session.id)} is in the project {session.project}.")
        if session.project:
            return
        if projects.get(self._db.reader, name) is None:
            hint = near_miss(name, projects.names(self._db.reader))
            self._project.tell(f"Started a new project, {name}.{hint}")
        self._db.write_now(lambda db: _add(db, name, session))

    def catch_up(self, session: SessionInfo) -> SessionInfo:
        """Give a session the criteria of its project that it lacks, and judges if it has none."""
        reader = self._db.reader
        session = sessions.find(reader, session.id)
        if not (session.has_criteria and (info := projects.get(reader, session.project))):
            return session
        new = lacking(reader, session.id, learned_by(reader, info.name))
        was = session.settings
        # An export's own setups could stand behind the names of the project's judges.
        settings = was if was.dropped or was.from_file else _with_judges(was, info)
        if settings != was:
            session = replace(session, settings=replace(settings, keeps_imported=True))

        def store(db: Connection) -> None:
            sessions.save_settings(db, session)
            writes.add_criteria(db, session.id, new)

        taken = [counted(len(new), "criterion", "criteria")] * bool(new)
        taken += [f"the judge {one_line(name)}" for name in settings.judges if settings != was]
        if taken:
            self._db.write_now(store)
            self._project.tell(f"From the project {info.name}: {', '.join(taken)}.")
        return session


def learned_by(db: Connection, name: str | None) -> Learned:
    if (info := projects.get(db, name)) is None:
        return Learned()
    own = (learned_in(db, each) for each in projects.session_ids(db, info.name))
    return merged([info.kept, *own])


def keep_learned(db: Connection, session: SessionInfo) -> None:
    """Let a project keep what it learned from a session that is about to be deleted."""
    if info := projects.get(db, session.project):
        projects.save(db, replace(info, kept=merged([info.kept, learned_in(db, session.id)])))


def _restore(db: Connection, name: str, source: SharedProject) -> None:
    if info := projects.get(db, name):
        projects.save(db, replace(info, id=source.id, kept=merged([info.kept, source.learned])))


def _add(db: Connection, name: str, session: SessionInfo) -> None:
    info = projects.get(db, name) or ProjectInfo(name=name)
    projects.save(db, info)
    projects.add_session(db, info.name, session.id)
    settings = session.settings
    if settings.from_file or not session.has_criteria:
        return
    is_newest = projects.session_ids(db, info.name)[-1] == session.id
    if is_newest or not info.judges:
        projects.keep_judges(db, replace(session, project=info.name), Settings())
    is_run = session.kind is Kind.SUITE and settings.path is not None  # a chat has no file
    if (is_newest or not info.app) and is_run and len(settings.models) == 1:
        projects.change(db, name, app=sessions.candidate(db, session.id, settings.models[0]))


def _with_judges(settings: Settings, info: ProjectInfo | None) -> Settings:
    if info is None or settings.judges or not info.judges:
        return settings
    escalate = settings.escalate or info.escalate
    setups = settings.setups | info.setups
    return replace(settings, judges=info.judges, setups=setups, escalate=escalate)


def shared(db: Connection, name: str | None) -> SharedProject | None:
    info = projects.get(db, name)
    return SharedProject(info.id, info.name, learned_by(db, name)) if info else None
