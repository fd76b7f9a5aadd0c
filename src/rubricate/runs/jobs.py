"""Answers and judges a suite. Each job does only what is missing, so each resumes."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

from rubricate.core.errors import UserError, near_miss
from rubricate.core.models import Model
from rubricate.grading.graded import Graded
from rubricate.runs import queries
from rubricate.runs.answers import answer_turn, correct_checks, revise, run_checks, run_code
from rubricate.runs.bill import agreed
from rubricate.runs.candidates import like
from rubricate.runs.handle import SessionHandle
from rubricate.runs.identities import keep_options
from rubricate.runs.judging import judge_turn
from rubricate.runs.panel import Panel, load_judges, seated, with_judges, with_second_opinion
from rubricate.runs.runner import Runner, sweep, together
from rubricate.runs.second_opinion import useful_thresholds
from rubricate.store import results, sessions, writes


async def answer_and_judge(runner: Runner, only: Sequence[str] = ()) -> None:
    """Do what the session's results lack, or `only` those, whose bill has been told already."""
    await keep_options(runner)
    settings = runner.session.settings
    panel = await session_panel(runner)
    models = [runner.model(name) for name in settings.models]
    judges = [judge.model for judge in panel.judges]
    chosen = only or await agreed(runner.handle, panel, await _ids(runner, settings.models))
    going_on = set(chosen)

    async def run(group: Sequence[Model], panel: Panel) -> None:
        width = runner.width([*group, *(judge.model for judge in panel.judges)])
        queue = results.ids(runner.db.reader, runner.session.id, [model.name for model in group])
        await sweep(filter(going_on.__contains__, queue), partial(_finish, runner, panel), width)

    async def judge_alone(model: Model) -> None:
        await _judge(runner, Panel([j for j in panel.judges if j.model is model]), chosen)

    if settings.one_at_a_time:
        await _one_at_a_time(runner, models, lambda model: run([model], Panel(())))
        await _one_at_a_time(runner, judges, judge_alone)
        if panel.second_opinion:
            await _judge(runner, replace(panel, judges=()), chosen)
    else:
        # A queue for each server, so that a slow one holds up no other.
        await together(run(group, panel) for group in _by_server(runner, models))


async def judge_stored(runner: Runner, panel: Panel, queue: Iterable[str] | None = None) -> None:
    """Judge the current answers of the given results, or of them all, once that is agreed."""
    wanted = await _ids(runner) if queue is None else list(queue)
    await _judge(runner, panel, await agreed(runner.handle, panel, wanted))


async def _ids(runner: Runner, models: Sequence[str] | None = None) -> list[str]:
    return await asyncio.to_thread(
        lambda: list(results.ids(runner.db.reader, runner.session.id, models))
    )


async def _judge(runner: Runner, panel: Panel, queue: Sequence[str]) -> None:
    async def judge(result_id: str) -> None:
        async with runner.working_on(result_id) as graded:
            for turn in range(len(graded.turns)):
                await _check_and_judge(runner, panel, graded, turn)

    asked = [*panel.judges, *filter(None, [panel.second_opinion])]
    width = runner.width(each.model for each in asked) or 1
    await runner.judge_each(queue, judge, width, "answers")


async def answer_again(runner: Runner, result_id: str, turn: int) -> None:
    """Make a new attempt at a turn and at those after it. The earlier ones are kept."""
    panel = await session_panel(runner)
    async with runner.working_on(result_id) as graded:
        _require_model(runner, graded)
        turn = next((t for t in range(turn) if not graded.turns[t].answer.usable), turn)
        graded = await answer_turn(runner, graded, turn)
        if graded.result.answers[-1].usable:
            await _complete(runner, panel, graded)


async def send_fix(
    runner: Runner, result_id: str, turn: int, fix_prompt: str, system: str | None = None
) -> None:
    """Have the model correct an answer, or give it again under `system`, and grade the reply."""
    panel = await session_panel(runner)
    async with runner.working_on(result_id) as graded:
        _require_model(runner, graded)
        graded = await revise(runner, graded, turn, fix_prompt, system)
        graded = await run_code(runner, graded, graded.attempt(graded.result.answers[-1]))
        await judge_turn(runner, panel, graded, graded.attempt(graded.result.answers[-1]))


async def finish_test(runner: Runner, position: int) -> None:
    """Do what one test lacks for every model, as after it gains a turn."""
    finish = partial(_finish, runner, await session_panel(runner))
    await together(map(finish, results.of_test(runner.db.reader, runner.session.id, position)))


async def judge_test(runner: Runner, position: int) -> None:
    await judge_session(runner, results.of_test(runner.db.reader, runner.session.id, position))


async def judge_session(runner: Runner, queue: Iterable[str] | None = None) -> None:
    await judge_stored(runner, await session_panel(runner), queue)


async def add_judges(
    session: SessionHandle, typed: Sequence[str], escalate: str | None = None
) -> None:
    """Each is a model, a judge's file, or a judge that the session has set up."""
    config = session.workspace.config
    names, settings = with_judges(config, session.settings, typed)
    settings = replace(settings, judges=tuple(dict.fromkeys((*settings.judges, *names))))
    settings = with_second_opinion(config, settings, escalate)
    if settings != session.settings:
        await session.change_settings(
            judges=settings.judges,
            keeps_imported=settings.keeps_imported or not session.settings.judges,
            setups=settings.setups,
            escalate=None if settings.escalate in names else settings.escalate,
            dropped=tuple(name for name in settings.dropped if name not in names),
        )


async def add_models(runner: Runner, names: Sequence[str]) -> None:
    settings = runner.session.settings
    known = sessions.candidates(runner.db.reader, runner.session.id)
    named = {candidate.name: candidate for candidate in known}
    joining = (c for name in names for c in like(known, name))
    new = {c.name: named.get(c.name, c) for c in joining if c.name not in settings.models}
    dropped = tuple(name for name in settings.dropped if name not in new)
    settings = replace(settings, models=(*settings.models, *new), dropped=dropped)
    session = replace(runner.session, settings=settings)
    await runner.db.write(lambda db: writes.add_candidates(db, session, [*new.values()]))
    runner.handle.reread(session)


async def drop(runner: Runner, names: Sequence[str]) -> None:
    """Stop calling these candidates, judges or scorers. A model's name stands for all of its."""
    settings = runner.session.settings
    candidates = sessions.candidates(runner.db.reader, runner.session.id)
    on_model = [c for c in candidates if c.model in names and c.name in settings.models]
    roles = {role: getattr(settings, role) for role in ("models", "judges", "scorers")}
    known = [name for held in (*roles.values(), [settings.escalate]) for name in held if name]
    for name in names:
        if name not in known and all(candidate.model != name for candidate in on_model):
            raise UserError(f"This session does not call '{name}'.{near_miss(name, known)}")
    names = list(dict.fromkeys((*names, *(candidate.name for candidate in on_model))))
    kept = {role: tuple(n for n in held if n not in names) for role, held in roles.items()}
    escalate = None if settings.escalate in names else settings.escalate
    await runner.change_settings(dropped=(*settings.dropped, *names), escalate=escalate, **kept)


async def session_panel(runner: Runner) -> Panel:
    settings = runner.session.settings
    judges = await load_judges(runner, seated(runner.session))
    panel = Panel(judges, keeps_imported=settings.keeps_imported)
    if settings.escalate is None:
        return panel
    (second,) = await load_judges(runner, [settings.escalate])

    def thresholds() -> dict[str, float]:
        db = runner.db.reader
        labelled = queries.some_labelled(db, runner.session.id)
        return useful_thresholds([results.get(db, result_id) for result_id in labelled], judges)

    has_quick = any(judge.is_quick for judge in judges)
    useful = await asyncio.to_thread(thresholds) if has_quick else {}
    return replace(panel, second_opinion=second, thresholds=useful)


async def _finish(runner: Runner, panel: Panel, result_id: str) -> None:
    async with runner.working_on(result_id) as graded:
        await _complete(runner, panel, graded)


async def _complete(runner: Runner, panel: Panel, graded: Graded) -> None:
    for turn in range(len(graded.turns)):
        if not graded.turns[turn].answer.usable:
            graded = await answer_turn(runner, graded, turn)
        if not graded.turns[turn].answer.usable:
            return
        await _check_and_judge(runner, panel, graded, turn)


async def _check_and_judge(runner: Runner, panel: Panel, graded: Graded, turn: int) -> None:
    if not graded.turns[turn].answer.usable:
        return
    if corrected := await correct_checks(graded, graded.turns[turn]):
        graded = await runner.save(graded.result, corrected)
    if checked := await run_checks(graded, graded.turns[turn], new_only=True):
        graded = await runner.save(graded.result, checked)
    graded = await run_code(runner, graded, graded.turns[turn])
    await judge_turn(runner, panel, graded, graded.turns[turn])


def _require_model(runner: Runner, graded: Graded) -> None:
    if graded.result.model not in runner.session.settings.models:
        raise UserError("This answer's model was imported or dropped, so it can't be asked again.")


def _by_server(runner: Runner, models: Iterable[Model]) -> list[list[Model]]:
    groups = defaultdict(list)
    for model in models:
        groups[runner.client.server(model)].append(model)
    return list(groups.values())


async def _one_at_a_time(
    runner: Runner, models: Iterable[Model], work: Callable[[Model], Awaitable[None]]
) -> None:
    await together(sweep(group, work, 1) for group in _by_server(runner, models))
