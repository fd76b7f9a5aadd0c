import click

from rubricate.cli import common
from rubricate.cli.jobs import run_job
from rubricate.domain.errors import UserError
from rubricate.domain.sessions import Kind
from rubricate.session.resuming import finish
from rubricate.session.runner import Runner
from rubricate.session.running import add_models
from rubricate.session.starting import model_names
from rubricate.store import sessions


@click.command("resume")
@common.session_argument
@click.option("-m", "--model", "models", multiple=True, metavar="MODEL", help="Add this model.")
@common.headless_option
@common.grader_option
@common.database_option
def command(session_id: str | None, models: tuple[str, ...], headless: bool) -> int:
    """Finish what is missing or failed."""
    workspace = common.workspace()
    session = sessions.find(workspace.db.reader, session_id)
    names = model_names(workspace, models)
    if names and (session.kind not in (Kind.SUITE, Kind.IMPORT) or session.settings.sample):
        raise UserError("Models can be added only to a suite's run or to imported answers.")

    async def job(runner: Runner) -> None:
        if names:
            await add_models(runner, names)
        await finish(runner)

    return run_job(workspace, session, job, headless=headless)
