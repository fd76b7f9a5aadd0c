"""One session, and the parts through which a person acts on it. Each part loads when first used."""

from collections.abc import Awaitable, Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from rubricate.core.errors import UserError
from rubricate.core.images import kept
from rubricate.core.messages import Media
from rubricate.core.records import Result
from rubricate.core.sessions import SessionInfo, Tally
from rubricate.render.names import is_graded, model_labels
from rubricate.runs.demo import replay_client
from rubricate.runs.events import Event
from rubricate.runs.handle import SessionHandle
from rubricate.runs.runner import Job as Job
from rubricate.runs.runner import Runner
from rubricate.store import images, sessions, tallies
from rubricate.store.writes import Progress as Progress

if TYPE_CHECKING:
    from rubricate.project.arena import Arena
    from rubricate.project.audit import Auditing
    from rubricate.project.criteria import Criteria
    from rubricate.project.findings import Findings
    from rubricate.project.history import History
    from rubricate.project.judges import Judges
    from rubricate.project.notes import Notes
    from rubricate.project.project import Project
    from rubricate.project.runs import Runs
    from rubricate.project.scorecards import Scorecards
    from rubricate.project.search import Search
    from rubricate.project.verdicts import Verdicts

T = TypeVar("T")


class Session(SessionHandle):
    def __init__(self, project: "Project", info: SessionInfo) -> None:
        super().__init__(project, info)
        self.project = project
        self.is_stored = True
        """A chat is stored only at its first prompt."""
        self.listeners.append(self._pass_on)
        runner = self._runner = Runner(self, replay_client(info.settings))
        self.start, self.run, self.aclose = runner.start, runner.run, runner.aclose
        self.stop_jobs, self.jobs_done = runner.stop_jobs, runner.jobs_done
        self.failures = runner.failures

    def _pass_on(self, event: Event) -> None:
        if self.project.listener:
            self.project.listener(event)

    @property
    def title(self) -> str:
        return self.info.title

    @property
    def busy(self) -> bool:
        return self._runner.busy

    def require_idle(self) -> None:
        if self.busy:
            raise UserError("This session is still running.")

    async def call(self, ask: Callable[[Runner], Awaitable[T]]) -> T:
        """Ask a model something whose reply is not stored, and so needs no lock."""
        return await ask(self._runner)

    def exists(self) -> bool:
        """It is false once any process has deleted the session."""
        return not self.is_stored or sessions.exists(self.db.reader, self.id)

    def tallies(self) -> dict[str, Tally]:
        return tallies.by_model(self.db.reader, self.id)

    def images_in(self, shown: Iterable[Result]) -> list[Media]:
        """Give each of their images once, with its bytes."""
        found = dict.fromkeys(image for result in shown for image in images.of_result(result))
        return kept(images.with_bytes(self.db.reader, image) for image in found)

    def hides_models(self) -> bool:
        return self.settings.hide_models and not is_graded(self.tallies().values())

    def model_labels(self) -> dict[str, str]:
        """Give the name to show for each model, which may be hidden."""
        return model_labels(self.tallies(), self.settings.hide_models)

    @cached_property
    def runs(self) -> "Runs":
        from rubricate.project.runs import Runs

        return Runs(self)

    @cached_property
    def verdicts(self) -> "Verdicts":
        from rubricate.project.verdicts import Verdicts

        return Verdicts(self)

    @cached_property
    def arena(self) -> "Arena":
        from rubricate.project.arena import Arena

        return Arena(self)

    @cached_property
    def criteria(self) -> "Criteria":
        from rubricate.project.criteria import Criteria

        return Criteria(self)

    @cached_property
    def notes(self) -> "Notes":
        from rubricate.project.notes import Notes

        return Notes(self)

    @cached_property
    def judges(self) -> "Judges":
        from rubricate.project.judges import Judges

        return Judges(self)

    @cached_property
    def audit(self) -> "Auditing":
        from rubricate.project.audit import Auditing

        return Auditing(self)

    @cached_property
    def history(self) -> "History":
        from rubricate.project.history import History

        return History(self)

    @cached_property
    def scorecards(self) -> "Scorecards":
        from rubricate.project.scorecards import Scorecards

        return Scorecards(self)

    @cached_property
    def search(self) -> "Search":
        from rubricate.project.search import Search

        return Search(self)

    @cached_property
    def findings(self) -> "Findings":
        if self.settings.review:
            from rubricate.project.reviews import ReviewFindings

            return ReviewFindings(self)
        from rubricate.project.findings import Findings

        return Findings(self)
