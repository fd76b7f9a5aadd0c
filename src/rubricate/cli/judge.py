"""The `judge` command: judge the stored answers again, and tune or save a judge."""

from pathlib import Path
from typing import Any

import click

from rubricate.cli import common
from rubricate.cli.jobs import run_job
from rubricate.cli.runs import escalate_option
from rubricate.core.sessions import SessionInfo
from rubricate.measure.report import calibration_report
from rubricate.project import calibration, judges, runs
from rubricate.render.blocks import Block
from rubricate.runs.workspace import Workspace


@click.command("judge")
@common.session_argument
@common.judges_option("Who judges: a model, or a saved NAME.judge.yaml. Repeat it for more.")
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
@click.option("--learn", is_flag=True, help="Show each judge some of your corrections.")
@click.option(
    "--learn-rules", is_flag=True, help="Have each judge write rules from your corrections."
)
@click.option("--instead-of", metavar="JUDGE", help="Take over this judge's seat and its votes.")
@escalate_option
@click.option(
    "--save",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="NAME.judge.yaml",
    help="Write the judge to a file, with its measured record and no key.",
)
@common.headless_option
@common.grader_option
@common.database_option
def judge_command(session_id: str | None, headless: bool, **options: Any) -> int:
    """Judge the stored answers again. Your own verdicts are never touched."""
    workspace = common.workspace()
    session = common.session(workspace, session_id)
    job = judges.JudgeAgain(**options)
    job.check(runs.new_runner(workspace, session))
    names = job.names(workspace, session)

    def report(workspace: Workspace, session: SessionInfo) -> list[Block]:
        trials = judges.trial_reports(runs.new_runner(workspace, session), names)
        if not job.measures:
            return [*runs.outcome(workspace, session), *trials]
        return [*calibration_report(calibration.calibrate(workspace, session)), *trials]

    headless = headless or job.measures or job.save is not None
    return run_job(workspace, session, job, headless=headless, report=report)
