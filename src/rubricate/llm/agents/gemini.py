"""Gemini CLI, which gets a home of its own, trusts no folder, and is denied tools by a policy."""

import json
import os
import re
from pathlib import Path
from typing import Any

from rubricate.llm.agents.launch import Call, Launch, read_settings, share, user_folder

_SIGN_IN_FILES = ("oauth_creds.json", "google_accounts.json", "gemini-credentials.json")
# Not grep_search, which shows the lines of a .env file that read_file refuses.
_READING_TOOLS = ["read_file", "list_directory", "glob"]
_DENY_ALL = """\
[[rule]]
toolName = "*"
decision = "deny"
priority = 997
"""
_ALLOW_READING = f"""
[[rule]]
toolName = {json.dumps(_READING_TOOLS)}
decision = "allow"
priority = 998
"""
_STRING_OR_COMMENT = re.compile(r'("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/', re.DOTALL)
_ASSIGNMENT = re.compile(
    r"""^\s*(?:export\s+)?(\w+)[ \t]*=[ \t]*(?:(["'`])(.*?)\2|([^#\n]*))""", re.MULTILINE
)


def launch(call: Call) -> Launch:
    # No flag keeps it from loading what is in its home, or from saving each chat there.
    users_home, home = user_folder("GEMINI_CLI_HOME", ""), call.scratch / "home"
    own, folder = users_home / ".gemini", home / ".gemini"
    (folder / "commands").mkdir(parents=True)
    for name in _SIGN_IN_FILES:
        share(own / name, folder)
    kept = read_settings(own / "settings.json", _json_with_comments, "security", "model")
    security = kept.get("security")
    settings = {
        "security": {
            "auth": security.get("auth", {}) if isinstance(security, dict) else {},
            "folderTrust": {"enabled": False},  # or it would not start in an untrusted folder
        },
        "model": kept.get("model", {}),
        "advanced": {"ignoreLocalEnv": True},
        "tools": {"core": _READING_TOOLS if call.repository else []},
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
