"""Reads and writes NAME.judge.yaml, which carries a judge to another session or machine.

Like a suite it is only data. It can name no program, alias or key variable.
"""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from rubricate.core.codec import plain
from rubricate.core.errors import UserError
from rubricate.core.judges import SETTINGS, JudgeSetup, LearnedRule
from rubricate.core.model_options import check_extra
from rubricate.core.models import Model, Reasoning
from rubricate.formats.suite.building import validate
from rubricate.formats.suite.document import load
from rubricate.formats.suite.problems import Problem, UnreadableError
from rubricate.formats.suite.schema import Data, Scalar, Spec, Wording
from rubricate.formats.suite.source import read_source
from rubricate.formats.suite.writing import to_yaml
from rubricate.host.config import Config

_MOST_BYTES = 1_000_000
_NOT_DATA = ("cmd", "app")


class _SettingsSpec(Spec):
    judging: Literal["full", "quick"] = "full"
    temperature: float | None = Field(None, ge=0)
    top_p: float | None = Field(None, ge=0, le=1)
    max_tokens: int | None = Field(None, ge=1, lt=2**63)
    seed: int | None = Field(None, ge=-(2**63), lt=2**63)
    stop: list[Scalar] | None = None
    reasoning: Reasoning | None = None
    extra: Data = Field(default_factory=dict)


class _JudgeSpec(Spec):
    model: Wording
    settings: _SettingsSpec = Field(default_factory=lambda: _SettingsSpec.model_validate({}))
    instructions: Wording | None = None
    scorecard: Wording | None = None
    rules: list[Wording] = Field(default_factory=list)
    threshold: float | None = Field(None, ge=0, le=1)
    tuned: bool = False
    record: Any = None
    """It is for people to read. It is never taken on trust."""


def read_judge_file(path: Path, config: Config) -> JudgeSetup:
    def refuse(problem: Problem) -> None:
        if problem.level == "error":
            raise UserError(f"{path}:{problem.line}: {problem.message}")

    try:
        if path.stat().st_size > _MOST_BYTES:
            raise UserError(f"{path} is over the limit of 1 MB for a judge's file.")
        spec = validate(_JudgeSpec, load(read_source(path), refuse).root, 1, "judge", refuse)
    except OSError as error:
        raise UserError(f"Can't read {path}: {error.strerror}.") from None
    except UnreadableError as error:
        raise UserError(f"{path}:{error.problem.line}: {error.problem.message}") from None
    assert spec is not None, "a fault would have been raised"
    try:
        check_extra(spec.settings.extra)
        model = _named_by_file(spec.model.strip(), config)
        config.require_allowed(replace(config.model(model), extra=spec.settings.extra))
    except UserError as error:
        raise UserError(f"{path}: {error}") from None
    return JudgeSetup(
        model=model,
        settings=spec.settings.model_dump(),
        instructions=spec.instructions and spec.instructions.strip(),
        scorecard=spec.scorecard and spec.scorecard.strip(),
        rules=tuple(LearnedRule(text) for text in spec.rules),
        threshold=spec.threshold,
        tuned=spec.tuned,
    )


def _named_by_file(name: str, config: Config) -> str:
    """Give the model, or the user's own alias for that very model, which knows its key."""
    if ":" not in name or name.partition(":")[0] in _NOT_DATA:
        raise UserError(
            f"model: '{name}' should be PROVIDER:MODEL. A judge's file is only data, so it can "
            "name no program or alias."
        )
    wanted = replace(config, aliases={}).model(name)
    if wanted.reasoning or wanted.extra:
        raise UserError("model: put reasoning and extra under settings, not in the name.")
    same = (alias for alias, m in config.aliases.items() if _full_name(m) == _full_name(wanted))
    return next(same, wanted.name)


def _full_name(model: Model) -> str:
    return f"{model.provider}:{model.model}{f'@{model.base_url}' if model.base_url else ''}"


def require_savable(model: Model) -> None:
    if model.provider in (*_NOT_DATA, "sample"):
        raise UserError(f"{model.name} can't be saved: a judge's file can name only a model.")


def judge_file_text(model: Model, setup: JudgeSetup, record: Mapping[str, Any]) -> str:
    """`model` has the setup's settings applied."""
    require_savable(model)
    held = plain(model) | plain(model.sampling)
    settings = {name: held[name] for name in SETTINGS if held[name] not in (None, {})}
    fields = {
        "model": _full_name(model),
        "settings": settings,
        "instructions": setup.instructions,
        "scorecard": setup.scorecard,
        "rules": setup.live_rules,
        "threshold": setup.threshold,
        "tuned": setup.tuned,
        "record": dict(record),
    }
    kept = {name: value for name, value in fields.items() if value not in (None, [], {})}
    return to_yaml(kept, flow=False)
