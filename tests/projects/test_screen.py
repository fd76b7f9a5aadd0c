import asyncio

import pytest

from rubricate.cli import common, main
from rubricate.tui.app import Rubricate
from tests.support.fixtures import Driver


@pytest.fixture
def in_the_app(cli, monkeypatch, prompt_pilot, in_threads):
    """Run a command as if in a terminal, and drive the app that it opens."""

    def run(drive, *arguments):
        driven = []

        async def session(app):
            async with app.run_test(size=(120, 40)) as pilot:
                await (driver := Driver(pilot, in_threads)).settle()
                driven.append(await drive(driver))

        monkeypatch.setattr(Rubricate, "run", lambda app: asyncio.run(session(app)))
        for module in (common, main):
            monkeypatch.setattr(module, "has_terminal", lambda: True)
        assert (cli(*arguments).code, len(driven)) == (0, 1)

    return run


def test_week_two_takes_two_commands_and_one_key(cli, week, logs, in_the_app):
    week(1, 20, 2)

    async def drive(app):
        assert "20 verdicts undecided" in app.text
        await app.press("ctrl+r")
        (row,) = (line for line in app.text.splitlines() if "▶ Is polite" in line)
        assert "60% (39–78)" in row
        assert "worse" in row
        await app.press("left", "enter")
        assert "[missed, one criterion] week1" in app.text
        assert "Go away." in app.text

    cli("import", logs(2, 20, 12), "--project", "bot")
    in_the_app(drive, "project", "bot")


def test_the_app_opens_on_the_project_and_splits_by_a_column(week, in_the_app, tmp_path):
    week(1, version="old"), week(2, 4, 2, version="old"), week(3, version="new")

    async def drive(app):
        await app.press("slash")
        await app.type("version")
        assert "3 of 8" in app.text
        await app.press("E")
        await app.type(str(tmp_path / "bot.html"))
        assert "old: 38%" in (tmp_path / "bot.html").read_text()
        await app.press("left", "enter", "down", "enter")
        assert "version: old] week2" in app.text

    in_the_app(drive, "--project", "bot")


async def test_a_note_joins_last_weeks_group_and_is_found_by_a_filter(cli, week, open_app):
    for number, group in enumerate(("Brusque", None), 1):
        await asyncio.to_thread(week, number, plan="pro")
        async with open_app() as app:
            await app.press("n")
            await app.type("Too short")
            await app.press("N", "slash")
            await app.type("plan:pro missed")
            assert "Too short" in app.text
            await app.press("g")
            await (app.type(group) if group else app.press("enter"))
        assert [note["group"] for note in cli("notes", "--json").json] == ["Brusque"]
