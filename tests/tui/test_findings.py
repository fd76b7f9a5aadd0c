import shlex
import sys

import pytest

from tests.support.repository import THREE_ENGINES
from tests.support.scripts import HAIKU, criteria_in, verdicts


@pytest.fixture
def reviewed(review, cli):
    review(THREE_ENGINES)
    return lambda: cli("fixes", "--json").json


async def test_findings_are_accepted_and_rejected_beside_their_hunk(reviewed, open_app):
    async with open_app(size=(140, 40)) as app:
        assert "+    for index in range(len(prices) - 1):" in app.text
        assert app.underlined.endswith("for index in range(len(prices) - 1):")
        assert "three or more engines confirm" in app.text
        await app.press("x", "a")  # the invented one is listed last
        assert [fix["accepted"] for fix in reviewed()] == [False, None, True]
        assert "REQUEST CHANGES" in app.text
        await app.press("u", "u")
        assert [fix["accepted"] for fix in reviewed()] == [None] * 3


async def test_the_verb_severity_and_text_are_changed_and_stored(
    reviewed, open_app, monkeypatch, home
):
    append = "import sys; open(sys.argv[1], 'a').write('My own words')"
    monkeypatch.setenv("VISUAL", shlex.join([sys.executable, "-c", append]))
    async with open_app() as app:
        await app.press("palette:verb", "enter")
        assert "A person chose" not in app.text
        await app.press("palette:verb")
        await app.type("rewrite")
        await app.press("palette:severity")
        await app.type("non-blocking")
        await app.press("e", "Y")
        assert "Your edit is copied as written" in app.text
    first = reviewed()[0]
    assert (first["verb"], first["severity"]) == ("REWRITE", "bug-non-blocking")
    assert "# Design concern" in first["prompt"]
    assert "My own words" in (home / "clipboard.md").read_text()
    assert "Finding 2 of 2" in (home / "clipboard.md").read_text()


async def test_a_finding_set_aside_leaves_a_note(graded, open_app, cli):
    async with open_app() as app:
        await app.press("f", "palette:set-aside")
        await app.type("won")
    assert cli("fixes", "--json").json[0]["suppressed"] == "Marked won't fix."


async def test_a_fix_sent_back_is_graded_and_leaves_the_score(graded, open_app, server, exported):
    server.respond = lambda body: (
        verdicts(body, lambda _: True) if criteria_in(body) else "Thunder!"
    )
    async with open_app() as app:
        await app.press("j", "palette:send-fix")
        for shown in ("Rain taps", "Thunder!", "score 2", "score 5", "✗ ✓ Mentions thunder"):
            assert shown in app.text
        await app.press("escape", "b")
        assert "After the fix prompt" in app.text
        await app.press("o")
        await app.type("thunder")
        assert "✗ ✗ Mentions thunder" in app.text
        await app.press("u")
        assert "✗ ✓ Mentions thunder" in app.text
    *_, before, request = server.requests[-2]["messages"]
    assert (before["content"], "APPLY-FIX" in request["content"]) == (HAIKU, True)
    assert (exported()[0]["score"], exported()[0]["turns"][0]["response"]) == (2, HAIKU)
