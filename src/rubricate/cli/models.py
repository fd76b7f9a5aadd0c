"""The command that checks a model before a session depends on it: doctor."""

import asyncio

import click

from rubricate.cli import common
from rubricate.core.models import Model
from rubricate.core.replies import Diagnosis
from rubricate.host.config import load_config
from rubricate.project.models import examine
from rubricate.render.blocks import download_line
from rubricate.render.diagnoses import label
from rubricate.render.lines import plain_text
from rubricate.runs.events import Downloading, Event, Notice


@click.command("doctor")
@click.argument("names", metavar="MODEL...", nargs=-1, required=True)
@common.json_option
@common.database_option
def doctor_command(names: tuple[str, ...], as_json: bool) -> int:
    """Make a few tiny calls to each model, and say what works.

    It exits 1 if a model can't answer. A name may end in +reasoning=LEVEL or +extra.FIELD=VALUE.
    """
    config = load_config()
    models = [config.model(name) for name in dict.fromkeys(names)]
    found = {model.name: asyncio.run(_examine(model, shown=not as_json)) for model in models}
    if as_json:
        checked = [{"model": name, "checks": checks} for name, checks in found.items()]
        common.show_json(checked)
    is_unusable = any(each.is_fatal for checks in found.values() for each in checks)
    return common.EXIT_ERRORS_LEFT if is_unusable else 0


async def _examine(model: Model, *, shown: bool) -> list[Diagnosis]:
    downloads: set[str] = set()

    def hear(event: Event) -> None:
        if isinstance(event, Notice):
            common.say(event.text)
        elif isinstance(event, Downloading) and event.model not in downloads:
            downloads.add(event.model)
            common.say(download_line(event.model, event.done, event.total))

    if shown:
        common.show(model.name)
    diagnoses = []
    async for diagnosis in examine(model, hear):
        diagnoses.append(diagnosis)
        if shown:
            common.show(plain_text([("  ", ""), *label(diagnosis), (diagnosis.detail, "")]))
    return diagnoses
