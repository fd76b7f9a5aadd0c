"""The `judge` command: judge the stored answers again, and tune or save a judge."""

from pathlib import Path
from typing import Any

import click

from rubricate.arena.report import leaderboard_report
from rubricate.cli import common
from rubricate.cli.jobs import run_job
from rubricate.cli.runs import escalate_option
from rubricate.core.errors import UserError
from rubricate.measure.report import trials_report
from rubricate.project.judge_again import JudgeAgain
from rubricate.project.judge_pairs import JudgePairs
from rubricate.project.leaderboard import leaderboard
from rubricate.project.session import Session
from rubricate.render.blocks import Block


@click.command("judge")
@common.session_argument
@common.judges_option(
    "Who judges: a model, or a saved NAME.judge.yaml. Repeat it for more.", required=True
)
@click.option(
    "--prompt",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Use this file as the judge's instructions.",
)
@click.option(
    "--labelled",
    "labelled_only",
    is_flag=True,
    help="Try the judges on the labelled answers only, without a vote, and rank them.",
)
@click.option("--pairs", is_flag=True, help="Have the judges vote on pairs of answers instead.")
@click.option("--learn", is_flag=True, help="Show each judge some of your corrections.")
@click.option(
    "--learn-rules", is_flag=True, help="Have each judge write rules from your corrections."
)
@click.option("--instead-of", metavar="JUDGE", help="Take over this judge's seat and its votes.")
@escalate_option
@click.option(
    "--save",
    type=common.A_FILE,
    metavar="NAME.judge.yaml",
    help="Write the judge to a file, with its measured record and no key.",
)
@common.headless_option
@common.grader_option
@common.database_option
def judge_command(session_id: str | None, headless: bool, pairs: bool, **options: Any) -> int:
    """Judge the stored answers again. Your own verdicts are never touched."""
    session = common.session(session_id)
    if pairs:
        return _vote(session, **options)
    job = JudgeAgain(session=session, **options)
    names = job.names()

    def report(session: Session) -> list[Block]:
        trials = session.judges.trial_reports(names)
        if not job.measures:
            return [*session.runs.outcome(), *trials]
        return trials_report(session.audit.calibrate(), trials)

    headless = headless or job.measures or job.save is not None
    return run_job(session, job, headless=headless, report=report)


def _vote(
    session: Session, judges: tuple[str, ...], learn_rules: bool, save: Path | None, **others: Any
) -> int:
    if any(others.values()):
        raise UserError("--pairs takes only -j, --learn-rules and --save.")
    job = JudgePairs(session, judges, learn_rules=learn_rules, save=save)

    def report(session: Session) -> list[Block]:
        return [*leaderboard_report(leaderboard(session.project, [session.id])), *job.report()]

    return run_job(session, job, headless=True, report=report)
