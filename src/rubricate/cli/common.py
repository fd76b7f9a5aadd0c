"""Options and output that the commands share."""

import math
import os
import shutil
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from rubricate.core.errors import UserError
from rubricate.core.ids import short
from rubricate.core.text import visible
from rubricate.project.project import Project

if TYPE_CHECKING:
    from rubricate.project.session import Session
    from rubricate.render.blocks import Block
    from rubricate.tui.app import Opening


F = TypeVar("F", bound=Callable[..., object])

EXIT_ERRORS_LEFT = 1
EXIT_BAD_INPUT = 2
_START_SESSIONS = ("rubricate", "demo", "chat", "run", "import", "review", "score")
"""The commands that may make the file that --db names. To any other, a new file is a mistake."""
_PIPED_WIDTH = 400
"""Wide enough that a script reading the output never meets a folded line."""


A_FILE = click.Path(dir_okay=False, path_type=Path)


def not_empty(ctx: click.Context, parameter: click.Parameter, value: object) -> object:
    """An unset shell variable must not come to mean the default, such as the latest session."""
    if str(value).strip() in ("", "."):  # an empty path reads as "."
        raise click.BadParameter("it is empty.")
    return value


def _remember(ctx: click.Context, option: click.Parameter, value: object) -> None:
    if not_empty(ctx, option, value) is not None:
        ctx.meta[f"rubricate.{option.name}"] = value


def a_number(ctx: click.Context, option: click.Parameter, value: float | None) -> float | None:
    if value is not None and math.isnan(value):
        raise click.BadParameter("it is not a number.")
    return value


database_option = click.option(
    "--db",
    type=A_FILE,
    expose_value=False,
    callback=_remember,
    help="Use this database.",
)
grader_option = click.option(
    "--grader",
    metavar="NAME",
    expose_value=False,
    callback=_remember,
    help="Who is grading. The default is the config's, or your login name.",
)
project_option = click.option(
    "--project",
    metavar="NAME",
    expose_value=False,
    callback=_remember,
    help="Work in this project, with its criteria and judges. The default is $RUBRICATE_PROJECT.",
)
session_argument = click.argument("session_id", metavar="[SESSION]", required=False)
headless_option = click.option("--headless", is_flag=True, help="Show progress, not the app.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
concurrency_option = click.option(
    "--concurrency", type=click.IntRange(1, 1024), metavar="N", help="Calls at once to each server."
)
max_tokens_option = click.option(
    "--max-tokens", type=click.IntRange(1), metavar="N", help="Limit answers, not judges."
)
run_code_option = click.option(
    "--run-code", is_flag=True, help="Run the Python in answers, in a sandbox, where a check asks."
)
fail_under_option = click.option(
    "--fail-under",
    type=click.FloatRange(0),
    callback=a_number,
    metavar="SCORE",
    help="Exit 1 if any model's average, out of 5, is lower, or its tests are unfinished.",
)


def output_option(help_text: str) -> Callable[[F], F]:
    return click.option("-o", "--output", type=A_FILE, help=help_text)


def models_option(help_text: str, *, required: bool = False) -> Callable[[F], F]:
    return click.option(
        "-m", "--model", "models", multiple=True, required=required, metavar="MODEL", help=help_text
    )


def judges_option(help_text: str, *, required: bool = False) -> Callable[[F], F]:
    return click.option(
        "-j", "--judge", "judges", multiple=True, required=required, metavar="MODEL", help=help_text
    )


def project(*, checked: bool = True) -> Project:
    """Open the project until the command ends. The app lets the check run behind it."""
    ctx = click.get_current_context()
    database = ctx.meta.get("rubricate.db")
    if database and ctx.command.name not in _START_SESSIONS and not os.path.exists(database):  # noqa: PTH110 (no raise)
        raise UserError(f"There is no database at {database}. Check --db.")
    name = ctx.meta.get("rubricate.project") or os.environ.get("RUBRICATE_PROJECT") or None
    opened = Project(database, ctx.meta.get("rubricate.grader"), name=name, checked=checked)
    opened.tell = say
    ctx.call_on_close(opened.close)
    for typed in filter(None, map(ctx.params.get, ("model", "models", "judges", "escalate"))):
        for name in [typed] if isinstance(typed, str) else typed:
            opened.config.allow(name)
    return opened


def session(prefix: str | None, opened: Project | None = None) -> "Session":
    """Open the one named, or else the latest, which a person at a terminal is told the name of."""
    found = (opened or project()).session(prefix)
    if not prefix and sys.stderr.isatty():
        say(f"The latest session is {short(found.id)}: {found.title}")
    return found


def has_terminal() -> bool:
    return all(
        stream and not stream.closed and stream.isatty() for stream in (sys.stdin, sys.stdout)
    )


def say(text: str) -> None:
    """Print progress or an error."""
    print(visible(text), file=sys.stderr, flush=True)


def show(text: str) -> None:
    """Print data."""
    print(visible(text))


def show_json(data: object) -> None:
    from rubricate.core.codec import to_json

    print(to_json(data, indent=2))


def show_blocks(blocks: Sequence["Block"]) -> None:
    from rubricate.render.blocks import as_lines
    from rubricate.render.lines import plain_text

    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else _PIPED_WIDTH
    print("\n".join(map(plain_text, as_lines(blocks, width))))


def show_app(project: Project, opening: "Opening | None" = None) -> None:
    from rubricate.tui.app import Rubricate
    from rubricate.tui.collecting import only_when_idle

    app = Rubricate(project, opening)
    with only_when_idle():
        app.run()
    if app.return_code:
        raise click.exceptions.Exit(app.return_code)
