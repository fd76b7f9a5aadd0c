"""The commands that vet models by hand: chat and leaderboard."""

import click

from rubricate.arena.report import leaderboard_json, leaderboard_report
from rubricate.cli import common
from rubricate.core.codec import to_json
from rubricate.project.leaderboard import leaderboard


@click.command("leaderboard")
@click.argument("session_ids", metavar="[SESSION]...", nargs=-1)
@common.json_option
@common.project_option
@common.database_option
def leaderboard_command(session_ids: tuple[str, ...], as_json: bool) -> None:
    """Rank models by the votes on their answers, in these sessions or else in all."""
    board = leaderboard(common.project(), session_ids)
    if as_json:
        print(to_json(leaderboard_json(board), indent=2))
    else:
        common.show_blocks(leaderboard_report(board))
