"""Sessions over weeks, and exporting from the app."""

import json
import re

import pytest

from tests.support.scripts import SUITE, criteria_in, model_and_judge, verdicts


@pytest.fixture
def two_sessions(cli, run_suite):
    cli("demo")
    run_suite()


def titles(cli):
    return [session["title"] for session in cli("sessions", "--json").json]


async def test_search_rename_and_delete(two_sessions, open_app, cli, home):
    async with open_app(home=True) as app:
        await app.press("j", "e")
        await app.type("Tuesday's baseline")
        await app.press("k", "slash")
        await app.type("BASELINE tues")
        assert "1 of 2 sessions" in app.text
        await app.press("D", "enter")
        assert titles(cli) == ["small", "Tuesday's baseline"]
        await app.press("D", "y", "enter")
        await app.sees("rubricate import")
        assert titles(cli) == ["small"]
        (saved,) = (home / "rubricate.db.deleted").iterdir()
        assert json.loads(saved.read_text())["session"]["title"] == "Tuesday's baseline"


async def test_a_session_that_another_process_deletes_is_left(graded, open_app, cli):
    async with open_app(watching=True) as app:
        cli("delete", cli("sessions", "--json").json[0]["id"], "--yes")
        await app.press("]", "x")
        await app.sees("Try models")


async def test_run_again_and_scores_over_time(graded, open_app, server, suite, exported):
    async with open_app(home=True) as app:
        await app.press("enter", "j", "delete", "enter", "escape", "r", "down", "enter")
        assert [len(result["turns"][0]["criteria"]) for result in exported()] == [2, 1]

        suite.write_text(SUITE.replace("about rain", "about snow"))
        server.respond = lambda body: (
            verdicts(body, lambda _: False) if criteria_in(body) else model_and_judge(body)
        )
        await app.press("escape", "r", "enter")
        assert "snow" in exported()[0]["turns"][0]["prompt"]

        await app.press("escape", "e")
        await app.type("Renamed")
        await app.press("h")
        assert "3 sessions" in app.text
        await app.press("up")
        assert re.findall(r"average (\S+) of 5", app.text) == ["5", "5", "0"]


async def test_a_model_is_added_from_home(graded, open_app, server, exported):
    async with open_app(home=True) as app:
        await app.press("plus")
        await app.sees("PROVIDER:MODEL")
        await app.type(server.name("new"))
        await app.sees("(1/2)")
        await app.settle()
        assert [result["score"] for result in exported()] == [2, 2, 5, 5]


async def test_export_goes_by_the_ending_and_asks_before_replacing(graded, open_app, tmp_path):
    (path := tmp_path / "out.csv").write_text("mine")
    async with open_app() as app:
        await app.press("E")
        await app.type(str(path))
        await app.press("enter")
        assert path.read_text() == "mine"
        await app.press("E")
        await app.type(str(path))
        await app.press("down", "enter")
        await app.sees("Exported to")
        assert "Mentions thunder" in path.read_text()


async def test_attempts_side_by_side_go_on_to_the_next_test_and_into_grading(graded, open_app):
    async with open_app() as app:
        await app.press("]", "r", "[", "r", "b")
        assert "Attempts · haiku" in app.text and "✗ ✗ Mentions thunder" in app.text
        await app.press("]")
        assert "Attempts · chat" in app.text
        await app.press("enter")
        assert "test 2/2" in app.text
