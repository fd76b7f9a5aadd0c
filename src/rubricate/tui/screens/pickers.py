"""The questions that lead to a suite or a model, so that nobody has to edit a file first."""

import json
import os
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from rubricate.core.errors import UserError
from rubricate.core.model_options import renamed
from rubricate.core.models import REASONING_LEVELS
from rubricate.core.providers import COMMAND_PRESETS, PROVIDERS, usual_url
from rubricate.host.files import recall_choices, remember_choices
from rubricate.project.models import (
    CHOICES,
    find_choice,
    needs_download,
    next_choice,
    served_models,
    try_model,
)
from rubricate.runs.panel import JUDGE_FILE_ENDING
from rubricate.runs.start import bundled_suites
from rubricate.tui.page import PageApp
from rubricate.tui.screens.dialogs import Option, Picker, TextDialog

NOBODY = CHAT = ""
_SERVER = "\0"  # marks an option that leads to a server's list; no model's name can hold it
_NEARBY = ("*.yaml", "*.yml", "*.csv", "*.jsonl")


async def choose_suite(app: PageApp, current: str) -> str | None:
    options = [Option(name, name, "bundled") for name in bundled_suites()]
    options.append(Option(CHAT, "None: chat", "type prompts of your own"))
    nearby = sorted(path for pattern in _NEARBY for path in Path.cwd().glob(pattern))
    options += [
        Option(str(path), path.name, "in this folder")
        for path in nearby
        if not path.name.endswith(JUDGE_FILE_ENDING)
    ]

    def typed(text: str) -> Option | None:
        found = os.path.isfile(path := os.path.expanduser(text))  # noqa: PTH111, PTH113 (no raise)
        return Option(str(Path(path).absolute()), text, "this file") if found else None

    picker = Picker("Suite", options, "Choose one, or type a path.", current=current, typed=typed)
    return await app.push_screen_wait(picker)


async def choose_model(app: PageApp, *, judge: bool) -> str | None:
    """Give a model that is ready to call, so that none downloads unasked, or else None."""
    picked = await pick_model(app, None, judge=judge)
    return await fetch(app, picked) if picked else None


async def pick_model(
    app: PageApp, current: str | None, *, judge: bool, besides: Sequence[str] = ()
) -> str | None:
    """Give a model's name, NOBODY for no judge, or None if the person thought better of it.

    The models in `besides` are chosen already, so the list leaves them out and starts after them.
    """
    options = [Option(NOBODY, "No judge", "grade by hand")] if judge else []
    options += [Option(name, name, "from config.toml") for name in app.project.config.aliases]
    for choice in CHOICES:
        state = f"{choice.size} download" if needs_download(choice.name) else "downloaded"
        about = [choice.agreement] if judge else []
        options.append(Option(choice.name, choice.name, " · ".join([*about, state, choice.note])))
    files = sorted(Path.cwd().glob(f"*{JUDGE_FILE_ENDING}")) if judge else []
    options += [Option(str(path), path.name, "a saved judge") for path in files]
    options += [
        Option(_SERVER + name, f"{provider.label}…", url)
        for name, provider in PROVIDERS.items()
        if (url := usual_url(provider))
    ]
    options.append(Option(_SERVER, "Another server…", "any that speaks chat completions"))
    agents = (f"cmd:{name}" for name in COMMAND_PRESETS if name != "agy")  # it can't be confined
    options += [Option(name, name, "a coding agent") for name in agents]
    if besides:
        following = (b.value for a, b in pairwise(options) if a.value in besides)
        current = next((value for value in following if value not in besides), None)
        options = [option for option in options if option.value not in besides]

    def typed(text: str) -> Option | None:
        try:
            return Option(app.project.config.model(text).name, text, "as typed")
        except UserError:
            return None

    title, explanation = "Judge" if judge else "Model", "Choose one, or type PROVIDER:MODEL."
    if judge:
        explanation += " κ is agreement with people on short answers: 0 is chance, 1 is perfect."
    picked = await app.push_screen_wait(
        Picker(title, options, explanation, current=current, typed=typed)
    )
    if picked and picked.startswith(_SERVER):
        picked = await _choose_from_server(app, picked.removeprefix(_SERVER))
    if picked:
        app.project.config.allow(picked)
    return picked


async def choose_options(app: PageApp, name: str) -> str | None:
    """Give the model's name with another `reasoning` or `extra` after it."""
    config = app.project.config
    model = config.model(name)
    options = [Option("", "As usual", "the config's or the model's own")]
    options += [Option(level, level) for level in REASONING_LEVELS]
    options.append(Option("extra", "Extra fields…", "anything else to send"))
    picked = await app.push_screen_wait(Picker("Reasoning", options, name, current=model.reasoning))
    if picked != "extra":
        return None if picked is None else config.model(renamed(name, "reasoning", picked)).name
    explanation = 'A JSON object to add to each request, such as {"top_k": 40}.'
    typed = json.dumps(dict(model.extra), ensure_ascii=False) if model.extra else ""
    while (
        text := await app.push_screen_wait(TextDialog("Extra fields", explanation, typed))
    ) is not None:
        try:
            return config.model(renamed(name, "extra", text)).name
        except UserError as error:
            explanation, typed = str(error), text
    return None


async def _choose_from_server(app: PageApp, provider_name: str) -> str | None:
    provider = PROVIDERS[provider_name or "openai"]
    usual = usual_url(provider) if provider_name else None
    address = ""
    if usual is None or not (provider.key_env and provider.needs_key):
        remembered = recall_choices().get(f"url {provider_name}", usual or "http://")
        explanation = "Enter connects to it, and lists its models."
        url = await app.push_screen_wait(TextDialog("Server address", explanation, remembered))
        if not url:
            return None
        remember_choices(**{f"url {provider_name}": url})
        address = "" if url == usual else f"@{url if '://' in url else f'http://{url}'}"
    elif usual == provider.base_url and not os.environ.get(provider.key_env):
        explanation = f"{provider.key_env} is not set. A key pasted here is kept until you quit."
        dialog = TextDialog(f"{provider.label} key", explanation, secret=True)
        if not (key := await app.push_screen_wait(dialog)):
            return None
        os.environ[provider.key_env] = key
    app.tell("Connecting…")
    names = await served_models(app.project.config.model(f"{provider.name}:any{address}"))
    app.tell("Connected.")
    picker = Picker(
        "Models on this server",
        [Option(name, name) for name in names],
        "" if names else "It lists no models. Type a name, or load one there first.",
        typed=lambda text: None if any(text in name for name in names) else Option(text, text),
    )
    name = await app.push_screen_wait(picker)
    return f"{provider.name}:{name}{address}" if name else None


async def fetch(app: PageApp, name: str) -> str | None:
    """Download a built-in model once the person agrees. One that fails leads to the next."""
    problem = ""
    while needs_download(name):
        choice = find_choice(name)
        note = f"{choice.size} · {choice.note}" if choice else ""
        options = [Option("yes", f"Download {name}", note), Option("", "Not now")]
        explanation = problem or "It comes from Hugging Face, once, and runs on this computer."
        if not await app.push_screen_wait(Picker("Download a model?", options, explanation)):
            return None
        try:
            app.tell(f"Fetching {name}…")
            with app.keys_go_on():
                await try_model(app.project.config.model(name), app.relay)
        except UserError as error:
            if (smaller := next_choice(name)) is None:
                raise
            name, problem = smaller.name, str(error)
    return name
