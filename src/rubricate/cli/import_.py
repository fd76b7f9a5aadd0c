from pathlib import Path

import click

from rubricate.cli import common
from rubricate.exchange.importing import import_file
from rubricate.views.outcome import status


@click.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@common.database_option
def command(file: Path) -> None:
    """Bring in an export, labelled data, promptfoo results or an Inspect log.

    An export of a session that is already here is merged into it. The session's id is printed.
    """
    workspace = common.workspace()
    session, left_out = import_file(workspace.db, file)
    for line in left_out:
        common.say(f"Not carried over: {line}")
    common.say(f"Imported {session.title}: {status(workspace.db.reader, session)}")
    print(session.id)
