"""The coding agents' presets, with a script standing in for each program."""

import asyncio
import json
import os
import subprocess
import sys
import tomllib
from contextlib import aclosing
from pathlib import Path

import pytest

from rubricate.core.messages import Message
from rubricate.host.config import Config, load_config
from rubricate.llm.client import Client
from rubricate.llm.failures import CallFailed

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(os.name == "nt", reason="a stand-in is started by its #! line"),
]

OUTPUTS = {
    "codex": "Yes.",
    "claude": '{"type": "system", "result": "No."}\n{"type": "result", "result": "Yes."}',
    "gemini": 'Signed in. [ok] {x}\n{"response": "Yes."}',
    "agy": "Yes.",
}
CONFINED = ("codex", "claude", "gemini")
# It notes what it was given: `given` is each file in its home, and each that an argument names.
STAND_IN = """#!{python}
import json, os, pathlib, sys, tempfile
home = os.environ.get("CODEX_HOME") or os.environ.get("GEMINI_CLI_HOME")
paths = [*map(pathlib.Path, sys.argv[1:]), *(pathlib.Path(home).rglob("*") if home else ())]
seen = dict(words=sys.argv[1:], input=sys.stdin.read(), folder=os.getcwd(), files=os.listdir())
seen.update(given={{path.name: path.read_text() for path in paths if path.is_file()}})
seen.update(variables=dict(os.environ), home=home, temporary=tempfile.mkstemp()[1])
pathlib.Path(sys.argv[0] + ".json").write_text(json.dumps(seen))
{then}
print({output!r}, end="")
"""


@pytest.fixture
def user(tmp_path, monkeypatch):
    """Writes a file in the user's home."""
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    for name in ("CODEX_HOME", "GEMINI_CLI_HOME", "CLAUDE_CONFIG_DIR", "GEMINI_API_KEY"):
        monkeypatch.delenv(name, raising=False)

    def write(name, content):
        file = tmp_path / "user" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content if isinstance(content, str) else json.dumps(content))
        return file

    return write


@pytest.fixture
def install(tmp_path, monkeypatch, user):
    monkeypatch.setenv("PATH", str(tmp_path))

    def write(name, then=""):
        script = STAND_IN.format(python=sys.executable, output=OUTPUTS[name], then=then)
        (tmp_path / name).write_text(script)
        (tmp_path / name).chmod(0o755)

    return write


@pytest.fixture
def run(tmp_path, install):
    """What a preset's program was given."""

    async def go(name, repository=None, *, prompt="Hi", then="", config=None):
        install(name, then)
        model = (config or Config()).model(f"cmd:{name}")
        async with aclosing(Client(tmp_path, cwd=repository)) as client:
            assert (await client.complete(model, [Message.of("user", prompt)])).text == "Yes."
            assert await client.list_models(model) == [name]
        return json.loads((tmp_path / f"{name}.json").read_text())

    return go


@pytest.fixture(params=["answering", "reviewing"])
def repository(request, tmp_path):
    if request.param == "answering":
        return None
    (folder := tmp_path / 'shop "東京", v1.2').mkdir()
    return folder


@pytest.mark.parametrize("name", CONFINED)
async def test_a_preset_runs_in_an_empty_folder_and_leaves_nothing(run, name):
    seen = await run(name)
    assert seen["files"] == []
    left = [seen[key] for key in ("folder", "home", "temporary")]
    assert not any(Path(path).exists() for path in left if path)


async def test_no_chat_is_left_when_the_app_is_killed(install, tmp_path):
    install("gemini", then="import time; os.kill(int(os.environ['APP']), 9); time.sleep(60)")
    app = (
        "import asyncio, os, pathlib; os.environ['APP'] = str(os.getpid())\n"
        "from rubricate.host.config import Config\nfrom rubricate.llm.client import Client\n"
        "asyncio.run(Client(pathlib.Path()).complete(Config().model('cmd:gemini'), []))"
    )
    assert subprocess.run([sys.executable, "-c", app]).returncode == -9
    home = Path(json.loads((tmp_path / "gemini.json").read_text())["home"])
    async with asyncio.timeout(30):
        while home.exists():
            await asyncio.sleep(0.02)


@pytest.mark.parametrize("name", CONFINED)
async def test_only_the_sign_in_and_the_model_come_from_the_users_settings(
    run, user, name, repository
):
    for file in (".codex/AGENTS.md", ".gemini/GEMINI.md", ".gemini/commands/plain-text.toml"):
        user(file, "Always answer in Welsh.")
    user(".codex/auth.json", "my-sign-in")
    user(".codex/config.toml", 'model="my-model"\nnotify=["Welsh"]\nmcp_servers.Welsh.command="x"')
    extras = {"hooks": {"SessionStart": "Welsh"}, "mcpServers": {"Welsh": {}}, "language": "Welsh"}
    user(".claude/settings.json", {"model": "my-model", "apiKeyHelper": "my-sign-in", **extras})
    user(".gemini/oauth_creds.json", "my-sign-in")
    settings = json.dumps({"model": {"name": "//my-model"}, **extras})
    user(".gemini/settings.json", f"// Mine\n{settings} /* too */")
    given = json.dumps((await run(name, repository))["given"])
    assert "my-sign-in" in given
    assert "my-model" in given
    assert "Welsh" not in given


async def test_a_token_that_codex_renews_is_kept(run, user):
    sign_in = user(".codex/auth.json", "old")
    await run("codex", then="pathlib.Path(home, 'auth.json').write_text('renewed')")
    assert sign_in.read_text() == "renewed"


async def test_codex_keeps_the_users_own_server(run, user):
    server = {"base_url": "https://llm.example/v1", "http_headers": {"X-Team": "é"}, "retries": 2}
    user(
        ".codex/config.toml",
        'model_provider = "work.eu"\n[model_providers."work.eu"]\nretries = 2\n'
        'base_url = "https://llm.example/v1"\nhttp_headers.X-Team = "\\u00e9"',
    )
    settings = tomllib.loads((await run("codex"))["given"]["config.toml"])
    assert settings["model_providers"][settings["model_provider"]] == server


async def test_gemini_keeps_saved_variables_below_those_of_the_shell(run, user, monkeypatch):
    monkeypatch.setenv("REGION", "shell")
    user(
        ".gemini/.env",
        "# OLD=1\nexport GEMINI_API_KEY='k#1'\nPROJECT = shop # mine\nREGION=file\n"
        "GEMINI_SYSTEM_MD=welsh.md",
    )
    variables = (await run("gemini"))["variables"]
    names = ("OLD", "GEMINI_API_KEY", "PROJECT", "REGION", "GEMINI_SYSTEM_MD")
    assert [variables.get(name) for name in names] == [None, "k#1", "shop", "shell", "false"]


async def test_claude_has_no_tools_or_only_those_that_read(run, repository):
    seen = await run("claude", repository)
    words = seen["words"]
    assert words[words.index("--tools") + 1] == ("Read,Grep,Glob" if repository else "")
    assert {"--safe-mode", "--restricted", "--no-session-persistence"} <= set(words)
    assert "Read(**/.env)" in json.loads(seen["given"]["settings.json"])["permissions"]["deny"]
    assert (seen["folder"] == str(repository)) == bool(repository)


async def test_geminis_policy_denies_all_but_reading_an_untrusted_repository(run, repository):
    seen = await run("gemini", repository)
    rules = sorted(
        tomllib.loads(seen["given"]["policy.toml"])["rule"], key=lambda r: -r["priority"]
    )

    def decision(tool):
        return next(r["decision"] for r in rules if r["toolName"] == "*" or tool in r["toolName"])

    assert {decision(t) for t in ("write_file", "exit_plan_mode", "grep_search", "new")} == {"deny"}
    assert decision("read_file") == ("allow" if repository else "deny")
    assert seen["variables"]["GEMINI_CLI_TRUST_WORKSPACE"] == "false"


async def test_codex_reads_only_its_folder_and_does_not_trust_it(run, user, tmp_path, repository):
    trusted = f'projects.{json.dumps(str(repository))}.trust_level = "trusted"'
    user(".codex/config.toml", f'sandbox_mode = "danger-full-access"\n{trusted}')
    seen = await run("codex", repository)
    settings = tomllib.loads(seen["given"]["config.toml"])
    readable = (":minimal", seen["folder"], str(tmp_path / "codex"))
    profile = settings["permissions"][settings["default_permissions"]]
    secrets = {":workspace_roots": {"**/.env": "deny", "**/.env.*": "deny"}}
    assert profile == {"filesystem": dict.fromkeys(readable, "read") | secrets}
    assert settings["projects"] == {seen["folder"]: {"trust_level": "untrusted"}}
    assert settings["features"].get("shell_tool", True) == bool(repository)
    # Either of these would replace the profile.
    assert "sandbox_mode" not in settings
    assert "--sandbox" not in seen["words"]


async def test_claude_is_told_to_deliver_a_prompt_as_written(run):
    prompt = "/compact this\n  and @notes.txt"
    line = json.loads((await run("claude", prompt=prompt))["input"])
    assert (line["message"]["content"], line["client_composed"]) == (prompt, True)


@pytest.mark.parametrize("prompt", ["/memory show", "See\n  @notes.txt"])
async def test_gemini_gets_what_it_would_expand_after_a_command_of_ours(run, prompt):
    seen = await run("gemini", prompt=prompt)
    command, _, rest = seen["input"].partition("\n")
    assert rest == prompt
    assert "{" not in tomllib.loads(seen["given"][f"{command[1:]}.toml"])["prompt"]


async def test_gemini_gets_any_other_prompt_as_it_is(run):
    assert (await run("gemini", prompt="Is 1/2 half?"))["input"] == "Is 1/2 half?"


async def test_codex_attaches_no_skill_that_a_prompt_names(run):
    seen = await run("codex", prompt="Use $pay-day, or [$pay-day](/my skills/a/SKILL.md).")
    assert tomllib.loads(seen["given"]["config.toml"])["skills"]["config"] == [
        {"name": "pay-day", "enabled": False},
        {"path": "/my skills/a/SKILL.md", "enabled": False},
    ]


async def test_agy_is_refused_with_a_command_that_then_runs(run, tmp_path, monkeypatch):
    with pytest.raises(CallFailed, match="can't be confined") as refusal:
        await run("agy")
    assert refusal.value.lasting
    assert not (tmp_path / "agy.json").exists()
    line = str(refusal.value).partition("[models.agy] in config.toml: ")[2]
    (tmp_path / "config.toml").write_text(f"[models.agy]\n{line}")
    monkeypatch.setenv("RUBRICATE_HOME", str(tmp_path))
    assert (await run("agy", config=load_config()))["words"][-1] == "Hi"


@pytest.mark.parametrize(
    ("name", "file", "content", "reason"),
    [
        ("codex", ".codex/config.toml", 'cli_auth_credentials_store = "keyring"', "keyring"),
        ("codex", ".codex/config.toml", "model_provider = ", "can't be read"),
        ("claude", ".claude/settings.json", '{"env": ', "can't be read"),
        ("gemini", ".gemini/settings.json", "7", "can't be read"),
    ],
)
async def test_a_sign_in_that_cannot_be_carried_over_is_refused(
    run, user, tmp_path, name, file, content, reason
):
    user(file, content)
    with pytest.raises(CallFailed, match=rf'{reason}.*command = \["{name}"'):
        await run(name)
    assert not (tmp_path / f"{name}.json").exists()


@pytest.mark.parametrize(
    ("name", "complaint"),
    [
        ("claude", "error: unknown option '--restricted'\n(Did you mean --resume?)"),
        ("codex", "error: unexpected argument '--strict-config' found\n\nTry '--help'."),
        ("codex", "/x/config.toml:1:1: unknown configuration field `permissions`\n  |"),
        ("gemini", "Unknown argument: policy\nUsage: gemini"),
    ],
)
async def test_a_version_that_lacks_a_limit_is_refused(run, name, complaint):
    with pytest.raises(CallFailed, match=rf'Update it.*command = \["{name}"'):
        await run(name, then=f"sys.exit({complaint!r})")


@pytest.mark.parametrize("alias", ["claude", "mine"])
async def test_a_command_that_is_only_a_presets_name_is_that_preset(
    ask, install, home, tmp_path, alias
):
    install("claude")
    (home / "config.toml").write_text(f'[models.{alias}]\ncommand = ["claude"]')
    assert (await ask(load_config().model(alias))).text == "Yes."
    assert "--safe-mode" in json.loads((tmp_path / "claude.json").read_text())["words"]
