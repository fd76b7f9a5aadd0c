"""The commands that find, open, rename and delete sessions."""

import sys
from typing import Any

import click

from rubricate.cli import common
from rubricate.core.errors import UserError
from rubricate.core.ids import short
from rubricate.core.sessions import Listing
from rubricate.core.text import visible
from rubricate.render import names
from rubricate.render.blocks import Table

_COUNTS = ("tests", "answered", "failed", "cut_off", "criteria", "reviewed", "unjudged", "score")


@click.command("sessions")
@common.json_option
@common.project_option
@common.database_option
def sessions_command(as_json: bool) -> None:
    """List the sessions, the latest first."""
    listed = common.project().listings()
    if as_json:
        common.show_json([_listing_json(listing) for listing in listed])
    elif listed:
        rows = [
            [short(s.id), names.started(s), s.title, names.models(s), names.state(s)]
            for s in listed
        ]
        common.show_blocks([Table(["Id", "Started", "Title", "Models", "State"], rows)])
    else:
        common.say("There is no session yet. Start one, or try `rubricate demo`.")


def _listing_json(listing: Listing) -> dict[str, Any]:
    return {
        "id": listing.id,
        "kind": listing.kind,
        "title": listing.title,
        "created_at": listing.created_at,
        "models": list(listing.by_model),
        "judges": listing.judges,
        **{name: getattr(listing.tally, name) for name in _COUNTS},
    }


@click.command("open")
@common.session_argument
@common.headless_option
@common.grader_option
@common.database_option
def open_command(session_id: str | None, headless: bool) -> None:
    """Look at a session and grade it, without running anything."""
    in_app = common.has_terminal() and not headless
    project = common.project(checked=not in_app)
    session = project.session(session_id)
    if in_app:
        common.show_app(project, lambda app: app.open_session(session))
        return

    common.show_blocks(session.runs.outcome())


_named_session = click.argument("session_id", metavar="SESSION", callback=common.not_empty)


@click.command("show")
@click.argument("test_id", metavar="TEST")
@common.session_argument
@common.json_option
@common.database_option
def show_command(test_id: str, session_id: str | None, as_json: bool) -> None:
    """Print a test's conversation, with its verdicts and notes. Secrets are masked."""
    print(common.session(session_id).history.conversation(test_id, as_json=as_json))


@click.command("rename")
@_named_session
@click.argument("title")
@common.database_option
def rename_command(session_id: str, title: str) -> None:
    """Give a session another title."""

    session = common.project().session(session_id)
    session.history.rename(title)
    common.say(f"Session {short(session.id)} is now called {session.title}")


@click.command("delete")
@_named_session
@click.option("--yes", is_flag=True, help="Don't ask first.")
@common.database_option
def delete_command(session_id: str, yes: bool) -> None:
    """Delete a session. An export is saved first, which `import` brings back."""

    session = common.project().session(session_id)
    name = f"{visible(session.title)} ({short(session.id)})"
    if not yes and not (sys.stdin and sys.stdin.isatty()):
        raise UserError(f"There is no terminal to ask on. Add --yes to delete {name}.")
    if not yes and not click.confirm(f"Delete {name}? An export is saved first.", err=True):
        common.say("Nothing was deleted.")
        return
    common.show(f"Deleted {name}. To bring it back:\n{session.history.delete()}")
