from functools import partial

import click

from rubricate.cli import common
from rubricate.cli.jobs import run_job
from rubricate.session.rejudging import judge_again
from rubricate.session.starting import model_names
from rubricate.store import sessions


@click.command("judge")
@common.session_argument
@common.judges_option("Who judges. Repeat it for more.")
@common.headless_option
@common.grader_option
@common.database_option
def command(session_id: str | None, judges: tuple[str, ...], headless: bool) -> int:
    """Judge the stored answers again. Your own verdicts are never touched."""
    workspace = common.workspace()
    session = sessions.find(workspace.db.reader, session_id)
    job = partial(judge_again, names=model_names(workspace, judges))
    return run_job(workspace, session, job, headless=headless)
