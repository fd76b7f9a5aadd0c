"""Codex, which gets a home of its own, and a profile for the sandbox that its shell runs in."""

import json
import re
import shutil
import tomllib
from pathlib import Path

from rubricate.llm.agents.launch import (
    SECRET_FILES,
    Call,
    Launch,
    Unconfinable,
    read_settings,
    share,
    user_folder,
)

_KEPT_SETTINGS = (
    *("model", "model_provider", "model_providers", "openai_base_url", "chatgpt_base_url"),
    *("forced_login_method", "forced_chatgpt_workspace_id", "cli_auth_credentials_store"),
)
_FEATURES_OFF = (
    *("apps", "plugins", "hooks", "multi_agent", "goals", "sleep_tool", "tool_suggest"),
    *("browser_use", "computer_use", "image_generation", "view_image", "shell_snapshot"),
)


def launch(call: Call) -> Launch:
    # No flag keeps the AGENTS.md in its home out of a call.
    own, home = user_folder("CODEX_HOME", ".codex"), call.scratch / "home"
    settings = read_settings(own / "config.toml", tomllib.loads, *_KEPT_SETTINGS)
    store = settings.pop("cli_auth_credentials_store", "file")
    if store in ("keyring", "auto") and not (own / "auth.json").exists():
        raise Unconfinable(
            "its sign-in is in the keyring, where only its usual home finds it. Set "
            f'cli_auth_credentials_store = "file" in {own / "config.toml"}, and sign in again'
        )
    home.mkdir()
    for name in ("auth.json", ".env"):
        share(own / name, home)
    folder = str(call.folder)
    access: dict[str, object] = dict.fromkeys((":minimal", folder, *_own_files()), "read")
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
        "features": dict.fromkeys((*_FEATURES_OFF, *shell), False),
    }
    (home / "config.toml").write_text("\n".join(_toml_pairs(settings)), encoding="utf-8")
    # With --strict-config, a version that does not know one of these settings stops.
    command = ("codex", "exec", "--strict-config", "--skip-git-repo-check", "--ephemeral", "-")
    variables = dict.fromkeys(("CODEX_HOME", "CODEX_SQLITE_HOME"), str(home))
    return Launch(command, call.prompt, call.folder, variables)


def _own_files() -> list[str]:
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
