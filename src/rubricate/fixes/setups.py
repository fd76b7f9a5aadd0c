"""Says who answers in a proof, and under which system prompt: the session's setup, and today's."""

from dataclasses import replace
from pathlib import Path

from rubricate.core.candidates import Candidate
from rubricate.core.errors import UserError
from rubricate.core.models import Model
from rubricate.core.readonly import readonly
from rubricate.core.sessions import SessionInfo
from rubricate.core.suite import RivalPrompt, Test
from rubricate.fixes import queries
from rubricate.fixes.experiment import Side
from rubricate.fixes.target import find_target, is_app, system_now
from rubricate.grading.finding import Finding, MissedCriterion, Place
from rubricate.runs.identities import identity
from rubricate.runs.start import open_suite, open_system_file
from rubricate.runs.workspace import Workspace
from rubricate.store import projects, sessions
from rubricate.store.connection import Connection


@readonly
class Options:
    model: str | None = None
    """It answers in place of the session's own."""
    system_file: str | None = None
    repeat: int | None = None


def remembered(db: Connection, session: SessionInfo) -> Options:
    """Give the app and the system prompt's file that were last used, here or in the project.

    What an export says was used is someone else's choice, and so is passed over.
    """
    used = [] if session.settings.from_file else queries.verifications(db, session.id)
    if last := next((each for each in reversed(used) if each.model or each.system_file), None):
        return Options(last.model, last.system_file)
    app = project.app if (project := projects.get(db, session.project)) else None
    return Options(app.model, None if app.from_suite else app.system_file) if app else Options()


class Setups:
    """Holds both sides for each candidate. A bad request raises before any call."""

    def __init__(
        self, workspace: Workspace, session: SessionInfo, finding: Finding, options: Options
    ) -> None:
        assert isinstance(finding.subject, MissedCriterion) and finding.failure
        self._config, self._settings = workspace.config, session.settings
        self._miss = finding.subject
        db, self._target = workspace.db.reader, find_target(workspace.config, finding.subject)
        file = self._miss.setup.system_file
        peers = [each for each in sessions.candidates(db, session.id) if each.system_file == file]
        failing = [each for each in peers if each.name in finding.failure.candidates]
        is_live = any(each.name in self._settings.models for each in failing)
        last = remembered(db, session)
        model = options.model or (None if is_live else last.model)
        if not (model or is_live):
            raise UserError(
                "These answers were imported, or their model was dropped, so there is nothing to "
                "run again. Name the model or app with -m, and any system prompt with --system."
            )
        self.model = model and self._config.model(model).name
        """It is the one that the user named, now or before."""
        own = [each for each in failing if self.model in (each.name, each.model)]
        live = [each for each in peers if each.name in self._settings.models]
        self.recorded = {each.name: each for each in (own or peers if self.model else live)}
        self._stand_in = None if own else self.model
        given = options.system_file or self._last_file(last)
        # A fix prompt's command names the file to create, and is run before it exists too.
        is_new = self._target.place is Place.NEW_FILE and given == self._target.name
        is_written = not is_new or Path(given or "").exists()
        named = self._given = open_system_file(given) if given and is_written else None
        self.given_file = str(named.path) if named else None
        self.system = (named.path, named.text) if named else system_now(self._config, self._miss)
        """It holds the system prompt's file, and its text."""
        suite_file = self._miss.setup.suite_file
        self._suite = open_suite(suite_file) if suite_file and not named else None
        self._written = {test.id: test for test in self._suite.tests} if self._suite else {}

    def candidate(self, name: str, side: Side) -> Candidate:
        """Give who answers on one side, in place of the session's candidate of this name."""
        was = self.recorded[name]
        if side is Side.OLD:
            model = was.model if name in self._settings.models else self.model or was.model
            return replace(was, name=f"{name} (before)", model=model, rival=side)
        now = replace(was, rival=side)
        if self._stand_in:
            label = self._stand_in if len(self.recorded) == 1 else f"{self._stand_in} for {name}"
            now = replace(now, name=label, model=self._stand_in)
        if self.system:
            file, text = self.system
            default = was.from_suite and not self._given and bool(was.system_file)
            return replace(now, system=text, system_file=str(file), from_suite=default)
        if (suite := self._suite) and (was.from_suite or was.system is None):
            return replace(now, system=suite.system, system_file=suite.system_file, from_suite=True)
        return now

    def for_both_sides(self, test: Test, name: str) -> Test:
        """Only a system prompt that a test already had is taken from the suite as it is now."""
        written = self._written.get(test.id, test).asked_with(self.recorded[name].rival)
        old = RivalPrompt(test.turns[0].prompt, test.system, test.history)
        new = replace(old, system=None if test.system is None else written.system)
        if self._given:
            new = replace(new, history=tuple(m for m in test.history if m.role != "system"))
        if (app := self.app(name)) and app.context_field:  # it shows what it retrieves now
            test = replace(test, turns=(replace(test.turns[0], context=None),))
        return test if new == old else replace(test, rivals={Side.OLD: old, Side.NEW: new})

    def app(self, name: str) -> Model | None:
        """Give the user's own app, if that is who answers now."""
        model = self.candidate(name, Side.NEW).model
        return self._config.model(model) if is_app(self._config, model) else None

    def identity(self, candidate: Candidate) -> str:
        """Say which model it is, so that another name for the same one is no change."""
        if self._settings.sample or is_app(self._config, candidate.model):
            return candidate.model
        return identity(self._config.model(candidate.model))

    def may_differ_unseen(self, name: str) -> bool:
        """Say whether code or a config could have changed, which no old text brings back."""
        now = self.candidate(name, Side.NEW)
        if self._target.place is Place.FILE or self.app(name):
            return True
        was = self._settings.identities.get(name)
        return bool(was and not self._stand_in and self.identity(now) not in was)

    def is_sessions_own(self, name: str) -> bool:
        return name in self._settings.models and not self._stand_in

    def _last_file(self, last: Options) -> str | None:
        """A session that names its own file or suite is read from there."""
        has_none = self._target.place in (Place.NEW_FILE, Place.APP, Place.UNKNOWN)
        models = {self.model} if self.model else {None, *(c.model for c in self.recorded.values())}
        return last.system_file if has_none and last.model in models else None
