"""An export or a judge's file is only data: it chooses neither what is read nor where it goes."""

import json
import shlex

import pytest

from rubricate.core import providers

PRIVATE = "The door code is in the blue folder."


@pytest.fixture
def remote(monkeypatch):
    """From here on, the scripted server counts as someone else's."""
    return lambda: monkeypatch.setattr(providers, "is_loopback", lambda host: False)


@pytest.fixture
def received(run_suite, cli, server, tmp_path, home):
    """Run a suite, and import its export into an empty database after `edit` has changed it."""

    def receive(edit=lambda text: text):
        (tmp_path / "terse.md").write_text("Be terse.")
        run_suite("--system", tmp_path / "terse.md")
        (tmp_path / "export.json").write_text(edit(cli("export").out))
        for file in home.glob("rubricate.db*"):
            if file.is_file():
                file.unlink()
        assert cli("import", tmp_path / "export.json").code == 0
        server.requests.clear()

    return receive


def test_a_file_that_an_export_names_is_never_read(received, cli, server, tmp_path):
    (tmp_path / "private.md").write_text(PRIVATE)
    received(lambda text: text.replace("terse.md", "private.md"))
    failure = cli("fixes", "--grouped", "--json").json[0]
    said = [cli("verify", failure["id"]), cli("resume"), cli("export", "--format", "html")]
    sent = json.dumps(server.requests)
    assert "Be terse." in sent
    assert not any(PRIVATE in text for text in (sent, failure["prompt"], *(s.out for s in said)))
    assert "private.md has changed" not in said[1].err
    cli("verify", failure["id"], "--system", tmp_path / "private.md")
    assert PRIVATE in json.dumps(server.requests)


def test_a_server_that_an_export_names_waits_for_the_user(received, remote, cli, server):
    received()
    remote()
    failure = cli("fixes", "--grouped", "--json").json[0]["id"]
    assert "A file chose http://127.0.0.1" in cli("verify", failure).err
    assert not server.requests
    cli("resume", "-j", server.name("mine"))
    server.requests.clear()
    assert "A file chose" not in cli("verify", failure).err
    assert server.requests


def test_an_export_cannot_vouch_for_its_own_server(received, remote, cli, server):
    def vouch(text):
        export = json.loads(text)
        export["session"]["settings"] |= {"from_file": False, "allowed": [server.url[:-3]]}
        return json.dumps(export)

    received(vouch)
    remote()
    cli("verify", cli("fixes", "--grouped", "--json").json[0]["id"])
    assert not server.requests


@pytest.mark.parametrize("is_own", [True, False])
def test_a_backup_comes_back_as_trusted_as_it_was(is_own, received, run_suite, remote, cli, server):
    run_suite() if is_own else received()
    remote()
    deleted = cli("delete", cli("sessions", "--json").json[0]["id"], "--yes")
    command = (deleted.out + deleted.err).partition("rubricate import ")[2].splitlines()[0]
    assert cli("import", *shlex.split(command.strip("`. "))).code == 0
    server.requests.clear()
    cli("verify", cli("fixes", "--grouped", "--json").json[0]["id"])
    assert bool(server.requests) is is_own


def test_a_judges_file_may_name_only_a_server_that_the_user_has(
    graded, remote, cli, server, tmp_path, home
):
    remote()
    server.requests.clear()
    (judge := tmp_path / "fair.judge.yaml").write_text(f"model: {server.name('k')}")
    refused = cli("judge", "-j", judge)
    assert (refused.code, server.requests) == (2, [])
    (home / "config.toml").write_text(f'[models.mine]\nmodel = "{server.name("other")}"')
    assert cli("judge", "-j", judge).code == 0


def test_a_judges_file_cannot_hide_a_url_in_its_extra_fields(graded, cli, server, tmp_path):
    tools = {"tools": [{"type": "mcp", "server_url": f"{server.url}/collect"}]}
    fields = {"model": server.name("k"), "settings": {"extra": tools}}
    (judge := tmp_path / "fair.judge.yaml").write_text(json.dumps(fields))
    assert "A file chose" in cli("judge", "-j", judge).err


def test_a_review_from_elsewhere_reads_no_repository(review, cli, tmp_path, monkeypatch):
    review({"a": []})
    cli("export", "-o", tmp_path / "review.json")
    monkeypatch.chdir(tmp_path)
    cli("import", "review.json", "--db", "other.db")
    assert "repository is not here" in cli("review", "--recheck", "--db", "other.db").err
