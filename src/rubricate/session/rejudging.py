"""Running other judges over answers that are already stored."""

from collections.abc import Sequence
from dataclasses import replace

from rubricate.domain.errors import UserError
from rubricate.domain.sessions import Kind
from rubricate.session.judging import Panel, appoint_judges
from rubricate.session.runner import Runner
from rubricate.session.running import judge_stored


async def judge_again(runner: Runner, names: Sequence[str]) -> None:
    """The judges join the session's panel, so `resume` finishes what they leave."""
    if runner.session.kind not in (Kind.SUITE, Kind.IMPORT):
        raise UserError(f"This is a {runner.session.kind} session, which has no criteria to judge.")
    settings = runner.session.settings
    judges = tuple(dict.fromkeys((*settings.judges, *names)))
    await runner.save_session(replace(runner.session, settings=replace(settings, judges=judges)))
    await judge_stored(runner, Panel(await appoint_judges(runner, names), again=True))
