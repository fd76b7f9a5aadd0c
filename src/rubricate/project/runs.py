"""Starting, finishing and steering a run, and asking how it stands."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from rubricate.core.errors import UserError
from rubricate.core.judges import JudgeSetup
from rubricate.core.models import Model
from rubricate.core.sessions import SessionInfo, Settings, Tally
from rubricate.core.suite import Suite, Turn
from rubricate.grading.graded import Graded
from rubricate.project import kinds
from rubricate.project.kinds import finish as finish
from rubricate.render.blocks import Block
from rubricate.render.names import model_labels
from rubricate.rubric.jobs import judge_added, take_new_criteria, tell_file_changes
from rubricate.runs import jobs, start
from rubricate.runs.candidates import candidates_for
from rubricate.runs.demo import ReplayClient
from rubricate.runs.demo import start_demo as start_demo
from rubricate.runs.panel import JUDGE_FILE_ENDING as JUDGE_FILE_ENDING
from rubricate.runs.panel import with_judges, with_second_opinion
from rubricate.runs.report import summary
from rubricate.runs.runner import Job, Runner
from rubricate.runs.start import bundled_suites as bundled_suites
from rubricate.runs.start import model_names, start_suite, suite_path
from rubricate.runs.start import open_suite as open_suite
from rubricate.runs.start import own_suite_file as own_suite_file
from rubricate.runs.start import require_models as require_models
from rubricate.runs.start import typed_turn as typed_turn
from rubricate.runs.workspace import Workspace
from rubricate.store import sessions, tallies
from rubricate.store.writes import Progress, unwatched

if TYPE_CHECKING:
    from rubricate.formats.suite.lint import LintReport


def new_runner(workspace: Workspace, session: SessionInfo, *, headless: bool = False) -> Runner:
    workspace.db.may_block_loop = headless
    settings = session.settings
    replay = ReplayClient(paced=settings.concurrency is None) if settings.sample else None
    return Runner(workspace, session, replay)


def start_run(
    workspace: Workspace,
    suite: Suite,
    settings: Settings,
    system_files: Sequence[str] = (),
    progress: Progress = unwatched,
) -> SessionInfo:
    """A name that can't be understood raises before anything is stored."""
    models = model_names(workspace, settings.models)
    judges, settings = with_judges(workspace.config, settings, settings.judges)
    settings = replace(settings, judges=judges)
    settings = with_second_opinion(workspace.config, settings, settings.escalate)
    candidates = candidates_for(suite, models, [*map(start.open_system_file, system_files)])
    return start_suite(workspace, suite, settings, candidates, progress)


def with_quick_judges(settings: Settings) -> Settings:
    """A judge from a file stays as its file has it."""
    models = (name for name in settings.judges if not name.lower().endswith(JUDGE_FILE_ENDING))
    quick = {name: JudgeSetup(model=name, settings={"judging": "quick"}) for name in models}
    return replace(settings, setups=settings.setups | quick)


def model_behind(workspace: Workspace, name: str) -> Model:
    """How to reach a model, or the model of a judge's file."""
    return workspace.config.model(model_names(workspace, [name])[0])


def own_prompt_suite(turn: Turn) -> Suite:
    return Suite(start.OWN_PROMPTS, (start.typed_test(turn),))


def write_starter_suite(place: Path) -> list[Path]:
    from rubricate.formats.suite.starter import write_starter

    return write_starter(place)


def lint_suite(name: str) -> "LintReport":
    from rubricate.formats.suite.lint import lint

    return lint(suite_path(name))


def resume(
    workspace: Workspace,
    session: SessionInfo,
    models: Sequence[str] = (),
    dropped: Sequence[str] = (),
    judges: Sequence[str] = (),
    *,
    new_criteria: bool = False,
    escalate: str | None = None,
    **limits: int | None,
) -> Job:
    """The job that changes who is called and any limits, and then finishes the session."""
    names = model_names(workspace, models)
    with_judges(workspace.config, session.settings, [*judges, *filter(None, [escalate])])
    if names or judges or escalate:
        require_open_to_models(session)

    async def job(runner: Runner) -> None:
        if changed := {name: limit for name, limit in limits.items() if limit}:
            await runner.change_settings(**changed)
        if dropped:
            await jobs.drop(runner, dropped)
        if names:
            await jobs.add_models(runner, names)
        await jobs.add_judges(runner, judges, escalate)
        await (take_new_criteria if new_criteria else tell_file_changes)(runner)
        await finish(runner)
        await judge_added(runner)

    return job


def require_open_to_models(session: SessionInfo) -> None:
    if not session.has_criteria or session.settings.sample:
        raise UserError(
            "Models and judges can be added only to a suite's run or to imported answers."
        )


def carry_on(runner: Runner) -> None:
    if runner.busy:
        raise UserError("This session is still running.")
    runner.start(resume(runner.workspace, runner.session))


def answer_again(runner: Runner, result_id: str, turn: int) -> None:
    if result_id in runner.streams:
        raise UserError("This test is being answered now. s stops it.")
    runner.start(partial(jobs.answer_again, result_id=result_id, turn=turn))


def stop(runner: Runner, result_id: str) -> None:
    if not (stream := runner.streams.get(result_id)):
        raise UserError("Nothing is streaming here.")
    stream.stop()


async def reveal_models(runner: Runner) -> None:
    await runner.change_settings(hide_models=False)


@dataclass(frozen=True, slots=True)
class OwnPrompt:
    """Where a typed prompt was stored, and the job that answers it."""

    session: SessionInfo
    position: int

    @property
    def job(self) -> Job:
        return partial(jobs.finish_test, position=self.position)


async def try_prompt(runner: Runner, in_view: Graded, turn: Turn) -> OwnPrompt:
    """It is asked under the system prompt of the test in view."""
    system = in_view.result.test.system
    return OwnPrompt(*await start.try_prompt(runner.workspace, runner.session, turn, system))


def require_follow_up(session: SessionInfo, graded: Graded) -> None:
    require_models(session)
    if not graded.answered or graded.result.model not in session.settings.models:
        raise UserError("A follow-up needs a finished answer from a live model.")


async def follow_up(runner: Runner, graded: Graded, turn: Turn) -> OwnPrompt:
    return OwnPrompt(*await start.follow_up(runner.workspace, runner.session, graded, turn))


def add_to_suite(path: Path, graded: Graded) -> None:
    from rubricate.formats.suite.append import append_test

    append_test(path, start.as_amended(graded))


def status(workspace: Workspace, session: SessionInfo) -> str:
    return kinds.status(workspace.db.reader, session)


def outcome(workspace: Workspace, session: SessionInfo) -> list[Block]:
    return kinds.outcome(workspace.db.reader, session)


def score_summary(workspace: Workspace, session: SessionInfo) -> list[Block]:
    return summary(workspace.db.reader, session)


def is_unfinished(workspace: Workspace, session: SessionInfo) -> bool:
    return bool(tallies.total(workspace.db.reader, session.id).pending)


def has_errors_left(runner: Runner) -> bool:
    """Whether a job failed, or an earlier one left failures that `resume` would try again."""
    settings = runner.session.settings
    return bool(runner.failures) or any(
        (tally.failed and model in settings.models)
        or (tally.judge_failures and tally.unjudged and settings.judges)
        for model, tally in tallies.by_model(runner.db.reader, runner.session.id).items()
    )


def shortfalls(workspace: Workspace, session: SessionInfo, least: float) -> list[str]:
    """Why each model is under --fail-under. Work that is failed or unjudged never passes."""
    db = workspace.db.reader
    by_model = tallies.by_model(db, session.id)
    labels = model_labels(by_model, session.settings.hide_models)
    dropped = sessions.find(db, session.id).settings.dropped
    return [
        f"{labels[model]} {reason} --fail-under {least:g}."
        for model, tally in by_model.items()
        if model not in dropped and (reason := _shortfall(tally, least))
    ]


def _shortfall(tally: Tally, least: float) -> str | None:
    if tally.score is None:
        return "has no score to hold against"
    if tally.score < least:
        return f"scores {tally.score:.2f}, below"
    if tally.answered < tally.tests or tally.unjudged:
        return f"is unfinished ({', '.join(tally.progress())}), so it can't pass"
    return None
