import json
from contextlib import ExitStack

import pytest

from rubricate.cli.main import run
from tests.support.server import ScriptedServer, in_turn


@pytest.fixture
def judge():
    """Start a judge that follows a script or gives replies in turn. Gives its server and name."""
    with ExitStack() as servers:

        def start(*script):
            respond = script[0] if callable(script[0]) else in_turn(*script)
            server = servers.enter_context(ScriptedServer(respond))
            return server, f"openai:judge@{server.url}"

        yield start


@pytest.fixture
def exported(tmp_path):
    """Gives the results in the latest session's JSON export."""

    def export():
        path = tmp_path / "export.json"
        assert run(["export", "-o", str(path)]) == 0
        return json.loads(path.read_text())["results"]

    return export


@pytest.fixture
def suite(tmp_path):
    path = tmp_path / "suite.yaml"
    path.write_text(
        "tests:\n"
        "  - {id: sum, category: maths, difficulty: easy, prompt: Add 2 and 2.}\n"
        "  - {id: rhyme, prompt: Rhyme with orange.}\n"
    )
    return str(path)
