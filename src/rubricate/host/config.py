"""The user's config.toml, and the model that a name stands for."""

import json
import re
import tomllib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import field, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, get_args

from rubricate.core.codec import given
from rubricate.core.errors import UserError, near_miss
from rubricate.core.execution import DEFAULT_SECONDS
from rubricate.core.files import decode, typed_path
from rubricate.core.model_options import (
    check_options,
    refuse_other_options,
    split_options,
    with_options,
)
from rubricate.core.models import Model, Reasoning
from rubricate.core.providers import (
    COMMAND_PRESETS,
    MESSAGES_PLACEHOLDER,
    PROMPT_PLACEHOLDER,
    PROVIDERS,
    checked_url,
    places_of,
    server_of,
)
from rubricate.core.readonly import readonly
from rubricate.core.text import one_line
from rubricate.host.files import config_file

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails

_Agent = Literal["builder", "architect", "specifier", "reviewer", "release", "style", "security"]
_Template = Literal["judge", "fix", "scorecard", "review"]
_TARGETS = ("model", "command", "url")

# A model's own name may hold "@", so only an address, or nothing at all, counts as a URL.
_URL_MARK = re.compile(r"@(?=\s*$|\w+://|localhost\b|[\w.-]+:\d+(?:/|$)|\d+(?:\.\d+){3})")
_VARIABLE = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_HEADER = re.compile(r"[A-Za-z0-9_-]+: [!-~]([ -~]*[!-~])?")


@readonly(slots=False)
class _Preferences:
    """The settings that are used just as the file has them."""

    grader: str | None = None
    theme: str | None = None
    mask_secrets: bool = True
    run_code: bool = False
    code_timeout: float = DEFAULT_SECONDS
    keys: dict[str, str] = field(default_factory=dict)


@readonly
class Config(_Preferences):
    agents: Mapping[str, str] = field(default_factory=dict)
    templates: Mapping[str, Path] = field(default_factory=dict)
    aliases: Mapping[str, Model] = field(default_factory=dict)
    allowed: set[str] = field(default_factory=set)
    """The servers and model files that the user has typed since the program started."""

    def allow(self, typed: str) -> None:
        """Let files use whatever server this name chooses, since the user typed it."""
        with suppress(UserError):  # a judge's file, or a mistake that is reported elsewhere
            self.allowed.update(places_of(self.model(typed)))

    def require_allowed(self, model: Model, also: Iterable[str] = ()) -> None:
        """Refuse a model from a file if it reaches a place that the user has never named."""
        own = (place for alias in self.aliases.values() for place in places_of(alias))
        if chosen := sorted(places_of(model) - {*self.allowed, *also, *own}):
            raise UserError(
                f"A file chose {one_line(chosen[0], 200)}, so nothing was sent there. If you "
                "trust it, name that model yourself: with -m or -j, or as an alias in config.toml."
            )

    def model(self, name: str) -> Model:
        """Give the model for an alias or PROVIDER:MODEL[@BASE_URL], with any options after it."""
        base, options = (name, []) if name in self.aliases else split_options(name)
        model = self._named(base)
        if options:
            model = replace(with_options(model, options), name="+".join([model.name, *options]))
        server = server_of(model)

        def lowest(limit: str) -> Any:
            """A limit is the server's, whichever of its models it was written under."""
            limited = (other for other in self.aliases.values() if getattr(other, limit))
            limits = (getattr(other, limit) for other in limited if server_of(other) == server)
            return min(limits, default=None)

        return replace(
            model,
            concurrency=lowest("concurrency"),
            requests_per_minute=lowest("requests_per_minute"),
        )

    def _named(self, name: str) -> Model:
        if name in self.aliases:
            return self.aliases[name]
        refuse_other_options(name)
        if ":" not in name:
            raise UserError(
                f"'{name}' is not a model. Write PROVIDER:MODEL, such as local:smollm2, or an "
                f"alias from config.toml.{near_miss(name, self.aliases)}"
            )
        model = _parse_name(name)
        if model.provider != "cmd":
            return model
        programs = {alias: entry for alias, entry in self.aliases.items() if entry.command}
        if model.model in programs:
            return replace(programs[model.model], name=name)
        if not model.command:
            raise UserError(
                f"'{name}' is not a known program. Use one of {', '.join(COMMAND_PRESETS)}, or "
                f"give [models.{model.model}] a command in config.toml."
                + near_miss(model.model, [*programs, *COMMAND_PRESETS])
            )
        return model


def load_config() -> Config:
    path = config_file()
    try:
        text = decode(path.read_bytes(), str(path))
    except (FileNotFoundError, NotADirectoryError):
        return Config()
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}.") from error
    try:
        return _build(_validate(tomllib.loads(text)), path.parent)
    except (tomllib.TOMLDecodeError, UserError) as error:
        raise UserError(f"{path}: {error}") from error


def _parse_name(name: str) -> Model:
    reference, *url = _URL_MARK.split(name, maxsplit=1)
    provider, _, model = reference.partition(":")
    if provider not in PROVIDERS:
        # Ollama's own names, such as qwen3:8b, look like PROVIDER:MODEL.
        hint = near_miss(provider, PROVIDERS) or (
            f" Put one first, as in ollama:{reference}. They are {', '.join(PROVIDERS)}."
        )
        raise UserError(f"'{provider}' is not a provider.{hint}")
    if not model.strip():
        raise UserError(f"'{reference}' names no model. Write {provider}:MODEL.")
    if provider == "app":
        raise UserError(
            f"An app is named by its alias. Give [models.{model}] a url in config.toml."
        )
    if url and PROVIDERS[provider].base_url is None:
        raise UserError(f"'{reference}' runs on this computer, so it takes no URL.")
    if provider == "cmd" and (preset := COMMAND_PRESETS.get(model)):
        return Model(name, provider, model, command=preset.command, reply_field=preset.reply_field)
    if not url:
        return Model(name, provider, model)
    if not url[0].strip():
        raise UserError(f"'{reference}@' has an empty URL. Give one, or leave out the @.")
    # Without a final slash, so that one judge can't take two seats on a panel.
    return Model(
        name.rstrip("/"), provider, model, checked_url(url[0], f"'{reference}'").rstrip("/")
    )


# The file's shape, as plain dataclasses so that pydantic is imported only when there is a file.
@readonly(slots=False)
class _ModelTable:
    model: str | None = None
    temperature: float | None = None
    top_p: float | None = None
    max_tokens: int | None = None
    seed: int | None = None
    stop: tuple[str, ...] | None = None
    input_price: float | None = None
    output_price: float | None = None
    headers: dict[str, str] = field(default_factory=dict)
    key_env: str | None = None
    context: int | None = None
    concurrency: int | None = None
    timeout: float | None = None
    command: tuple[str, ...] = ()
    reply_field: str | None = None
    context_field: str | None = None
    steps_field: str | None = None
    url: str | None = None
    body: Any = None
    reasoning: Reasoning | None = None
    extra: dict[str, Any] = field(default_factory=dict)
    cached_input_price: float | None = None
    requests_per_minute: float | None = None
    judging: Literal["full", "quick"] = "full"


@readonly(slots=False)
class _File(_Preferences):
    __pydantic_config__: ClassVar = {"extra": "forbid", "strict": True, "allow_inf_nan": False}

    agents: dict[_Agent, str] = field(default_factory=dict)
    templates: dict[_Template, str] = field(default_factory=dict)
    models: dict[str, _ModelTable] = field(default_factory=dict)


def _validate(document: Mapping[str, Any]) -> _File:
    from pydantic import TypeAdapter, ValidationError

    try:
        # As JSON, strict mode takes a table for a dataclass and still refuses `true` for a number.
        return TypeAdapter(_File).validate_json(json.dumps(document, default=str))
    except ValidationError as error:
        raise UserError(_explain(error.errors()[0])) from None


def _explain(error: "ErrorDetails") -> str:
    place = [str(part) for part in error["loc"] if part != "[key]"]
    if error["type"] != "unexpected_keyword_argument" and "[key]" not in error["loc"]:
        return f"{'.'.join(place)}: {error['msg'].replace('an object', 'a table')}."
    known_by_table = {
        "agents": get_args(_Agent),
        "templates": get_args(_Template),
        "models": [setting.name for setting in fields(_ModelTable)],
    }
    known = known_by_table.get(place[0], [setting.name for setting in fields(_File)])
    hint = near_miss(place[-1], known) or f" The keys are {', '.join(known)}."
    return f"{'.'.join(place)}: unknown key.{hint}"


def _build(file: _File, folder: Path) -> Config:
    if not 0 < file.code_timeout <= 3600:
        raise UserError("code_timeout takes seconds, above 0 and up to 3600.")
    aliases = {}
    for alias, table in file.models.items():
        try:
            aliases[alias] = _alias(alias, table)
        except UserError as error:
            raise UserError(f"models.{alias}: {error}") from None
    return Config(
        **{each.name: getattr(file, each.name) for each in fields(_Preferences)},
        agents={str(role): name for role, name in file.agents.items()},
        templates={kind: folder / typed_path(path) for kind, path in file.templates.items()},
        aliases=aliases,
    )


def _check_values(table: _ModelTable) -> None:
    for key in ("max_tokens", "context", "concurrency", "timeout", "requests_per_minute"):
        if (value := getattr(table, key)) is not None and value <= 0:
            raise UserError(f"{key} must be above 0.")
    for key in ("temperature", "top_p", "input_price", "cached_input_price", "output_price"):
        if (getattr(table, key) or 0) < 0:
            raise UserError(f"{key} can't be negative.")
    if table.key_env is not None and not _VARIABLE.fullmatch(table.key_env):
        raise UserError("key_env takes the name of an environment variable, not the key.")
    for name, value in table.headers.items():
        if not _HEADER.fullmatch(f"{name}: {value}"):
            raise UserError(f"headers.{name} must be one line of ASCII text.")
    if table.body is not None:
        _check_body(table.body)


def _check_body(body: object) -> None:
    try:
        text = json.dumps(body, allow_nan=False)
    except ValueError:
        raise UserError("body holds nan or inf, which JSON can't carry.") from None
    if PROMPT_PLACEHOLDER not in text and MESSAGES_PLACEHOLDER not in text:
        raise UserError(f'body needs "{PROMPT_PLACEHOLDER}" or "{MESSAGES_PLACEHOLDER}" in it.')
    if isinstance(body, str) and body not in (PROMPT_PLACEHOLDER, MESSAGES_PLACEHOLDER):
        raise UserError(f'body is a table, such as {{ question = "{PROMPT_PLACEHOLDER}" }}.')
    if text.count(MESSAGES_PLACEHOLDER) != text.count(f'"{MESSAGES_PLACEHOLDER}"'):
        raise UserError(f'"{MESSAGES_PLACEHOLDER}" becomes a list, so it must be a whole value.')


def _target(alias: str, table: _ModelTable) -> Model:
    """Give what an alias reaches: a provider's model, a program or an app."""
    if table.url is not None:
        if table.model or table.command:
            raise UserError(
                "has a url, which is for your own app, and also a model or a command. "
                'A model\'s server goes in its name: model = "PROVIDER:MODEL@URL".'
            )
        if table.body is None:
            raise UserError(f'needs a body, such as {{ question = "{PROMPT_PLACEHOLDER}" }}.')
        return Model(alias, "app", alias, checked_url(table.url, "the app"))
    if table.model is None and not table.command:
        raise UserError('needs model = "PROVIDER:MODEL", a command or a url.')
    name, options = split_options(f"cmd:{alias}" if table.model is None else table.model)
    model = with_options(_parse_name(name), options)
    if table.command:
        if model.provider != "cmd":
            raise UserError("has both a model and a command. Keep one.")
        reply_fields = {preset.command: preset.reply_field for preset in COMMAND_PRESETS.values()}
        model = replace(model, command=table.command, reply_field=reply_fields.get(table.command))
    if model.provider == "cmd" and not model.command:
        raise UserError(f"needs a command.{near_miss(model.model, COMMAND_PRESETS)}")
    if model.provider != "cmd" and (table.body is not None or table.context_field):
        raise UserError("body and context_field are for a url or a command. Use extra for a model.")
    if model.provider != "cmd" and table.steps_field:
        raise UserError("steps_field is for a url or a command. A model's calls are read anyway.")
    return model


def _alias(alias: str, table: _ModelTable) -> Model:
    """Make an alias's model. What its table sets prevails over any options in the model's name."""
    _check_values(table)
    model = _target(alias, table)
    reply_field = table.reply_field or model.reply_field
    for name in ("context_field", "steps_field"):
        if getattr(table, name) and not reply_field:
            raise UserError(f"has a {name}, so it needs a reply_field too.")
    settings = {key: value for key, value in given(**vars(table)).items() if key not in _TARGETS}
    settings.update(name=alias, reply_field=reply_field, extra={**model.extra, **table.extra})
    model = model.with_settings(settings)
    check_options(model)
    return model
