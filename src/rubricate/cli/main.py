"""The `rubricate` command. Each subcommand is imported only when it is named."""

import gc
import io
import os
import sys
from importlib import import_module
from typing import TYPE_CHECKING

import click

from rubricate.cli.catalog import COMMANDS, JOBS, example
from rubricate.cli.common import (
    EXIT_BAD_INPUT,
    database_option,
    has_terminal,
    project,
    project_option,
    say,
    show_app,
)
from rubricate.core.errors import UserError, near_miss

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

FRAMES_A_SECOND = "240"
"""At Textual's 60, a key's paint waits out the frame of a stream that was just painted."""
_EXIT_INTERRUPTED = 130


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        is_completing = ctx.resilient_parsing
        if name not in COMMANDS:
            if is_completing:
                return None
            hint = near_miss(name, COMMANDS) or " `rubricate --help` lists them."
            raise UserError(f"There is no command '{name}'.{hint}")
        module = import_module(f"rubricate.cli.{COMMANDS[name].module}")
        command: click.Command = getattr(module, f"{name}_command")
        command.epilog = f"\b\nExample: {example(name)}"
        if is_completing:
            from rubricate.cli.completion import complete_values

            complete_values(command)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS)) + 2
        for job, commands in JOBS.items():
            with formatter.section(job):
                for name, entry in commands.items():
                    formatter.write(f"  {name:{width}}{entry.summary}\n")
                    formatter.write(f"  {'':{width}}  $ {example(name)}\n")

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list["CompletionItem"]:
        """Complete the commands' names without importing them."""
        from click.shell_completion import CompletionItem

        names = [name for name in COMMANDS if name.startswith(incomplete)]
        commands = [CompletionItem(name, help=COMMANDS[name].summary) for name in names]
        return commands + click.Command.shell_complete(self, ctx, incomplete)


@click.group(
    "rubricate",
    cls=_Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="""\b
`rubricate COMMAND --help` explains a command's options.
For Tab completion, put this in ~/.bashrc, or with zsh_source in ~/.zshrc:
  eval "$(_RUBRICATE_COMPLETE=bash_source rubricate)"
""",
)
@click.version_option(package_name="rubricate")
@project_option
@database_option
@click.pass_context
def cli(ctx: click.Context) -> None:
    """Grade language models by hand, with a judge model's help.

    With no command, it opens the app. A session is named by its id or the first few characters
    of it, such as 3f2a, and defaults to the latest.
    """
    if ctx.invoked_subcommand is not None:
        return
    if not has_terminal():
        raise UserError("The app needs a terminal. `rubricate --help` lists what runs without one.")
    opened = project(checked=False)
    show_app(opened, (lambda app: app.open_trends()) if opened.name else None)


def run(arguments: list[str] | None = None) -> int:
    """Run a command line, and give its exit code."""
    try:
        return int(cli.main(arguments, "rubricate", standalone_mode=False) or 0)
    except UserError as error:
        say(str(error))
    except click.ClickException as error:
        say(error.format_message())
    except click.Abort:
        return _EXIT_INTERRUPTED
    return EXIT_BAD_INPUT


def tune_interpreter() -> None:
    # By default the collector walks the imported objects again and again, and finds no garbage.
    gc.set_threshold(100_000, 10, 50)
    # Beside a busy thread, the loop waits this long after every row that SQLite hands it.
    sys.setswitchinterval(0.0002)


def main() -> None:
    tune_interpreter()
    os.environ.setdefault("TEXTUAL_FPS", FRAMES_A_SECOND)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A terminal's legacy code page lacks most characters, but a file or a pipe need not.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    try:
        code = run()
        sys.stdout.flush()
    except OSError as error:  # such as output sent to a full disk
        say(f"{error.filename or 'Output'}: {error.strerror}.")
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        code = EXIT_BAD_INPUT
    gc.freeze()  # or Python walks every object on its way out, which takes some tenths of a second
    sys.exit(code)
