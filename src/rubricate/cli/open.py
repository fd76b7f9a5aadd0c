import click

from rubricate.cli import common
from rubricate.cli.app import show_app
from rubricate.store import sessions


@click.command("open")
@common.session_argument
@common.headless_option
@common.grader_option
@common.database_option
def command(session_id: str | None, headless: bool) -> None:
    """Look at a session and grade it, without running anything."""
    in_app = common.has_terminal() and not headless
    workspace = common.workspace(checked=not in_app)
    session = sessions.find(workspace.db.reader, session_id)
    if in_app:
        show_app(workspace, lambda app: app.open_session(session))
        return
    from rubricate.views.outcome import outcome

    common.show_blocks(outcome(workspace, session))
