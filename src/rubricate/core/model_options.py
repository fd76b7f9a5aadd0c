"""Options written after a model's name, as in `vllm:big+reasoning=high+temperature=0.2`.

Being part of the name, they reach every command and screen, and tell two candidates apart.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from rubricate.core.errors import UserError, near_miss
from rubricate.core.models import REASONING_LEVELS, Model

_SAMPLING = {
    "temperature": "a number from 0 up",
    "top_p": "a number from 0 to 1",
    "max_tokens": "a whole number above 0",
    "seed": "a whole number",
    "stop": "one word or a JSON list of texts",
}
_OPTION = re.compile(rf"\+(?=(?:{'|'.join(_SAMPLING)}|reasoning|extra(?:\.[\w-]+)*)=)")
_OTHER_OPTION = re.compile(r"\+([\w.-]+)=")
_WORD = re.compile(r"[\w.:/-]+")
_OWN_FIELDS = {"model", "messages", "input"}


def split_options(name: str) -> tuple[str, list[str]]:
    """Split a name into the name alone, and each option as KEY=VALUE."""
    base, *options = _OPTION.split(name)
    return base, options


def renamed(name: str, key: str, value: str) -> str:
    """Put this option in a name in place of any like it, or remove it if `value` is empty."""
    base, options = split_options(name)
    others = [option for option in options if not option.startswith(key)]
    return "+".join([base, *others, f"{key}={value}"] if value else [base, *others])


def with_options(model: Model, options: list[str]) -> Model:
    """Apply options to a model. `extra=` replaces its own fields, and `extra.FIELD=` sets one."""
    for option in options:
        key, _, value = option.partition("=")
        if key == "reasoning":
            if value.lower() not in REASONING_LEVELS:
                levels = ", ".join(REASONING_LEVELS)
                raise UserError(f"reasoning is one of {levels}, not '{value}'.")
            model = model.with_settings({key: value.lower()})
        elif key in _SAMPLING:
            named = model.named_settings | {key}
            model = model.with_settings({key: _setting(key, value), "named_settings": named})
        else:
            extra = _placed(model.extra, key.split(".")[1:], _value(key, value))
            if not isinstance(extra, dict):
                raise UserError('extra takes a JSON object, such as {"top_k": 40}.')
            model = replace(model, extra=extra)
    check_options(model)
    return model


def options_of(model: Model) -> str:
    """Give the model's options as they are written after a name."""
    reasoning = f"+reasoning={model.reasoning}" if model.reasoning else ""
    extra = json.dumps(dict(model.extra), ensure_ascii=False, separators=(",", ":"))
    return f"{reasoning}+extra={extra}" if model.extra else reasoning


def with_only(model: Model, written: str) -> Model:
    """Give the model with what `options_of` once gave, in place of its own options."""
    return with_options(replace(model, reasoning=None, extra={}), split_options(written)[1])


def refuse_other_options(name: str) -> None:
    if found := _OTHER_OPTION.search(name):
        hint = near_miss(found[1], [*_SAMPLING, "reasoning", "extra"])
        raise UserError(
            f"'{found[1]}' can't follow a model's name. Write one of {', '.join(_SAMPLING)} and "
            f"reasoning, or +extra.FIELD=VALUE.{hint}"
        )


def check_options(model: Model) -> None:
    has_options = model.reasoning or model.extra or model.named_settings
    if model.provider in ("cmd", "app") and has_options:
        raise UserError(
            "A program or an app takes no reasoning, sampling or extra. Use its command or body."
        )
    if twice := sorted(model.named_settings & model.extra.keys()):
        raise UserError(f"{twice[0]} is also in extra, which would take its place. Keep one.")
    check_extra(model.extra)


def check_extra(extra: Mapping[str, Any]) -> None:
    if taken := sorted(extra.keys() & _OWN_FIELDS):
        raise UserError(f"extra can't set '{taken[0]}', which Rubricate fills in.")
    try:
        json.dumps(dict(extra), allow_nan=False)
    except ValueError:
        raise UserError("extra holds nan or inf, which JSON can't carry.") from None


def _setting(key: str, text: str) -> Any:
    match key, _value(key, text):
        case _, bool():
            pass
        case "temperature", (int() | float()) as number if 0 <= number < 2**63:
            return float(number)
        case "top_p", (int() | float()) as number if 0 <= number <= 1:
            return float(number)
        case "max_tokens", int(number) if number > 0:
            return number
        case "seed", int(number):
            return number
        case "stop", str(word):
            return (word,)
        case "stop", list(texts) if all(isinstance(each, str) for each in texts):
            return tuple(texts)
    raise UserError(f"{key} takes {_SAMPLING[key]}, not '{text}'.")


def _value(key: str, text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        if _WORD.fullmatch(text):
            return text
        raise UserError(f"{key} takes JSON or one word, not '{text}'.") from None


def _placed(table: object, path: list[str], value: Any) -> Any:
    if not path:
        return value
    held = table if isinstance(table, Mapping) else {}
    return {**held, path[0]: _placed(held.get(path[0]), path[1:], value)}
