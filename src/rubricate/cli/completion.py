"""What Tab offers for a value. It is imported only when a shell asks."""

import re
from collections.abc import Iterator
from contextlib import suppress

import click
from click.shell_completion import CompletionItem

from rubricate.core.errors import UserError
from rubricate.core.ids import short
from rubricate.core.text import one_line
from rubricate.host.config import load_config
from rubricate.project.project import titles

_MODELS = {"MODEL", "JUDGE", "ENGINE"}
_FILES = {"FILE", "FOLDER", "PATH", "SUITE", "JUDGE"}
_TITLE = 60


class _NamedValue(click.types.StringParamType):
    """Text that is completed by what its help calls it, such as SESSION or MODEL."""

    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list[CompletionItem]:
        kinds = set(re.findall("[A-Z]+", param.metavar or param.human_readable_name))
        if param.name == "judges":
            kinds.add("JUDGE")
        known: list[CompletionItem] = []
        with suppress(UserError):  # a broken config or database is for a real command to report
            known += _known(ctx, kinds)
        found = [item for item in known if item.value.startswith(incomplete)]
        if kinds & _FILES and not found:  # a shell takes words or file names, but not both
            return [CompletionItem(incomplete, type="file")]
        return found


def _known(ctx: click.Context, kinds: set[str]) -> Iterator[CompletionItem]:
    if "SESSION" in kinds:
        for session_id, title in titles(ctx.meta.get("rubricate.db")):
            yield CompletionItem(short(session_id), help=one_line(title, _TITLE))
    if kinds & _MODELS:
        yield from map(CompletionItem, load_config().aliases)


def complete_values(command: click.Command) -> None:
    for parameter in command.params:
        if parameter.type is click.STRING:
            parameter.type = _NamedValue()
