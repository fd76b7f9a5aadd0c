"""Claude Code, which its own flags confine."""

import json

from rubricate.llm.agents.launch import SECRET_FILES, Call, Launch, read_settings, user_folder

_KEPT_SETTINGS = (
    *("model", "modelOverrides", "env", "apiKeyHelper", "forceLoginMethod", "forceLoginOrgUUID"),
    *("awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh"),
)


def launch(call: Call) -> Launch:
    own = user_folder("CLAUDE_CONFIG_DIR", ".claude") / "settings.json"
    settings = call.scratch / "settings.json"
    kept = read_settings(own, json.loads, *_KEPT_SETTINGS)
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
