import sys
from pathlib import Path

import click

from rubricate.cli import common
from rubricate.exchange.json_export import export_json
from rubricate.host.files import write_whole
from rubricate.session.findings import prompt_writer
from rubricate.store import sessions


@click.command("export")
@common.session_argument
@click.option("--format", "form", type=click.Choice(["json"]), default="json")
@click.option(
    "-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Write to this file."
)
@common.database_option
def command(session_id: str | None, form: str, output: Path | None) -> None:
    """Write a session out."""
    workspace = common.workspace()
    db = workspace.db.reader
    with db.snapshot():
        pieces = export_json(db, sessions.find(db, session_id), prompt_writer(workspace))
        if output:
            write_whole(output, pieces, sparing=workspace.db.path)
        else:
            sys.stdout.buffer.writelines(piece.encode() for piece in pieces)
