"""The commands that vet models by hand: chat and leaderboard."""

from typing import Any

import click

from rubricate.arena.report import leaderboard_json, leaderboard_report
from rubricate.cli import common
from rubricate.core.errors import UserError
from rubricate.core.ids import short
from rubricate.core.sessions import Settings
from rubricate.project.leaderboard import leaderboard


@click.command("chat")
@common.models_option("Who answers.", required=True)
@common.judges_option("Who votes beside you, and judges any criteria.")
@click.option("--system", "system_file", metavar="FILE", help="Use this system prompt.")
@common.max_tokens_option
@common.project_option
@common.grader_option
@common.database_option
def chat_command(system_file: str | None, **choices: Any) -> None:
    """Type a prompt once, read every model's answer, and vote for the best.

    -m and -j can be repeated.
    """
    if not common.has_terminal():
        raise UserError("Chat needs a terminal. Without one, `rubricate run` answers a suite.")
    project = common.project()
    chat = project.start.chat(Settings(**choices), system_file)
    common.show_app(project, lambda app: app.open_chat(chat))
    if chat.session.is_stored:
        common.say(f"Session {short(chat.session.id)}. `rubricate leaderboard` ranks the models.")


@click.command("leaderboard")
@click.argument("session_ids", metavar="[SESSION]...", nargs=-1)
@common.json_option
@common.project_option
@common.database_option
def leaderboard_command(session_ids: tuple[str, ...], as_json: bool) -> None:
    """Rank models by the votes on their answers, in these sessions or else in all."""
    project = common.project()
    if project.name:
        project.session()  # a mistyped name must not read as "no votes"
    board = leaderboard(project, session_ids)
    if as_json:
        common.show_json(leaderboard_json(board))
    else:
        common.show_blocks(leaderboard_report(board))
