"""Confines the coding agents behind the `cmd` presets, since they are given text under test.

Each agent takes only its sign-in and its choice of model from the user's settings. Whatever else
they hold, such as instructions, hooks and MCP servers, is left behind, so a new kind is off too.
"""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from rubricate.core.models import Model
from rubricate.core.providers import COMMAND_PRESETS, PROMPT_PLACEHOLDER
from rubricate.llm.agents import claude, codex, gemini
from rubricate.llm.agents.launch import Call, Launch, Unconfinable
from rubricate.llm.failures import CallFailed


def _agy(call: Call) -> Launch:
    raise Unconfinable("nothing stops it from changing your files")


_LAUNCHERS = {"claude": claude.launch, "codex": codex.launch, "gemini": gemini.launch, "agy": _agy}
_UNCONFINED_COMMANDS = {
    "claude": ["claude", "-p", "--safe-mode", "--permission-mode", "dontAsk"],
    "codex": ["codex", "exec", "--sandbox", "read-only", "--skip-git-repo-check", "-"],
    "gemini": ["gemini", "--approval-mode", "default"],
    "agy": ["agy", "--mode", "plan", "--sandbox", "-p", PROMPT_PLACEHOLDER],
}
_NOT_UNDERSTOOD = re.compile(
    r"^(?:error: un(?:known option|expected argument) '|Unknown arguments?: "
    r"|.*config\.toml:\d+:\d+: unknown configuration field).*",
    re.MULTILINE,
)


@contextmanager
def confined(model: Model, given: str, repository: Path | None) -> Iterator[Launch]:
    """A preset has no tools, or may only read the repository. Other commands run as written."""
    if not _is_preset(model):
        yield Launch(model.command, given, repository)
        return
    with TemporaryDirectory(prefix="rubricate-", ignore_cleanup_errors=True) as made:
        call = Call(given, repository, Path(made).resolve())
        temporary = call.scratch / "tmp"
        temporary.mkdir()
        if repository is None:
            call.folder.mkdir()
        try:
            launch = _LAUNCHERS[model.command[0]](call)
        except (Unconfinable, OSError) as reason:
            raise _refusal(model, str(reason)) from None
        # An agent may leave a conversation in its temporary folder, as in a report of an error.
        variables = dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(temporary))
        yield replace(launch, variables={**launch.variables, **variables}, scratch=call.scratch)


def refuse_if_too_old(model: Model, errors: str) -> None:
    """Raise if a preset's program stopped at a flag or a setting that was to confine it."""
    opening = "\n".join(errors.splitlines()[:5])  # further down, Codex repeats the prompt
    if _is_preset(model) and (complaint := _NOT_UNDERSTOOD.search(opening)):
        raise _refusal(model, f"this version says {complaint[0]!r}. Update it")


def _is_preset(model: Model) -> bool:
    return any(model.command == preset.command for preset in COMMAND_PRESETS.values())


def _refusal(model: Model, reason: str) -> CallFailed:
    return CallFailed(
        f"{model.name} can't be confined: {reason}. To run it unconfined, put this under "
        f"[models.{model.model}] in config.toml: "
        f"command = {json.dumps(_UNCONFINED_COMMANDS[model.command[0]])}",
        lasting=True,
    )
