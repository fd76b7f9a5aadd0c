"""`project.start` begins a session. The job `finish` then does its work."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rubricate.core.errors import UserError
from rubricate.core.judges import JudgeSetup
from rubricate.core.models import Model
from rubricate.core.sessions import SessionInfo, Settings
from rubricate.core.suite import Suite
from rubricate.llm.local.catalog import judges_quickly
from rubricate.project.session import Session
from rubricate.runs import start
from rubricate.runs.candidates import candidates_for
from rubricate.runs.demo import UNPACED
from rubricate.runs.panel import JUDGE_FILE_ENDING, with_judges, with_second_opinion
from rubricate.runs.recording import JUDGES, MODELS, recording
from rubricate.runs.start import model_names, start_suite
from rubricate.store.writes import Progress, unwatched

if TYPE_CHECKING:
    from rubricate.project.chat import Chat
    from rubricate.project.project import Project


class Starting:
    def __init__(self, project: "Project") -> None:
        self._project = project

    def run(
        self,
        suite: Suite,
        settings: Settings,
        system_files: Sequence[str] = (),
        progress: Progress = unwatched,
    ) -> Session:
        """A name that can't be understood raises before anything is stored."""
        memory = self._project.memory
        if not settings.models:
            if (app := memory.app()) is None:
                raise UserError("Name a model with -m, such as -m ollama:qwen3.")
            settings = replace(settings, models=(app.model,))
            if app.system_file and not (app.from_suite or system_files):
                system_files = [app.system_file]
        models = model_names(self._project, settings.models)
        settings = memory.with_judges(settings)
        judges, settings = with_judges(self._project.config, settings, settings.judges)
        settings = replace(settings, judges=judges)
        settings = with_second_opinion(self._project.config, settings, settings.escalate)
        candidates = candidates_for(suite, models, [*map(start.open_system_file, system_files)])
        return self._open(start_suite(self._project, suite, settings, candidates, progress))

    def chat(self, settings: Settings, system_file: str | None = None) -> "Chat":
        from rubricate.project.chat import Chat

        settings = self._project.memory.with_judges(settings)
        judges, settings = with_judges(self._project.config, settings, settings.judges)
        suite = Suite("", ())
        if system_file:
            system = start.open_system_file(system_file)
            suite = replace(suite, system=system.text, system_file=str(system.path))
        candidates = candidates_for(suite, model_names(self._project, settings.models))
        return Chat.new(self._project, replace(settings, judges=judges), candidates)

    def demo(self, *, paced: bool) -> Session:
        """Start the sample session. Unpaced, every reply comes at once."""
        pace = None if paced else UNPACED
        settings = Settings(models=MODELS, judges=JUDGES, sample=True, concurrency=pace)
        return self._project.open(start_suite(self._project, recording().suite, settings))

    def review(self, engines: Sequence[str], **options: Any) -> Session:
        from rubricate.review.start import start_review

        return self._open(start_review(self._project, engines, **options))

    def scoring(
        self, path: Path, settings: Settings, columns: Sequence[str], tell: Callable[[str], None]
    ) -> Session:
        """`tell` gets a line for each row that is skipped, and for each guess at a column."""
        from rubricate.project.importing import Import
        from rubricate.project.scorecards import NO_SCORER
        from rubricate.rubric.scorecards.files import start_file

        scorers, settings = with_judges(self._project.config, settings, settings.scorers)
        if not scorers:
            raise UserError(NO_SCORER)
        if path.is_fifo() or path.is_char_device():
            raise UserError(f"{path} can be read only once. Save it to a file, and score that.")
        if (importing := Import(self._project, path, str(path))).is_export():
            return importing.run()[0]
        settings = replace(settings, scorers=scorers)
        return self._open(start_file(self._project, path, settings, columns, tell))

    def _open(self, new: SessionInfo) -> Session:
        return self._project.open(self._project.memory.welcome(new))

    def model_behind(self, name: str) -> Model:
        """Say how to reach a model, or the model of a judge's file."""
        return self._project.config.model(model_names(self._project, [name])[0])


def with_judging(settings: Settings, *, quick: bool) -> Settings:
    """Apply the switch for quick judging. A judge from a file stays as its file has it."""
    models = (name for name in settings.judges if not name.lower().endswith(JUDGE_FILE_ENDING))
    judging = {"judging": "quick" if quick else "full"}
    switched = (name for name in models if quick != judges_quickly(name))
    setups = {name: JudgeSetup(model=name, settings=judging) for name in switched}
    return replace(settings, setups=settings.setups | setups)
