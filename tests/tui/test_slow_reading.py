"""Work that takes long says so, keeps later keys in order, and can be given up."""

import asyncio
import threading

import pytest

from rubricate.project import audit
from rubricate.project.trends import ProjectTrends
from tests.support.scripts import model_and_judge
from tests.support.server import stall


@pytest.fixture
def gate(monkeypatch):
    """The audit opens only once this is set."""
    opened, open_audit = threading.Event(), audit.open_audit

    def slowly(*arguments):
        opened.wait(60)
        return open_audit(*arguments)

    monkeypatch.setattr(audit, "open_audit", slowly)
    yield opened
    opened.set()


async def start_audit_and_type_ahead(app):
    app.burst("B", "x")
    async with asyncio.timeout(30):
        while "Reading…" not in app.text:
            await asyncio.sleep(0.02)


async def test_keys_typed_meanwhile_reach_the_screen_that_opens(graded, open_app, gate):
    async with open_app() as app:
        await start_audit_and_type_ahead(app)
        gate.set()
        await app.settle()
        assert "blind audit" in app.text
        assert "from 1 label" in app.text


async def test_escape_gives_it_up_with_the_keys_typed_for_it(graded, open_app, gate):
    async with open_app() as app:
        before = app.text.splitlines()[0]
        await start_audit_and_type_ahead(app)
        app.burst("m", "escape")
        await app.settle()
        assert "Stopped reading" in app.text
        assert app.text.splitlines()[0] == before
        await app.press("o")
        assert "overridden" in app.text
        gate.set()


async def test_judging_can_be_stopped_and_carried_on(graded, open_app, server, criteria):
    server.respond = lambda body: stall()
    async with open_app() as app:
        app.burst("G", *"Feels fresh", "enter")
        await app.sees("Judging the answers")
        app.burst("s", "down", "enter")
        await app.sees("Stopped. ctrl+r carries on.")
        await app.settle()
        assert not any(session.busy for session in app.app.project.opened.values())
        server.respond = model_and_judge
        await app.press("ctrl+r")
    added = await asyncio.to_thread(criteria)
    assert [each["met"] for each in added if each["text"] == "Feels fresh"] == [True] * 2


async def test_a_reading_in_progress_does_not_undo_a_new_split(graded, open_app, monkeypatch):
    opened, around = threading.Event(), ProjectTrends.around

    def slow_by_session(self, session, by):
        opened.wait(0 if by else 60)
        return around(self, session, by)

    monkeypatch.setattr(ProjectTrends, "around", slow_by_session)
    async with open_app() as app:
        app.burst("h", "slash", *"model", "enter")
        await app.sees("by model")
        opened.set()
        await app.settle()
        assert app.app.page.rows.trends.by == "model"
