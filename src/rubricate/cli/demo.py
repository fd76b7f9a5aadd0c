import click

from rubricate.cli import common
from rubricate.cli.jobs import run_job
from rubricate.session.demo import start_demo
from rubricate.session.resuming import finish


@click.command("demo")
@common.headless_option
@common.grader_option
@common.database_option
def command(headless: bool) -> int:
    """Replay a model-written sample session. No model is needed."""
    workspace = common.workspace()
    session = start_demo(workspace, paced=common.has_terminal() and not headless)
    return run_job(workspace, session, finish, headless=headless)
