"""Confines the coding agents behind the `cmd` presets, since they are given text under test.

Each agent takes only its sign-in and its choice of model from the user's settings. Whatever else
they hold, such as instructions, hooks and MCP servers, is left behind, so a new kind is off too.
"""

import json
import os
import re
import shutil
import sys
import tomllib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rubricate.core.models import Model
from rubricate.core.providers import COMMAND_PRESETS, PROMPT_PLACEHOLDER
from rubricate.core.readonly import readonly
from rubricate.llm.failures import CallFailed

SECRET_FILES = (".env", ".env.*")
"""A review can't read these, since what an agent reads for itself is not masked."""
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

_CLAUDE_KEPT_SETTINGS = (
    *("model", "modelOverrides", "env", "apiKeyHelper", "forceLoginMethod", "forceLoginOrgUUID"),
    *("awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh"),
)
_CODEX_KEPT_SETTINGS = (
    *("model", "model_provider", "model_providers", "openai_base_url", "chatgpt_base_url"),
    *("forced_login_method", "forced_chatgpt_workspace_id", "cli_auth_credentials_store"),
)
_CODEX_FEATURES_OFF = (
    *("apps", "plugins", "hooks", "multi_agent", "goals", "sleep_tool", "tool_suggest"),
    *("browser_use", "computer_use", "image_generation", "view_image", "shell_snapshot"),
)
_GEMINI_SIGN_IN = ("oauth_creds.json", "google_accounts.json", "gemini-credentials.json")
# Not grep_search, which shows the lines of a .env file that read_file refuses.
_GEMINI_READING_TOOLS = ["read_file", "list_directory", "glob"]
_DENY_ALL = """\
[[rule]]
toolName = "*"
decision = "deny"
priority = 997
"""
_ALLOW_READING = f"""
[[rule]]
toolName = {json.dumps(_GEMINI_READING_TOOLS)}
decision = "allow"
priority = 998
"""
_STRING_OR_COMMENT = re.compile(r'("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/', re.DOTALL)
_ASSIGNMENT = re.compile(
    r"""^\s*(?:export\s+)?(\w+)[ \t]*=[ \t]*(?:(["'`])(.*?)\2|([^#\n]*))""", re.MULTILINE
)


class Unconfinable(Exception):
    """The agent can't be run safely here. The message is a clause that says why."""


@readonly
class Call:
    prompt: str
    repository: Path | None
    """The one folder that the agent may read, in a review."""
    scratch: Path
    """A private folder that is removed after the call."""

    @property
    def folder(self) -> Path:
        return self.repository or self.scratch / "empty"


@readonly
class Launch:
    command: tuple[str, ...]
    input: str
    folder: Path | None
    variables: Mapping[str, str] = field(default_factory=dict)
    scratch: Path | None = None
    """The folder to remove when the program ends, even if Rubricate has been killed."""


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


def _claude(call: Call) -> Launch:
    """Confine Claude Code by its own flags."""
    own = _user_folder("CLAUDE_CONFIG_DIR", ".claude") / "settings.json"
    settings = call.scratch / "settings.json"
    kept = _read_settings(own, json.loads, *_CLAUDE_KEPT_SETTINGS)
    denied = [f"Read(**/{name})" for name in SECRET_FILES]
    settings.write_text(json.dumps(kept | {"permissions": {"deny": denied}}))
    command = (
        *("claude", "-p", "--input-format", "stream-json", "--output-format", "stream-json"),
        "--verbose",  # stream-json needs it
        "--safe-mode",  # no CLAUDE.md, hooks, skills or plugins
        "--restricted",  # no other settings files, and no reading outside its folder
        *("--settings", str(settings)),
        *("--tools", "Read,Grep,Glob" if call.repository else ""),
        *("--permission-mode", "dontAsk"),
        *("--strict-mcp-config", "--disable-slash-commands", "--no-session-persistence"),
    )
    # Text that a client composed is delivered as written, with no /command or @file expanded.
    message = {"role": "user", "content": call.prompt}
    line = json.dumps({"type": "user", "message": message, "client_composed": True})
    variables = {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"}
    return Launch(command, line + "\n", call.folder, variables)


def _codex(call: Call) -> Launch:
    """Give Codex a home of its own, and a profile for the sandbox that its shell runs in."""
    # No flag keeps the AGENTS.md in its home out of a call.
    own, home = _user_folder("CODEX_HOME", ".codex"), call.scratch / "home"
    settings = _read_settings(own / "config.toml", tomllib.loads, *_CODEX_KEPT_SETTINGS)
    store = settings.pop("cli_auth_credentials_store", "file")
    if store in ("keyring", "auto") and not (own / "auth.json").exists():
        raise Unconfinable(
            "its sign-in is in the keyring, where only its usual home finds it. Set "
            f'cli_auth_credentials_store = "file" in {own / "config.toml"}, and sign in again'
        )
    home.mkdir()
    for name in ("auth.json", ".env"):
        _share(own / name, home)
    folder = str(call.folder)
    access: dict[str, object] = dict.fromkeys((":minimal", folder, *_codex_files()), "read")
    access[":workspace_roots"] = {f"**/{name}": "deny" for name in SECRET_FILES}
    shell = () if call.repository else ("shell_tool", "unified_exec")
    settings |= {
        "default_permissions": "confined",
        "permissions": {"confined": {"filesystem": access}},
        "approval_policy": "never",
        "allow_login_shell": False,
        "shell_environment_policy": {"inherit": "core"},
        "projects": {folder: {"trust_level": "untrusted"}},  # so its .codex/ is not loaded
        "project_doc_max_bytes": 0,
        "skills": {"include_instructions": False, "config": _mentioned_skills(call.prompt)},
        "analytics": {"enabled": False},
        "web_search": "disabled",
        "agents": {"enabled": False},
        "features": dict.fromkeys((*_CODEX_FEATURES_OFF, *shell), False),
    }
    (home / "config.toml").write_text("\n".join(_toml_pairs(settings)), encoding="utf-8")
    # With --strict-config, a version that does not know one of these settings stops.
    command = ("codex", "exec", "--strict-config", "--skip-git-repo-check", "--ephemeral", "-")
    variables = dict.fromkeys(("CODEX_HOME", "CODEX_SQLITE_HOME"), str(home))
    return Launch(command, call.prompt, call.folder, variables)


def _codex_files() -> list[str]:
    """Codex starts each command by running itself again, inside the sandbox."""
    if not (found := shutil.which("codex")):
        return []
    program = Path(found).resolve()
    # From npm it is @openai/codex/bin/codex.js, and the real program is in another package.
    return [str(next((each for each in program.parents if each.name == "@openai"), program))]


def _mentioned_skills(prompt: str) -> list[dict[str, object]]:
    """Turn off each skill that `$name` or a link would attach, since no setting turns off all."""
    names = set(re.findall(r"\$([\w:-]+)", prompt, re.ASCII))
    paths = set(re.findall(r"\(\s*(?:skill://)?([^()\n]*SKILL\.md)", prompt))
    mentions = [*({"name": name} for name in names), *({"path": path} for path in paths)]
    return [{**mention, "enabled": False} for mention in mentions]


def _toml_pairs(table: dict[str, object]) -> list[str]:
    return [f"{_toml(name)} = {_toml(value)}" for name, value in table.items()]


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(_toml_pairs(value)) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


def _gemini(call: Call) -> Launch:
    """Give Gemini CLI a home of its own, no trusted folder, and a policy that denies it tools."""
    # No flag keeps it from loading what is in its home, or from saving each chat there.
    users_home, home = _user_folder("GEMINI_CLI_HOME", ""), call.scratch / "home"
    own, folder = users_home / ".gemini", home / ".gemini"
    (folder / "commands").mkdir(parents=True)
    for name in _GEMINI_SIGN_IN:
        _share(own / name, folder)
    kept = _read_settings(own / "settings.json", _json_with_comments, "security", "model")
    security = kept.get("security")
    settings = {
        "security": {
            "auth": security.get("auth", {}) if isinstance(security, dict) else {},
            "folderTrust": {"enabled": False},  # or it would not start in an untrusted folder
        },
        "model": kept.get("model", {}),
        "advanced": {"ignoreLocalEnv": True},
        "tools": {"core": _GEMINI_READING_TOOLS if call.repository else []},
        "experimental": {"enableAgents": False},
        "skills": {"enabled": False},
        "privacy": {"usageStatisticsEnabled": False},
    }
    (folder / "settings.json").write_text(json.dumps(settings))
    policy = call.scratch / "policy.toml"
    policy.write_text(_DENY_ALL + _ALLOW_READING if call.repository else _DENY_ALL)
    prompt = call.prompt
    if prompt.startswith("/") or "@" in prompt:
        # It would run a /command or attach an @file, except in what follows a custom command.
        (folder / "commands" / "plain-text.toml").write_text('prompt = "Reply to this:"')
        prompt = f"/plain-text\n{prompt}"
    # Not plan mode, which it may leave unasked, and then approve everything.
    command = ("gemini", "--output-format", "json", "--approval-mode", "default")
    variables = _saved_variables(own / ".env", users_home / ".env") | {
        "GEMINI_CLI_HOME": str(home),
        # A trusted repository brings its hooks, and a GEMINI.md that may link to any file.
        "GEMINI_CLI_TRUST_WORKSPACE": "false",
        "GEMINI_SYSTEM_MD": "false",
    }
    return Launch((*command, "--policy", str(policy)), prompt, call.folder, variables)


def _json_with_comments(text: str) -> Any:
    return json.loads(_STRING_OR_COMMENT.sub(r"\1", text))


def _saved_variables(*files: Path) -> dict[str, str]:
    """Read the first of these .env files, where a key or a server may be kept, as Gemini would."""
    text = next((file.read_text("utf-8", "replace") for file in files if file.is_file()), "")
    found = {name: quoted or bare.strip() for name, _, quoted, bare in _ASSIGNMENT.findall(text)}
    return {name: value for name, value in found.items() if name not in os.environ}


def _agy(call: Call) -> Launch:
    raise Unconfinable("nothing stops it from changing your files")


def _user_folder(variable: str, usual: str) -> Path:
    """Give the folder that an environment variable names, or else `usual` in the user's home."""
    return Path(os.environ.get(variable) or Path.home() / usual).absolute()


def _read_settings(file: Path, parse: Callable[[str], Any], *names: str) -> dict[str, Any]:
    """Return those of the named settings that the user's file holds."""
    try:
        settings = parse(file.read_text(encoding="utf-8-sig"))
        return {name: settings[name] for name in names if name in settings}
    except FileNotFoundError:
        return {}
    except (ValueError, TypeError) as error:
        # Going on without them could send the prompt to another server than the user's own.
        raise Unconfinable(f"{file} can't be read ({error})") from error


def _share(file: Path, folder: Path) -> None:
    """Link the user's file into a folder. With a copy, a renewed token would be lost."""
    if file.exists():
        # On Windows, a symbolic link takes a privilege.
        link = os.link if sys.platform == "win32" else os.symlink
        link(file, folder / file.name)


_LAUNCHERS = {"claude": _claude, "codex": _codex, "gemini": _gemini, "agy": _agy}
