"""Opening the app from a command."""

from typing import TYPE_CHECKING

import click

from rubricate.session.workspace import Workspace

if TYPE_CHECKING:
    from rubricate.tui.app import Opening, Rubricate


def show_app(workspace: Workspace, opening: "Opening | None" = None) -> "Rubricate":
    from rubricate.tui.app import Rubricate

    app = Rubricate(workspace, opening)
    app.run()
    if app.return_code:
        raise click.exceptions.Exit(app.return_code)
    return app
